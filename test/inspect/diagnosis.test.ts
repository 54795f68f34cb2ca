import { describe, expect, test } from "vitest";
import { Reader } from "../../src/inspect/reader.js";
import { at, attached, diagnose, outcome } from "../support/diagnose.js";
import { forbidden, klog, listFailed, log, populated, repeat } from "../support/lines.js";
import { looked, orders, snapshot as snapshotOf } from "../support/snapshots.js";
import { MemoryImage } from "./image.js";

const typed = (kind, folder) => ({ goType: `*v1.${kind}`, goPackage: `k8s.io/api/${folder}/v1` });
const pods = {
  watched: typed("Pod", "core"),
  owner: "factory",
  state: "synced",
  items: 3,
  resourceVersion: "42",
  handlers: [],
};
const daemonSets = (unstarted = {}, owner = "factory") => ({
  watched: typed("DaemonSet", "apps"),
  owner,
  state: "requested",
  items: 0,
  handlers: [],
  unstarted: { seenForMs: 2000, reachable: "yes", late: true, listerOnly: false, ...unstarted },
});

const snapshot = (informers, roles = ["watching"], controllers = [], more = {}) =>
  snapshotOf({ informers, roles, controllers, ...more });

const statesOf = ({ runs }) => runs[0].informers.map(({ kind, state }) => `${kind} ${state}`);

test("a late lister is named, and listed beside the informers that run", () => {
  const report = diagnose(snapshot([pods, daemonSets()]));
  expect(outcome(report)).toEqual(["broken", "informer-never-started likely"]);
  expect(report.findings[0]).toMatchObject({
    title: "DaemonSet lister never started",
    subject: { resource: "daemonsets" },
  });
  expect(statesOf(report)).toEqual(["Pod synced", "DaemonSet never-started"]);
  expect(report.runs[0].informers[0]).toMatchObject({ objects: 3, resourceVersion: "42" });
  expect(report.runs[0].informers[0].syncedMs).toBeUndefined();
});

test("another informer of the same Kind is not blamed", () => {
  const running = { ...pods, watched: typed("DaemonSet", "apps") };
  expect(statesOf(diagnose(snapshot([running, daemonSets()])))).toEqual([
    "DaemonSet synced",
    "DaemonSet never-started",
  ]);
});

describe("an informer that has not started", () => {
  const miss =
    'I0314 10:00:04.000000 1 drain.go:1] node a cannot be removed: daemonset for shop/agent-x is not present, err: daemonset.apps "agent" not found\n';

  test.for([
    ["and is awaited", [snapshot([pods, daemonSets({ late: false })], ["watching", "waiter"])], "confirmed"],
    ["whose lister misses", [miss, snapshot([pods, daemonSets({ late: false })])], "confirmed"],
    ["of which only the lister is left", [snapshot([pods, daemonSets({ late: false, listerOnly: true })])], "likely"],
    ["and may be garbage", [snapshot([pods, daemonSets({ reachable: "unknown" })])], "possible"],
  ])("%s is a fault", ([, inputs, confidence]) => {
    expect(outcome(diagnose(...inputs))).toEqual(["broken", `informer-never-started ${confidence}`]);
  });

  test("in a factory that nothing starts or waits for is a warning", () => {
    const report = diagnose(snapshot([pods, daemonSets({ late: false })]));
    expect(outcome(report)).toEqual(["healthy", "informer-never-started possible warning"]);
  });

  test.for([
    ["that was seen once", snapshot([pods, daemonSets({ seenForMs: 0 })])],
    ["in a standby", snapshot([pods, daemonSets()], ["watching", "standby"])],
    ["in a manager that has yet to start", snapshot([pods, daemonSets({ late: false }, "manager")])],
    [
      "while the program waits for a list",
      snapshot([{ ...pods, state: "syncing" }, daemonSets()], ["listing", "waiter"]),
    ],
  ])("%s is no fault", ([, text]) => {
    const report = diagnose(text);
    expect(report.findings.map(({ code }) => code)).not.toContain("informer-never-started");
    expect(report.runs[0].informers.at(-1)).toMatchObject({ kind: "DaemonSet", state: "unknown", requested: true });
  });
});

test("an informer that a log names is listed once", () => {
  const log = "I0314 10:00:01.000000 1 reflector.go:289] Starting reflector *v1.Pod (0s) from factory.go:159\n";
  expect(statesOf(diagnose(log, snapshot([pods])))).toEqual(["Pod synced"]);
});

test("one controller's start does not hide that another waits", () => {
  const controllers = [
    { name: "order", started: true },
    { name: "invoice", started: false },
  ];
  const report = diagnose(snapshot([pods], ["watching", "source"], controllers));
  expect(report.verdict).not.toBe("healthy");
  expect(report.runs[0].controllers.map(({ state }) => state)).toEqual(["running", "waiting"]);
});

