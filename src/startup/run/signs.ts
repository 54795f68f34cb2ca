/** Signs: what points at a fault without being a failed request. */

import { isLease } from "../../kube/kinds.js";
import type { Denial, Statement, Target } from "../../model/facts.js";
import type { Identity } from "../fold/segment.js";
import type { Sightings } from "../fold/sightings.js";
import { isAfter, type Seen, type Sighting, type StatementOf } from "../sighting.js";
import { isFilled } from "./completion.js";
import { countedFailures } from "./metrics.js";
import { isStillRetried, persists, SILENCE_SECONDS, secondsSince } from "./patience.js";
import { awaitedDependencies, setupErrors } from "./setup.js";
import { canBeSame, completeTarget, isSameKind, targetKey } from "./targets.js";
import type { CountedFailure, Informer, RunProgress, TrackedFailure } from "./types.js";

interface SignRow<T extends Statement["type"] = Statement["type"]> extends Pick<Identity, "variety"> {
  type: T;
  /** Statements that agree in these are counted as one. Default: all of the statement. */
  key?(statement: StatementOf<T>): unknown[];
  /** False once it has expired, or something later has made it void. */
  holds(sign: Seen<T>, run: RunProgress, seen: Sightings): boolean;
}

function sign<T extends Statement["type"]>(type: T, row: Omit<SignRow<T>, "type">): SignRow<T> {
  return { type, ...row };
}

/** Rules read each as `run.signs.NAME`. */
const SIGNS = {
  slowLists: sign("slow-list", {
    // By size, so that the longest is not forgotten.
    key: ({ seconds, target }) => [Math.floor(seconds / 10), targetKey(target)],
    holds: isStillListing,
  }),
  missingBookmarks: sign("bookmark-missing", { key: ({ target }) => [targetKey(target)], holds: isStillStreaming }),
  throttledRequests: sign("throttled", {
    key: ({ seconds, discovery }) => [Math.floor(Math.log2(seconds + 1) * 4), discovery],
    holds: (it, run) => run.stalls.length > 0 || (!run.completion && isRecent(it, run)),
  }),
  slowHandlers: sign("slow-handler", { holds: (_, run) => run.stalls.length > 0 }),
  cacheErrors: sign("cache-error", { holds: (it, run) => isStillRetried(run, it) && !hasStartedSince(it, run) }),
  /** Cached reads that gave up on their informer. */
  blockedReads: sign("informer-unsynced", {
    key: ({ reader, target }) => [reader, targetKey(target)],
    holds: isStillBlocked,
  }),
  /** Of a Kind that no informer is seen to hold. */
  listerMisses: sign("lister-miss", {
    key: ({ name, ownedPod, target }) => [name, ownedPod !== undefined, targetKey(target)],
    variety: "open-ended",
    holds: (it, run) => isRecent(it, run) && !hasInformer(it, run),
  }),
  refusedWrites: sign("api-error", { holds: (it, run) => isRefusedWrite(it) && isStillRetried(run, it) }),
  unplaced401s: sign("unplaced-401", { holds: keepsRecurring }),
  awaits: sign("await", { variety: "open-ended", holds: isLatestOfItsObject }),
  informersRunTwice: sign("informer-run-twice", { holds: () => true }),
  /** Whether one was opened again since is for its rule to say. */
  endedWatches: sign("watch-ended", { key: ({ target }) => [targetKey(target)], holds: () => true }),
  discardedLogs: sign("log-discarded", { holds: () => true }),
  /** Errors in the program's own words that go on to the end. */
  complaints: sign("complaint", {
    key: ({ shape, failure }) => [shape, failure.cause, failure.reason],
    variety: "latest",
    holds: (it, run, seen) => it.statement.failure.reason === "out-of-memory" || persists(it, run, seen),
  }),
};

type TabledSigns = { [Name in keyof typeof SIGNS]: Seen<(typeof SIGNS)[Name]["type"]>[] };

