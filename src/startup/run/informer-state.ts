import type { InformerState } from "../../model/report.js";
import { isAfter, latest } from "../sighting.js";
import { isFilled } from "./completion.js";
import type { Run } from "./run.js";
import { isSameKind } from "./targets.js";
import type { Informer, TrackedFailure } from "./types.js";

/** The informers of the controllers whose workers run, which they do only once those have synced. */
export function provenInformers({ controllers }: Run): Set<Informer | undefined> {
  return new Set(
    controllers.flatMap(({ workers, sources }) => (workers ? sources.map(({ informer }) => informer) : [])),
  );
}

/** `failures` are this informer's own. */
export function informerState(informer: Informer, failures: TrackedFailure[], run: Run): InformerState {
  if (failures.some(({ status }) => status === "lasting")) return "failing";
  const { stopped, lastSynced, lastWatch, started, firstRequest, target } = informer;
  const isEnding = run.shutdown ?? run.signal;
  if (stopped && !isEnding && !isAfter(latest([lastSynced, lastWatch]), stopped)) return "stopped";
  if (informer.synced || provenInformers(run).has(informer)) return "synced";
  if (informer.inspected?.state === "syncing" && !isAfter(lastWatch, run.snapshot?.place)) return "syncing";
  // An audit log shows a streaming list begin, but not end.
  if (isFilled(informer, run)) return run.completion ? "synced" : "unknown";
  const wasAwaited = run.unsynced.some(({ statement }) => isSameKind(statement.target, target));
  const syncWouldShow = firstRequest ?? (started && run.informers.some(({ synced }) => synced));
  return syncWouldShow || wasAwaited ? "syncing" : "unknown";
}
