import type { ElectorSnapshot } from "../../model/snapshot.js";
import { attempt } from "../memory/memory.js";
import { HOLDER, NAMESPACE, OBJECT_NAME } from "../names.js";
import type { Value } from "../runtime/value.js";

export const IN_ELECTOR = /\/leaderelection\.\(\*LeaderElector\)\.(?:Run|acquire|renew)$/;

// https://github.com/kubernetes/client-go/blob/v0.34.0/tools/leaderelection/leaderelection.go
export function readElector(elector: Value): ElectorSnapshot {
  const config = elector.get("config");
  const outer = config.get("Lock").target;
  // While a program moves from an older kind of lock, it holds that and a lease, under one name.
  const lock = outer.has("Primary") ? outer.get("Primary") : outer;
  const meta = attempt(() => lock.either("LeaseMeta", "ConfigMapMeta", "EndpointsMeta"));
  const holder = elector.get("observedRecord", "HolderIdentity");
  return {
    namespace: attempt(() => meta?.get("Namespace").text(NAMESPACE)),
    name: attempt(() => meta?.get("Name").text(OBJECT_NAME)),
    holder: attempt(() => holder.text(HOLDER)),
    leads: holder.length > 0 && holder.is(lock.get("LockConfig", "Identity").unchecked()),
    observedAgeMs: elector.get("observedTime").ageMs,
    leaseDurationMs: config.get("LeaseDuration").milliseconds,
    renewDeadlineMs: config.get("RenewDeadline").milliseconds,
  };
}
