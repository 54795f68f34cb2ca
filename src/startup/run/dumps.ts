import type { DumpSummary, GoroutineSummary, Role } from "../../model/dump.js";
import { isAfter, latest, type Place, secondsBetween } from "../sighting.js";
import type { Dump, RunBasis, RunParts } from "./types.js";

export const WAITER_ROLES: Role[] = [
  "named-waiter",
  "factory-waiter",
  "direct-waiter",
  "source-waiter",
  "manager-waiter",
  "controller-waiter",
];
export const UNSYNCED_ROLES: Role[] = ["listing", "streaming", "retrying"];

/** Waits whose end is logged. */
const LOGGED_ROLES = new Set<Role>([
  "named-waiter",
  "source-waiter",
  "manager-waiter",
  "controller-waiter",
  "source-starting",
]);

/** A goroutine that a dump caught waiting. */
export interface Caught {
  goroutine: GoroutineSummary;
  role: Role;
  place: Place;
  dump: Dump;
  /** It shows a wait time, or the dump before shows it too, so this is more than an instant. */
  persists: boolean;
}

/** A log can go on past its dump, and show that the waits in the dump ended. */
function logOutranDump({ controllers, waiters }: RunParts, role: Role): boolean {
  if (!LOGGED_ROLES.has(role)) return false;
  const states =
    role === "named-waiter"
      ? waiters.filter(({ endIsLogged }) => endIsLogged).map(({ state }) => state === "done")
      : controllers.map(({ workers }) => workers !== undefined);
  return states.length > 0 && states.every(Boolean);
}

const OF_THE_START = new Set([...WAITER_ROLES, ...UNSYNCED_ROLES]);

/** Whether the start is seen to get further after the dump, which most dumps have no time to show. */
function hasGoneOnSince({ informers, controllers }: RunParts, { place }: Dump): boolean {
  const steps = [...informers.map(({ synced }) => synced), ...controllers.map(({ workers }) => workers)];
  return (secondsBetween(place.kind === "snapshot" ? place.time : place.takenAt, latest(steps)?.time) ?? 0) > 0;
}

/** How many reflectors sleep before their next try. */
export function backingOff(run: RunParts): number {
  const dump = run.dumps.at(-1);
  const lastWatch = latest(run.informers.map((informer) => informer.lastWatch));
  const isOld = dump && (hasGoneOnSince(run, dump) || (secondsBetween(dump.place.time, lastWatch?.time) ?? 0) > 0);
  return isOld || isAfter(dump?.place, run.shutdown ?? run.signal) ? 0 : countInDump(run, "retrying");
}

/** Whether the latest dump shows something that may be blocked or only busy, which the one before it does not. */
export function isUndecided(run: RunParts): boolean {
  const roles: Role[] = [...WAITER_ROLES, "listing", "streaming", "source-starting", "handler-busy", "cached-read"];
  const persisting = caught(run, ...roles).filter(({ persists }) => persists);
  return caught({ ...run, dumps: run.dumps.slice(-1) }, ...roles).length > persisting.length;
}

/** Goroutines in these roles in the latest dump, leaving out those that other evidence shows to be transient. */
export function caught(run: RunParts, ...roles: Role[]): Caught[] {
  const dump = run.dumps.at(-1);
  const earlier = run.dumps.at(-2);
  if (!dump || run.container?.facts.exitCode === 0) return [];
  const wentOn = hasGoneOnSince(run, dump);
  return roles.flatMap((role) =>
    goroutinesIn(dump.summary, role).flatMap((goroutine) => {
      const isSame = (other: GoroutineSummary): boolean =>
        other.id === goroutine.id && other.function === goroutine.function;
      const persists =
        goroutine.minutes > 0 || (earlier !== undefined && goroutinesIn(earlier.summary, role).some(isSame));
      const isOver = logOutranDump(run, role) || (wentOn && OF_THE_START.has(role));
      if ((earlier && !persists) || (goroutine.minutes === 0 && isOver)) return [];
      return [{ goroutine, role, dump, persists, place: placeOf(goroutine, dump) }];
    }),
  );
}

export function countInDump({ dumps }: RunBasis, ...roles: Role[]): number {
  return roles.reduce((sum, role) => sum + (dumps.at(-1)?.summary.roles[role]?.count ?? 0), 0);
}

/** The first goroutine in this role in the latest dump. */
export function placeInDump({ dumps }: RunBasis, role: Role): Place | undefined {
  const dump = dumps.at(-1);
  const goroutine = dump && goroutinesIn(dump.summary, role)[0];
  return goroutine && placeOf(goroutine, dump);
}

function goroutinesIn(summary: DumpSummary, role: Role): GoroutineSummary[] {
  return summary.roles[role]?.samples ?? [];
}

function placeOf({ line, text }: GoroutineSummary, dump: Dump): Place {
  return { source: dump.place.source, line, text };
}
