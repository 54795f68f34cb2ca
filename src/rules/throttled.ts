import { type Run, totalCount } from "../startup/index.js";
import { adviceFor, isOfInformer, isOfList, lasting, quoteNewestReason, targetsOf } from "./support/failures.js";
import { step } from "./support/next-steps.js";
import { inSeconds, kindsOf, subjectOf, titled } from "./support/phrases.js";
import { quoteSighting } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

const NOTABLE_SECONDS = 2;
const NOTABLE_COUNT = 3;
/** A wait this long can use up a time-out or a probe's patience. */
const HARMFUL_SECONDS = 8;
const CRIPPLING_SECONDS = 30;
const RAISE_THE_LIMIT = "Raise the client's QPS and Burst (often --kube-api-qps and --kube-api-burst).";

function fromErrors(run: Run): Draft | undefined {
  const failures = lasting(run, "throttled").filter((it) => isOfInformer(it) || it.during === "request");
  const repeats = run.stalls.length > 0 || failures.some(({ seen, failure }) => failure.isFinal || seen.count > 2);
  if (failures.length === 0 || (!repeats && run.completion)) return undefined;
  const targets = targetsOf(failures);
  return {
    title: titled(
      kindsOf(targets),
      `${failures.every(({ during }) => during === "watch") ? "watch" : failures.some(isOfList) ? "list" : "requests"} throttled`,
    ),
    severity: repeats ? "error" : "warning",
    confidence: repeats ? "likely" : "possible",
    subject: subjectOf(targets),
    evidence: quoteNewestReason(failures),
    fix: adviceFor(
      failures,
      {
        "cache-initializing":
          "The API server's watch cache for this Kind cannot start. Its log says why; a conversion webhook that is down is common.",
        "client-limit": RAISE_THE_LIMIT,
      },
      "Lighten the load on the API server, or give the controller's account a FlowSchema of its own.",
    ),
    confirm: failures.every(({ failure }) => failure.reason)
      ? "Do that once, and see that it then syncs."
      : step("", "kubectl get --raw /debug/api_priority_and_fairness/dump_priority_levels"),
    culprits: targets,
    symptom: { type: "slowness" },
  };
}

function fromWaits(run: Run): Draft | undefined {
  const hasStalled = run.stalls.length > 0;
  const waits = run.signs.throttledRequests.toSorted((a, b) => b.statement.seconds - a.statement.seconds);
  const [longest] = waits;
  if (!longest || run.lease?.state === "waiting") return undefined;
  const { seconds, discovery } = longest.statement;
  const count = totalCount(waits);
  if (seconds < NOTABLE_SECONDS && count < NOTABLE_COUNT) return undefined;
  const isError = seconds >= (hasStalled ? HARMFUL_SECONDS : CRIPPLING_SECONDS);
  return {
    title: "Start throttled by the client's rate limit",
    severity: isError ? "error" : "warning",
    confidence: isError ? "likely" : "possible",
    subject: {},
    evidence: waits.slice(0, 2).map(quoteSighting),
    detail: `${discovery ? "Discovery requests" : "Requests"} waited up to ${inSeconds(seconds)} for their turn, and the start is not seen to complete.`,
    fix: RAISE_THE_LIMIT,
    confirm: "Start it once with the limit raised tenfold.",
    symptom: { type: "slowness" },
  };
}

export const throttled: Rule = {
  code: "throttled",
  rank: 400,
  explains: ["stall"],
  judge: (run): Draft | undefined => fromErrors(run) ?? fromWaits(run),
};
