import { once } from "node:events";
import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { parseTarget, unfinishedRollout } from "../../src/collect/cluster/workloads.js";
import { MetricsHistory } from "../../src/collect/url/page-collector.js";
import { finished, runCli, startCli } from "../cli/run-cli.js";
import { fakeCluster, fakePod, PODS, REFUSED_LOG, SYNCED_LOG } from "./fake-cluster.js";
import { gapsIn, serve, tempDir, tempFile } from "./support.js";

const WAIT = ["--until-healthy", "-o", "json"];
const METRICS = "# TYPE go_threads gauge\ngo_threads 7\n";
const metricsOnly = (request, response) => response.writeHead(request.url === "/metrics" ? 200 : 404).end(METRICS);
const podWithLog = (log) => ({ [`${PODS}/orders`]: fakePod("orders"), [`${PODS}/orders/log`]: log });

test("at the time-out, the report stands as it is, with its exit code", async () => {
  const cluster = await fakeCluster(podWithLog(REFUSED_LOG));
  const { code, stdout } = await runCli(["attach", "orders", ...WAIT, "--timeout=4s"], cluster);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).remarks).toEqual(["Gave up after 4s while waiting for it to be healthy."]);
});

test("an outage of the API server is waited out, and leaves no gap", async () => {
  let reads = 0;
  const cluster = await fakeCluster(podWithLog(() => (reads++ === 0 ? REFUSED_LOG : SYNCED_LOG)));
  const child = startCli(["attach", "orders", ...WAIT], cluster);
  const result = finished(child);
  const said = (text) => new Promise((resolve) => child.stderr.on("data", (it) => it.includes(text) && resolve(it)));
  await said("Waiting for pod/orders");
  cluster.server.close().closeAllConnections();
  await said("cannot reach the API server");
  cluster.server.listen(cluster.port, "127.0.0.1");
  const { code, stdout } = await result;
  expect(code).toBe(0);
  expect(gapsIn(JSON.parse(stdout))).not.toMatch(/API server/);
});

test("a name that is wrong is refused at once", async () => {
  const { code, stderr } = await runCli(["attach", "deploy/nope", ...WAIT], await fakeCluster({}));
  expect([code, stderr]).toEqual([2, expect.stringContaining("deploy/nope not found")]);
});

test("a port that never opens is an error at the time-out", async () => {
  const { url, server } = await serve(metricsOnly);
  await once(server.close(), "close");
  const { code, stderr } = await runCli(["attach", "--url", url, ...WAIT, "--timeout=3s"]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/error: gave up after 3s: .*connection refused/)]);
});

test("a log file beside --url is read again, and the metrics of earlier looks are kept", async () => {
  const { url, requests } = await serve(metricsOnly);
  const [waiting, synced] = SYNCED_LOG.split(/(?<=\n)/);
  const log = tempFile(waiting, "manager.log");
  const saved = join(tempDir(), "evidence");
  const result = finished(startCli(["attach", "--url", url, log, ...WAIT, "--save", saved]));
  await vi.waitUntil(() => requests.length > 0, { timeout: 60_000 });
  appendFileSync(log, synced);
  const { code, stdout } = await result;
  expect(code).toBe(0);
  expect(readdirSync(saved).filter((file) => file.includes("metrics")).length).toBeGreaterThan(1);
  expect((await runCli(["analyze", saved, "-o", "json"])).stdout).toBe(stdout);
});

test("the history holds the first and the latest pages, of one process", () => {
  const history = new MetricsHistory();
  const add = (time, started = 1) => {
    const page = { source: "/metrics", time, body: Buffer.from(`process_start_time_seconds ${started}\n`) };
    return history.exchange(page, {}).map((earlier) => earlier.time);
  };
  for (let time = 0; time < 20; time++) add(time);
  expect(add(20)).toEqual([0, 12, 13, 14, 15, 16, 17, 18, 19]);
  expect(add(21, 2)).toEqual([]);
});

test.for([
  ["deploy", { replicas: 1 }, { observedGeneration: 1, replicas: 1, updatedReplicas: 1 }, "it has yet to begin"],
  ["deploy", { replicas: 2 }, { replicas: 2, updatedReplicas: 1 }, "1 of 2 pods are new"],
  ["deploy", { replicas: 1 }, { replicas: 2, updatedReplicas: 1 }, "old pods still run"],
  ["deploy", { replicas: 1 }, { replicas: 1, updatedReplicas: 1 }, undefined],
  ["deploy", { replicas: 1, paused: true }, { replicas: 1 }, undefined],
  ["sts", { replicas: 3, updateStrategy: { rollingUpdate: { partition: 2 } } }, { updatedReplicas: 1 }, undefined],
  ["sts", { replicas: 3, updateStrategy: { type: "OnDelete" } }, {}, undefined],
  ["ds", {}, { desiredNumberScheduled: 3, updatedNumberScheduled: 2 }, "2 of 3 pods are new"],
] as const)("the rollout of a %s with %j and %j: %s", async ([type, spec, status, remainder]) => {
  const resource = { deploy: "deployments", sts: "statefulsets", ds: "daemonsets" }[type];
  const workload = { metadata: { generation: 2 }, spec, status: { observedGeneration: 2, ...status } };
  const { api } = await fakeCluster({ [`/apis/apps/v1/namespaces/shop/${resource}/orders`]: workload });
  const said = await unfinishedRollout(api, parseTarget([type, "orders"]));
  expect(said?.split(": ")[1]).toBe(remainder);
});