/** Those of the table, and those that take more than one kind of statement to judge. */
export interface Signs extends TabledSigns {
  setupErrors: Seen<"setup-error">[];
  awaitedDependencies: Seen<"dependency">[];
  /** The most frequent first. */
  countedFailures: CountedFailure[];
  /** Lines that are harmless, however loud. */
  noise: Sighting[];
}

const ROWS = Object.entries(SIGNS) as [string, SignRow][];
const WRITES = new Set(["create", "update", "patch", "delete", "deletecollection"]);

export function signOf(type: Statement["type"]): SignRow | undefined {
  return ROWS.find(([, row]) => row.type === type)?.[1];
}

export function currentSigns(seen: Sightings, run: RunProgress, failures: TrackedFailure[]): Signs {
  const tabled = ROWS.map(([name, row]) => [name, seen.all(row.type).filter((it) => row.holds(it, run, seen))]);
  return {
    ...(Object.fromEntries(tabled) as TabledSigns),
    setupErrors: setupErrors(seen, run),
    awaitedDependencies: awaitedDependencies(seen, run),
    countedFailures: countedFailures(run, failures),
    noise: noiseIn(seen),
  };
}

export function isWrite(denial: Denial): boolean {
  return WRITES.has(denial.verb) && !isLease(denial);
}

function isRefusedWrite({ statement: { fatal, failure } }: Seen<"api-error">): boolean {
  return !fatal && failure.denial !== undefined && isWrite(failure.denial);
}

function keepsRecurring(seen: Sighting, run: RunProgress): boolean {
  return seen.count > 2 && isRecent(seen, run) && isStillRetried(run, seen);
}

function isLatestOfItsObject({ statement, last }: Seen<"await">, _: RunProgress, seen: Sightings): boolean {
  const isOfSameObject = ({ statement: { name, target } }: Seen<"await">): boolean =>
    name === statement.name && targetKey(target) === targetKey(statement.target);
  return !seen.all("await").some((other) => isOfSameObject(other) && isAfter(other.last, last));
}

function isRecent({ last }: Sighting, run: RunProgress, silence = SILENCE_SECONDS.usual): boolean {
  return !isAfter(run.settled, last) && secondsSince(run, last) < silence;
}

function informerOf(target: Target | undefined, { informers }: RunProgress): Informer | undefined {
  return target && informers.find((informer) => canBeSame(informer.target, completeTarget(target)));
}

function isStillListing(trace: Seen<"slow-list">, run: RunProgress): boolean {
  if (run.stalls.some(({ gaveUp }) => gaveUp)) return true;
  const informer = informerOf(trace.statement.target, run);
  return informer ? informer.synced === undefined : !run.completion && isRecent(trace, run);
}

function isStillStreaming(warning: Seen<"bookmark-missing">, run: RunProgress): boolean {
  const informer = informerOf(warning.statement.target, run);
  if (informer) return !isAfter(informer.lastSynced, warning.last);
  const allEnded = run.informers.length > 0 && run.informers.every((it) => it.firstRequest && isFilled(it, run));
  if (allEnded && run.shows.has("every-request")) return false;
  return run.stalls.some(({ gaveUp }) => gaveUp) || isRecent(warning, run, SILENCE_SECONDS.quickRetry);
}

function hasStartedSince({ statement, last }: Seen<"cache-error">, run: RunProgress): boolean {
  return statement.problem === "not-started" && isAfter(run.completion?.place, last);
}

function isStillBlocked(read: Seen<"informer-unsynced">, run: RunProgress): boolean {
  const { reader, target } = read.statement;
  const hasSynced = run.informers.some((it) => isSameKind(it.target, target) && isAfter(it.lastSynced, read.last));
  return reader !== undefined && isStillRetried(run, read) && !hasSynced;
}

function hasInformer({ statement }: Seen<"lister-miss">, { informers }: RunProgress): boolean {
  return informers.some(({ target }) => isSameKind(target, statement.target));
}

function noiseIn(seen: Sightings): Sighting[] {
  const endedWatches = seen.all("informer-error").filter(({ statement }) => statement.failure.cause === "routine");
  return [...seen.all("routine"), ...endedWatches, ...seen.all("throttled")];
}
