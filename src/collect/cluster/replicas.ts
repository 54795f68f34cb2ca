import type { V1Lease, V1Pod } from "@kubernetes/client-node";
import type { Api } from "../../kube/api.js";
import { apiPath } from "../../kube/paths.js";
import { groupBy } from "../../util/group.js";
import { hasStarted, isOver, isReady, micros, nameOf, namespaceOf, workloadOf } from "./pods.js";

/** Leader election names a holder HOSTNAME or HOSTNAME_UUID. A pod on the host's network has its node's name. */
export function isHolder(pod: V1Pod, holder: string): boolean {
  const hostname = pod.spec?.hostNetwork ? pod.spec.nodeName : pod.spec?.hostname;
  return hostOfHolder(holder) === nameOf(pod) || (holder.includes("_") && hostOfHolder(holder) === hostname);
}

export function hostOfHolder(holder: string): string {
  return holder.split("_")[0] ?? "";
}

/** Tells which pods of a namespace hold a lease there. Without the right to list leases, none is known to. */
export async function leaseHolders(api: Api, namespace: string): Promise<(pod: V1Pod) => boolean> {
  const path = apiPath`/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;
  const leases = await api.list<V1Lease>(path).catch(() => []);
  const holders = leases.flatMap(({ spec }) => spec?.holderIdentity ?? []);
  return (pod) => namespaceOf(pod) === namespace && holders.some((holder) => isHolder(pod, holder));
}

/** At most `count` replicas, the most telling first: not Ready, then the leader, then the newest. */
export function shortlist(pods: readonly V1Pod[], leads: (pod: V1Pod) => boolean, count: number): V1Pod[] {
  const alive = pods.filter((pod) => !isOver(pod));
  const pool = [alive.filter(hasStarted), alive].find((some) => some.length > 0) ?? pods;
  const ranked = pool.toSorted(
    (a, b) => Number(isReady(a)) - Number(isReady(b)) || Number(leads(b)) - Number(leads(a)) || age(a) - age(b),
  );
  const leader = ranked.slice(count).find(leads);
  return leader ? [...ranked.slice(0, count - 1), leader] : ranked.slice(0, count);
}

/** In a rollout, the pods made from the same template as the newest of their workload. */
export function newestRevisions(pods: readonly V1Pod[]): V1Pod[] {
  return [...groupBy(pods, workloadOf).values()].flatMap(newestRevision);
}

function newestRevision(pods: readonly V1Pod[]): V1Pod[] {
  const revisionOf = ({ metadata: { labels = {} } = {} }: V1Pod): string | undefined =>
    labels["pod-template-hash"] ?? labels["controller-revision-hash"];
  const [newest = {}] = pods.toSorted((a, b) => Number(isOver(a)) - Number(isOver(b)) || age(a) - age(b));
  return pods.filter((pod) => revisionOf(pod) === revisionOf(newest));
}

function age(pod: V1Pod): number {
  return -(micros(pod.metadata?.creationTimestamp) ?? 0);
}
