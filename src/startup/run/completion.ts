import { isAfter, latest, type Place } from "../sighting.js";
import { caught, countInDump, UNSYNCED_ROLES, WAITER_ROLES } from "./dumps.js";
import { LONG_WAIT_SECONDS, secondsSince } from "./patience.js";
import { failedStalls, overdueStalls } from "./stalls.js";
import type { Completion, CompletionReason, Informer, RunBasis, RunParts, RunProgress, Waiter } from "./types.js";

/** What shows that a start is complete, strongest first. Each is asked only where nothing is seen to wait. */
const REASONS: [CompletionReason, (run: RunParts) => Place | undefined][] = [
  ["dump", (run) => (countInDump(run, "worker") > 0 ? run.dumps.at(-1)?.place : undefined)],
  ["waits", everyWaitEnded],
  ["health", ({ checks }) => (checks.every(({ statement }) => statement.ok) ? checks[0]?.last : undefined)],
  ["dump", everyReflectorWatches],
  ["informers", everyCacheFilled],
];

/** `mayBeWaiting`: a wait is open whose end the program may never log. */
function completionOf(
  run: RunParts,
  { isWaiting, mayBeWaiting }: Record<"isWaiting" | "mayBeWaiting", boolean>,
): Completion | undefined {
  const working = latest(run.controllers.map((controller) => controller.working));
  // A paste may have lost the lines in which the other controllers start.
  if (working && !((run.shows.has("silence") || run.snapshot) && isWaiting)) return { by: "workers", place: working };
  if (isWaiting || caught(run, ...WAITER_ROLES, "source-starting").length > 0) return undefined;
  for (const [by, find] of REASONS) {
    if (mayBeWaiting && (by === "waits" || by === "informers")) continue;
    const place = find(run);
    if (place) return { by, place };
  }
  return undefined;
}

function everyWaitEnded(run: RunParts): Place | undefined {
  const isListing = run.informers.some((informer) => informer.firstRequest && !isFilled(informer, run));
  if (run.shows.has("every-request") && isListing) return undefined;
  return latest(run.waiters.map(({ state, ended }) => (state === "done" ? ended : undefined)));
}

function everyReflectorWatches(run: RunParts): Place | undefined {
  return passesChecks(run) && allWatch(run) ? run.dumps.at(-1)?.place : undefined;
}

function everyCacheFilled(run: RunParts): Place | undefined {
  const allFilled = passesChecks(run) && run.informers.every((it) => isFilled(it, run) || it.stopped);
  // From client-go 0.38 the metrics leave out an informer until it has synced.
  const filled = run.informers
    .map(({ synced, lastWatch }) => synced ?? lastWatch)
    .filter((it) => it?.kind !== "metrics");
  return allFilled ? latest(filled) : undefined;
}

function passesChecks({ checks }: RunParts): boolean {
  return checks.every(({ statement }) => statement.ok);
}

/** The latest dump has reflectors, and every one of them has its list and an open watch. */
export function allWatch(run: RunBasis): boolean {
  return (
    run.shows.has("every-goroutine") && countInDump(run, "watching") > 0 && countInDump(run, ...UNSYNCED_ROLES) === 0
  );
}

/** The recorder sees a streamed list end. An audit log does not, and there an open watch is all that success shows. */
export function isFilled({ synced, lastWatch }: Informer, run: RunBasis): boolean {
  return synced !== undefined || (lastWatch !== undefined && !run.shows.has("every-request"));
}

export function withProgress(parts: RunParts): RunProgress {
  const nobodyWaits =
    parts.shows.has("every-goroutine") &&
    countInDump(parts, ...WAITER_ROLES, "source-starting", "source-retrying") === 0;
  const run = { ...parts, waiters: parts.waiters.map((it) => (nobodyWaits && endedUnseen(it, parts) ? done(it) : it)) };
  const open = run.waiters.filter(({ state }) => state === "waiting");
  const waiters = open.filter((waiter) => waiter.endIsLogged || saysItStillWaits(waiter, run));
  const controllers = run.controllers.filter(({ state }) => state === "waiting" && !nobodyWaits);
  const stalls = [...failedStalls(run), ...overdueStalls(run, waiters, controllers)];

  const isInterrupted =
    run.waiters.some(({ state }) => state === "canceled") || run.controllers.some(({ state }) => state === "stopped");
  const isWaiting = stalls.length + waiters.length + controllers.length > 0 || isInterrupted;
  const ends = [
    ...run.waiters.map(({ state, ended }) => (state === "done" ? ended : undefined)),
    ...run.controllers.map(({ workers }) => workers),
  ];
  const completion = completionOf(run, { isWaiting, mayBeWaiting: open.length > 0 });
  return { ...run, stalls, completion, settled: isWaiting ? undefined : latest(ends) };
}

/** Given a whole dump in which nobody waits: the line that ended the wait is missing, or was never printed. */
function endedUnseen(waiter: Waiter, run: RunParts): boolean {
  const dump = run.dumps.at(-1)?.place;
  if (dump?.kind === "snapshot" && isAfter(waiter.began, dump)) return false;
  // A program that polls in a loop of its own shows no waiter.
  if (waiter.state === "failed") return waiter.goesOn === true && allWatch(run);
  return waiter.state === "waiting" && !saysItStillWaits(waiter, run);
}

function done(waiter: Waiter): Waiter {
  return { ...waiter, state: "done", ended: undefined };
}

function saysItStillWaits({ reminder }: Waiter, run: RunParts): boolean {
  return reminder !== undefined && secondsSince(run, reminder) < LONG_WAIT_SECONDS / 2;
}
