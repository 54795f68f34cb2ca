/** Reads the error of one log record as a cause, a subject and an activity, whatever words are around it. */

import { findBuiltIn } from "../../kube/kinds.js";
import type { Failure, Statement, Target } from "../../model/facts.js";
import { distinct, mergeKnown } from "../../util/known.js";
import { isFatal } from "../logs/ending.js";
import type { LogRecord } from "../logs/formats/record.js";
import { listerMiss } from "../logs/libraries/lister.js";
import { controllerName, isInReconcile } from "../logs/libraries/reconcile.js";
import { after, asName } from "../logs/row.js";
import { ACTIVITIES, type Activity } from "./activities.js";
import { CAUSE_KEYWORDS } from "./causes.js";
import { classifyFailure, markedIfCut } from "./failure.js";
import { LANGUAGE_KEYWORDS } from "./language-causes.js";
import { isListOrWatch, requestIn } from "./request.js";
import { readGroupVersion, readType, readTypes } from "./target.js";
import { readThrown } from "./thrown.js";

const DISCOVERY = /server groups|API [Gg]roup[ -][Rr]esources|API group list|restmapping|complete list of server APIs/;
const NAMES_KUBERNETES = /\b(?:kubernetes|k8s|kube-?api|api-?server)\b/i;
/** The API server passes requests for one pod, node or Service on, so these errors may be that one's. */
const OF_A_BACKEND =
  /\(\w{3,6} (?:pods|nodes|services) \S{1,300}\)|^(?!.{0,600}\.k8s\.io).{0,600}(?:trying to reach service|no endpoints available)/;

export const ERROR_KEYWORDS: string[] = [
  ...CAUSE_KEYWORDS,
  ...LANGUAGE_KEYWORDS,
  ...ACTIVITIES.flatMap(({ keywords }) => keywords),
  "server groups",
  "timeout=32s",
  "Unhandled Error",
  "OutOfMemoryError",
];

/** Undefined where the record has no error, or none that is shown to be Kubernetes' or a reconcile's. */
export function readError(record: LogRecord): Statement[] | undefined {
  for (const { activity, keywords, pattern } of ACTIVITIES) {
    const match = keywords.some((word) => record.text.includes(word)) && pattern.exec(record.text);
    if (match && !(activity === "reconcile" && isFatal(record))) return errorOf(activity, match, record);
  }
  const error = apiError(record);
  return error && [error];
}

function errorOf(activity: Activity, [words, subject]: RegExpExecArray, record: LogRecord): Statement[] {
  const lease = (event: "error" | "renew-failed"): Statement[] => {
    const name = asName(subject ?? record.field("lock")) || undefined;
    return [{ type: "lease", event, lease: name, failure: classifyFailure(errorAfter(words, record)) }];
  };
  switch (activity) {
    case "list":
    case "watch":
      return [informerError(activity, typeOf(record, subject), errorAfter(words, record))];
    case "setup":
      return [sourceError(record)];
    case "lease":
      return lease("error");
    case "renewal":
      return lease("renew-failed");
    case "discovery":
      return isInReconcile(record) ? reconcileError(record) : [discoveryError(words, record)];
    case "reconcile":
      return reconcileError(record);
  }
}

