import type { Cause, Failure } from "../../model/facts.js";
import { distinct } from "../../util/known.js";
import { SECOND } from "../../util/time.js";
import type { Sightings } from "../fold/sightings.js";
import {
  isAfter,
  lastOf,
  latest,
  type Place,
  type Seen,
  type Sighting,
  secondsBetween,
  spanSeconds,
} from "../sighting.js";
import { isAllowedNow, isServedNow } from "./access.js";
import { allWatch } from "./completion.js";
import { OF_THE_CONNECTION } from "./own-server.js";
import { isStillRetried, LONG_WAIT_SECONDS, SILENCE_SECONDS, secondsSince } from "./patience.js";
import { libraryOf } from "./program.js";
import { isMetadataOnly } from "./targets.js";
import type { RunProgress, TrackedFailure } from "./types.js";

/** client-go's shortest back-off. */
const FIRST_RETRY_SECONDS = 0.8;
const TRANSIENT = new Set<Cause>(["unreachable", "unavailable", "throttled", "cache-behind", "deadline", "other"]);
const NO_ANSWER = new Set<Cause>([...OF_THE_CONNECTION, "deadline", "other"]);

interface Context extends RunProgress {
  failures: TrackedFailure[];
  /** The lease was read or taken. */
  leaseSuccesses: Seen<"lease">[];
  /** The server's last answer to anything. */
  lastAnswer?: Place;
}

type Test = (tracked: TrackedFailure, run: Context) => boolean;

/** What decides whether a failure still holds. The first that applies does, and a failure that none fits is lasting. */
const REASONS: [TrackedFailure["status"], Test][] = [
  ["harmless", isUnneededMetadata],
  ["lasting", hasStoppedForGood],
  ["recovered", failedFurtherAlong],
  ["recovered", connectionCameBack],
  ["recovered", hasGoneQuiet],
  ["recovered", ownSuccessFollows],
  ["recovered", everyReflectorWatchesSince],
  ["lasting", isStillRefused],
  ["recovered", startWentOn],
  ["fixed", causeIsGone],
];

export function withStatus(failures: TrackedFailure[], seen: Sightings, progress: RunProgress): TrackedFailure[] {
  const leaseSuccesses = seen.events("lease", "acquired", "held");
  const answered = failures.filter(({ failure, during }) => !NO_ANSWER.has(failure.cause) && during !== "reconcile");
  const lastAnswer = latest([
    lastOf([...answered.map((tracked) => tracked.seen), ...leaseSuccesses, ...seen.all("write")]),
    ...progress.informers.flatMap(({ lastSynced, lastWatch }) => [lastSynced, lastWatch]),
  ]);
  const run = { ...progress, failures, leaseSuccesses, lastAnswer };
  return failures.map((it) => ({ ...it, status: REASONS.find(([, applies]) => applies(it, run))?.[0] ?? "lasting" }));
}

/** The garbage collector goes on listing a Kind for a while after its CRD is deleted. */
function isUnneededMetadata({ failure, target, during }: TrackedFailure, run: Context): boolean {
  const isWaiting =
    run.stalls.length > 0 || [...run.waiters, ...run.controllers].some(({ state }) => state === "waiting");
  return failure.cause === "not-served" && during !== "setup" && isMetadataOnly(target) && !isWaiting;
}

/** An informer that its library has given up stays down when the cause is gone, and whatever else works. */
function hasStoppedForGood(tracked: TrackedFailure, run: Context): boolean {
  const { failure, during } = tracked;
  return failure.isFinal === true && (during === "list" || during === "watch") && !ownSuccessFollows(tracked, run);
}

/** The same informer has since failed in another way, which it could not have without getting past this. */
function failedFurtherAlong({ informer, failure, seen }: TrackedFailure, { failures }: Context): boolean {
  if (!informer || !(OF_THE_CONNECTION.has(failure.cause) || failure.cause === "unavailable")) return false;
  const isFurther = ({ cause }: Failure): boolean =>
    cause !== failure.cause &&
    (!NO_ANSWER.has(cause) || (failure.cause === "unreachable" && OF_THE_CONNECTION.has(cause)));
  return failures.some((it) => it.informer === informer && isFurther(it.failure) && isAfter(it.seen.last, seen.last));
}

/** A program may talk to two clusters, so the answer must come later than this error's next retry would have. */
function connectionCameBack({ failure, seen, during }: TrackedFailure, { lastAnswer }: Context): boolean {
  const gap = secondsBetween(seen.last.time, lastAnswer?.time) ?? 0;
  return (
    during !== "reconcile" && OF_THE_CONNECTION.has(failure.cause) && gap > 5 + Math.min(2 * spanSeconds(seen), 90)
  );
}

function hasGoneQuiet({ seen, during, failure, fatal }: TrackedFailure, run: Context): boolean {
  if (during === "reconcile") return !isStillRetried(run, seen);
  if (fatal || failure.isFinal || endedSomething(seen, run)) return false;
  const isWhole = run.shows.has("silence");
  const silence = secondsSince(run, seen.last);
  if (during === "lease" && run.lease?.state === "held" && silence > SILENCE_SECONDS.renewal) return true;
  const retriesQuickly = isWhole && (during === "lease" || during === "setup") && run.stalls.length === 0;
  if (retriesQuickly) return silence > SILENCE_SECONDS.quickRetry;
  const isBlip = run.completion !== undefined && TRANSIENT.has(failure.cause) && spanSeconds(seen) < LONG_WAIT_SECONDS;
  return silence > (isBlip ? SILENCE_SECONDS.blip : SILENCE_SECONDS.usual);
}

