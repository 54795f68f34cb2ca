import type { Target } from "../model/facts.js";
import type { Evidence, Step } from "../model/report.js";
import {
  caught,
  countInDump,
  LONG_WAIT_SECONDS,
  libraryOf,
  type Run,
  secondsBetween,
  type TrackedFailure,
  WAITER_ROLES,
} from "../startup/index.js";
import { distinct } from "../util/known.js";
import { listed } from "../util/words.js";
import { isOfInformer, lasting, quoteFailures, targetsOf } from "./support/failures.js";
import { howToCollect, howToDump, howToSeeInformers, step } from "./support/next-steps.js";
import { argument, kindsOf, resourceArgument, shared, subjectOf, titled } from "./support/phrases.js";
import { quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";
import { notReady } from "./support/standing.js";
import { describeStalls, effectsOnWaits } from "./support/waits.js";

const MOST_QUOTES = 5;

/** What is missing from the line may well be harmless. */
function cutShort(failures: TrackedFailure[]): Draft | undefined {
  if (failures.every(({ seen }) => seen.count === 1)) return undefined;
  return {
    title: titled(kindsOf(targetsOf(failures)), "informer errors are cut short"),
    severity: "warning",
    confidence: "possible",
    subject: subjectOf(targetsOf(failures)),
    evidence: quoteFailures(failures),
    detail: "The lines end before they name a cause.",
    fix: "Find the cause first, in the whole lines.",
    confirm: step(
      "Analyze the log as the program wrote it:",
      "kubectl logs POD -n NAMESPACE | kubectl informer-doctor",
    ),
  };
}

function unknownError(run: Run): Draft | undefined {
  const isExplained = ({ informer }: TrackedFailure): boolean =>
    run.failures.some(
      (other) => other.informer === informer && other.status !== "recovered" && other.failure.cause !== "other",
    );
  const failures = lasting(run, "other").filter((tracked) => isOfInformer(tracked) && !isExplained(tracked));
  const isFinal = failures.some(({ failure }) => failure.isFinal);
  const repeats =
    isFinal || failures.some(({ seen, during }) => seen.count > 1 || during === "setup") || run.stalls.length > 0;
  if (failures.length === 0 || (!repeats && run.completion)) return undefined;
  const targets = targetsOf(failures);
  if (!isFinal && failures.every(({ failure }) => failure.reason === "cut"))
    return run.stalls.length > 0 ? undefined : cutShort(failures);
  return {
    title: titled(kindsOf(targets), isFinal ? "informer has stopped" : "informer keeps failing"),
    confidence: repeats ? "likely" : "possible",
    subject: subjectOf(targets),
    evidence: quoteFailures(failures),
    detail: `Its error fits no other code: ${failures[0]?.failure.text}`,
    effects: effectsOnWaits(run, targets),
    fix: `Fix what the error names.${libraryOf(run).stops ? "" : " The informer retries by itself, so no restart is needed."}`,
    confirm: step(
      "List the same resource as the controller's account:",
      `kubectl get ${resourceArgument(targets[0])} -A --as ${argument(run.identity.user, "USER")}`,
    ),
  };
}

function waitsInDump(run: Run): Evidence[] {
  const waiters = caught(run, ...WAITER_ROLES);
  const retrying = caught(run, "retrying");
  const isOld = waiters.some(({ goroutine, dump }) => goroutine.minutes > 0 || dump.summary.ageMinutes > 0);
  // A start that is only slow looks the same for its first minute.
  if (waiters.length === 0 || (retrying.length === 0 && !isOld) || countInDump(run, "lease-waiting") > 0) return [];
  return [...waiters.slice(0, 1), ...retrying.slice(0, 1)].map(({ place }) => quotePlace(place));
}

function stillPossible(run: Run): string {
  if (countInDump(run, "retrying") > 0) return "A reflector is backing off after an error, which a dump does not show.";
  const ranked = [
    "an informer error that is not in these lines (most often RBAC, a missing CRD or no way to the API server)",
    "a list that is slow or hangs",
    ...(run.controllers.length > 0 ? ["a handler or source that blocks"] : ["an informer that was never started"]),
  ];
  return `Nothing shows why. Still possible, likeliest first: ${ranked.join("; ")}.`;
}

/** A quiet controller logs nothing that dates its start, but its container's status does. */
function ageSeconds({ container, now, start, end }: Run): number | undefined {
  return secondsBetween(container?.facts.startedAt, container?.facts.finishedAt ?? now) ?? secondsBetween(start, end);
}

function findTheCause({ text, commands }: Step): Step {
  return { text: `Find the cause first. ${text}`, commands };
}

function unexplainedWait(run: Run): Draft | undefined {
  const { stalls } = run;
  // Every start fails its readiness check at first.
  const isYoung = (ageSeconds(run) ?? LONG_WAIT_SECONDS) < LONG_WAIT_SECONDS;
  const checks = run.checks.filter(({ statement }) => !statement.ok && !run.completion && !isYoung);
  const evidence = [
    ...stalls.map(({ place }) => quotePlace(place)),
    ...waitsInDump(run),
    ...checks.map(({ last }) => quotePlace(last)),
  ];
  // Where the cause has been fixed, what is left of its symptom is no fault.
  if (evidence.length === 0 || run.failures.some(({ status }) => status === "fixed")) return undefined;
  const names = distinct(stalls.map(({ name }) => name || undefined));
  const pending: Target[] = [
    ...(run.snapshot?.informers ?? []).flatMap(({ state, target }) => (state === "syncing" ? target : [])),
    ...run.unsynced.map(({ statement }) => statement.target),
    ...stalls.flatMap(({ who, named }) => (who === "waiter" ? named : [])),
    ...checks.flatMap(({ statement }) => statement.pending ?? []),
    ...caught(run, "direct-waiter").flatMap(({ goroutine }) => (goroutine.kind ? { kind: goroutine.kind } : [])),
  ];
  const named = kindsOf(stalls.flatMap(({ who, named }) => (who === "controller" ? named : [])));
  const mayHaveSynced = evidence.length === stalls.length && stalls.every(({ goesOn }) => goesOn);
  const caveat =
    pending.length === 0 && named.length > 0
      ? ` The time-out names ${listed(named)}, but a source waits for every informer, so another may be at fault.`
      : "";
  return {
    title: titled(pending.length > 0 ? kindsOf(pending) : names, "cache sync stalled"),
    severity: mayHaveSynced ? "warning" : "error",
    confidence: mayHaveSynced
      ? "possible"
      : stalls.some(({ gaveUp }) => gaveUp)
        ? "confirmed"
        : stalls.length + countInDump(run, "retrying") > 0
          ? "likely"
          : "possible",
    subject: {
      ...subjectOf(pending.length > 0 ? pending : stalls.flatMap((stall) => stall.named)),
      controller: shared(names),
    },
    evidence: evidence.slice(0, MOST_QUOTES),
    detail: mayHaveSynced
      ? `It serves on, and logs nothing once it has synced, so this is over if its pod is Ready. ${stillPossible(run)}`
      : stillPossible(run) + caveat,
    effects: describeStalls(stalls),
    fix: findTheCause(run.shows.has("first-line") ? howToSeeInformers(run) : howToCollect(run)),
    confirm: run.death && stalls.some(({ gaveUp }) => gaveUp) ? undefined : howToDump(run),
    symptom: { type: "stall" },
  };
}

export const syncStalled: Rule = {
  code: "sync-stalled",
  rank: 415,
  explains: [],
  isFallback: true,
  judge: (run): Draft | undefined => unknownError(run) ?? unexplainedWait(run) ?? notReady(run),
};
