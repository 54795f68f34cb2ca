import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { proc, report, show } from "./reports.js";

const request = (line) => {
  const [verb, qualified, namespace = ""] = line.split(" ");
  const [resource, ...group] = qualified.split(".");
  return { verb, resource, group: group.join("."), namespace };
};
const roleOf = (lines, parts = {}) =>
  show(
    report({ verdict: "healthy", processes: [proc({ id: "go run manager", requests: lines.map(request), ...parts })] }),
    "role",
  );
const objectsIn = (text) => parseAllDocuments(text).map((document) => document.toJS());

const SEEN = [
  "watch deployments.apps",
  "list pods",
  "list pods shop",
  "patch pods/status shop",
  "update leases.coordination.k8s.io shop",
  "create events shop",
  "create selfsubjectaccessreviews.authorization.k8s.io",
];

test("it covers what was seen and what goes with it, sorted, whatever the order", async () => {
  const text = await roleOf(SEEN);
  expect(text).toMatch(/^# The rights that manager was seen to use. This covers only what was seen/);
  expect(objectsIn(text)).toMatchObject([
    {
      kind: "ClusterRole",
      metadata: { name: "manager" },
      rules: [
        { apiGroups: [""], resources: ["pods"], verbs: ["list", "watch"] },
        { apiGroups: ["apps"], resources: ["deployments"], verbs: ["list", "watch"] },
      ],
    },
    {
      kind: "Role",
      metadata: { name: "manager", namespace: "shop" },
      rules: [
        { apiGroups: [""], resources: ["events"], verbs: ["create", "patch"] },
        { apiGroups: [""], resources: ["pods/status"], verbs: ["patch"] },
        { apiGroups: ["coordination.k8s.io"], resources: ["leases"], verbs: ["get", "create", "update"] },
      ],
    },
  ]);
  expect(await roleOf(SEEN.toReversed())).toBe(text);
});

test("a client of an audit log is named by its agent", async () => {
  expect(objectsIn(await roleOf(SEEN, { agent: "Order_Operator/v0.0.0 (linux/amd64)" }))[0].metadata.name).toBe(
    "order-operator",
  );
});

test("a request cannot make a wildcard", async () => {
  const text = await roleOf(["list *", "list pods.*", "* pods", "get pods/*"]);
  expect(objectsIn(text)).toEqual([]);
  expect(text).toContain("no valid name");
});

test("an impersonation without a name, which would cover everyone, is left out", async () => {
  expect(objectsIn(await roleOf(["impersonate users"]))).toEqual([]);
});

test("a standby may write the lease that it has only read so far", async () => {
  const read = { ...request("get leases.coordination.k8s.io shop"), name: "lock" };
  const verbsOf = async (it) => objectsIn(await roleOf([], { requests: [it] }))[0].rules[0].verbs;
  expect(await verbsOf(read)).toEqual(["get"]);
  expect(await verbsOf({ ...read, isElection: true })).toEqual(["get", "create", "update"]);
  expect(await verbsOf({ ...read, isElection: true, verb: "patch" })).toEqual(["get", "create", "update", "patch"]);
});

test("a write is offered for each namespace that is watched, and for no resource that is not", async () => {
  const text = await roleOf(["watch pods shop", "watch pods mill", "patch pods/status shop", "create secrets shop"]);
  expect(text).toMatch(/Role in mill:\n(#.*\n)*# +- pods\/status\n/);
  expect(text).not.toMatch(/^#.*(secrets|Role in shop)/m);
  expect(await roleOf(["watch pods shop", "patch pods shop"])).not.toContain("refused");
});

test("it needs the traffic of exactly one program", async () => {
  await expect(show(report(), "role")).rejects.toThrow("needs API traffic");
  const processes = ["a", "b"].map((id) => proc({ id, requests: [] }));
  await expect(show(report({ processes }), "role")).rejects.toThrow("--client from: a, b");
});
