import type { Failure, Statement, Target } from "../../../model/facts.js";
import { mergeKnown } from "../../../util/known.js";
import { markedIfCut } from "../../errors/failure.js";
import { readThrown, type Thrown } from "../../errors/thrown.js";
import { isFatal } from "../ending.js";
import type { LogRecord } from "../formats/record.js";
import { asName, ROUTINE, type Said } from "../row.js";

/** What the rows of every library make of an error, once they know whose it is. */

interface Informer {
  target?: Target;
  phase?: "list" | "watch";
  isFinal?: boolean;
}

export function informerFailed(record: LogRecord, informer: Informer = {}): Statement {
  const { failure: thrown, request, links } = readThrown(record.line, true);
  const failure = links.length === 1 && !record.text.includes("Exception") ? markedIfCut(thrown, thrown.text) : thrown;
  const verb = failure.denial?.verb || request?.verb || informer.phase;
  const phase = verb === "watch" ? "watch" : "list";
  const target = mergeKnown<Target>(request?.discovery ? undefined : failure.target, informer.target);
  const { group, resource, namespace } = target;
  const denial =
    failure.cause === "forbidden" ? { group, resource, namespace, ...failure.denial, verb: phase } : undefined;
  // What would be routine is a fault where the informer does not go on after it.
  const cause = informer.isFinal && failure.cause === "routine" ? "other" : failure.cause;
  const isFinal = informer.isFinal || undefined;
  return {
    type: "informer-error",
    phase,
    target,
    failure: { ...failure, cause, denial, isFinal, ownServer: true },
  };
}

export function leaseFailed(record: LogRecord, lease: string | undefined): Statement {
  return { type: "lease", event: "error", lease, failure: { ...readThrown(record.line).failure, ownServer: true } };
}

/** Programs try the pod's configuration and then a kubeconfig, and log the first failure as less than an error. */
export function configMissing(record: LogRecord): Statement {
  const fatal = isFatal(record);
  return {
    type: "setup-error",
    problem: "no-config",
    fatal,
    tolerated: !fatal && (record.informational || record.level === "warning"),
  };
}

export function reconciled(name = ""): Statement {
  return { type: "controller", event: "reconciled", name: asName(name) };
}

/** kopf says so, and on the JVM these are the program's own bugs. */
const UNHANDLED = /' failed with an exception|\b(?:NullPointer|ClassCast|\w{0,6}IndexOutOfBounds)Exception\b/;

/** A reconcile calls the servers that it manages too, so its error is the API server's only if it shows the request. */
export function reconcileFailed(record: LogRecord, controller = "", isFinal = false): Statement[] {
  const { failure, request } = readThrown(record.line);
  const shown: Failure = request?.target ? failure : { ...failure, host: undefined, ownServer: undefined };
  // An exception that the framework had to catch is to these languages what a recovered panic is to Go.
  const own: Failure = UNHANDLED.test(record.text) ? { ...shown, reason: "recovered-panic" } : shown;
  return [
    { type: "reconcile-error", controller: asName(controller), failure: { ...own, isFinal: isFinal || undefined } },
    reconciled(controller),
  ];
}

/** The Java Operator SDK's and the official client's frames, Strimzi's tag, kopf's frames and logger, kube-rs's span. */
const IN_RECONCILE =
  /ReconciliationDispatcher|\.reconcile(?:Async)?\(|Reconciliation #\d|kopf\/_core\/actions|kopf\.objects|reconciling object|reconciler for object/i;
const IN_INFORMER =
  /\.informers?\.|WatchConnectionManager|\/watch\/watch\.py|ListWatch\.|Watch\.watch|\b(?:informer|watch(?:er|ing)?)\b/i;

/** An exception of a Kubernetes client, in a record whose own words no row reads. */
export function clientFailed(record: LogRecord): Said {
  const thrown = readThrown(record.line);
  const { failure, request } = thrown;
  if (failure.cause === "routine") return failure.reason ? [] : ROUTINE;
  if (IN_RECONCILE.test(record.line)) return reconcileFailed(record);
  // A program that logs an error this quietly has expected it.
  if (record.informational && !failure.denial) return [];
  if (isOfInformer(thrown, record.line)) return informerFailed(record);
  const fatal = isFatal(record);
  // Programs probe for optional Kinds, and warn when they go on without.
  if (failure.cause === "not-served" && record.level === "warning") return [];
  if (failure.cause === "other") return [];
  const type = request?.discovery?.group ? "discovery-error" : "api-error";
  return { type, failure: { ...failure, ownServer: true }, fatal };
}

function isOfInformer({ failure, request, head, frames }: Thrown, line: string): boolean {
  const verb = failure.denial?.verb || request?.verb;
  if (verb === "watch" || /[?&]resourceVersion=0/.test(line)) return true;
  if (verb === "list" && (failure.cause === "rejected" || failure.cause === "decode")) return true;
  const mayBeList = verb === undefined || verb === "list";
  // A handler's own request has the informer's frames below it, but is not the one that watches.
  const isInHandler = /ProcessorListener|eventReceived/.test(line);
  return mayBeList && !isInHandler && [head, ...frames].some((text) => IN_INFORMER.test(text));
}
