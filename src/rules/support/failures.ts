import type { Cause, Denial, Failure, Reason, Target } from "../../model/facts.js";
import type { Evidence, Step } from "../../model/report.js";
import { isLease, lastOf, type Run, type TrackedFailure } from "../../startup/index.js";
import { distinct } from "../../util/known.js";
import { step } from "./next-steps.js";
import { argument, qualified, shared, subjectOf } from "./phrases.js";
import { quoteAll } from "./quotes.js";
import type { Draft, Symptom } from "./rule.js";

const MOST_CONNECTION_QUOTES = 3;

/** A program makes many requests that it can do without. */
function bearsOnTheStart({ during, fatal, isOfOtherServer, failure: { cause, denial } }: TrackedFailure): boolean {
  if (during === "reconcile" || isOfOtherServer) return false;
  if (during !== "request" || fatal) return true;
  if (!denial) return cause !== "forbidden";
  return denial.verb === "list" || denial.verb === "watch" || denial.verb === "" || isLease(denial);
}

/** The errors with these causes that still hold. */
export function lasting(run: Run, ...causes: Cause[]): TrackedFailure[] {
  return run.failures.filter(
    (tracked) => tracked.status === "lasting" && causes.includes(tracked.failure.cause) && bearsOnTheStart(tracked),
  );
}

/** The wire, an audit log or a client library's own record shows it. */
export function isFirstHand({ failure, seen }: TrackedFailure): boolean {
  return failure.isFromLibrary === true || seen.last.kind === "traffic";
}

export function isOfInformer({ during }: TrackedFailure): boolean {
  return during === "setup" || during === "list" || during === "watch";
}

/** An informer's, or a list or a watch that the program tells of in its own words. */
export function isOfList(tracked: TrackedFailure): boolean {
  return isOfInformer(tracked) || tracked.failure.isOfList === true;
}

export function isOfLease({ during, failure: { denial } }: TrackedFailure): boolean {
  return during === "lease" || (during === "request" && denial !== undefined && isLease(denial));
}

export function targetsOf(failures: TrackedFailure[]): Target[] {
  return failures.filter(({ during }) => during !== "lease").map(({ target }) => target);
}

export function quoteFailures(failures: TrackedFailure[]): Evidence[] {
  return quoteAll(failures.map(({ seen }) => seen));
}

/** A cache fills although its watch is refused; any other failure of an informer holds up whoever waits for it. */
export function symptomsOf(failures: TrackedFailure[]): Symptom[] {
  return distinct(
    failures.flatMap((tracked): Symptom[] => {
      if (isOfLease(tracked)) return ["lease"];
      return tracked.failure.denial?.verb === "watch" ? [] : ["stall", "slowness"];
    }),
  );
}

/** The errors that reconciles meet and still retry. */
export function inReconciles({ failures }: Run): TrackedFailure[] {
  return failures.filter(({ during, status }) => during === "reconcile" && status === "lasting");
}

/** Where one cause has several reasons, the finding advises on the one that it met last. */
function newestOf(failures: TrackedFailure[]): Failure | undefined {
  const last = lastOf(failures.map(({ seen }) => seen));
  return failures.find(({ seen }) => seen.last === last)?.failure;
}

export function adviceFor(
  failures: TrackedFailure[],
  byReason: Partial<Record<Reason, string>>,
  otherwise: string,
): string {
  const reason = newestOf(failures)?.reason;
  return (reason && byReason[reason]) ?? otherwise;
}

/** Leads with the lines that `adviceFor` advises on. */
export function quoteNewestReason(failures: TrackedFailure[]): Evidence[] {
  const newest = newestOf(failures);
  const isAdvised = ({ failure }: TrackedFailure): boolean =>
    failure.cause === newest?.cause && failure.reason === newest.reason;
  return [...quoteFailures(failures.filter(isAdvised)), ...quoteFailures(failures.filter((it) => !isAdvised(it)))];
}

/**
 * What the findings about the way to the API server share. Every request fails alike, so few quotes are enough.
 * Another cluster's address can look just like its own, so only a client library or the wire confirms whose it is.
 */
export function aboutConnection(
  failures: TrackedFailure[],
): Pick<Draft, "subject" | "evidence" | "confidence" | "confirm"> {
  const { kinds } = subjectOf(targetsOf(failures.filter(isOfInformer)));
  const host = shared(failures.map(({ failure }) => failure.host));
  const isConfirmed = failures.some(isFirstHand);
  const check = `Check that ${host ?? "the server"} is the controller's own API server. In a pod, that is this Service:`;
  return {
    subject: { host, kinds },
    evidence: quoteNewestReason(failures).slice(0, MOST_CONNECTION_QUOTES),
    confidence: isConfirmed ? "confirmed" : "likely",
    confirm: isConfirmed ? undefined : step(check, "kubectl get service kubernetes -n default"),
  };
}

export function canI(denial: Denial | undefined): Step {
  const what = `${argument(denial?.verb, "list")} ${argument(denial && qualified(denial), "RESOURCE")}`;
  const scope = denial?.namespace ? `-n ${argument(denial.namespace, "NAMESPACE")}` : "-A";
  return step(
    "",
    `kubectl auth can-i ${what} ${scope} --as ${argument(denial?.user, "system:serviceaccount:NAMESPACE:NAME")}`,
  );
}
