import type {
  V1APIService,
  V1CustomResourceDefinition,
  V1EndpointSlice,
  V1Lease,
  V1Pod,
  V1Service,
  V1SubjectAccessReview,
} from "@kubernetes/client-node";
import type { Api } from "../../kube/api.js";
import { hasStatus } from "../../kube/api-error.js";
import { type Discovery, servedMatches } from "../../kube/discovery.js";
import { apiPath } from "../../kube/paths.js";
import type { Check, CheckOf, CheckResults } from "../../model/evidence.js";
import { groupBy } from "../../util/group.js";
import { countObjects, findAnyObject, findChange, findFirstObjects, findObject } from "./objects.js";
import { accountOf, isOver, micros, nameOf, namespaceOf, ownerOf, type PodContainer } from "./pods.js";
import { hostOfHolder, isHolder } from "./replicas.js";

export interface Asker {
  api: Api;
  /** Whom the question is about, where that is a pod. */
  podContainer?: PodContainer;
  discovery(): Promise<Discovery>;
}

interface Question<T extends Check["type"]> {
  /** Names the answer in a gap. */
  what: string;
  right(check: CheckOf<T>): string;
  /** It takes a second, in which the server does next to nothing. */
  waits?: true;
  /** Its answer belongs to one look at the process, and the next look asks its own. */
  isOfOneLook?: true;
  ask(check: CheckOf<T>, asker: Asker): Promise<CheckResults[T]>;
}

export const QUESTIONS: { [T in Check["type"]]: Question<T> } = {
  access: { what: "access reviews", right: () => "create on subjectaccessreviews", ask: reviewAccess },
  served: {
    what: "API discovery",
    right: () => "get on /api and /apis",
    ask: async (check, { discovery }) => ({ matches: servedMatches(await discovery(), check) }),
  },
  "api-service": { what: "the APIService's state", right: () => "get on apiservices", ask: readApiService },
  "conversion-webhook": {
    what: "the conversion webhook's endpoints",
    right: () => "get on customresourcedefinitions and list on endpointslices",
    ask: readWebhook,
  },
  lease: { what: "the lease", right: () => "get on leases", ask: readLease },
  object: {
    what: "whether the missed object exists",
    right: ({ resource }) => `get and list on ${resource}`,
    ask: (check, { api, discovery }) => findObject(check, api, discovery),
  },
  "any-object": {
    what: "whether there are objects that a watch leaves out",
    right: ({ resource }) => `list on ${resource}`,
    ask: (check, { api }) => findAnyObject(check, api),
  },
  "object-count": {
    what: "how many objects it would cache",
    right: () => "list on the resources that it watches",
    ask: (check, { api, discovery }) => countObjects(check, api, discovery),
  },
  storage: {
    what: "the API server's counts and sizes",
    right: () => "get on /metrics",
    ask: (_, { api }) => readStorage(api),
  },
  "first-objects": {
    what: "whether it watches this cluster",
    right: ({ resource }) => `list on ${resource}`,
    ask: (check, { api }) => findFirstObjects(check, api),
  },
  "change-since": {
    what: "whether its caches follow the server",
    right: () => "watch on the resources that it watches",
    waits: true,
    isOfOneLook: true,
    ask: (check, { api }) => findChange(check, api),
  },
};

async function reviewAccess(check: CheckOf<"access">, { api, podContainer }: Asker): Promise<CheckResults["access"]> {
  const { verb, group, namespace, name } = check;
  const [resource, subresource] = check.resource.split("/");
  const user = podContainer && accountOf(podContainer);
  if (!user) throw new Error("the account is not known");
  const groups = [
    "system:serviceaccounts",
    `system:serviceaccounts:${namespaceOf(podContainer.pod)}`,
    "system:authenticated",
  ];
  const spec = { user, groups, resourceAttributes: { verb, group, resource, subresource, namespace, name } };
  const review = (path: string, body: object): Promise<V1SubjectAccessReview> =>
    api.json(`/apis/authorization.k8s.io/v1${path}`, {
      body: { apiVersion: "authorization.k8s.io/v1", ...body, spec },
    });
  const { status } = await review("/subjectaccessreviews", { kind: "SubjectAccessReview" }).catch((error) => {
    if (!hasStatus(error, 403) || namespace === "") throw error;
    // A namespace's admin may ask within it.
    const body = { kind: "LocalSubjectAccessReview", metadata: { namespace } };
    return review(apiPath`/namespaces/${namespace}/localsubjectaccessreviews`, body).catch(() => Promise.reject(error));
  });
  return { allowed: status?.allowed === true, user };
}

/** `apiserver_storage_objects{resource="deployments.apps"} 12`, and from Kubernetes 1.34 the size by group and resource. */
const STORED =
  /^apiserver_(storage_objects|resource_objects|resource_size_estimate_bytes)\{(?:group="([^"]{0,253})",)?resource="([^."]{1,63})\.?([^"]{0,253})"\} (\S{1,30})$/gm;

