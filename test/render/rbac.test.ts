import { describe, expect, it } from "vitest";
import { parseAllDocuments } from "yaml";
import { DENIAL, finding, report, show, USER } from "./reports.js";

const LEASE = { verb: "get", group: "coordination.k8s.io", resource: "leases", namespace: "shop", name: "lock" };

async function fix(denials, subject = {}) {
  const findings = [finding({ subject, denials: denials.map((denial) => ({ ...DENIAL, ...denial })) })];
  const text = await show(report({ findings }), "rbac");
  const objects = parseAllDocuments(text, { version: "1.1" }).map((document) => document.toJS());
  return { comments: text.replaceAll("\n# ", " "), objects, rules: objects.flatMap((object) => object.rules ?? []) };
}

describe("-o rbac", () => {
  it("fixes a cluster-wide list with a ClusterRole that allows watch too", async () => {
    const [role, binding, ...rest] = (await fix([{}])).objects;
    expect(role).toMatchObject({ apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole" });
    expect(role.rules).toEqual([{ apiGroups: ["apps"], resources: ["deployments"], verbs: ["list", "watch"] }]);
    expect(binding).toMatchObject({
      kind: "ClusterRoleBinding",
      roleRef: { kind: "ClusterRole", name: role.metadata.name },
      subjects: [{ kind: "ServiceAccount", namespace: "shop", name: "agent" }],
    });
    expect(rest).toEqual([]);
  });

  it("keeps to the namespace, the name and the verb that were refused", async () => {
    const { objects, rules } = await fix([{ verb: "watch", namespace: "no", name: "1e3" }]);
    expect(objects.map(({ kind, metadata }) => [kind, metadata.namespace])).toEqual([
      ["Role", "no"],
      ["RoleBinding", "no"],
    ]);
    expect(rules).toEqual([
      { apiGroups: ["apps"], resources: ["deployments"], resourceNames: ["1e3"], verbs: ["watch"] },
    ]);
  });

  it("lets a refused lease be created and updated, the update by name", async () => {
    const lease = { apiGroups: ["coordination.k8s.io"], resources: ["leases"] };
    expect((await fix([LEASE])).rules).toEqual([
      { ...lease, verbs: ["create"] },
      { ...lease, resourceNames: ["lock"], verbs: ["get", "update"] },
    ]);
  });

  it("treats a ConfigMap as a lock only when the finding names it as the lease", async () => {
    const configMap = { ...LEASE, group: "", resource: "configmaps" };
    expect((await fix([configMap], { lease: "shop/lock" })).rules).toHaveLength(2);
    expect((await fix([configMap], { lease: "shop/other" })).rules).toEqual([]);
    expect((await fix([configMap])).rules).toEqual([]);
  });

  it("merges resources, and drops what a wider grant covers", async () => {
    const { rules } = await fix([{}, {}, { namespace: "shop" }, { name: "one" }, { resource: "daemonsets" }]);
    expect(rules).toEqual([
      { apiGroups: ["apps"], resources: ["daemonsets", "deployments"], verbs: ["list", "watch"] },
    ]);
  });

  it("gives each user roles of its own, though their names look alike", async () => {
    const { objects } = await fix([{}, { user: "system:serviceaccount:mail:agent" }, { user: "agent" }]);
    const bindings = objects.filter(({ subjects }) => subjects);
    expect(new Set(bindings.map(({ metadata }) => metadata.name)).size).toBe(3);
    expect(bindings.map(({ subjects: [{ kind, namespace }] }) => namespace ?? kind)).toEqual(["User", "mail", "shop"]);
  });

  it("names a second round differently, and the same round alike in any order", async () => {
    const nameOf = async (denials) => (await fix(denials)).objects[0].metadata.name;
    const other = { resource: "daemonsets" };
    expect(await nameOf([{}])).not.toBe(await nameOf([other]));
    expect(await nameOf([{}, other])).toBe(await nameOf([other, {}]));
    expect(await nameOf([{ user: `Ünï@${"x".repeat(300)}`.slice(4) }])).toMatch(/^[a-z0-9-]{1,63}$/);
  });

  it.each([
    [{ user: undefined }, "names no user"],
    [{ namespace: undefined }, "names no scope"],
    [{ group: undefined }, "names no API group"],
    [{ resource: undefined }, "names no resource"],
    [{ verb: "delete" }, "no request of an informer"],
    [{ verb: "constructor" }, "no request of an informer"],
    [{ verb: "*" }, "no request of an informer"],
    [{ verb: "get", group: "", resource: "secrets", namespace: "shop" }, "no request of an informer"],
    [{ ...LEASE, namespace: "" }, "a lease lies in a namespace"],
    [{ resource: "*" }, "not valid"],
    [{ resource: "pods/exec" }, "not valid"],
    [{ group: "*" }, "not valid"],
    [{ namespace: "*" }, "not valid"],
    [{ name: "*" }, "not valid"],
    [{ user: "*" }, "not valid"],
    [{ user: `${USER}:more` }, "not valid"],
    [{ user: "system:serviceaccount:<namespace>:agent" }, "not valid"],
    [{ user: "system:anonymous" }, "no credentials"],
    [{ user: "system:node:worker-1" }, "Node authorizer"],
  ])("grants nothing for %j, and says why", async (denial, reason) => {
    const { objects, comments } = await fix([denial]);
    expect(objects).toEqual([]);
    expect(comments).toContain(reason);
  });

  it("names a missing role, and does not write it", async () => {
    const { objects, comments } = await fix([{ missingRoles: ["clusterrole/manager-role"] }]);
    expect(comments).toContain("clusterrole/manager-role, which does not exist");
    expect(JSON.stringify(objects)).not.toContain("manager-role");
  });

  it("warns that listing secrets reads them", async () => {
    expect((await fix([{ group: "", resource: "secrets" }])).comments).toContain("can read their contents");
  });

  it("says so when nothing was refused", async () => {
    expect(await show(report({ verdict: "healthy" }), "rbac")).toMatch(/^# Nothing to grant.*healthy\.\n$/);
  });
});
