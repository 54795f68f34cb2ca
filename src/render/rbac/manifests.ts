import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import type { Right } from "../../model/report.js";
import { groupBy } from "../../util/group.js";
import { distinct } from "../../util/known.js";
import { wrap } from "../layout.js";
import type { Need } from "./needs.js";

interface PolicyRule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

export const RBAC_GROUP = "rbac.authorization.k8s.io";
const LABELS = { "app.kubernetes.io/managed-by": "informer-doctor" };
const VERB_ORDER = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];
const COMMENT_WIDTH = 98;

/** A role and its binding for each user and scope. */
export function manifestsFor(needs: readonly Need[]): object[] {
  return [...groupBy(needs, ({ user, namespace }) => `${user} ${namespace}`).values()].flatMap((own) => {
    const [{ user, subject, namespace }] = own;
    const rules = rulesFor(own);
    const kind = namespace ? "Role" : "ClusterRole";
    const name = roleName(user, rules);
    const apiVersion = `${RBAC_GROUP}/v1`;
    const metadata = { name, ...(namespace && { namespace }), labels: LABELS };
    const roleRef = { apiGroup: RBAC_GROUP, kind, name };
    return [
      { apiVersion, kind, metadata, rules },
      {
        apiVersion,
        kind: `${kind}Binding`,
        metadata,
        roleRef,
        subjects: [subject.kind === "User" ? { ...subject, apiGroup: RBAC_GROUP } : subject],
      },
    ];
  });
}

/** The fewest rules that keep the order of the rights. */
export function rulesFor(needs: readonly Right[]): PolicyRule[] {
  const targets = [...groupBy(needs, ({ group, resource, name }) => `${group} ${resource} ${name}`).values()].map(
    (same) => ({ ...same[0], verbs: distinct(same.map(({ verb }) => verb)).sort(byVerbOrder) }),
  );
  return [...groupBy(targets, ({ group, name, verbs }) => `${group} ${name} ${verbs}`).values()].map((same) => {
    const [{ group, name, verbs }] = same;
    const resources = same.map(({ resource }) => resource);
    return { apiGroups: [group], resources, ...(name && { resourceNames: [name] }), verbs };
  });
}

function byVerbOrder(a: string, b: string): number {
  return VERB_ORDER.indexOf(a) - VERB_ORDER.indexOf(b);
}

/** Named after its content: applying a later round adds a role, and never takes the rules out of an earlier one. */
function roleName(user: string, rules: readonly PolicyRule[]): string {
  const digest = bytesToHex(sha256(JSON.stringify([user, rules])));
  const words =
    (user.split(":").at(-1) ?? "")
      .toLowerCase()
      .slice(0, 30)
      .match(/[a-z0-9]+/g) ?? [];
  return ["informer-doctor", ...words, digest.slice(0, 10)].join("-");
}

export function comment(remarks: readonly string[]): string {
  return remarks
    .flatMap((remark) => wrap(remark, COMMENT_WIDTH))
    .map((line) => `# ${line}\n`)
    .join("");
}
