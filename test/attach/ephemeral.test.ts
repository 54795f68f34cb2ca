import { json } from "node:stream/consumers";
import { describe, expect, test } from "vitest";
import { ClusterMemory } from "../../src/collect/cluster/memory/index.js";
import { Notes } from "../../src/collect/cluster/notes.js";
import { fakeCluster, fakePod, PODS, STARTED } from "./fake-cluster.js";
import { spySink } from "./support.js";

const RUNNING = { state: { running: { startedAt: STARTED } } };
const OOM_KILLED = { ...RUNNING, lastState: { terminated: { reason: "OOMKilled" } } };
const METRICS = "/apis/metrics.k8s.io/v1beta1/namespaces/shop/pods/orders";
const NOTHING = { frames: [], goroutines: [], informers: [], controllers: [], incomplete: [], bytesRead: 0 };

const line = (fields) => `${JSON.stringify({ informerDoctorSnapshot: 2, ...fields })}\n`;
const refusal = (fields) => line({ refused: "denied", ...fields });
const snapshot = (time) => line({ time, goVersion: "go1.26.8", libraries: {}, ...NOTHING });
const TWO_SNAPSHOTS = snapshot(1) + snapshot(2);
const withSpec = (pod, spec) => ({ ...pod, spec: { ...pod.spec, ...spec } });
const secured = (securityContext) => fakePod("orders", RUNNING, { securityContext });

/**
 * A pod whose readers print `log`. The lab's kernel may have no Yama, its node kills no pod for its limit, and its
 * reader prints nothing false. `later` is the pod once a reader was added.
 */
async function cluster(log, { pod = fakePod("orders"), later = pod, routes = {}, state = undefined } = {}) {
  const added = [];
  const current = () => {
    const { metadata, spec, status } = added.length > 0 ? later : pod;
    const statuses = added.map(({ name }) => ({ name, state: state ?? { terminated: { exitCode: 0 } } }));
    return {
      metadata,
      spec: { ...spec, ephemeralContainers: [...added] },
      status: { ...status, ephemeralContainerStatuses: statuses },
    };
  };
  const { api } = await fakeCluster({
    [`${PODS}/orders`]: current,
    [`${PODS}/orders/log`]: (query) =>
      typeof log === "string" ? log : log(added.find(({ name }) => name === query.get("container"))),
    [`${PODS}/orders/ephemeralcontainers`]: async (_query, { req }) => {
      added.push(...Object(await json(req)).spec.ephemeralContainers);
      return {};
    },
    ...routes,
  });
  const spy = spySink();
  /** One command, as the function that looks. */
  const command = ({ residentBytes = undefined, progress = () => {}, ...options } = {}) => {
    const memory = new ClusterMemory({ mode: "restricted", image: "node", source: "0", announce() {}, ...options });
    const notes = new Notes(api, spy.sink, "p");
    return () => {
      const target = { pod: current(), container: "manager", residentBytes };
      return memory.read({ session: { api, progress }, notes, target });
    };
  };
  return { added, spy, command, inspect: (options) => command(options)() };
}

