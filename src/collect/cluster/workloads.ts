import type { V1DaemonSet, V1Deployment, V1LabelSelector, V1Pod, V1StatefulSet } from "@kubernetes/client-node";
import type { Api } from "../../kube/api.js";
import { hasStatus } from "../../kube/api-error.js";
import { apiPath } from "../../kube/paths.js";
import { connectionFailure } from "../../kube/reach.js";
import { UserError } from "../../util/errors.js";
import { NotYetError } from "../live/until-healthy.js";
import { ownerOf, workloadOf } from "./pods.js";

const TYPES = [
  { kind: "Pod", group: "", spellings: ["pod", "po", "pods"] },
  { kind: "Deployment", group: "apps", spellings: ["deploy", "deployment", "deployments"] },
  { kind: "StatefulSet", group: "apps", spellings: ["sts", "statefulset", "statefulsets"] },
  { kind: "DaemonSet", group: "apps", spellings: ["ds", "daemonset", "daemonsets"] },
  { kind: "ReplicaSet", group: "apps", spellings: ["rs", "replicaset", "replicasets"] },
  { kind: "Job", group: "batch", spellings: ["job", "jobs"] },
] as const;

type WorkloadType = (typeof TYPES)[number];
/** `isController`: `--controller` named it, so `-n` is not its namespace. */
type Named = { type: WorkloadType; name: string; isController?: boolean };
export type AttachTarget = Named | { selector: string };

type Rolling = V1Deployment & V1StatefulSet & V1DaemonSet;

const ROLLING_KINDS = ["Deployment", "StatefulSet", "DaemonSet"];

interface Workload {
  spec?: { selector?: V1LabelSelector; replicas?: number };
  status?: { conditions?: { type: string; message?: string }[] };
}

export function findType(word: string): WorkloadType | undefined {
  const spelling = word.toLowerCase().replace(/(?:\.v1)?(?:\.apps|\.batch)?$/, "");
  return TYPES.find(({ spellings }) => spellings.some((known) => known === spelling));
}

/** `POD`, `TYPE/NAME` or `TYPE NAME`. */
export function parseTarget(words: readonly string[]): AttachTarget {
  const [first = "", second, ...more] = words.flatMap((word) => word.split("/"));
  if (more.length > 0) throw new UserError(`attach takes one POD or TYPE/NAME, not "${words.join(" ")}"`);
  const type = findType(second === undefined ? "pod" : first);
  if (!type) {
    const types = TYPES.map(({ kind }) => kind.toLowerCase()).join(", ");
    throw new UserError(`cannot attach to "${words.join(" ")}"; give POD or TYPE/NAME with one of ${types}`);
  }
  const name = second ?? first;
  if (!/^[a-z0-9][a-z0-9.-]*$/.test(name)) throw new UserError(`"${name}" is not a valid name for a ${type.kind}`);
  return { type, name };
}

/** `[NAMESPACE/]TYPE/NAME` */
export function parseController(text: string): { namespace?: string; target: AttachTarget } {
  const [, namespace, type = "", name = ""] = /^(?:([a-z0-9-]+)\/)?([^/]+)\/([^/]+)$/.exec(text) ?? [];
  if (!findType(type))
    throw new UserError(
      `--controller takes a workload as [NAMESPACE/]TYPE/NAME, such as shop/deploy/orders, not "${text}"`,
    );
  return { namespace, target: { ...parseTarget([type, name]), isController: true } };
}

export function describeTarget(target: AttachTarget): string {
  return "selector" in target ? `-l ${target.selector}` : `${target.type.spellings[0]}/${target.name}`;
}

export async function podsOf(api: Api, target: AttachTarget): Promise<V1Pod[]> {
  const { namespace } = api.connection;
  try {
    if (!("selector" in target))
      return await (target.type.kind === "Pod" ? onePod(api, target) : replicas(api, target));
    const pods = await listPods(api, namespace, target.selector);
    if (pods.length === 0) throw new NotYetError(`no pod in namespace ${namespace} matches ${target.selector}`);
    return pods;
  } catch (error) {
    if ("selector" in target || !hasStatus(error, 404)) throw connectionFailure(api.connection, error);
    const orWorkload = target.type.kind === "Pod" ? ", or a workload as TYPE/NAME" : "";
    const hint = target.isController ? `as --controller NAMESPACE/${describeTarget(target)}` : `with -n${orWorkload}`;
    throw new UserError(`${describeTarget(target)} not found in namespace ${namespace}; name another ${hint}`);
  }
}

