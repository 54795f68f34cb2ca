import { backingOff, caught, countInDump } from "./dumps.js";
import { metricsNamed } from "./metrics.js";
import type { Run } from "./run.js";
import type { Doubt, TrackedFailure } from "./types.js";

const DOUBTS: [Doubt, (run: Run) => boolean][] = [
  ["backing-off", (run) => backingOff(run) > 0 && !run.failures.some(({ status }) => status === "harmless")],
  ["listing-again", isListingAgain],
  ["counted-failures", failuresOutnumberAnswers],
  ["lease-errors", (run) => run.lease?.state === "waiting" && run.failures.some(isLastingLeaseError)],
  ["unplaced-401s", (run) => run.signs.unplaced401s.length > 0],
];

export function doubtAbout(run: Run): Doubt | undefined {
  return DOUBTS.find(([, holds]) => holds(run))?.[0];
}

export function isLastingLeaseError({ during, status }: TrackedFailure): boolean {
  return during === "lease" && status === "lasting";
}

/** A server that hangs fails no request for a long time. One list in flight may only be a late informer's. */
function isListingAgain(run: Run): boolean {
  const lists = caught(run, "listing", "streaming");
  return run.completion !== undefined && lists.some(({ persists }) => persists || countInDump(run, "watching") === 0);
}

/** Most programs have a few reads that may fail, so only more failures than answers mean anything. */
function failuresOutnumberAnswers(run: Run): boolean {
  const answered = metricsNamed(run, "responses").find(({ of }) => of === "200");
  return run.signs.countedFailures.some(({ metric, isGrowing }) =>
    isGrowing
      ? (metric.growth ?? 0) >= (answered?.growth ?? 0)
      : 2 * metric.value > (answered?.value ?? 0) && metric.value > 2,
  );
}
