import type { Failure, Statement, Target } from "../../model/facts.js";

export function targetKey(target: Target | undefined): string {
  if (!target) return "";
  const { goType, kind, group, version, resource, namespace, labelSelector, fieldSelector } = target;
  return JSON.stringify([goType, kind, group, version, resource, namespace, labelSelector, fieldSelector]);
}

function failureKey(failure: Failure | undefined): string {
  return failure
    ? `${failure.cause} ${failure.reason} ${failure.denial?.verb} ${failure.denial?.user} ${failure.host} ${failure.isFromLibrary}`
    : "";
}

/** Statements with the same key say the same thing, and are counted rather than kept. */
function distinguish(statement: Statement): unknown[] {
  switch (statement.type) {
    case "informer":
      return [statement.event, statement.instance, statement.streaming, targetKey(statement.target)];
    case "informer-error":
      return [statement.phase, statement.instance, targetKey(statement.target), failureKey(statement.failure)];
    case "informer-unsynced":
      return [statement.reader, targetKey(statement.target)];
    case "bookmark-missing":
      return [targetKey(statement.target)];
    // By size, so that the longest is not forgotten.
    case "slow-list":
      return [Math.floor(statement.seconds / 10), targetKey(statement.target)];
    case "throttled":
      return [Math.floor(Math.log2(statement.seconds + 1) * 4), statement.discovery];
    case "discovery-error":
    case "api-error":
      return [statement.fatal, failureKey(statement.failure), targetKey(statement.failure.target)];
    case "reconcile-error":
      return [statement.controller, failureKey(statement.failure), targetKey(statement.failure.target)];
    case "lister-miss":
      return [statement.name, statement.ownedPod !== undefined, targetKey(statement.target)];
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
      return [JSON.stringify(statement)];
  }
}

// The parser hands back the same statement for a repeated line.
const keys = new WeakMap<Statement, string>();

export function statementKey(statement: Statement): string {
  let key = keys.get(statement);
  if (key === undefined) {
    key = [statement.type, ...distinguish(statement)].join("|");
    keys.set(statement, key);
  }
  return key;
}