describe("what stood in the way", () => {
  test.for([
    [1, "restricted", /^Use --inspect=node/],
    [2, "restricted", /^Use --inspect=node/],
    [3, "restricted", /pprof/],
    [3, "privileged", /pprof/],
  ] as const)("Yama at %i, for a %s reader, which is not added again", async ([ptraceScope, mode, remedy]) => {
    const { inspect, added, spy } = await cluster(refusal({ ptraceScope, owner: { uid: 7, gid: 7 } }));
    const { gap } = await inspect({ mode });
    expect(gap.why).toContain(`kernel.yama.ptrace_scope is ${ptraceScope}`);
    expect(gap.remedy).toMatch(remedy);
    expect(gap.harmless).toBeUndefined();
    expect(spy.observed("identity")).toMatchObject([{ inspectionFailed: true }]);
    expect((await inspect({ mode })).gap).toEqual(gap);
    expect(added).toHaveLength(1);
  });

  test("after Yama at 1, a reader with SYS_PTRACE is still added, and so is a forced one", async () => {
    const { inspect, added } = await cluster(({ securityContext }) =>
      securityContext.capabilities.add ? TWO_SNAPSHOTS : refusal({ ptraceScope: 1 }),
    );
    await inspect();
    expect((await inspect({ mode: "privileged" })).snapshots).toHaveLength(2);
    await inspect();
    expect(added).toHaveLength(2);
    await inspect({ force: true });
    expect(added).toHaveLength(3);
  });

  test("an image that cannot be pulled is not added a second time", async () => {
    const { inspect, added } = await cluster("", { state: { waiting: { reason: "ImagePullBackOff" } } });
    for (const image of ["one", "one", "two"]) expect((await inspect({ image })).gap.why).toContain("cannot be pulled");
    expect(added.map(({ image }) => image)).toEqual(["one", "two"]);
  });

  test("a time-out is called one", async () => {
    const { gap } = await (await cluster(refusal({ refused: "timed-out" }))).inspect();
    expect(gap.why).toContain("timed out");
  });

  test.for([
    ["prose", "token=hunter2\n"],
    ["a field outside the schema", refusal({ token: "hunter2" })],
    ["a name that is none", refusal({ goVersion: "hunter2 " })],
  ])("output with %s goes nowhere", async ([, output]) => {
    const { inspect, spy } = await cluster(output);
    const reading = await inspect();
    expect(reading.gap.why).toContain("gave no valid snapshot");
    expect(JSON.stringify([reading, spy.calls])).not.toContain("hunter2");
  });

  test.for([
    ["is not running", fakePod("orders", { state: { waiting: { reason: "CrashLoopBackOff" } } })],
    ["added capabilities", secured({ runAsUser: 0, capabilities: { add: ["NET_ADMIN"] } })],
    ["added capabilities", secured({ privileged: true })],
    ["added capabilities", secured({ capabilities: { drop: ["ALL"], add: ["NET_BIND_SERVICE"] } })],
    ["no id for the container", withSpec(fakePod("orders"), { shareProcessNamespace: true })],
    ["Windows", withSpec(fakePod("orders"), { os: { name: "windows" } })],
    ["Windows", withSpec(fakePod("orders"), { nodeSelector: { "kubernetes.io/os": "windows" } })],
    ["Windows", withSpec(fakePod("orders"), { nodeName: "win" })],
  ] as const)("no container is added where it could not work: %s", async ([why, pod]) => {
    const routes = { "/api/v1/nodes/win": { status: { nodeInfo: { operatingSystem: "windows" } } } };
    const { inspect, added } = await cluster("", { pod, routes });
    expect([(await inspect()).gap.why, added]).toEqual([expect.stringContaining(why), []]);
  });

  test.for([
    ["was OOM-killed during the look", { ...OOM_KILLED, restartCount: 1 }],
    ["was OOM-killed during the look", { state: OOM_KILLED.lastState }],
    ["ended during the look (Error)", { state: { terminated: { reason: "Error" } } }],
  ])("a controller that %s has no snapshot", async ([why, status]) => {
    const { inspect } = await cluster(TWO_SNAPSHOTS, { later: fakePod("orders", status) });
    expect(await inspect()).toMatchObject({ snapshots: [], gap: { why: expect.stringContaining(why) } });
  });
});

test("the reader's source survives the kubelet's expansion of variables", async () => {
  const { inspect, added } = await cluster(TWO_SNAPSHOTS);
  await inspect({ source: "$$=$(PATH)" });
  expect(added[0].command).toContain("$$$$=$$(PATH)");
});

