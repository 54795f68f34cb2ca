import type { Target } from "../model/facts.js";
import type { Step } from "../model/report.js";
import { caught, completeTarget, LONG_WAIT_SECONDS, type Run } from "../startup/index.js";
import { lasting, quoteFailures, targetsOf } from "./support/failures.js";
import { step } from "./support/next-steps.js";
import { inSeconds, kindsOf, resourceArgument, subjectOf, titled } from "./support/phrases.js";
import { quoteAll, quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

const FIX =
  "Cache less: limit the informer to some namespaces, a label selector or metadata alone. A longer CacheSyncTimeout helps only if the list does end.";

function timeIt([target]: Target[]): Step {
  return step("Time the list:", `time kubectl get ${resourceArgument(target)} -A --chunk-size=0 -o name | wc -l`);
}

function fromErrors(run: Run): Draft | undefined {
  const failures = lasting(run, "slow", "deadline").filter(
    ({ during, failure }) => during === "list" || (failure.cause === "slow" && failure.isOfList),
  );
  if (failures.length === 0) return undefined;
  const targets = targetsOf(failures);
  const repeats = run.stalls.length > 0 || failures.some(({ seen }) => seen.count > 1);
  if (!repeats && run.completion) return undefined;
  return {
    title: titled(kindsOf(targets), "list too slow"),
    confidence: "likely",
    subject: subjectOf(targets),
    evidence: quoteFailures(failures),
    detail: "The list is cut off before it ends, and each retry starts from nothing.",
    fix: FIX,
    confirm: timeIt(targets),
    culprits: targets,
    explains: ["stall", "slowness"],
  };
}

/** A list that is only seen to take long may be slow because of something else. */
function fromTimes(run: Run): Draft | undefined {
  const traces = run.signs.slowLists;
  const isOld = (minutes: number): boolean => minutes > 0 || run.stalls.length > 0;
  const inFlight = caught(run, "listing").filter(({ goroutine }) => isOld(goroutine.minutes));
  if (traces.length + inFlight.length === 0) return undefined;
  const seconds = Math.max(
    ...traces.map(({ statement }) => statement.seconds),
    ...inFlight.map(({ goroutine }) => goroutine.minutes * 60),
  );
  const targets = [
    ...traces.flatMap(({ statement }) => (statement.target ? completeTarget(statement.target) : [])),
    ...(inFlight.length > 0 ? caught(run, "listing") : []).flatMap(({ goroutine }) =>
      goroutine.kind ? { kind: goroutine.kind } : [],
    ),
  ];
  const isError = run.stalls.length > 0 || seconds >= LONG_WAIT_SECONDS;
  return {
    title: titled(kindsOf(targets), "list too slow"),
    severity: isError ? "error" : "warning",
    confidence: isError && seconds >= LONG_WAIT_SECONDS / 2 ? "likely" : "possible",
    subject: subjectOf(targets),
    evidence: [...quoteAll(traces).reverse(), ...inFlight.map(({ place }) => quotePlace(place))],
    detail:
      seconds > 0
        ? `A list has taken ${inSeconds(seconds)}, and the start is not seen to complete.`
        : "A list is still in flight.",
    fix: FIX,
    confirm: timeIt(targets),
    culprits: targets,
    symptom: { type: "slowness" },
  };
}

export const listTooSlow: Rule = {
  code: "list-too-slow",
  rank: 260,
  explains: ["stall"],
  judge: (run): Draft | undefined => fromErrors(run) ?? fromTimes(run),
};
