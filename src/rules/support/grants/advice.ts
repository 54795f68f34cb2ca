import type { RefusedRequest } from "../../../model/report.js";
import { groupBy } from "../../../util/group.js";
import { distinct } from "../../../util/known.js";
import { joined, listed } from "../../../util/words.js";
import { qualified, shared } from "../phrases.js";
import { UNPROVEN } from "./decide.js";

interface Wanted {
  verb: string;
  on: string;
  namespace: string | undefined;
}

/** Names the subject and every right that `-o rbac` writes, however many, and what it declines as suspect. */
export function adviceOnGrants(refusals: RefusedRequest[]): string {
  const isUnproven = ({ declined }: RefusedRequest): boolean => declined === UNPROVEN;
  const plausible = refusals.filter(({ suspect }) => !suspect);
  const needsProof = plausible.some(isUnproven) && !plausible.some(({ grant }) => grant);
  const trusted = plausible.filter((refusal) => needsProof || !isUnproven(refusal));
  const user = shared(trusted.map((refusal) => refusal.user));
  const missing = distinct(trusted.flatMap(({ missingRoles }) => missingRoles ?? []));
  const rights = inWords(trusted.flatMap(wantedBy)) || "list and watch on what it watches";
  const reasons = distinct(refusals.flatMap(({ suspect, declined }) => (suspect ? declined : [])));
  const grants = trusted.length > 0 || refusals.length === 0;
  return joined(
    [
      missing.length > 0 && `A binding points at ${listed(missing)}, which does not exist: restore it.`,
      needsProof &&
        "First check that this is the controller's own account and request: a log can repeat a stranger's text.",
      grants && `${missing.length > 0 ? "Failing that, grant" : "Grant"} ${joined([user, rights], " ")}.`,
      user?.endsWith(":default") && "It runs as the default service account: check the pod's serviceAccountName first.",
      reasons.length > 0 && `Grant nothing ${grants ? "more" : "on this evidence"}: ${reasons.slice(0, 3).join("; ")}.`,
    ],
    " ",
  );
}

function wantedBy(refusal: RefusedRequest): Wanted[] {
  const { grant, verb, verbs = verb ? [verb] : ["list", "watch"], namespace } = refusal;
  const resource = qualified(refusal) ?? refusal.path ?? "what it watches";
  const rights = grant?.rights ?? verbs.map((verb) => ({ verb, name: verb === "impersonate" ? refusal.name : "" }));
  return rights.map(({ verb, name }) => ({ verb, on: joined([resource, name], "/"), namespace }));
}

/** "list and watch on pods and nodes, cluster-wide; watch on secrets in a and b" */
function inWords(wanted: Wanted[]): string {
  const byResource = merged(wanted, ({ on, namespace }) => `${on} ${namespace}`, "verb");
  const byScope = merged(byResource, ({ verb, namespace }) => `${verb} ${namespace}`, "on");
  const clauses = merged(byScope, ({ verb, on, namespace }) => `${verb} ${on} ${namespace && "named"}`, "namespace");
  return clauses
    .map(({ verb, on, namespace }) => {
      const scope = namespace === undefined ? "" : namespace ? ` in ${namespace}` : ", cluster-wide";
      return `${verb} on ${on}${scope}`;
    })
    .join("; ");
}

/** Makes one of those that have the same key, with a list in the part in which they differ. */
function merged(wanted: Wanted[], keyOf: (one: Wanted) => string, part: keyof Wanted): Wanted[] {
  return [...groupBy(wanted, keyOf).values()].map((alike) => {
    const words = distinct(alike.map((one) => one[part]));
    return { ...alike[0], [part]: words.length > 1 ? listed(words, words.length) : words[0] };
  });
}