test("a blocked handler is quoted with its backlog", async () => {
  const reader = new Reader(MemoryImage.load());
  const report = diagnose(JSON.stringify(await reader.read()), JSON.stringify(await reader.read()));
  const finding = report.findings.find(({ code }) => code === "handler-blocked");
  expect(finding.subject.function).toBe("main.neverReturn");
  expect(finding.evidence.map(({ text }) => text)).toContain("Secret handler main.neverReturn: 3 events waiting");
  expect(report.runs[0].informers).toContainEqual(
    expect.objectContaining({
      kind: "Secret",
      objects: 5,
      handlers: [{ function: "main.neverReturn", backlog: 3, predicates: ["main.holdEveryKind.func1"] }],
    }),
  );
});

describe("beside an informer that fails", () => {
  const refused = log(repeat([0, 1, 3], (at) => listFailed(at, "*v1.Pod", forbidden("list", "pods"))));
  const beside = (unstarted) =>
    outcome(
      diagnose(refused, snapshot([{ ...pods, state: "syncing" }, daemonSets(unstarted)], ["retrying", "waiter"])),
    );

  test("one that was requested after Start is shown below it", () => {
    expect(beside({})).toEqual(["broken", "rbac-forbidden confirmed", "informer-never-started likely"]);
  });

  test("any other is only possible, since the wait may still end", () => {
    expect(beside({ late: false })).toEqual([
      "broken",
      "rbac-forbidden confirmed",
      "informer-never-started possible warning",
    ]);
  });
});

test("each unstarted informer has its own reason, and the awaited one comes first", () => {
  const awaited = { ...daemonSets({ late: false }), watched: typed("Pod", "core") };
  const [finding] = diagnose(snapshot([daemonSets({ late: false, listerOnly: true }), awaited], ["waiter"])).findings;
  expect(finding).toMatchObject({
    title: "Pod and DaemonSet: informer never started",
    confidence: "confirmed",
    subject: { function: "main.runPodController" },
  });
  expect(finding.detail).toMatch(/^Pod: .*wait for its cache cannot end. DaemonSet: .*holds its lister/);
});

describe("the line that requested it", () => {
  const frames = [
    { function: "example.test/app.NewListerRegistry", file: "app/listers.go", line: 86 },
    { function: "main.main", file: "app/main.go", line: 502 },
  ];
  const findingOf = (located, memoryProfile) =>
    diagnose(snapshot([pods, { ...daemonSets(), ...located }], ["watching"], [], { frames, memoryProfile }))
      .findings[0];

  test("is named with the line of Start", () => {
    const finding = findingOf({ requestedAt: [0], startedAt: [1] }, "on");
    expect(finding.detail).toContain("requested at listers.go:86 (NewListerRegistry), after Start at main.go:502");
    expect(finding.subject.location).toBe("app/listers.go:86");
  });

  test("is explained where the linker has turned the profile off", () => {
    const finding = findingOf({ startedAt: [1] }, "off");
    expect(finding.detail).toMatch(/after Start at main.go:502.*linker/);
    expect(finding.confirm).not.toContain("--locate");
  });

  test("is the next step where it was not asked for", () => {
    expect(findingOf({}).confirm).toContain("run --locate");
  });
});

describe("one row for each", () => {
  const watch = {
    group: "",
    version: "v1",
    resource: "configmaps",
    scope: { namespace: "shop" },
    verb: "watch",
    answered: true,
  };
  const rowsOf = (look, text) =>
    looked([look], { log: text }).runs[0].informers.map(({ kind, namespace }) => `${kind} ${namespace}`);

  test("watch and its informer, tied or not", () => {
    expect(rowsOf({ informers: [orders({ watch: 0 })], watches: [watch] })).toEqual(["ConfigMap shop"]);
    expect(rowsOf({ informers: [orders()], watches: [watch] })).toEqual(["ConfigMap shop"]);
  });

  test("watch that has no informer", () => {
    const other = { ...watch, resource: "pods" };
    expect(rowsOf({ informers: [orders({ watch: 0 })], watches: [watch, other] })).toEqual([
      "ConfigMap shop",
      "Pod shop",
    ]);
  });

  test("informer of metadata, which the log names by its Go type alone", () => {
    const informer = orders({ watched: { ...orders().watched, goType: "*v1.PartialObjectMetadata" } });
    expect(rowsOf({ informers: [informer] }, log(populated(1, "*v1.PartialObjectMetadata")))).toEqual([
      "ConfigMap shop",
    ]);
  });
});

test("a late lister that nothing reads is not blamed for the end of the process", () => {
  const fatal = log(klog(6, "the disk is full", "F"));
  expect(outcome(diagnose(fatal, snapshot([pods, daemonSets()])))).toEqual([
    "broken",
    "informer-never-started likely",
    "crashed confirmed",
  ]);
});

test("one look at a late lister is a warning, where the command then ended without starting it", () => {
  const text = snapshot([pods, daemonSets({ seenForMs: 0, reachable: "unknown" })]);
  const ran = (container) =>
    outcome(
      attached([text], {
        now: 6,
        observations: [
          { type: "coverage", of: "traffic", fromStart: true },
          { type: "container", startedAt: at(0), ...container },
        ],
      }),
    );
  expect(ran({ finishedAt: at(6), exitCode: 0 })).toEqual(["healthy", "informer-never-started possible warning"]);
  expect(ran({})).toEqual(["healthy"]);
});
