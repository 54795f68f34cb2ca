/** Any error, of any cause, as far as is needed to tell whether it goes on. */

import type { Failure, Statement } from "../../model/facts.js";
import { distinct } from "../../util/known.js";
import { joined } from "../../util/words.js";
import { formatOf } from "../logs/formats/header.js";
import type { LogRecord } from "../logs/formats/record.js";
import { readChain } from "./chain.js";
import { classifyFailure } from "./failure.js";
import { BARE_401 } from "./record.js";

const REPORTS_FAILURE =
  /\b(?:fail(?:ed|s|ure|ing)?|errors?|unable|cannot|can't|could ?n[o']t|timed out|refused|denied|not found)\b|Exception|Error\b/i;
/** In a layout that no row knows. */
const ERROR_LEVEL = /^[^"]{0,80}?(?:\b(?:ERROR|SEVERE)\b| E! )/;
/** A notice of what will change, and a probe or a port scan that closes its connection. */
const NO_FAILURE = /deprecat|TLS handshake error from \S{1,100} EOF/i;
const LONGEST = 1000;
const MOST_CLAUSES = 4;

function isComplaint(record: LogRecord): boolean {
  const { level } = record;
  if (level === "error") return true;
  if (level === "warning") return record.error !== undefined || REPORTS_FAILURE.test(record.message.slice(0, LONGEST));
  if (level !== undefined) return false;
  return (
    ERROR_LEVEL.test(record.text) ||
    (REPORTS_FAILURE.test(record.message.slice(0, 80)) && formatOf(record.line) !== undefined)
  );
}

/** Nothing else follows such a line to the end of the run, or not for every cause. */
function mayGoUnnoticed(statement: Statement): boolean {
  switch (statement.type) {
    case "reconcile-error":
      return statement.failure.cause === "routine" || statement.failure.cause === "canceled";
    case "informer-error":
      return statement.phase === "watch" && ["slow", "deadline"].includes(statement.failure.cause);
    case "lease":
      return statement.event === "error";
    case "controller":
      return statement.event === "reconciled";
    case "lifecycle":
      return statement.event === "canceled";
    default:
      return ["api-error", "lister-miss", "program"].includes(statement.type);
  }
}

/** The first words of each clause, without names and numbers: "failed to get shop/a: status 500" is `get|status`. */
function shapeOf(text: string): string {
  const plain = text.replace(
    /"[^"]{0,400}"|'[^']{0,400}'|\{[^}]{0,400}\}|\[[^\]]{0,400}\]|\b(?:failed to|unable to|could not|cannot)\b/gi,
    " ",
  );
  const wordsOf = (clause: string): string[] =>
    clause.split(" ").filter((word) => /^[A-Za-z]{1,40},?$|Exception$/.test(word));
  return plain
    .split(": ", MOST_CLAUSES)
    .map((clause) => wordsOf(clause).slice(0, 2).join(" "))
    .join("|");
}

/** `said` is what else the record was read as. */
export function complaintIn(record: LogRecord, said: Statement[]): Statement[] {
  const isOutOfMemory = !record.informational && record.text.includes("java.lang.OutOfMemoryError");
  if (!isOutOfMemory && !(said.every(mayGoUnnoticed) && isComplaint(record))) return [];
  const [thrown] = record.line.includes("\\n") ? readChain(record.line).links.slice(0, -1) : [];
  const text = joined(distinct([record.message.slice(0, thrown ? 80 : LONGEST), record.error ?? thrown]), ": ").slice(
    0,
    LONGEST,
  );
  const failure = isOutOfMemory ? outOfMemory(text) : classifyFailure(text);
  if (NO_FAILURE.test(text) || (failure.cause === "routine" && failure.reason === undefined)) return [];
  const object = failure.object && { ...failure.object, namespace: namespaceIn(record) };
  const complaint: Statement = { type: "complaint", shape: shapeOf(text), failure: { ...failure, object } };
  const isUnplaced401 = said.length === 0 && record.level === "error" && BARE_401.test(text);
  return isUnplaced401 ? [{ type: "unplaced-401" }, complaint] : [complaint];
}

function outOfMemory(text: string): Failure {
  return { cause: "other", reason: "out-of-memory", words: "OutOfMemoryError", text };
}

/** That of the item in hand, which is nearly always that of what it looks up. */
function namespaceIn(record: LogRecord): string | undefined {
  return record.field("namespace") ?? /["' ]([a-z0-9-]{1,63})\/[a-z0-9.-]{1,253}["':]/.exec(record.text)?.[1];
}
