import type { V1Lease, V1Pod } from "@kubernetes/client-node";
import type { Api } from "../../../kube/api.js";
import type { HeldLease } from "../../../model/scan.js";
import { groupBy } from "../../../util/group.js";
import { commandLineOf, micros, nameOf, namespaceOf, ownerOf } from "../pods.js";
import { hostOfHolder } from "../replicas.js";
import { keyOf, listEach, type Reach } from "./lists.js";

/** Tells whose each Lease is. One outside the scanned namespace counts too: many controllers elect in kube-system. */
export async function findLeases(
  api: Api,
  pods: readonly V1Pod[],
  namespace: string | undefined,
): Promise<{ held: Map<V1Pod, HeldLease[]>; reach: Reach }> {
  const byName = groupBy(pods, nameOf);
  const byHostname = groupBy(pods, ({ spec }) => (spec?.hostNetwork ? spec.nodeName : spec?.hostname));
  const held = new Map<V1Pod, HeldLease[]>();
  const leases = {
    base: "/apis/coordination.k8s.io/v1",
    resource: "leases",
    scopes: [undefined, namespace],
    // Every node has one there, as a heartbeat.
    fieldSelector: "metadata.namespace!=kube-node-lease",
  };
  const reach = await listEach<V1Lease>(api, leases, (lease) => {
    const { holderIdentity: holder, renewTime, leaseDurationSeconds: durationSeconds } = lease.spec ?? {};
    if (!holder) return;
    const pod = holderByName(lease, holder, byName) ?? holderByHostname(lease, holder, byHostname);
    const entry = { name: keyOf(lease.metadata), holder, renewedAt: micros(renewTime), durationSeconds };
    if (pod) held.set(pod, [...(held.get(pod) ?? []), entry]);
  });
  return { held, reach };
}

/** Electors call themselves NAME or NAME_UUID; cert-manager and others add words after a dash. */
function holderByName({ metadata }: V1Lease, holder: string, byName: Map<string, V1Pod[]>): V1Pod | undefined {
  const host = hostOfHolder(holder);
  const prefixes = [...host.matchAll(/[-.]|$/g)].map(({ index }) => host.slice(0, index));
  return (
    byName.get(host)?.find((pod) => namespaceOf(pod) === metadata?.namespace) ??
    prefixes.flatMap((prefix) => byName.get(prefix) ?? []).find(hasRandomName)
  );
}

/** All the pods on a node's network have the node's name, so the lease's own name must tell them apart. */
function holderByHostname(
  { metadata }: V1Lease,
  holder: string,
  byHostname: Map<string | undefined, V1Pod[]>,
): V1Pod | undefined {
  const [pod, another] = (byHostname.get(hostOfHolder(holder)) ?? []).filter(
    (one) => namespaceOf(one) === metadata?.namespace && (!one.spec?.hostNetwork || mentions(one, metadata.name ?? "")),
  );
  return another ? undefined : pod;
}

function mentions(pod: V1Pod, word: string): boolean {
  return [nameOf(pod), ...(pod.spec?.containers ?? []).map(commandLineOf)].some((text) => text.includes(word));
}

/** Only such a name is surely this pod's when it turns up in another namespace, or within a longer one. */
function hasRandomName(pod: V1Pod): boolean {
  return ["ReplicaSet", "DaemonSet", "Job"].includes(ownerOf(pod)?.kind ?? "");
}
