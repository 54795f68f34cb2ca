import type { RequestKind } from "../model/traffic.js";
import type { Run } from "../startup/index.js";

/** Undefined where no traffic was seen. */
export function requestKinds(runs: readonly Run[]): RequestKind[] | undefined {
  const kinds = runs.flatMap(({ requests }) =>
    requests.map(({ statement: { verb, group, resource, namespace } }) => ({ verb, group, resource, namespace })),
  );
  return kinds.length > 0 ? [...new Map(kinds.map((kind) => [JSON.stringify(kind), kind])).values()] : undefined;
}