/** The error follows a library's words up to client-go 0.32, and is a field from 0.33. */
export function errorAfter(words: string, record: LogRecord): string {
  const rest = after(record, words);
  if (/^(?:"?(?:$|[\s,])|\{|[\w.]{1,60}=)/.test(rest)) return record.error ?? "";
  return rest
    .replace(/ \d{1,9}ms \(\d\d:.{0,200}$| - backing off.{0,400}$/, "")
    .replace(/^429$/, "429 Too Many Requests");
}

/** So is the type. */
export function typeOf(record: LogRecord, inMessage: string | undefined): Target {
  return readType(inMessage ?? record.field("type"));
}

export function informerError(phase: "list" | "watch", type: Target, error: string): Statement {
  const failure = markedIfCut(classifyFailure(error), error);
  // A Go package only hints at the version, and a URL states it. A webhook's error has the stored one instead.
  const stated = failure.cause === "conversion-webhook" ? undefined : failure.target?.version;
  const target = mergeKnown<Target>(failure.target, type, { version: stated });
  if (failure.cause !== "forbidden") return { type: "informer-error", phase, target, failure };
  // Up to client-go 0.31 a refused watch is only "unknown (get pods)".
  const denial = failure.denial ?? { verb: "", group: target.group, resource: target.resource };
  const verb = denial.verb || phase;
  const refusal = { ...failure, denial: { ...denial, verb } };
  return { type: "informer-error", phase: verb === "list" ? "list" : phase, target, failure: refusal };
}

function sourceError(record: LogRecord): Statement {
  const failure = classifyFailure(record.error ?? record.text);
  const [kind, ...group] = (record.field("kind") ?? "").split(".");
  const named = /^[A-Z]\w{0,100}$/.test(kind ?? "") ? { kind, group: group.join(".") } : undefined;
  const stated = failure.cause === "other" ? classifyFailure(record.text).cause : failure.cause;
  const cause = stated === "other" && record.text.includes("if kind is a CRD") ? "not-served" : stated;
  const target = mergeKnown<Target>(named, failure.target);
  return { type: "informer-error", phase: "setup", target, failure: { ...failure, cause } };
}

function discoveryError(words: string, record: LogRecord): Statement {
  const failure = classifyFailure(record.passage(words));
  const named = record.field("gv", "groupVersion") ?? /map\[([\w.-]{1,253}\/v\w{1,20}):/.exec(record.text)?.[1];
  const target = mergeKnown<Target>(named === undefined ? undefined : readGroupVersion(named), failure.target);
  return { type: "discovery-error", failure: { ...failure, target }, fatal: isFatal(record) };
}

/** The error of one item, which may be a lister's miss too. */
export function reconcileError(record: LogRecord): Statement[] {
  const failure = classifyFailure(record.error ?? record.message);
  return distinct<Statement>([
    { type: "reconcile-error", controller: controllerName(record), failure },
    listerMiss(record),
  ]);
}

/** "failed to list deployments", "watching Pods failed", "secret informer". */
const LISTING = /\b(?:(?:re)?list(?:ing)?|watch(?:ing|er)?|informers?|reflector)\b/i;
const LISTED =
  /\b(?:(?:re)?list(?:ing)?|watch(?:ing)?)(?: (?:the|all|of|for))? ([a-z]{3,60})\b|\b([a-z]{3,60}) (?:informer|watcher)\b/i;
/** apimachinery ends an error with its request, and names an object only where that was for one. */
const OF_A_LIST = /\(get [\w.-]{1,300}\)|continue parameter|when reading response body/;
/** Only a list meets these. */
const LIST_CAUSES = new Set(["rejected", "decode", "cache-behind"]);

/** What the program's own words say that it listed or watched, where that is a type or a resource of Kubernetes. */
function listedIn(text: string): Target | undefined {
  if (!LISTING.test(text)) return undefined;
  const word = LISTED.exec(text)?.slice(1).find(Boolean) ?? "";
  // Other APIs have services, events and jobs too, so such a name is only a hint.
  return readTypes(text).find(({ version }) => version !== undefined) ?? findBuiltIn(word);
}

/** A program talks to more than the API server, so an error in its own words counts only if it shows whose it is. */
function isOfApiServer(failure: Failure, record: LogRecord): boolean {
  const { cause, denial, host, target, isKubernetes, isOfList, text } = failure;
  const isPlaced = host !== undefined || DISCOVERY.test(record.text);
  const isStated = isKubernetes === true && !record.informational;
  const isNamed = target !== undefined || NAMES_KUBERNETES.test(record.message);
  switch (cause) {
    case "forbidden":
      return denial !== undefined;
    case "scheme":
    case "conversion-webhook":
      return true;
    case "not-served":
      return isFatal(record) || isPlaced ? !record.informational : isNeededKind(failure, record);
    case "unauthorized":
      return isPlaced || isKubernetes === true || (BARE_401.test(text) && (isFatal(record) || isNamed));
    case "tls":
    case "unreachable":
      return isPlaced;
    case "deadline":
      // Whoever set a deadline may expect it to pass, and a write can wait for a webhook.
      return isPlaced && (!target?.resource || isFatal(record) || isUnansweredRead(failure, record));
    case "unavailable":
      return isPlaced || (isStated && (isFatal(record) || !OF_A_BACKEND.test(text)));
    case "throttled":
    case "cache-behind":
      return isStated;
    case "rejected":
    case "decode":
    case "slow":
      return isOfList === true && (isStated || (!record.informational && (isPlaced || target?.goType !== undefined)));
    default:
      return false;
  }
}

/** Programs probe for optional Kinds, and say so when they go on without. Nothing can watch a metrics API. */
function isNeededKind({ target, object }: Failure, record: LogRecord): boolean {
  if (record.informational || object || target?.group?.endsWith("metrics.k8s.io")) return false;
  return target !== undefined || record.level === "error";
}

/** How apimachinery words a 401 that came with no message. */
export const BARE_401 = /(?:^|: )Unauthorized\W{0,2}$/;

/** Of one object: a list may only be slow. */
function isUnansweredRead({ text }: Failure, record: LogRecord): boolean {
  return !record.informational && /\bGet "?http/.test(text) && requestIn(text)?.verb === "get";
}

function withActivity(failure: Failure, { message }: LogRecord): Failure {
  if (failure.cause === "other" || failure.denial) return failure;
  const { text, cause, isKubernetes } = failure;
  const listed = listedIn(message);
  const isOfList =
    LISTING.test(message) ||
    OF_A_LIST.test(text) ||
    (isKubernetes && LIST_CAUSES.has(cause)) ||
    (/\bGet "?http/.test(text) && isListOrWatch(requestIn(text)));
  return { ...failure, target: failure.target ?? listed, isOfList: isOfList || undefined };
}

/** Outside Go each language has its own words for a connection that fails, and only the URL shows whose it is. */
function connectionErrorOfAnyLanguage(record: LogRecord): Failure | undefined {
  if (record.hasGoCaller || record.informational || !record.text.includes("/api")) return undefined;
  const { failure } = readThrown(record.line);
  return failure.ownServer && (failure.cause === "tls" || failure.cause === "unreachable") ? failure : undefined;
}

function apiError(record: LogRecord): Statement | undefined {
  const failure =
    distinct([record.error, record.message, record.text])
      .map((text) => withActivity(classifyFailure(text), record))
      .find((candidate) => isOfApiServer(candidate, record)) ?? connectionErrorOfAnyLanguage(record);
  if (!failure) return undefined;
  if (isInReconcile(record)) return { type: "reconcile-error", controller: controllerName(record), failure };
  return { type: "api-error", failure, fatal: isFatal(record) };
}
