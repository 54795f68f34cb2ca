/** Asks about objects. Only their metadata is fetched, and never a Secret's. */
import type { V1ObjectMeta, V1Status } from "@kubernetes/client-node";
import type { Api } from "../../kube/api.js";
import { hasStatus } from "../../kube/api-error.js";
import { type Discovery, groupPath, servedMatches } from "../../kube/discovery.js";
import { apiPath } from "../../kube/paths.js";
import type { CheckOf, CheckResults, Selection } from "../../model/evidence.js";
import { nameSelector } from "../../util/selectors.js";
import { joined } from "../../util/words.js";
import { micros } from "./pods.js";

interface PartialObject {
  metadata?: V1ObjectMeta;
}

interface PartialList {
  items?: PartialObject[];
  metadata?: { continue?: string; remainingItemCount?: number };
}

/** A cache's first objects are still among these after a good many have been created before them. */
const FIRST_OBJECTS = 50;
/** etcd stores no larger object. */
const LARGEST_EVENT_BYTES = 2 * 1024 * 1024;

export const acceptOnly = (kind: string): string => `application/json;as=${kind};g=meta.k8s.io;v=v1`;

export async function findObject(
  { group, resource, name, namespace }: CheckOf<"object">,
  api: Api,
  discovery: () => Promise<Discovery>,
): Promise<CheckResults["object"]> {
  refuseSecrets(resource);
  const [served] = servedMatches(await discovery(), { group, resource });
  if (!served) return { exists: false };
  const collection = { ...served, resource, namespace: served.namespaced ? (namespace ?? "") : "" };
  const found =
    served.namespaced && !namespace
      ? (await firstIn(api, { ...collection, fieldSelector: nameSelector(name) }, 1))[0]
      : await api.find<PartialObject>(collectionPath(collection) + apiPath`/${name}`, {
          accept: acceptOnly("PartialObjectMetadata"),
        });
  const { metadata } = found ?? {};
  return {
    exists: found !== undefined,
    namespace: metadata?.namespace,
    createdAt: micros(metadata?.creationTimestamp),
  };
}

export async function findAnyObject(check: CheckOf<"any-object">, api: Api): Promise<CheckResults["any-object"]> {
  // A collection that is not served has no objects.
  const found = await firstIn(api, check, 1).catch((error) => (hasStatus(error, 404) ? [] : Promise.reject(error)));
  return { exists: found.length > 0 };
}

/** One page of one object's metadata, since the server says how many remain. */
export async function countObjects(
  check: CheckOf<"object-count">,
  api: Api,
  discovery: () => Promise<Discovery>,
): Promise<CheckResults["object-count"]> {
  const [served] = servedMatches(await discovery(), check);
  if (!served) return {};
  const { items = [], metadata } = await firstPage(
    api,
    { ...served, namespace: served.namespaced ? check.namespace : "" },
    1,
  );
  const remaining = metadata?.continue ? metadata.remainingItemCount : 0;
  return { count: remaining === undefined ? undefined : items.length + remaining };
}

export async function findFirstObjects(
  check: CheckOf<"first-objects">,
  api: Api,
): Promise<CheckResults["first-objects"]> {
  return { uids: (await firstIn(api, check, FIRST_OBJECTS)).flatMap(({ metadata }) => metadata?.uid ?? []) };
}

/** The server replays what it remembers at once, and ends the watch after a second. Only the first event is read. */
export async function findChange(check: CheckOf<"change-since">, api: Api): Promise<CheckResults["change-since"]> {
  const { labelSelector, fieldSelector, resourceVersion } = check;
  const query = { watch: true, labelSelector, fieldSelector, resourceVersion, timeoutSeconds: 1 };
  const options = { query, accept: acceptOnly("PartialObjectMetadata"), maxBytes: LARGEST_EVENT_BYTES };
  const { body } = await api.request(collectionPath(check), options);
  if (body.length === 0) return {};
  const { type, object } = JSON.parse(body.toString().split("\n", 1).join()) as {
    type: string;
    object: PartialObject & V1Status;
  };
  if (type === "ERROR" && object.code === 410) return { expired: true };
  if (type === "ERROR") throw new Error(object.message);
  const { namespace, name, resourceVersion: changedAt = "" } = object.metadata ?? {};
  return { change: { type, key: joined([namespace, name], "/"), resourceVersion: changedAt } };
}

function refuseSecrets(resource: string): void {
  if (resource.toLowerCase() === "secrets") throw new Error("this tool never reads Secrets");
}

export function collectionPath(ref: { group: string; version: string; resource: string; namespace?: string }): string {
  refuseSecrets(ref.resource);
  const scope = ref.namespace ? apiPath`/namespaces/${ref.namespace}` : "";
  return groupPath(ref.group, ref.version) + scope + apiPath`/${ref.resource}`;
}

function firstPage(api: Api, selection: Selection, limit: number): Promise<PartialList> {
  const { labelSelector, fieldSelector } = selection;
  const query = { labelSelector, fieldSelector, limit };
  return api.json(collectionPath(selection), { query, accept: acceptOnly("PartialObjectMetadataList") });
}

export async function firstIn(api: Api, selection: Selection, limit: number): Promise<PartialObject[]> {
  return (await firstPage(api, selection, limit)).items ?? [];
}
