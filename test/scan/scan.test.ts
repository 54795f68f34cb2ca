import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fakeCluster, PODS } from "../attach/fake-cluster.js";
import { tempDir } from "../attach/support.js";
import { finished, runCli, startCli } from "../cli/run-cli.js";
import { account, ago, binding, LEASES, lease, page, pod, RBAC, role } from "./estate.js";

vi.setConfig({ testTimeout: 60_000 });

const logOf = (...lines: string[]) => lines.map((line) => `${ago(3599)} ${line}\n`).join("");
const klog = (message: string) =>
  `I${ago(3599).replace(/^\d+-(\d+)-(\d+)T(.*)Z/, "$1$2 $3")}000       1 shared_informer.go:313] ${message}`;
const SYNCED = logOf(klog("Waiting for caches to sync for orders"), klog("Caches are synced for orders"));
const PANIC = logOf("panic: no such flag", "", "goroutine 1 [running]:", "main.main()", "\t/src/main.go:9 +0x1d");
const CRASH_LOOP = {
  ready: false,
  restartCount: 4,
  state: { waiting: { reason: "CrashLoopBackOff" } },
  lastState: { terminated: { exitCode: 2, reason: "Error", startedAt: ago(3600), finishedAt: ago(3598) } },
};
const COREDNS = { image: "registry.k8s.io/coredns/coredns:v1.12.1" };
const forbidden = (_query, response) => void response.writeHead(403).end('{"message": "forbidden"}');

/** `watchers` are bound to watch. A pod with no log here prints a greeting. */
function cluster(pods, { logs = {}, leases = [] as object[], watchers = [] as string[], routes = {} } = {}) {
  const lists = {
    [PODS]: pods,
    [LEASES]: leases,
    "/api/v1/namespaces/shop/events": [],
    "/api/v1/namespaces/shop/serviceaccounts": pods.map(({ spec }) => ({ metadata: account(spec.serviceAccountName) })),
    [`${RBAC}/clusterroles`]: [role("watch", ["watch"])],
    [`${RBAC}/clusterrolebindings`]: watchers.map((name) => binding(name, "ClusterRole/watch", account(name))),
    [`${RBAC}/roles`]: [],
    [`${RBAC}/rolebindings`]: [],
  };
  return fakeCluster({
    ...Object.fromEntries(Object.entries(lists).map(([path, items]) => [path, (query) => page(items, query)])),
    ...Object.fromEntries(pods.map((one) => [`${PODS}/${one.metadata.name}`, one])),
    ...Object.fromEntries(pods.map(({ metadata: { name } }) => [`${PODS}/${name}/log`, logs[name] ?? logOf("hello")])),
    ...routes,
  });
}

async function scan(served: ReturnType<typeof cluster>, ...flags: string[]) {
  const { stdout, code } = await runCli(["scan", "-o", "json", ...flags], await served);
  const report = JSON.parse(stdout);
  const rowOf = ({ id, pod, verdict }) => [
    pod,
    report.findings.find(({ process, severity }) => process === id && severity === "error")?.code ?? verdict,
  ];
  return { code, report, rows: Object.fromEntries(report.processes.map(rowOf)) };
}

const numbered = (count: number) => Array.from({ length: count }, (_, index) => pod(`app-${index}`));
const eachLog = (pods, log) => Object.fromEntries(pods.map(({ metadata }) => [metadata.name, log]));

test("every kind of controller gets a row, and one that is not judged changes no exit code", async () => {
  const pods = [
    pod("logs"),
    pod("leader"),
    pod("watcher"),
    pod("dns", { container: COREDNS }),
    pod("web"),
    pod("pod-operator"),
  ];
  const served = cluster(pods, { logs: { logs: SYNCED }, leases: [lease("lock", "leader_1")], watchers: ["watcher"] });
  const { code, rows } = await scan(served);
  expect([code, rows]).toEqual([
    0,
    { logs: "healthy", leader: "inconclusive", watcher: "inconclusive", dns: "inconclusive" },
  ]);
  const { stdout } = await runCli(["scan"], { env: { ...(await served).env, COLUMNS: "400" } });
  expect(stdout).toContain("4 workloads: 3 not judged, 1 healthy");
  for (const name of ["leader", "watcher", "dns"]) expect(stdout).toContain(`attach pod/${name} -n shop --inspect`);
  expect(stdout).toContain("perhaps controllers: shop/pod/pod-operator.");
});

test("faults that need no log are errors only for a controller, and are saved with the evidence", async () => {
  const notReady = { status: { ready: false } };
  const pods = [
    pod("dns", { container: COREDNS, ...notReady }),
    pod("starting-dns", { container: COREDNS, status: { ready: false, state: { running: { startedAt: ago(5) } } } }),
    pod("frozen"),
    pod("restarted", { status: { state: { running: { startedAt: ago(100) } } } }),
    pod("crashing", { status: CRASH_LOOP }),
    pod("crashing-watcher", { status: CRASH_LOOP }),
    pod("unready-watcher", notReady),
    pod("crashing-web", { status: CRASH_LOOP }),
    pod("unready-web", notReady),
  ];
  const saved = join(tempDir(), "evidence");
  const { code, rows, report } = await scan(
    cluster(pods, {
      logs: { crashing: PANIC, "crashing-watcher": PANIC, "crashing-web": PANIC, "starting-dns": "", restarted: "" },
      leases: ["frozen", "restarted", "crashing"].map((name) => lease(name, name, { age: 600 })),
      watchers: ["crashing-watcher", "unready-watcher"],
    }),
    `--save=${saved}`,
  );
  expect(rows).toEqual({
    dns: "sync-stalled",
    "starting-dns": "inconclusive",
    frozen: "leader-election-lost",
    restarted: "inconclusive",
    crashing: "crashed",
    "crashing-watcher": "inconclusive",
    "unready-watcher": "inconclusive",
  });
  expect([code, JSON.stringify(report.findings)]).toEqual([1, expect.stringContaining("no such flag")]);
  expect(JSON.parse((await runCli([saved, "-o", "json"])).stdout)).toEqual(report);
});

