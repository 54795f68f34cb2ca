import type { Cause } from "../../model/facts.js";
import { backingOff, countInDump, placeInDump, type Run } from "../../startup/index.js";
import { distinct } from "../../util/known.js";
import { joined } from "../../util/words.js";
import { howToSeeErrors } from "./next-steps.js";
import { quotePlace } from "./quotes.js";
import type { Draft } from "./rule.js";

/** Failures that no log shows, but that the request metrics count. */

const FEWEST_FAILURES = 3;

/** Reads get no answer, and none of its reflectors has a watch open. A frozen connection fails few reads, and slowly. */
export function isCutOff(run: Run): boolean {
  const hasNoWatch = countInDump(run, "listing", "streaming", "retrying") > 0 && countInDump(run, "watching") === 0;
  return hasNoWatch && run.signs.countedFailures[0]?.cause === "unreachable";
}

/** Counters say nothing of when, so it takes reflectors that back off, or a second sample, to make them the present. */
export function fromCounters(run: Run, cause: Cause, told: Pick<Draft, "title" | "fix">): Draft | undefined {
  const [counted] = run.signs.countedFailures;
  const isInTheLog = run.failures.some(
    ({ failure, status }) => status === "fixed" || (status === "lasting" && failure.cause === cause),
  );
  if (counted?.cause !== cause || isInTheLog) return undefined;
  const { metric, isGrowing } = counted;
  const isOutage = cause === "unreachable" && isCutOff(run);
  // After an outage the reflectors come back one by one, over a minute.
  const isComingBack = cause === "unreachable" && metric.growth === 0 && countInDump(run, "watching") > 0;
  if (isComingBack || (metric.value < FEWEST_FAILURES && !isOutage)) return undefined;
  const asleep = backingOff(run);
  const isNow = isOutage || (asleep > 0 ? metric.value >= asleep : isGrowing && run.doubt !== undefined);
  if (!isNow && (run.completion || cause === "unreachable")) return undefined;
  const inDump = asleep > 0 ? placeInDump(run, "retrying") : undefined;
  const grown = isGrowing ? `, ${metric.growth} more than in the sample before` : "";
  return {
    ...told,
    confidence: isNow ? "likely" : "possible",
    subject: {},
    evidence: distinct([metric.place, inDump]).map(quotePlace),
    detail: joined(
      [
        inDump && `${asleep} of ${run.dumps.at(-1)?.summary.reflectors} reflectors are backing off.`,
        isOutage && "No watch is open.",
        `The metrics count ${metric.value} such reads${grown}, but do not say of what.`,
        !isNow && "One sample cannot tell how old they are.",
      ],
      " ",
    ),
    confirm: howToSeeErrors(run),
    explains: isOutage ? ["stall", "lease", "slowness"] : ["stall", "lease"],
  };
}
