import type { CheckOf } from "../../model/evidence.js";
import type { Sightings } from "../fold/sightings.js";
import { firstOf, isAfter, lastOf, type Place } from "../sighting.js";
import { answerTo } from "./answers.js";
import { placeInDump } from "./dumps.js";
import { metricsNamed } from "./metrics.js";
import { libraryOf } from "./program.js";
import type { Lease, RunBasis } from "./types.js";

export function leaseCheck(name: string | undefined): CheckOf<"lease"> | undefined {
  const [namespace, lease] = name?.split("/") ?? [];
  return namespace && lease ? { type: "lease", namespace, name: lease } : undefined;
}

export function leaseNameIn(seen: Sightings): string | undefined {
  return seen.all("lease").find(({ statement }) => statement.lease !== undefined)?.statement.lease;
}

export function buildLease(seen: Sightings, run: RunBasis): Lease | undefined {
  if (seen.events("lease", "skipped").length > 0) return undefined;
  const name = leaseNameIn(seen);
  const acquired = seen.events("lease", "acquired");
  const loss = lossOf(seen, run);
  if (loss && !isAfter(lastOf(acquired), loss.place)) return { state: "lost", name, since: lastOf(acquired), ...loss };

  const shown = shownState(run);
  const held = lastOf(acquired) ?? shown.held;
  const paused = lastOf(seen.events("lease", "paused"));
  const isPaused = paused !== undefined && !isAfter(held, paused);
  if (held && !isPaused) return { state: "held", name, place: held, since: firstOf(acquired) };

  const [tries, taken] = [seen.events("lease", "attempt", "held", "paused"), seen.events("lease", "held", "paused")];
  const place = lastOf(taken) ?? lastOf(tries) ?? shown.waiting;
  if (!place) return undefined;
  const holder = answerTo(run, leaseCheck(name))?.holder ?? taken.at(-1)?.statement.holder;
  // After a restart the lease still names the pod, with the suffix of the run before.
  const state = holder !== undefined && holder === run.identity.pod ? "held" : "waiting";
  const isTaken = holder !== undefined || taken.length > 0;
  return { state, name, holder, place, since: firstOf(tries), isTaken, isPaused };
}

function lossOf(seen: Sightings, run: RunBasis): Pick<Lease, "place" | "renewal"> | undefined {
  const renewals = seen.events("lease", "renew-failed");
  const renewal = renewals.find(({ statement }) => statement.failure?.cause !== "canceled");
  if (renewals.length > 0 && !renewal) return undefined;
  const deposed = seen.events("lease", "deposed");
  const isOfKubernetes = seen.all("lease").length + seen.all("controller").length > deposed.length;
  const place = lastOf([
    ...(renewal ? [renewal] : []),
    ...seen.events("lease", "lost"),
    ...(isOfKubernetes ? deposed : []),
  ]);
  const stop = run.signal ?? (libraryOf(run).logsLossAfterShutdown ? undefined : run.shutdown);
  return place && !isAfter(renewal?.first ?? place, stop) ? { place, renewal } : undefined;
}

/** What a dump or the metrics say, for when the log does not. */
function shownState(run: RunBasis): { held?: Place; waiting?: Place } {
  const gauges = metricsNamed(run, "leading");
  const isRefused = metricsNamed(run, "responses").some(({ of }) => of === "401" || of === "403");
  return {
    held: placeInDump(run, "leading") ?? gauges.find(({ value }) => value > 0)?.place,
    // The gauge is 0 from the moment that the elector is made, so it counts only where no request is being refused.
    waiting: placeInDump(run, "lease-waiting") ?? (isRefused ? undefined : gauges[0]?.place),
  };
}