test("a new replica that dies at once is a controller by the replica beside it", async () => {
  const pods = [pod("old", { of: "orders" }), pod("new", { of: "orders", status: CRASH_LOOP })];
  expect((await scan(cluster(pods, { logs: { old: SYNCED, new: PANIC } }))).rows).toEqual({ new: "crashed" });
});

test("a wait for informers whose end would not be logged earns a row", async () => {
  const logs = { stuck: logOf(klog("Waiting for informer caches to sync")) };
  expect((await scan(cluster([pod("stuck")], { logs }))).rows).toEqual({ stuck: "inconclusive" });
});

test("each list is read once, in pages", async () => {
  const leases = Array.from({ length: 600 }, (_, index) => lease(`lock-${index}`, `app-${599 - index}`));
  const served = await cluster(numbered(3), { leases });
  expect(Object.keys((await scan(Promise.resolve(served))).rows)).toHaveLength(3);
  const lists = served.requests.flatMap(({ url = "" }) => /(\w+)\?.*limit=500/.exec(url)?.[1] ?? []);
  expect(lists.sort().join(" ")).toBe(
    "clusterrolebindings clusterroles leases leases pods rolebindings roles serviceaccounts",
  );
});

test("it bounds how many logs it reads at once, and how much of each", async () => {
  const seen = { open: 0, most: 0, limits: new Set() };
  const slowLog = async (query) => {
    seen.most = Math.max(seen.most, ++seen.open);
    seen.limits.add(query.get("limitBytes"));
    await new Promise((resolve) => setTimeout(resolve, 50));
    seen.open--;
    return SYNCED;
  };
  const { code, report } = await scan(cluster(numbered(40), { logs: eachLog(numbered(40), slowLog) }));
  expect([code, report.processes.length]).toEqual([0, 40]);
  expect(seen.most).toBeLessThanOrEqual(8);
  expect([...seen.limits]).toEqual(["1048576"]);
});

test("with no log to read, it fails unless something else shows a controller", async () => {
  const pods = numbered(20);
  const logs = eachLog(pods, forbidden);
  expect(await runCli(["scan"], await cluster(pods, { logs }))).toMatchObject({
    code: 2,
    stderr: "error: cannot read the log of any pod: forbidden\n",
  });
  const { code, report } = await scan(cluster(pods, { logs, watchers: pods.map(({ metadata }) => metadata.name) }));
  expect([code, report.processes.length, report.gaps.length]).toEqual([3, 20, 6]);
});

test("a port-forward that is refused is one gap", async () => {
  const container = { ports: [{ name: "metrics", containerPort: 8080 }], ...COREDNS };
  const routes = { [`${PODS}/a/portforward`]: forbidden, [`${PODS}/b/portforward`]: forbidden };
  const { report } = await scan(cluster([pod("a", { container }), pod("b", { container })], { routes }));
  expect(report.gaps).toMatchObject([{ remedy: "Ask for get and create on pods/portforward." }]);
});

test.for([
  ["a fault that was read is reported", { container: COREDNS, status: { ready: false } }, "broken", 1],
  ["half a scan is not healthy", {}, "inconclusive", 3],
] as const)("after Ctrl-C, %s", async ([, first, verdict, exitCode]) => {
  const pods = [pod("first", first), ...numbered(12)];
  const logs = { ...eachLog(pods, () => undefined), first: exitCode === 1 ? logOf("hello") : SYNCED };
  const { env, requests } = await cluster(pods, { logs });
  const child = startCli(["scan", "-o", "json", "--request-timeout=0"], { env });
  // The ninth log is asked for only once the first workload is done.
  await expect.poll(() => requests.some(({ url }) => url?.includes("app-7/log")), { timeout: 30_000 }).toBe(true);
  child.kill("SIGINT");
  const { code, stdout } = await finished(child);
  expect([code, JSON.parse(stdout)]).toMatchObject([
    exitCode,
    { verdict, processes: [{ pod: "first" }], gaps: [{ what: "12 of 13 workloads", why: "interrupted" }] },
  ]);
});

test("a controller that runs as a native sidecar gets a row", async () => {
  const host = pod("web", {
    spec: { initContainers: [{ name: "sync", image: "shop.test/sync", restartPolicy: "Always" }] },
  });
  Object.assign(host.status, { initContainerStatuses: [{ ...host.status.containerStatuses[0], name: "sync" }] });
  const logs = { web: (query) => (query.get("container") === "sync" ? SYNCED : logOf("hello")) };
  const { report } = await scan(cluster([host], { logs }));
  expect(report.processes).toMatchObject([{ id: "shop/web/sync", verdict: "healthy" }]);
});

test.for([
  [
    "a list that may not be made",
    { [LEASES]: forbidden, "/apis/coordination.k8s.io/v1/namespaces/shop/leases": forbidden },
    0,
  ],
  ["a list that breaks", { [LEASES]: (_query, response) => void response.writeHead(500).end() }, 3],
  ["a log that cannot be read", { [`${PODS}/other/log`]: forbidden }, 3],
])("beside a healthy row, %s gives its exit code", async ([, routes, expected]) => {
  const { code, rows } = await scan(cluster([pod("logs"), pod("other")], { logs: { logs: SYNCED }, routes }));
  expect([code, rows]).toEqual([expected, { logs: "healthy" }]);
});
