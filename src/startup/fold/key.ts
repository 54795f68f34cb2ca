import type { Failure, Statement } from "../../model/facts.js";
import { signOf } from "../run/signs.js";
import { targetKey } from "../run/targets.js";
import type { Identity } from "./segment.js";

/** Kinds of statement, beside signs, whose variety has no natural end. */
const OPEN_ENDED = new Set<Statement["type"]>(["api-error", "reconcile-error", "server", "stack", "setup-error"]);

function failureKey(failure: Failure | undefined): string {
  return failure
    ? `${failure.cause} ${failure.reason} ${failure.denial?.verb} ${failure.denial?.user} ${failure.host} ${failure.isFromLibrary} ${failure.isOfList}`
    : "";
}

/** Statements with the same key say the same thing, and are counted rather than kept. */
function distinguish(statement: Statement): unknown[] {
  switch (statement.type) {
    case "informer":
      return [statement.event, statement.instance, statement.streaming, targetKey(statement.target)];
    case "informer-error":
      return [statement.phase, statement.instance, targetKey(statement.target), failureKey(statement.failure)];
    case "discovery-error":
    case "api-error":
      return [statement.fatal, failureKey(statement.failure), targetKey(statement.failure.target)];
    case "reconcile-error":
      return [statement.controller, failureKey(statement.failure), targetKey(statement.failure.target)];
    case "lease":
      return [statement.event, statement.lease, failureKey(statement.failure)];
    case "metric":
      return [statement.name, statement.of, statement.series];
    // A check's later result replaces its earlier one. Its reason comes on a page of its own.
    case "health":
      return [statement.check, statement.pending !== undefined];
    case "death":
      return [statement.how, statement.isOrderly];
    case "dump":
      return [];
    default:
      return signOf(statement.type)?.key?.(statement) ?? [JSON.stringify(statement)];
  }
}

// The parser hands back the same statement for a repeated line.
const identities = new WeakMap<Statement, Identity>();

export function identityOf(statement: Statement): Identity {
  let identity = identities.get(statement);
  if (identity === undefined) {
    const { type } = statement;
    const variety = OPEN_ENDED.has(type) ? "open-ended" : signOf(type)?.variety;
    identity = { key: [type, ...distinguish(statement)].join("|"), variety };
    identities.set(statement, identity);
  }
  return identity;
}
