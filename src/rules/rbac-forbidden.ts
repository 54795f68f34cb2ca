import type { Check } from "../model/evidence.js";
import type { Denial } from "../model/facts.js";
import {
  accessCheck,
  isAfter,
  isAllowedNow,
  isWrite,
  libraryOf,
  OVERDUE_SECONDS,
  type Run,
  type Seen,
  scopeChecks,
  secondsSince,
  type TrackedFailure,
} from "../startup/index.js";
import { groupBy } from "../util/group.js";
import { distinct } from "../util/known.js";
import { listed } from "../util/words.js";
import {
  canI,
  isFirstHand,
  isOfInformer,
  isOfLease,
  lasting,
  quoteFailures,
  symptomsOf,
  targetsOf,
} from "./support/failures.js";
import { adviceOnGrants } from "./support/grants/advice.js";
import { type Claim, decideGrants } from "./support/grants/decide.js";
import { kindsOf, qualified, shared, subjectOf, titled } from "./support/phrases.js";
import { quoteAnswer } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";
import { refusalsInMetrics, refusedByReview, reviewChecks } from "./support/silent-refusals.js";
import { missingRole } from "./support/standing.js";

/** Whatever serves with k8s.io/apiserver asks for it, and Kubernetes' own components go on without. */
const OPTIONAL_CONFIG_MAP = "extension-apiserver-authentication";

function denialsOf(failures: TrackedFailure[]): Denial[] {
  const denials = failures.flatMap(({ failure }) => failure.denial ?? []);
  return [...new Map(denials.map((denial) => [JSON.stringify(denial), denial])).values()];
}

function titleOf(failures: TrackedFailure[]): string {
  const others = failures.filter((tracked) => !isOfLease(tracked));
  if (others.length === 0) return "Leader lease forbidden by RBAC";
  const verbs = distinct(others.map(({ failure }) => failure.denial?.verb || undefined)).sort();
  if (verbs.includes("impersonate")) return "Impersonation forbidden by RBAC";
  const unnamed = others.some(isOfInformer) ? "watch" : "request";
  return titled(kindsOf(targetsOf(others)), `${listed(verbs) || unnamed} forbidden by RBAC`);
}

function isProven(tracked: TrackedFailure, run: Run): boolean {
  const { denial } = tracked.failure;
  return isFirstHand(tracked) || (denial !== undefined && isAllowedNow(denial, run) === false);
}

function claimsOf(failures: TrackedFailure[], run: Run): Claim[] {
  const claims = failures.flatMap((tracked) => {
    const { denial } = tracked.failure;
    const isPlainRead = tracked.during === "request" && tracked.status !== "lasting";
    return denial ? { denial, isProven: isProven(tracked, run), isPlainRead } : [];
  });
  return [...groupBy(claims, ({ denial }) => JSON.stringify(denial)).values()].map(
    (same) => same.find((claim) => claim.isProven) ?? same[0],
  );
}

/** The fix and `-o rbac` are made from one decision, so they cannot disagree. */
function granting(claims: Claim[], run: Run): Pick<Draft, "denials" | "fix"> {
  const refusals = decideGrants(claims, run.identity.user, { named: run.leaseName, sought: run.lease?.name });
  const fix =
    claims.length > 0 && claims.every(({ denial }) => denial.user === "system:anonymous")
      ? "The client sends no credentials. Mount its service account token, or fix its kubeconfig."
      : adviceOnGrants(refusals);
  return { denials: refusals, fix };
}

function fromErrors(run: Run, failures: TrackedFailure[]): Draft {
  const denials = denialsOf(failures);
  const user = shared(denials.map((denial) => denial.user));
  const reviewed = denials.find((denial) => isAllowedNow(denial, run) === false);
  const isStated = failures.some(
    (it) => isFirstHand(it) && it.failure.reason !== "unstated" && (it.during !== "request" || it.fatal),
  );
  const isConfirmed = isStated || reviewed !== undefined;
  const onlyWatch = denials.length > 0 && denials.every(({ verb }) => verb === "watch");
  const review =
    reviewed &&
    `access review: ${reviewed.user ?? "the pod's account"} may not ${reviewed.verb} ${qualified(reviewed)}`;
  return {
    title: titleOf(failures),
    confidence: isConfirmed ? "confirmed" : "likely",
    subject: {
      ...subjectOf(failures.map(({ target }) => target)),
      user,
      lease: failures.some(isOfLease) ? run.leaseName : undefined,
    },
    evidence: [...quoteFailures(failures), ...(review ? [quoteAnswer(review)] : [])],
    effects:
      onlyWatch && libraryOf(run).listsAfterRefusedWatch
        ? ["Only watch is refused, so the cache fills and then goes stale between lists, 30 to 60s apart."]
        : [],
    confirm: isConfirmed ? undefined : canI(denials[0]),
    ...granting(claimsOf([...failures, ...refusedLists(run)], run), run),
    culprits: targetsOf(failures),
    explains: symptomsOf(failures),
  };
}