function listPods(api: Api, namespace: string, labelSelector?: string): Promise<V1Pod[]> {
  return api.list(apiPath`/api/v1/namespaces/${namespace}/pods`, { labelSelector });
}

async function onePod(api: Api, { name }: Named): Promise<V1Pod[]> {
  const { namespace } = api.connection;
  const path = apiPath`/api/v1/namespaces/${namespace}/pods/${name}`;
  try {
    return [await api.json<V1Pod>(path)];
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    // The log is a resource of its own, and may be readable although the pod is not.
    await api.request(`${path}/log`, { query: { limitBytes: 1 } }).catch((logError) => {
      if (!hasStatus(logError, 400)) throw logError;
    });
    return [{ metadata: { namespace, name } }];
  }
}

function workloadPath({ connection: { namespace } }: Api, { type, name }: Named): string {
  return apiPath`/apis/${type.group}/v1/namespaces/${namespace}/${`${type.kind.toLowerCase()}s`}/${name}`;
}

async function replicas(api: Api, target: Named): Promise<V1Pod[]> {
  const { namespace } = api.connection;
  const { type, name } = target;
  const owns = (pod: V1Pod): boolean =>
    workloadOf(pod) === describeTarget(target) || (ownerOf(pod)?.kind === type.kind && ownerOf(pod)?.name === name);
  let workload: Workload;
  try {
    workload = await api.json<Workload>(workloadPath(api, target));
  } catch (error) {
    // Somebody who may read only pods can still tell them by their owner.
    const pods = hasStatus(error, 403) ? (await listPods(api, namespace)).filter(owns) : [];
    if (pods.length === 0) throw error;
    return pods;
  }
  // Operators in one namespace often share a selector, such as kubebuilder's control-plane=controller-manager.
  const selected = await listPods(api, namespace, selectorText(workload.spec?.selector));
  const pods = selected.filter((pod) => owns(pod) || !ownerOf(pod));
  if (pods.length === 0) throw new NotYetError(`${describeTarget(target)} has no pods${whyNoPods(workload)}`);
  return pods;
}

function whyNoPods({ spec, status }: Workload): string {
  if (spec?.replicas === 0) return ": it is scaled to 0";
  const failure = status?.conditions?.find(({ type }) => type === "ReplicaFailure" || type === "Failed");
  return failure?.message ? `: ${failure.message}` : "";
}

function selectorText({ matchLabels = {}, matchExpressions = [] }: V1LabelSelector = {}): string {
  const expressions = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === "Exists") return key;
    return operator === "DoesNotExist" ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(",")})`;
  });
  return [...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`), ...expressions].join(",");
}

/**
 * Says so while a workload has pods of an older template, or lacks some of the newest. It follows `kubectl rollout
 * status`, less readiness: https://github.com/kubernetes/kubectl/blob/v0.34.3/pkg/polymorphichelpers/rollout_status.go
 */
export async function unfinishedRollout(api: Api, target: AttachTarget): Promise<string | undefined> {
  if ("selector" in target || !ROLLING_KINDS.includes(target.type.kind)) return undefined;
  // Whoever may not read the workload is still shown its newest pods, and any other failure recurs when they are listed.
  const workload = await api.json<Rolling>(workloadPath(api, target)).catch(() => undefined);
  const remainder = workload && remainderOf(workload, target.type.kind);
  return remainder && `the rollout of ${describeTarget(target)} has not finished: ${remainder}`;
}

function remainderOf({ metadata, spec, status }: Rolling, kind: string): string | undefined {
  if (spec?.paused || spec?.updateStrategy?.type === "OnDelete") return undefined;
  if ((status?.observedGeneration ?? 0) < (metadata?.generation ?? 0)) return "it has yet to begin";
  const held = spec?.updateStrategy?.rollingUpdate?.partition ?? 0;
  const wanted = status?.desiredNumberScheduled ?? (spec?.replicas ?? 1) - held;
  const updated = status?.updatedNumberScheduled ?? status?.updatedReplicas ?? 0;
  if (updated < wanted) return `${updated} of ${wanted} pods are new`;
  return kind === "Deployment" && (status?.replicas ?? 0) > updated ? "old pods still run" : undefined;
}
