/** Refusals that the log does not show, because the program sends client-go's errors elsewhere. */

import type { Check, CheckOf, ServedResource } from "../../model/evidence.js";
import { answerTo, backingOff, type Informer, type Run } from "../../startup/index.js";
import { fromCounters } from "./counters.js";
import { howToSeeErrors } from "./next-steps.js";
import { kindsOf, qualified, subjectOf, titled } from "./phrases.js";
import { quoteAnswer } from "./quotes.js";
import type { Draft } from "./rule.js";
import { discoveryChecks, servedAs, silentSuspects } from "./suspects.js";

interface Review {
  served: ServedResource;
  /** Undefined where the evidence does not show in which scope it lists. */
  scope: string | undefined;
  check: CheckOf<"access">;
}

function reviewOf(informer: Informer, run: Run): Review[] {
  const [served, ...others] = servedAs(informer, run) ?? [];
  if (!served || others.length > 0) return [];
  const { group, resource } = served;
  const scope = served.namespaced ? informer.target.namespace : "";
  // A right across all namespaces holds in the pod's own too, so a refusal there speaks for both.
  const namespace = scope ?? run.identity.namespace;
  return namespace === undefined
    ? []
    : [{ served, scope, check: { type: "access", verb: "list", group, resource, namespace } }];
}

function reviewsOf(run: Run): Review[] {
  return silentSuspects(run).flatMap((informer) => reviewOf(informer, run));
}

export function reviewChecks(run: Run): (Check | undefined)[] {
  return [...discoveryChecks(run), ...reviewsOf(run).map(({ check }) => check)];
}

export function refusedByReview(run: Run): Omit<Draft, "fix"> | undefined {
  const reviews = reviewsOf(run);
  const isRefused = ({ check }: Review): boolean => answerTo(run, check)?.allowed === false;
  const guessed = reviews.filter(({ scope }) => scope === undefined);
  // An account that may list nothing in its own namespace probably watches another.
  const watchesElsewhere = guessed.every(isRefused);
  const refused = reviews.filter((review) => isRefused(review) && (review.scope !== undefined || !watchesElsewhere));
  if (refused.length === 0) return undefined;
  const user = answerTo(run, refused[0]?.check)?.user;
  const targets = refused.map(({ served: { kind, group, resource }, scope }) => ({
    kind,
    group,
    resource,
    namespace: scope,
  }));
  return {
    title: titled(kindsOf(targets), "list forbidden by RBAC"),
    confidence: "likely",
    subject: { ...subjectOf(targets), user },
    evidence: targets.map((target) => quoteAnswer(`access review: ${user} may not list ${qualified(target)}`)),
    detail: "The log shows no refusal, but the start has stalled and the account lacks a right that a source needs.",
    confirm: howToSeeErrors(run),
    denials: targets.map(({ group, resource, namespace }) => ({ verb: "list", user, group, resource, namespace })),
    culprits: targets,
  };
}

export function refusalsInMetrics(run: Run): Draft | undefined {
  return fromCounters(run, "forbidden", {
    title: backingOff(run) > 0 ? "Watches forbidden by RBAC" : "Requests forbidden by RBAC",
    fix: 'Find the lines with "is forbidden" in the log, and grant what they name.',
  });
}
