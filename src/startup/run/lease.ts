import type { CheckOf } from "../../model/evidence.js";
import { distinct } from "../../util/known.js";
import { joined } from "../../util/words.js";
import type { Sightings } from "../fold/sightings.js";
import { firstOf, isAfter, lastOf, type Place, type Seen, type StatementOf } from "../sighting.js";
import { answerTo } from "./answers.js";
import { placeInDump } from "./dumps.js";
import { placeInSnapshot } from "./inspected.js";
import { metricsNamed } from "./metrics.js";
import { secondsSince } from "./patience.js";
import { libraryOf } from "./program.js";
import type { Lease, RunBasis, RunParts } from "./types.js";

/** A lease that is free is won at the first try. */
const FIRST_TRY_SECONDS = 5;

export function leaseCheck(name: string | undefined): CheckOf<"lease"> | undefined {
  const [namespace, lease] = name?.split("/") ?? [];
  return namespace && lease ? { type: "lease", namespace, name: lease } : undefined;
}

export function electionsIn(seen: Sightings, run: RunBasis): Pick<RunParts, "lease" | "leaseName" | "otherLeases"> {
  const electors = electorsOf(run);
  const named = [...seen.events("lease", "acquired"), ...seen.all("lease")].map(({ statement }) => statement.lease);
  const [leaseName, ...others] = distinct([
    ...electors.filter(isHeld).map(({ name }) => name),
    ...named,
    ...electors.map(({ name }) => name),
  ]);
  const lease = buildLease(seen, run, leaseName);
  const awaited = (name: string): Lease | [] => {
    const elector = electors.find((it) => it.name === name);
    if (elector) return elector.isTaken && !isHeld(elector) ? elector : [];
    const own = (...events: StatementOf<"lease">["event"][]): Seen<"lease">[] =>
      seen.events("lease", ...events).filter(({ statement }) => statement.lease === name);
    const taken = own("held");
    const place = lastOf(taken) ?? lastOf(own("attempt"));
    const isShown = taken.length > 0 || secondsSince(run, place) > FIRST_TRY_SECONDS;
    if (!place || !isShown || own("acquired", "error").length > 0) return [];
    return { state: "waiting", name, holder: taken.at(-1)?.statement.holder, place, isTaken: taken.length > 0 };
  };
  return { lease, leaseName, otherLeases: lease?.state === "held" ? others.flatMap(awaited) : [] };
}

function isHeld({ state }: Lease): boolean {
  return state === "held";
}

function electorsOf({ snapshot }: RunBasis): Lease[] {
  if (!snapshot) return [];
  return snapshot.electors.map(({ namespace, name: lease, holder, leads }) => {
    const name = namespace && lease ? `${namespace}/${lease}` : undefined;
    const state = leads ? "this process leads" : holder ? `held by ${holder}` : "not held by this process";
    const place = placeInSnapshot(snapshot, `${joined(["lease", name], " ")}: ${state}`);
    return { state: leads ? "held" : "waiting", name, holder, place, isTaken: Boolean(holder) };
  });
}

function buildLease(seen: Sightings, run: RunBasis, name: string | undefined): Lease | undefined {
  if (seen.events("lease", "skipped").length > 0) return undefined;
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
  const holder = answerTo(run, leaseCheck(name))?.holder ?? shown.holder ?? taken.at(-1)?.statement.holder;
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

/** What its memory, a dump or the metrics say, for when the log does not. */
function shownState(run: RunBasis): { held?: Place; waiting?: Place; holder?: string } {
  const electors = electorsOf(run);
  const [first] = electors;
  if (first) return { held: electors.find(isHeld)?.place, waiting: first.place, holder: first.holder };
  const gauges = metricsNamed(run, "leading");
  const isRefused = metricsNamed(run, "responses").some(({ of }) => of === "401" || of === "403");
  return {
    held: placeInDump(run, "leading") ?? gauges.find(({ value }) => value > 0)?.place,
    // The gauge is 0 from the moment that the elector is made, so it counts only where no request is being refused.
    waiting: placeInDump(run, "lease-waiting") ?? (isRefused ? undefined : gauges[0]?.place),
  };
}