async function readStorage(api: Api): Promise<CheckResults["storage"]> {
  const page = (await api.request("/metrics", { accept: "text/plain" })).body.toString();
  const samples = [...page.matchAll(STORED)]
    .map(([, name = "", label, resource = "", suffix = "", value]) => ({
      group: label ?? suffix,
      resource,
      isSize: name.endsWith("bytes"),
      value: Number(value),
    }))
    // -1 stands for an error.
    .filter(({ value }) => value > 0);
  const resources = [...groupBy(samples, ({ group, resource }) => `${resource}.${group}`).values()].flatMap((own) => {
    const [{ group, resource }] = own;
    const count = own.find(({ isSize }) => !isSize)?.value;
    return count === undefined ? [] : { group, resource, count, bytes: own.find(({ isSize }) => isSize)?.value };
  });
  return { resources };
}

async function readApiService(check: CheckOf<"api-service">, { api }: Asker): Promise<CheckResults["api-service"]> {
  const name = `${check.version}.${check.group}`;
  const found = await api.find<V1APIService>(apiPath`/apis/apiregistration.k8s.io/v1/apiservices/${name}`);
  if (!found) return { exists: false, available: false };
  const { status, reason, message } = found.status?.conditions?.find(({ type }) => type === "Available") ?? {};
  const service = found.spec?.service;
  return {
    exists: true,
    available: status === "True",
    local: !service,
    reason: [reason, message].filter(Boolean).join(": ") || undefined,
    service: service ? `${service.namespace}/${service.name}` : undefined,
  };
}

async function readWebhook(
  { group, kind }: CheckOf<"conversion-webhook">,
  { api, discovery }: Asker,
): Promise<CheckResults["conversion-webhook"]> {
  const [served] = servedMatches(await discovery(), { group, kind });
  if (!served) return { configured: false };
  const path = apiPath`/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${`${served.resource}.${group}`}`;
  const conversion = (await api.find<V1CustomResourceDefinition>(path))?.spec.conversion;
  const service = conversion?.webhook?.clientConfig?.service;
  if (!service) return { configured: conversion?.strategy === "Webhook" };
  const { namespace, name } = service;
  return {
    configured: true,
    service: `${namespace}/${name}`,
    readyEndpoints: await readyEndpoints(api, namespace, name),
  };
}

async function readyEndpoints(api: Api, namespace: string, name: string): Promise<number | undefined> {
  const path = apiPath`/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`;
  const slices = await api.list<V1EndpointSlice>(path, { labelSelector: `kubernetes.io/service-name=${name}` });
  const ready = slices
    .flatMap(({ endpoints }) => endpoints ?? [])
    .filter(({ conditions }) => conditions?.ready !== false);
  if (slices.length > 0) return new Set(ready.map(({ targetRef, addresses }) => targetRef?.uid ?? addresses[0])).size;
  // A service that is only a DNS name works without endpoints.
  const service = await api.find<V1Service>(apiPath`/api/v1/namespaces/${namespace}/services/${name}`);
  return service?.spec?.type === "ExternalName" ? undefined : 0;
}

async function readLease({ namespace, name }: CheckOf<"lease">, asker: Asker): Promise<CheckResults["lease"]> {
  const path = apiPath`/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases/${name}`;
  const lease = await asker.api.find<V1Lease>(path);
  if (!lease) return { exists: false };
  const { holderIdentity, renewTime, leaseDurationSeconds: durationSeconds } = lease.spec ?? {};
  const holder = holderIdentity || undefined;
  const holderAlive = holder === undefined ? undefined : await isAlive(holder, asker).catch(() => undefined);
  return { exists: true, holder, holderAlive, renewedAt: micros(renewTime), durationSeconds };
}

async function isAlive(holder: string, { api, podContainer }: Asker): Promise<boolean | undefined> {
  const own = podContainer?.pod;
  if (!own) return undefined;
  if (isHolder(own, holder)) return true;
  const pod = await api.find<V1Pod>(apiPath`/api/v1/namespaces/${namespaceOf(own)}/pods/${hostOfHolder(holder)}`);
  if (pod) return !isOver(pod) && pod.status?.containerStatuses?.some(({ state }) => state?.running);
  // A missing pod is dead only if it was one of this workload's; otherwise the holder may run anywhere.
  const generated = ownerOf(own)?.kind === "ReplicaSet" ? /-\w+-\w+$/ : /-\w+$/;
  const stem = (podName: string): string => podName.replace(generated, "");
  return ownerOf(own) && stem(hostOfHolder(holder)) === stem(nameOf(own)) ? false : undefined;
}
