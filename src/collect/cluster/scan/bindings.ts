import type { RbacV1Subject, V1PolicyRule, V1Role, V1RoleBinding } from "@kubernetes/client-node";
import type { Api } from "../../../kube/api.js";
import type { Binding, Standing } from "../../../model/scan.js";
import { keyOf, type ListRequest, listEach, type Reach } from "./lists.js";

export type Grants = Pick<Standing, "watchBinding" | "danglingBindings">;

interface Reference {
  name?: string;
  /** Absent for a ClusterRole or a ClusterRoleBinding. */
  namespace?: string;
}

const MOST_DANGLING = 5;

/** What the bindings that name these accounts come to. `accounts` and the result's keys are NAMESPACE/NAME. */
export async function findGrants(
  api: Api,
  accounts: Pick<ReadonlySet<string>, "has">,
  namespace: string | undefined,
  /** Whether a rule is about a resource that counts. By default, any does. */
  covers = ({ resources = [] }: V1PolicyRule): boolean => resources.length > 0,
): Promise<{ grants: Map<string, Grants>; watchers: { account: string; namespace?: string }[]; reaches: Reach[] }> {
  const bound: { account: string; binding: Reference; role: Reference }[] = [];
  const noteBinding = ({ metadata: { name, namespace: home } = {}, roleRef, subjects }: V1RoleBinding): void => {
    const role = { name: roleRef.name, namespace: roleRef.kind === "Role" ? home : undefined };
    for (const account of new Set(subjects?.map((subject) => accountNamed(subject, home)))) {
      if (account && accounts.has(account)) bound.push({ account, binding: { name, namespace: home }, role });
    }
  };
  const grantsWatch = new Map<string, boolean>();
  const noteRole = (role: V1Role): void => void grantsWatch.set(keyOf(role.metadata), allowsWatch(role, covers));

  // An operator is often bound in the namespaces that it watches, not in its own.
  const rbac = (resource: string): ListRequest => ({
    base: "/apis/rbac.authorization.k8s.io/v1",
    resource,
    scopes: resource.startsWith("cluster") ? [undefined] : [undefined, namespace],
  });
  const bindings = [
    await listEach(api, rbac("clusterrolebindings"), noteBinding),
    await listEach(api, rbac("rolebindings"), noteBinding),
  ];
  // Roles are read last, so that one made together with its binding is not missed.
  const clusterRoles = await listEach(api, rbac("clusterroles"), noteRole);
  const roles = await listEach(api, rbac("roles"), noteRole);

  const grants = new Map<string, Grants>();
  for (const { account, binding, role } of bound) {
    const own = grants.get(account) ?? {};
    grants.set(account, own);
    const watches = grantsWatch.get(keyOf(role));
    const names: Binding = { binding: asArguments("rolebinding", binding), role: asArguments("role", role) };
    if (watches) own.watchBinding ??= names;
    if (watches === undefined && (role.namespace ? roles : clusterRoles).covers(role.namespace)) {
      own.danglingBindings = [...(own.danglingBindings ?? []), names].slice(0, MOST_DANGLING);
    }
  }
  const watchers = bound
    .filter(({ role }) => grantsWatch.get(keyOf(role)))
    .map(({ account, binding }) => ({ account, namespace: binding.namespace }));
  return { grants, watchers, reaches: [...bindings, clusterRoles, roles] };
}

/** A group does not count: what every account may do says nothing of this one. */
function accountNamed({ kind, name, namespace }: RbacV1Subject, home: string | undefined): string | undefined {
  if (kind === "ServiceAccount") return keyOf({ namespace: namespace || home, name });
  return kind === "User" ? /^system:serviceaccount:(.+)/.exec(name)?.[1]?.replace(":", "/") : undefined;
}

function allowsWatch({ rules }: V1Role, covers: (rule: V1PolicyRule) => boolean): boolean {
  return (rules ?? []).some((rule) => covers(rule) && (rule.verbs.includes("watch") || rule.verbs.includes("*")));
}

function asArguments(type: string, { name, namespace }: Reference): string {
  return namespace ? `${type}/${name} -n ${namespace}` : `cluster${type}/${name}`;
}
