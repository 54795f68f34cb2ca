import type { RefusedRequest, Report } from "../../model/report.js";
import { distinct } from "../../util/known.js";
import { joined } from "../../util/words.js";
import { toYaml } from "../yaml.js";
import { comment, manifestsFor, rulesFor } from "./manifests.js";
import { type Need, needsOf } from "./needs.js";

/** Manifests that fix the refusals in a report, under comments on what they cannot fix. */
export function toRbac({ findings, verdict }: Report): string {
  const refusals = findings.flatMap(({ denials = [] }) => denials);
  if (refusals.length === 0) {
    return comment([`Nothing to grant: no refused list, watch or lease request was found. The verdict is ${verdict}.`]);
  }
  const needs = needsOf(refusals);
  const declined = refusals.filter(({ grant }) => !grant).map(whyNotGranted);
  const missing = refusals.flatMap(({ missingRoles = [], suspect }) => (suspect ? [] : missingRoles));
  const remarks = [...introduction(needs), ...missing.map(aboutMissingRole), ...declined, ...advice(refusals)];
  const proposals = distinct(refusals.map(proposal)).join("");
  return [comment(distinct(remarks)) + proposals, ...manifestsFor(needs).map(toYaml)].join("---\n");
}

function whyNotGranted(refusal: RefusedRequest): string {
  const { verb, verbs = [verb], resource, group, path = "an unnamed resource", namespace, user, declined } = refusal;
  const what = resource ? joined([joined([resource, group], "."), refusal.name], "/") : path;
  const request = joined([verbs.join(", "), "on", what, namespace && `in ${namespace}`, user && `for ${user}`], " ");
  return `Not granted: ${request}: ${declined ?? "that is no request of an informer or a lease"}.`;
}

/** The rule for a refusal that is whole and plausible, but not proven. */
function proposal({
  grant,
  suspect,
  verbs,
  user,
  group,
  resource,
  namespace,
  name,
}: RefusedRequest): string | undefined {
  if (grant || suspect || !verbs || !user || !resource || group === undefined || namespace === undefined)
    return undefined;
  const rules = rulesFor(
    verbs.map((verb) => ({ verb, group, resource, namespace, name: (verb !== "create" && name) || "" })),
  );
  const role = namespace ? `a Role in ${namespace}` : "a ClusterRole";
  return (
    comment([`If the controller really acts as ${user} and needs this, add it to ${role}:`]) +
    toYaml({ rules }).replace(/^(?=.)/gm, "#   ")
  );
}

function introduction(needs: readonly Need[]): string[] {
  if (needs.length === 0) return ["Nothing can be granted from this evidence."];
  const readsSecrets = needs.some(({ group, resource }) => group === "" && resource === "secrets");
  return [
    "Grants what was seen refused. The names come from the evidence: review them before you apply this.",
    "Then diagnose again: a lease or a lazy informer can hide more refusals. A later round adds to this one.",
    ...(readsSecrets ? ["Caution: whoever may list or watch secrets can read their contents."] : []),
  ];
}

function aboutMissingRole(role: string): string {
  return `Missing role: a binding of this user points at ${role}, which does not exist. If it is the controller's own role, restore it instead. What it granted is not known, so it is not written here.`;
}

function advice(refusals: readonly RefusedRequest[]): string[] {
  if (!refusals.some(({ declined, suspect }) => declined && !suspect)) return [];
  return [
    "To settle that, let attach ask the cluster what the pod's own account may do:",
    "kubectl informer-doctor attach TYPE/NAME -o rbac",
  ];
}
