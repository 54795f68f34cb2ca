import type { Seen } from "../sighting.js";
import type { CacheUse } from "./cache-uses.js";
import { countInDump, WAITER_ROLES } from "./dumps.js";
import type { Signs } from "./signs.js";
import type { Doubt, RunProgress, TrackedFailure } from "./types.js";

/** One run of a process, from its start to its end or to now. */
export interface Run extends RunProgress {
  failures: TrackedFailure[];
  /** Those that still hold. */
  signs: Signs;
  requests: Seen<"request">[];
  cacheUses: CacheUse[];
  doubt?: Doubt;
}

/** A binding to `watch` is not enough: dashboards, log shippers and CI jobs have one too. */
export function isController(run: Run): boolean {
  const { standing, dumps, snapshot } = run;
  const parts = [
    ...run.informers,
    ...run.controllers,
    ...run.waiters,
    ...(snapshot?.informers ?? []),
    ...(standing?.leases ?? []),
  ];
  const inDump = (dumps.at(-1)?.summary.informers ?? 0) + countInDump(run, ...WAITER_ROLES);
  const isKnown = run.program?.alwaysWatches || standing?.program || standing?.controllerReplica;
  return parts.length + inDump > 0 || Boolean(run.lease ?? run.managerStart ?? isKnown);
}
