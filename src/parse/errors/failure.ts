import type { Failure, Target } from "../../model/facts.js";
import { mergeKnown } from "../../util/known.js";
import { CAUSE_KEYWORDS, GO, type Vocabulary } from "./causes.js";
import { readDenial } from "./denial.js";
import { readApiUrl, readGroupVersion, readQualifiedResource, readType, TYPE } from "./target.js";

/** The Service `kubernetes` has the first address of its range. On loopback is a control plane's own server. */
const IN_CLUSTER =
  /^(?:\[?[\d.]{5,11}\.1\]?(?::443)?|\[[\da-f:]{2,39}:1\]:443)$|^(?:kubernetes\.default|localhost|127\.|\[::1\])/;

const BARE_401 = /^Unauthorized$|asked for the client to provide credentials/;
/** A Kind may be called anything, such as Unauthorized. */
const NAME_OF_A_TYPE = /(?<=kind "|Kind=|\bv\d\w{0,20}\.)[A-Z]\w{0,100}/g;

const REJECTED_FIELD =
  /"([\w.]{1,100})" (?:is not a known|not supported)|not supported(?: for \S{1,100})?: ([\w.]{1,100})/;

/** What stands inside came from the server or a proxy, except for client-go's own words for a stream that broke. */
const RELAYED = /an error on the server \((?!"?unable to decode an event).{0,8000}?(?:\) has prevented|$)/s;
const PAGE = /<html|upstream /i;
/** `deployments.apps "web" already exists` */
const OBJECT = /(?<![\w.-])([a-zA-Z][\w.-]{1,300}) "([^\s"]{1,253})" (?:already exists|not found)/;

const TEXT_LENGTH = 600;
// Whatever names a cause comes early; the rest of a huge error is a quoted object.
const READ_LENGTH = 8000;

export function classifyFailure(text: string): Failure {
  return classifyIn(GO, text);
}

export function classifyIn({ causes, reasons }: Vocabulary, fullText: string): Failure {
  const text = fullText.slice(0, READ_LENGTH);
  const shown = clipAtWord(text.trim(), TEXT_LENGTH);
  const denial = readDenial(text);
  if (denial) {
    const { group, resource, namespace } = denial;
    const words = leadingWords(/(?<![\w.-])[\w.-]{1,80} is forbidden|is forbidden|cannot \w{1,20}/.exec(text)?.[0]);
    return { cause: "forbidden", words, text: shown, denial, target: { group, resource, namespace } };
  }
  const nameless = text.replace(NAME_OF_A_TYPE, "X");
  const [cause = "other", pattern, isKubernetes] = causes.find(([, pattern]) => pattern.test(nameless)) ?? [];
  const reason = reasons(cause).find(([, pattern]) => pattern.test(nameless))?.[0];
  const words = pattern && leadingWords(pattern.exec(text)?.[0]);
  const failure = { cause, reason, words, text: shown, isKubernetes, object: objectIn(text) };
  const relayed = RELAYED.exec(text)?.[0];
  if (relayed !== undefined && cause !== "conversion-webhook") {
    const isOfItsWay =
      (cause === "unreachable" || cause === "tls" || cause === "unavailable") && relayed.includes(words ?? "");
    const target = targetNamedIn(text) ?? groupOfPath(relayed);
    // The client did reach whoever answered, so the address and the connection are not the client's.
    const passedOn =
      isOfItsWay &&
      ({
        cause: "unavailable",
        reason: reason === "cannot-serve" && !PAGE.test(relayed) ? reason : "gateway",
      } as const);
    return { ...failure, ...passedOn, target, isKubernetes: true };
  }
  if (cause === "conversion-webhook") {
    const host = /https?:\/\/([^\s/"]{1,260})/.exec(text.slice(text.indexOf("conversion webhook")))?.[1];
    return { ...failure, target: targetNamedIn(text), host };
  }
  if (cause === "rejected") return { ...failure, field: REJECTED_FIELD.exec(text)?.slice(1).find(Boolean) };
  const url = readApiUrl(text);
  const target = mergeKnown<Target>(targetNamedIn(text), url?.target);
  return {
    ...failure,
    host: url?.host,
    ownServer: (url ? IN_CLUSTER.test(url.host) : BARE_401.test(text)) || undefined,
    target: Object.keys(target).length > 0 ? target : undefined,
  };
}

function objectIn(text: string): Failure["object"] {
  const [, type, name] = OBJECT.exec(text) ?? [];
  return type === undefined || name === undefined ? undefined : { type, name };
}

function groupOfPath(text: string): Target | undefined {
  const groupVersion = /\/apis\/([\w.-]{1,253}\/v\w{1,20})/.exec(text)?.[1];
  return groupVersion === undefined ? undefined : readGroupVersion(groupVersion);
}

/** How a line ends that a viewer or a copy has left unfinished: `…`, `list: Erro`, `pods is forb`, `Get "https://10`. */
const UNFINISHED =
  /(?:…|\.\.\.|[>$:,(]| i| is(?: f[orbide]{0,8})?| (?:a|an|at|in|not|of|the|to)|(?:^|: )[\w.*/-]{0,300}|\b(?:Get|Post|Put) \S{0,2600})$/;
/** What begins the errors of client-go and the API server. Each is unfinished without a cause. */
const OPENINGS = [
  "failed to list",
  "the server has",
  "the server is",
  "the server was",
  "the server could",
  "no matches for",
  "field label",
  "conversion webhook",
  "an error on the server",
];

/** Marks an error that ends before it names a cause. */
export function markedIfCut(failure: Failure, written: string): Failure {
  if (failure.cause !== "other" || failure.reason !== undefined) return failure;
  const text = written.trim();
  const clauses = text.split(": ");
  const [clause, lastTwo] = [clauses.at(-1) ?? "", clauses.slice(-2).join(": ")];
  const isCut =
    UNFINISHED.test(text) ||
    text.split('"').length % 2 === 0 ||
    [...CAUSE_KEYWORDS, ...OPENINGS].some((words) => words.startsWith(clause) || words.startsWith(lastTwo)) ||
    OPENINGS.some((words) => clause.startsWith(words) && !clause.endsWith(")"));
  return isCut ? { ...failure, reason: "cut" } : failure;
}

/** The start of a match, up to what a log format may have escaped, so that it is found in the line as written. */
export function leadingWords(match = ""): string | undefined {
  return /\w[\w ,.:()'-]{0,40}/.exec(match)?.[0].trim();
}

/** Cuts between words, so that no secret is left as a stub that masking would not know. */
export function clipAtWord(text: string, length: number): string {
  if (text.length <= length) return text;
  const space = Math.max(text.lastIndexOf(" ", length), text.lastIndexOf('"', length));
  return text.slice(0, space > 0 ? space : length);
}

const NAMED_TYPE = new RegExp(`(?:conversion webhook for|registered for the type) (${TYPE})`);
const NO_KIND_MATCH =
  /no (?:matches for )?kind "?(\w{1,100})"? (?:in|is registered for) (group|versions?) \[?"?([\w./-]{0,300})/;
const FAILED_GROUP =
  /(?:server APIs: |resource list for |GroupVersion discovery: |no matches for |(?:GroupVersion|API version) "?)([\w.-]{1,253}\/v\w{1,20})/;
/** A CRD is named after its resource. */
const NAMED_RESOURCE = /\(get ([a-z][\w.-]{0,300})[ )]|apiextensions\.k8s\.io "([\w.-]{1,253})" not found/;

function targetNamedIn(text: string): Target | undefined {
  const type = NAMED_TYPE.exec(text)?.[1];
  if (type !== undefined) return readType(type);
  const [, kind, scope, where = ""] = NO_KIND_MATCH.exec(text) ?? [];
  if (kind !== undefined) return scope === "group" ? { kind, group: where } : { kind, ...readGroupVersion(where) };
  const groupVersion = FAILED_GROUP.exec(text)?.[1];
  if (groupVersion !== undefined) return readGroupVersion(groupVersion);
  const group = /failed to find API group "([\w.-]{1,253})"/.exec(text)?.[1];
  if (group !== undefined) return { group };
  const resource = NAMED_RESOURCE.exec(text)?.slice(1).find(Boolean);
  return resource === undefined ? undefined : readQualifiedResource(resource);
}