/** An error that ended a wait, the lease or the process is not retried, so the silence after it shows nothing. */
function endedSomething({ last }: Sighting, run: Context): boolean {
  const lost = run.lease?.state === "lost" ? run.lease.place : undefined;
  const ends = distinct([
    lost,
    ...run.stalls.map(({ gaveUp, goesOn, place }) => (gaveUp && !goesOn ? place : undefined)),
  ]);
  // A paste often holds one early error and the time-out that it led to, with the repeats cut.
  if (!run.shows.has("silence") && ends.length > 0) return true;
  return distinct([...ends, run.death?.lastWords]).some(
    (end) => (secondsBetween(last.time, end.time) ?? 0) <= SILENCE_SECONDS.blip,
  );
}

/** A program that logs no success shows it in a dump that is known to be later. */
function everyReflectorWatchesSince(tracked: TrackedFailure, run: Context): boolean {
  const { takenAt, time } = run.dumps.at(-1)?.place ?? {};
  const isLater = run.dated ? (secondsBetween(tracked.seen.last.time, takenAt ?? time ?? run.now) ?? 0) > 0 : false;
  const isOfReflector = tracked.during === "list" || tracked.during === "watch";
  const hasGivenUp = run.stalls.some(({ gaveUp, goesOn }) => gaveUp && !goesOn);
  return isOfReflector && isLater && allWatch(run) && !hasGivenUp;
}

/** A refused watch follows every relist, so for it only an accepted watch is success. */
function ownSuccessFollows({ informer, during, failure, seen }: TrackedFailure, run: Context): boolean {
  if (during === "lease") {
    // Reading the lease proves nothing about the right to write it.
    const counts = ({ statement }: Seen<"lease">): boolean =>
      statement.event === "acquired" || failure.denial === undefined || failure.denial.verb === "get";
    return isAfter(lastOf(run.leaseSuccesses.filter(counts)), seen.last);
  }
  if (!informer) return false;
  if (isAfter(informer.stopped, seen.last) && !run.shutdown && !run.signal && run.stalls.length === 0)
    return run.completion !== undefined;
  if (isAfter(informer.lastWatch, seen.last) && informer.synced) return true;
  return isAfter(informer.lastSynced, seen.last) && !(during === "watch" && failure.cause === "forbidden");
}

function isStillRefused({ failure: { denial }, during }: TrackedFailure, run: Context): boolean {
  return denial !== undefined && during !== "request" && isAllowedNow(denial, run) === false;
}

/**
 * At default verbosity a sync is not logged, and shows only in the waits that it ends. The first row that applies to
 * a failure says whether the start has got past it.
 */
const GOT_PAST: [applies: Test, hasGotPast: Test][] = [
  [({ during }) => during === "reconcile", never],
  [
    ({ during }) => during === "lease",
    (it, run) => (run.lease?.state ?? "held") === "held" && isAfter(run.settled, it.seen.last),
  ],
  [(it, run) => isAside(it) && isAfter(run.completion?.place, it.seen.last), always],
  // Traffic alone does not show the informer that could not be made, only the discovery that keeps failing.
  [({ during, seen }, run) => during === "discovery" && run.completion?.by === "informers" && seen.count > 2, never],
  [(it, run) => isAside(it) && run.completion !== undefined, isDispensable],
  [isAside, laterStepBegan],
  [({ informer }) => informer?.firstRequest !== undefined, streamWasAccepted],
  [({ during, failure }) => during === "watch" && failure.cause === "forbidden", never],
  [(_, run) => !libraryOf(run).waitProvesSync, never],
  [itsControllersWork, always],
  [always, waitsEndedAfterRetry],
];

function startWentOn(tracked: TrackedFailure, run: Context): boolean {
  return GOT_PAST.find(([applies]) => applies(tracked, run))?.[1](tracked, run) === true;
}

function always(): boolean {
  return true;
}

function never(): boolean {
  return false;
}

function isAside({ during }: TrackedFailure): boolean {
  return during === "request" || during === "discovery";
}

function isDispensable({ fatal, isOutage, failure }: TrackedFailure): boolean {
  return !fatal && !isOutage && failure.denial?.verb !== "watch";
}

function laterStepBegan({ fatal, seen }: TrackedFailure, run: Context): boolean {
  const steps = [...run.controllers.map(({ began }) => began), run.lease?.since];
  return !fatal && run.stalls.length === 0 && isAfter(latest(steps), seen.last);
}

/** An audit log shows no more of a streaming list's success. */
function streamWasAccepted({ informer, seen }: TrackedFailure, run: Context): boolean {
  return informer?.synced === undefined && !run.shows.has("every-request") && isAfter(informer?.lastWatch, seen.last);
}

function itsControllersWork({ informer, seen }: TrackedFailure, run: Context): boolean {
  const users = run.controllers.filter(({ sources }) => informer && sources.some((it) => it.informer === informer));
  return users.length > 0 && users.every(({ workers }) => isAfter(workers, seen.last));
}

/** A wait that ends before the informer can have tried again was a wait for something else. */
function waitsEndedAfterRetry({ seen: { last } }: TrackedFailure, { settled }: Context): boolean {
  // A time in whole seconds may be up to a second early.
  const rounding = settled?.time !== undefined && settled.time % SECOND === 0 ? 1 : 0;
  const seconds = secondsBetween(last.time, settled?.time) ?? FIRST_RETRY_SECONDS;
  return isAfter(settled, last) && seconds + rounding >= FIRST_RETRY_SECONDS;
}

function causeIsGone({ failure: { denial, cause }, target }: TrackedFailure, run: Context): boolean {
  return denial ? isAllowedNow(denial, run) === true : cause === "not-served" && isServedNow(target, run);
}