test("a user that an earlier look had to find out costs no further container", async () => {
  const { inspect, added } = await cluster(({ securityContext }) =>
    securityContext.runAsUser === 7 ? TWO_SNAPSHOTS : refusal({ owner: { uid: 7, gid: 0 } }),
  );
  for (const _ of [1, 2]) expect((await inspect()).snapshots).toHaveLength(2);
  const users = added.map(({ securityContext: { runAsUser, runAsGroup } }) => `${runAsUser}:${runAsGroup}`);
  expect(users).toEqual(["65532:65532", "7:0", "7:0"]);
});

test("a second look takes a snapshot that began after it, from the same container", async () => {
  let time = 0;
  const { command, added } = await cluster(() => snapshot(++time) + snapshot(time + 1), { state: { running: {} } });
  const look = command();
  expect((await look()).snapshots.map((it) => it.time)).toEqual([1, 2]);
  // The log ends with 3 at the call, so 4 may have begun before it.
  expect((await look()).snapshots.map((it) => it.time)).toEqual([5]);
  expect(added).toHaveLength(1);
});

describe("room for the reader", () => {
  const limited = (memory) => ({ resources: { limits: { memory } } });
  const podOf = (memory, status = RUNNING) => fakePod("orders", status, limited(memory));
  const beside = (key, other) => {
    const pod = podOf("64Mi");
    return withSpec(pod, { [key]: [...(pod.spec[key] ?? []), { name: "proxy", ...other }] });
  };
  const usage = (memory, timestamp) => ({ timestamp, containers: [{ name: "manager", usage: { memory } }] });

  test.for([
    ["no limit", fakePod("orders"), undefined, undefined],
    ["a sidecar with no limit", beside("containers", {}), undefined, undefined],
    ["an init container with no limit", beside("initContainers", {}), undefined, undefined],
    ["a wide limit and no metrics", podOf("4Gi"), undefined, "4096Mi, nothing measures what manager uses"],
    ["kubebuilder's limit, little used", podOf("128Mi"), usage("34Mi"), undefined],
    ["a wide limit, nearly used", podOf("512Mi"), usage("500Mi"), "512Mi, 500Mi is in use"],
    ["metrics of an earlier run", podOf("1Gi"), usage("9Mi", "2026-03-01T09:59:00Z"), "1024Mi, nothing measures"],
    ["an OOM kill", podOf("1Gi", OOM_KILLED), usage("100Mi"), "1024Mi, container manager was OOM-killed before"],
    ["two limits", beside("containers", limited("64Mi")), usage("30Mi"), "128Mi, nothing measures what proxy uses"],
    ["a limit on the pod", withSpec(fakePod("orders"), limited("96Mi")), usage("60Mi"), "96Mi, 60Mi is in use"],
  ] as const)("with %s", async ([, pod, metrics, figures]) => {
    const { inspect, added } = await cluster(TWO_SNAPSHOTS, { pod, routes: metrics ? { [METRICS]: metrics } : {} });
    const { gap } = await inspect();
    expect(gap?.why).toEqual(figures && expect.stringContaining(`the pod's memory limit is ${figures}`));
    expect(added).toHaveLength(figures ? 0 : 1);
    expect((await inspect({ force: true })).gap).toBeUndefined();
  });

  test("a second reader waits until the first has left", async () => {
    const state = { running: {} };
    const { inspect, added } = await cluster(TWO_SNAPSHOTS, { pod: podOf("128Mi"), state });
    const residentBytes = 34 * 2 ** 20;
    await inspect({ residentBytes });
    const waited = new Promise((progress) => void inspect({ residentBytes, progress }));
    expect([await waited, added.length]).toEqual([expect.stringContaining("of an earlier look"), 1]);
    Object.assign(state, { running: undefined, terminated: { exitCode: 0 } });
    await expect.poll(() => added.length, { timeout: 30_000 }).toBe(2);
  });

  test("the controller's own metrics measure it too", async () => {
    const { inspect } = await cluster(TWO_SNAPSHOTS, { pod: podOf("128Mi") });
    expect((await inspect({ residentBytes: 34 * 2 ** 20 })).gap).toBeUndefined();
  });
});
