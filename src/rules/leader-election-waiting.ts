import type { Check } from "../model/evidence.js";
import type { Step } from "../model/report.js";
import {
  answerTo,
  isLastingLeaseError,
  type Lease,
  leaseCheck,
  type Run,
  secondsBetween,
  secondsSince,
  totalCount,
} from "../startup/index.js";
import { distinct } from "../util/known.js";
import { counted, listed } from "../util/words.js";
import { quoteFailures } from "./support/failures.js";
import { howToReach, step } from "./support/next-steps.js";
import { argument, shared } from "./support/phrases.js";
import { quoteAnswer, quotePlace } from "./support/quotes.js";
import type { Draft, Rule, Steps } from "./support/rule.js";

const DEFAULT_LEASE_SECONDS = 15;
const SYMPTOM = { type: "lease", effect: "It cannot get the lease, so its controllers do not start." } as const;

function showLease(name: string | undefined, text = ""): Step {
  const check = leaseCheck(name);
  return step(
    text,
    `kubectl get lease ${argument(check?.name, "NAME")} -n ${argument(check?.namespace, "NAMESPACE")} -o yaml`,
  );
}

function failingRequests(run: Run): Draft | undefined {
  const errors = run.failures.filter(isLastingLeaseError);
  // One failed try is nothing to an elector, and a leader that goes on failing loses the lease.
  const tries = totalCount(errors.map(({ seen }) => seen));
  const isAtWork = run.completion && !run.lease?.isPaused;
  if (tries < 2 || isAtWork || (run.lease && run.lease.state !== "waiting")) return undefined;
  const isUnanswered = errors.every(({ failure }) => failure.cause === "deadline" || failure.cause === "slow");
  const host = shared(errors.flatMap(({ failure }) => failure.host ?? []));
  return {
    title: isUnanswered
      ? "Lease cannot be obtained: the API server does not answer in time"
      : "Lease cannot be obtained",
    confidence: "likely",
    subject: { lease: run.leaseName },
    evidence: quoteFailures(errors),
    detail: "Its requests for the lease fail, so this is no ordinary standby.",
    fix: isUnanswered
      ? "Check the load on the API server and its etcd, and the way to it from the pod."
      : "Fix what the error names.",
    confirm: isUnanswered && host ? howToReach(host) : showLease(run.leaseName),
    symptom: SYMPTOM,
  };
}

/** A lease passes on by itself once it has expired, so a dead holder matters only after that. */
function deadHolder(run: Run, lease: Lease): Draft | undefined {
  const answer = answerTo(run, leaseCheck(lease.name));
  const patience = 2 * (answer?.durationSeconds ?? DEFAULT_LEASE_SECONDS);
  const unrenewed = secondsBetween(answer?.renewedAt, run.now) ?? Number.POSITIVE_INFINITY;
  const waited = Math.min(unrenewed, secondsSince(run, lease.since));
  if (answer?.holderAlive !== false || waited < Math.min(patience, 120)) return undefined;
  return {
    title: "Lease held by a pod that is gone",
    confidence: "confirmed",
    subject: { lease: lease.name, holder: answer.holder },
    evidence: [
      quotePlace(lease.place),
      quoteAnswer(`lease ${lease.name} is held by ${answer.holder}, which does not run`),
    ],
    fix: "Delete the lease, so that a live replica can take it.",
    symptom: SYMPTOM,
  };
}

/** An elector's identity is its pod's name, most often with a suffix after an underscore. */
function whereToLook(run: Run, { holder, name }: Lease): Steps {
  const text = "Diagnose the replica that holds the lease";
  const pod = answerTo(run, leaseCheck(name))?.holderAlive ? holder?.split("_")[0] : undefined;
  if (pod === undefined) return holder ? `${text}, ${holder}.` : `${text}.`;
  const where = `pod/${argument(pod, "POD")} -n ${argument(run.identity.namespace, "NAMESPACE")}`;
  return step(`${text}:`, `kubectl informer-doctor attach ${where}`);
}

/** client-go always names its lease, so a log that does not may be of an election for life. */
function whoHolds({ name, place }: Lease): Steps {
  const lease = showLease(name, "See who holds it:");
  if (name !== undefined || place.kind !== "log") return lease;
  return [
    lease,
    step(
      "A leader for life holds a ConfigMap instead, until its pod is deleted. Look for an old pod that is stuck:",
      "kubectl get pods -n NAMESPACE -o wide",
    ),
  ];
}

function standby(run: Run, lease: Lease): Draft {
  return {
    title: "Waiting for the leader lease",
    severity: "note",
    confidence: lease.isTaken ? "confirmed" : "likely",
    subject: { lease: lease.name, holder: lease.holder },
    evidence: [quotePlace(lease.place)],
    fix: whereToLook(run, lease),
    confirm: lease.isTaken ? undefined : whoHolds(lease),
    symptom: SYMPTOM,
  };
}

/** Knative has a lease for each reconciler, so that replicas share the work. */
function partlyStandby({ otherLeases }: Run): Draft | undefined {
  const [first] = otherLeases;
  if (!first) return undefined;
  const isTaken = otherLeases.every((lease) => lease.isTaken);
  const names = listed(distinct(otherLeases.map(({ name }) => name)), 3);
  return {
    title: `Leads only in part: waits for ${counted(otherLeases.length, "more lease")}`,
    severity: "note",
    confidence: isTaken ? "confirmed" : "likely",
    subject: { lease: first.name, holder: first.holder },
    evidence: otherLeases.map(({ place }) => quotePlace(place)),
    detail: `It holds one lease and not another, so here nothing runs behind ${names}.`,
    fix: first.holder
      ? `Diagnose the replica that holds the lease, ${first.holder}.`
      : "Diagnose the replica that holds the lease.",
    confirm: isTaken ? undefined : showLease(first.name, "See who holds it:"),
  };
}

export const leaderElectionWaiting: Rule = {
  code: "leader-election-waiting",
  rank: 420,
  explains: [],
  judge(run): Draft | undefined {
    const { lease } = run;
    if (lease?.state !== "waiting" || run.death || run.doubt === "lease-errors")
      return failingRequests(run) ?? partlyStandby(run);
    return deadHolder(run, lease) ?? standby(run, lease);
  },
  checks: ({ lease }): (Check | undefined)[] => (lease?.state === "waiting" ? [leaseCheck(lease.name)] : []),
};