/** Lists of the program's own that the wire shows refused, and not allowed since. They do not hold up its start. */
function refusedLists(run: Run): TrackedFailure[] {
  return run.failures.filter(({ during, status, seen, failure: { denial } }) => {
    if (during !== "request" || status === "lasting" || seen.last.kind !== "traffic" || denial?.verb !== "list")
      return false;
    const isAllowedSince = ({ statement: it, last }: Seen<"request">): boolean =>
      it.verb === "list" && it.status < 400 && qualified(it) === qualified(denial) && isAfter(last, seen.last);
    // A program may try the whole cluster first, and then do with its own namespace.
    return !run.requests.some(isAllowedSince) && !isAllowedNow(denial, run);
  });
}

function fromPlainLists(run: Run): Draft | undefined {
  const failures = refusedLists(run);
  if (failures.length === 0) return undefined;
  return {
    title: titleOf(failures),
    severity: "warning",
    confidence: "confirmed",
    subject: { ...subjectOf(targetsOf(failures)), user: shared(denialsOf(failures).map(({ user }) => user)) },
    evidence: quoteFailures(failures),
    detail:
      "The lists are the program's own, not an informer's. It has started, but cannot do the work that needs them.",
    ...granting(claimsOf(failures, run), run),
  };
}

/** A program may do without what it asks for, so this counts only if it keeps asking, or is not seen to get further. */
function refusedReads(run: Run): Draft | undefined {
  const failures = run.failures.filter(({ during, failure: { denial }, seen, status }) => {
    if (during !== "request" || seen.last.kind !== "log" || !denial?.resource || isWrite(denial)) return false;
    if (denial.name === OPTIONAL_CONFIG_MAP || isAllowedNow(denial, run)) return false;
    const keepsAsking = seen.count > 2 && isAfter(seen.last, run.completion?.place);
    return run.completion ? keepsAsking && secondsSince(run, seen.last) < OVERDUE_SECONDS : status === "lasting";
  });
  if (failures.length === 0) return undefined;
  const denials = denialsOf(failures);
  const rights = distinct(denials.map((denial) => `${denial.verb} on ${qualified(denial)}`));
  return {
    title: titleOf(failures),
    severity: "warning",
    confidence: "possible",
    subject: { ...subjectOf(targetsOf(failures)), user: shared(denials.map(({ user }) => user)) },
    evidence: quoteFailures(failures),
    detail: "The request is the program's own, not an informer's, and it may be able to do without.",
    fix: `Grant ${listed(rights, 3)}, if the controller should read that.`,
    confirm: canI(denials[0]),
  };
}

export const rbacForbidden: Rule = {
  code: "rbac-forbidden",
  rank: 210,
  explains: ["stall"],
  judge(run): Draft | undefined {
    const failures = lasting(run, "forbidden");
    if (failures.length > 0) return fromErrors(run, failures);
    const reviewed = refusedByReview(run);
    return reviewed
      ? {
          ...reviewed,
          ...granting(
            (reviewed.denials ?? []).map((denial) => ({ denial, isProven: true })),
            run,
          ),
        }
      : (fromPlainLists(run) ?? refusalsInMetrics(run) ?? missingRole(run) ?? refusedReads(run));
  },
  checks(run): (Check | undefined)[] {
    const denials = denialsOf(lasting(run, "forbidden"));
    return [...denials.flatMap((denial) => [accessCheck(denial), ...scopeChecks(denial, run)]), ...reviewChecks(run)];
  },
};
