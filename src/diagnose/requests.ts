import type { RequestKind } from "../model/traffic.js";
import type { Run } from "../startup/index.js";

/** The requests that the process made under its own rights. Undefined where no traffic was seen. */
export function requestKinds(runs: readonly Run[]): RequestKind[] | undefined {
  const kinds = runs.flatMap((run) =>
    run.requests.flatMap(({ statement: { type: _type, status: _status, impersonates, ...kind } }) => {
      return impersonates ?? { ...kind, isElection: kind.isElection || isLoggedElection(kind, run) || undefined };
    }),
  );
  return kinds.length > 0 ? [...new Map(kinds.map((kind) => [JSON.stringify(kind), kind])).values()] : undefined;
}

/** On the wire a standby looks like any program that polls a lease. */
function isLoggedElection({ namespace, name }: RequestKind, { lease }: Run): boolean {
  return lease?.since?.kind === "log" && lease.name === `${namespace}/${name}`;
}
