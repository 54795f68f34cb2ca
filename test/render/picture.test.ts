import { describe, expect, it } from "vitest";
import { widthOf } from "../../src/render/layout.js";
import { FORBIDDEN, FORBIDDEN_RUN, pictureOf, proc, report, run, syncedInformers } from "./reports.js";

const draw = (parts, options = {}) =>
  pictureOf(report({ runs: [run(parts)] }), { width: 80, color: false, ...options });
const rowOf = (picture, label) => picture.split("\n").find((line) => line.trimStart().startsWith(label));

describe("the startup picture", () => {
  it("is a plain list when no times are known", () => {
    const informers = [
      { kind: "Pod", state: "synced" },
      { kind: "DaemonSet", state: "never-started" },
    ];
    const controllers = [
      { name: "order", state: "waiting", sources: [{ description: "func source", state: "blocked" }] },
    ];
    const lease = { state: "waiting", name: "shop/lock", holder: "agent-2" };
    expect(`\n${draw({ informers, controllers, lease })}`).toMatchInlineSnapshot(`
      "
      Startup

        Informers
          Pod            ✔ synced
          DaemonSet      ✖ never started
        Controllers
          order          ○ waiting, no workers
          └ func source  ✖ blocked in Start
        Leader election
          lease          ○ not acquired
            shop/lock, held by agent-2
      "
    `);
  });

  it("folds away what is healthy among 37 controllers and 60 informers", () => {
    const informers = syncedInformers(60)
      .with(20, { kind: "Secret", state: "failing" })
      .with(30, { kind: "Pod", state: "synced", slowest: true });
    const waiters = Array.from({ length: 37 }, (_, n) => ({ name: `c${n}`, state: n === 9 ? "waiting" : "done" }));
    const picture = draw({ informers, waiters });
    expect(picture.split("\n").length).toBeLessThan(14);
    expect(rowOf(picture, "Secret")).toContain("failing");
    expect(rowOf(picture, "Pod")).toContain("slowest");
    expect(rowOf(picture, "58 more")).toContain("synced");
    expect(rowOf(picture, "c9")).toContain("still waiting");
    expect(rowOf(picture, "36 more")).toContain("synced");
  });

  it("never folds away the heaviest or the slowest, however little room there is", () => {
    const failing = (n) => ({ kind: `Bad${n}`, state: "failing", errors: { cause: `cause ${n}`, count: 1, atMs: [] } });
    const informers = syncedInformers(30)
      .map((informer) => ({ ...informer, heapBytes: 100_000 }))
      .with(7, { kind: "Secret", state: "synced", heapBytes: 40e6, bytes: 9 })
      .with(9, { kind: "Pod", state: "synced", startedMs: 0, syncedMs: 900 });
    const picture = draw({ informers: [...informers, ...[1, 2, 3].map(failing)] }, { height: 10 });
    expect(rowOf(picture, "Secret")).toContain("synced, 40 MB in memory");
    expect(rowOf(picture, "Pod")).toContain("synced in 900ms");
    expect(rowOf(picture, "28 more")).toContain("2.8 MB in memory");
    const onTheWire = syncedInformers(30).with(7, { kind: "Secret", state: "synced", bytes: 40e6 });
    expect(rowOf(draw({ informers: onTheWire }), "Secret")).toContain("40 MB");
  });

  it("shows the queues that hold something", () => {
    const inProcess = [
      { key: "shop/s1", seconds: 240, function: "example.com/app/src.fetch", location: "fetch.go:88" },
    ];
    const queues = [
      { name: "idle", depth: 0, inProcess: [] },
      { name: "source", depth: 3, freeWorkers: 0, inProcess },
    ];
    const picture = draw({ queues });
    expect(rowOf(picture, "source")).toContain("○ 1 key in process, 3 keys waiting, no free worker");
    expect(picture).toContain("shop/s1 for 4m in src.fetch (fetch.go:88)");
    expect(picture).not.toContain("idle");
  });

  it("counts reflectors that have no informer", () => {
    const dump = { informers: 0, watching: 30, listing: 0, retrying: 0, whole: true };
    expect(draw({ dump })).toContain("shows 30 reflectors running: 30 watching.");
  });

  it("folds the rows that have one fault, and names them", () => {
    const failing = (kind, cause) => ({ kind, state: "failing", errors: { cause, count: 6, atMs: [] } });
    const refused = Array.from({ length: 18 }, (_, n) => failing(`Kind${n}`, "forbidden"));
    const picture = draw({ informers: [...refused, failing("Order", "not served")] });
    expect(rowOf(picture, "Order")).toContain("not served");
    expect(rowOf(picture, "18 more")).toContain("✖ forbidden");
    expect(rowOf(picture, "Kind0")).toMatch(/Kind0, Kind1, .* and 12 more/);
  });

  it("shows the items of a cache, and the handlers that lag, among any number that do not", () => {
    const handlers = [{ backlog: 0 }, { function: "example.com/app/drain.(*Queue).onPod", backlog: 1200 }];
    const picture = draw({
      informers: [...syncedInformers(40), { kind: "Pod", state: "synced", objects: 3, handlers }],
    });
    expect(rowOf(picture, "Pod")).toContain("synced, 3 objects");
    expect(rowOf(picture, "└ drain.(*Queue).onPod")).toContain("backlog of 1,200");
    expect(picture).not.toContain("a handler");
  });

  it("does not show a wait as open once the start is complete", () => {
    const waiters = [{ name: "caches", state: "waiting" }];
    expect(rowOf(draw({ waiters, verdict: "healthy" }), "caches")).toContain("? end not shown");
  });

  it("ends its axis with the start, not with the log", () => {
    expect(rowOf(draw({ informers: syncedInformers(1), durationMs: 3_600_000 }), "Informers")).toMatch(/ 100ms$/);
  });

  it("tells informers of one kind apart", () => {
    const picture = draw({
      informers: [
        { kind: "Event", group: "", state: "synced", namespace: "shop", labelSelector: "app=a" },
        { kind: "Event", group: "events.k8s.io", state: "synced", late: true, duplicate: true },
      ],
    });
    expect(picture).toContain("in shop, labels app=a");
    expect(rowOf(picture, "Event.events.k8s.io")).toContain("synced, started late, duplicate");
  });

  it("draws the last run of a crash loop that shows anything, and the others in brief", () => {
    const runs = [FORBIDDEN_RUN, FORBIDDEN_RUN, run({ verdict: "inconclusive" })];
    const picture = pictureOf(report({ runs, processes: [proc({ omittedRuns: 7 })] }), { width: 80, color: false });
    expect(picture).toMatch(/^Startup \(run 9 of 10/);
    expect(picture).toContain("✖ run 1: broken, seen for 30s; Deployment failing; order gave up");
    expect(picture).toContain("? run 10: inconclusive");
    expect(picture).toContain("and 7 earlier runs");
  });

  it.each([40, 55, 80, 200])("fits %i columns", (width) => {
    const lines = pictureOf(FORBIDDEN, { width, color: false }).split("\n");
    expect(lines.filter((line) => widthOf(line) > width)).toEqual([]);
  });

  it("folds further to fit a height, and keeps the fault", () => {
    const picture = draw({ informers: [...syncedInformers(18), { kind: "Secret", state: "failing" }] }, { height: 8 });
    expect(picture.trimEnd().split("\n").length).toBeLessThanOrEqual(8);
    expect(picture).toContain("Secret");
  });

  it("is empty while nothing is known", () => {
    expect(draw({})).toBe("");
    expect(pictureOf(report({ processes: [] }), { width: 80, color: false })).toBe("");
  });
});
