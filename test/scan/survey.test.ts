import { expect, test } from "vitest";
import { takeSurvey } from "../../src/collect/cluster/scan/survey.js";
import { listGaps } from "../../src/collect/cluster/scan/tally.js";
import { fakeCluster } from "../attach/fake-cluster.js";
import { account, binding, LEASES, lease, pod, RBAC, role } from "./estate.js";

const ACCOUNTS = "/api/v1/namespaces/shop/serviceaccounts";
const forbidden = (_query, response) => void response.writeHead(403).end('{"message": "forbidden"}');

async function survey(pods, lists) {
  const empty = [
    LEASES,
    ...["roles", "rolebindings", "clusterroles", "clusterrolebindings"].map((one) => `${RBAC}/${one}`),
  ];
  const accounts = pods.map(({ spec }) => ({ metadata: account(spec.serviceAccountName) }));
  const all = Object.entries({
    ...Object.fromEntries(empty.map((path) => [path, []])),
    [ACCOUNTS]: accounts,
    ...lists,
  });
  const { api } = await fakeCluster(
    Object.fromEntries(all.map(([path, items]) => [path, Array.isArray(items) ? { items } : items])),
  );
  const taken = await takeSurvey(api, pods, { namespace: "shop", programOf: () => undefined });
  return {
    gaps: listGaps(taken.reaches),
    standings: pods.map((one) => taken.standingOf({ pod: one, container: "main" })),
  };
}

const onNode = (name: string) => pod(name, { spec: { hostNetwork: true, nodeName: "node-1" } });

test.for([
  ["its name", pod("db-0"), lease("lock", "db-0"), true],
  ["its name and a UUID", pod("db-0"), lease("lock", "db-0_1f2e"), true],
  ["a pod of the same name elsewhere", pod("db-0"), lease("lock", "db-0_1f2e", { namespace: "other" }), false],
  ["a longer name", pod("db"), lease("lock", "db-5d8-x7k2p_1f2e"), false],
  [
    "its random name and more words, in kube-system",
    pod("certs-5d8-x7k2p", { of: "certs" }),
    lease("lock", "certs-5d8-x7k2p-external-controller", { namespace: "kube-system" }),
    true,
  ],
  [
    "its node, in a lease that it is named after",
    onNode("kube-scheduler-node-1"),
    lease("kube-scheduler", "node-1_1f2e"),
    true,
  ],
  ["its node, in another program's lease", onNode("etcd-node-1"), lease("kube-scheduler", "node-1_1f2e"), false],
  ["nobody", pod("db-0", { spec: { hostname: "" } }), lease("lock", ""), false],
] as const)("a lease held by %s", async ([, holder, held, isItsOwn]) => {
  const { standings } = await survey([holder], { [LEASES]: [held] });
  expect(standings[0]?.leases?.map(({ holder }) => holder)).toEqual(isItsOwn ? [held.spec.holderIdentity] : undefined);
});

test("only a binding that names the account itself, and grants watch on resources, counts", async () => {
  const pods = ["direct", "as-user", "elsewhere", "reader", "prober", "in-group"].map((name) => pod(name));
  const { standings, gaps } = await survey(pods, {
    [`${RBAC}/clusterroles`]: [
      role("watch", ["watch"]),
      role("read", ["get", "list"]),
      { metadata: { name: "urls" }, rules: [{ nonResourceURLs: ["*"], verbs: ["*"] }] },
    ],
    [`${RBAC}/roles`]: [role("all", ["*"], "other")],
    [`${RBAC}/clusterrolebindings`]: [
      binding("a", "ClusterRole/watch", account("direct")),
      binding("b", "ClusterRole/watch", { kind: "User", name: "system:serviceaccount:shop:as-user" }),
      binding("c", "ClusterRole/read", account("reader")),
      binding("d", "ClusterRole/urls", account("prober")),
      binding("e", "ClusterRole/watch", { kind: "Group", name: "system:serviceaccounts:shop" }),
      binding("f", "ClusterRole/watch", account("in-group", "other")),
    ],
    [`${RBAC}/rolebindings`]: [binding("g", "Role/all", account("elsewhere"), "other")],
  });
  expect(standings.map(({ watchBinding }) => watchBinding?.binding)).toEqual([
    "clusterrolebinding/a",
    "clusterrolebinding/b",
    "rolebinding/g -n other",
    undefined,
    undefined,
    undefined,
  ]);
  expect([gaps, standings.flatMap(({ danglingBindings }) => danglingBindings ?? [])]).toEqual([[], []]);
});

const dangling = (name: string) => binding(name, "Role/gone", { kind: "ServiceAccount", name }, "shop");

test("a missing role or account counts only for a container that uses the account", async () => {
  const pods = [
    pod("uses"),
    pod("tokenless", { spec: { automountServiceAccountToken: false } }),
    pod("configured", { container: { args: ["--kubeconfig=/etc/other"] } }),
  ];
  const bindings = pods.map(({ metadata }) => dangling(metadata.name));
  const { standings } = await survey(pods, { [ACCOUNTS]: [], [`${RBAC}/rolebindings`]: bindings });
  expect(standings.map(({ danglingBindings, missingAccount }) => [danglingBindings, missingAccount])).toEqual([
    [[{ binding: "rolebinding/uses -n shop", role: "role/gone -n shop" }], "shop/uses"],
    [undefined, undefined],
    [undefined, undefined],
  ]);
});

test("what may not be listed is not taken for missing, and is named", async () => {
  const { standings, gaps } = await survey([pod("app")], {
    [ACCOUNTS]: forbidden,
    [LEASES]: forbidden,
    [LEASES.replace("/leases", "/namespaces/shop/leases")]: [lease("lock", "app")],
    [`${RBAC}/rolebindings`]: [
      binding("a", "Role/unseen", account("app"), "other"),
      binding("b", "ClusterRole/unseen", account("app"), "shop"),
    ],
    [`${RBAC}/clusterroles`]: forbidden,
    [`${RBAC}/roles`]: forbidden,
    [`${RBAC}/namespaces/shop/roles`]: [],
  });
  expect(standings).toMatchObject([
    { leases: [{ name: "shop/lock" }], danglingBindings: undefined, missingAccount: undefined },
  ]);
  expect(gaps).toMatchObject([
    { why: "you may not list leases outside shop" },
    { why: "you may not list clusterroles and roles outside shop", remedy: "Ask for list on clusterroles and roles." },
    { why: "you may not list serviceaccounts" },
  ]);
});
