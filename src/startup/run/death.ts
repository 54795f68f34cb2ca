import type { Sightings } from "../fold/sightings.js";
import { comparePlaces, isAfter, lastOf, latest, type Place, type Seen, secondsBetween } from "../sighting.js";
import { LONG_WAIT_SECONDS, secondsSince } from "./patience.js";
import type { Death, RunBasis } from "./types.js";

/** A program that gives up still logs while its deferred calls run. */
const WINDING_DOWN_SECONDS = 5;
/** 128 plus SIGINT and SIGTERM: somebody asked it to stop. */
const ASKED_TO_STOP = [130, 143];

/** Undefined for a process that still runs, that ended well, or that was asked to stop. */
export function deathOf(seen: Sightings, run: RunBasis): Death | undefined {
  const { exitCode = 0, reason, finishedAt } = run.container?.facts ?? {};
  const hasFailed = exitCode !== 0 || reason === "OOMKilled";
  const status = hasFailed ? run.container : undefined;
  if (reason === "OOMKilled") return { how: "out-of-memory", status, lastWords: lastLine(seen) };
  const logged = seen.all("death").filter((death) => !outlived(death, seen, run));
  const death = logged
    .filter((it) => !isExcused(it, run))
    .sort((a, b) => weight(b) - weight(a) || comparePlaces(a.first, b.first))[0];
  if (death && death.statement.how !== "exit-status") {
    const { how, lastWords: message, isBug, isOrderly } = death.statement;
    const isPanic = how === "panic" || how === "observed-panic";
    const stack = isPanic ? seen.all("stack").find(({ last }) => isAfter(last, death.first)) : undefined;
    const isShown = status !== undefined || logged.some(({ statement }) => statement.how === "exit-status");
    const isPresumed = isOrderly || (!isShown && (how === "gave-up" || how === "observed-panic"));
    return {
      how: isPanic ? "panic" : "error",
      lastWords: death.last,
      message,
      isBug,
      isPresumed,
      stack,
      status,
    };
  }
  if (status && run.probeKill && finishedAt !== undefined) return { how: "probe", status, lastWords: lastLine(seen) };
  // Pasted from `kubectl describe`, where it may be about another container of the pod.
  if (reason === "CrashLoopBackOff" && !status && !death && (run.container?.place.line ?? 0) > 0)
    return { how: "exit-code", status: run.container, lastWords: lastComplaint(seen), isPresumed: true };
  const wasAsked =
    run.signal ?? seen.events("lifecycle", "quit")[0] ?? (ASKED_TO_STOP.includes(exitCode) || (!death && logged[0]));
  if (wasAsked || !(status ?? death)) return undefined;
  return { how: "exit-code", status, lastWords: lastComplaint(seen) ?? lastLine(seen) };
}

/** A panic says more than the line before it, and that more than the exit status after it. */
function weight({ statement }: Seen<"death">): number {
  return ["exit-status", "gave-up", "observed-panic", "fatal", "panic"].indexOf(statement.how);
}

/** The process is seen to go on after the line that was to end it. */
function outlived({ statement, last }: Seen<"death">, seen: Sightings, run: RunBasis): boolean {
  if (statement.how === "observed-panic")
    return (
      (secondsBetween(last.time, run.lastSeen) ?? 0) > 0 ||
      seen.all("reconcile-error").some((it) => isAfter(it.last, last))
    );
  const logsOn =
    isAfter(latest([run.managerStart, lastOf(seen.events("controller", "source", "workers"))]), last) ||
    (secondsBetween(last.time, run.lastSeen) ?? 0) > WINDING_DOWN_SECONDS;
  const runsOn = run.container?.facts.startedAt !== undefined && run.now !== undefined;
  return statement.how === "gave-up" && (logsOn || (runsOn && secondsSince(run, last) > LONG_WAIT_SECONDS));
}

/** The manager logs its whole shutdown before the error that caused it, so those lines excuse no error of its own. */
function isExcused({ statement, first }: Seen<"death">, { signal, shutdown }: RunBasis): boolean {
  const isOfAShutdown = statement.isOrderly === true || statement.how.endsWith("panic");
  return isAfter(first, signal) || (isOfAShutdown && isAfter(first, shutdown));
}

function lastLine(seen: Sightings): Place | undefined {
  return lastOf(seen.everything.filter(({ statement, last }) => last.kind === "log" && statement.type !== "death"));
}

/** An error that is among the last things that it logged. */
function lastComplaint(seen: Sightings): Place | undefined {
  const errors = seen.everything.filter(
    ({ statement, last }) => last.kind === "log" && "failure" in statement && statement.failure,
  );
  const place = lastOf(errors);
  return (secondsBetween(place?.time, lastLine(seen)?.time) ?? 0) <= WINDING_DOWN_SECONDS ? place : undefined;
}
