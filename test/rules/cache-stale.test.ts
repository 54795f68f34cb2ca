import { expect, test } from "vitest";
import { outcome } from "../support/diagnose.js";
import { looked, orders, stepsOf, UID } from "../support/snapshots.js";

const CHANGE = { change: { type: "MODIFIED", key: "shop/web", resourceVersion: "907" } };
const changed = { "change-since": ({ resourceVersion }) => (resourceVersion === "812" ? CHANGE : {}) };
const looks = (times, informer = orders()) => times.map((seconds) => ({ seconds, informers: [informer] }));
const cacheStep = ({ processes }) => processes[0].path.find(({ step }) => step === "cache");

test("a change that the informer still lacks some seconds later", () => {
  const report = looked(looks([5, 6, 11]), { answers: changed });
  expect(outcome(report)).toEqual(["broken", "cache-stale confirmed"]);
  expect(report.findings[0].title).toBe("ConfigMap cache is stale");
  expect(report.findings[0].evidence[1].text).toBe("configmaps shop/web was modified at version 907");
  expect(report.asked.filter(({ type }) => type === "change-since")).toHaveLength(1);
});

test("the seconds count from the answer, however long ago the first look was", () => {
  for (const times of [[5], [5, 60], [5, 60, 62]]) {
    const report = looked(looks(times), { answers: changed });
    expect(outcome(report)).toEqual(["healthy"]);
    expect(cacheStep(report).result).toBe("unknown");
    expect(report.nextLookMs).toBeGreaterThan(0);
  }
});

test("a quiet resource is fresh after one look, and the whole path is seen", () => {
  const report = looked(looks([5]));
  expect(stepsOf(report.processes[0].path)).toBe("watch yes, cache yes, handler yes, queue yes, worker yes");
  expect(report.nextLookMs).toBeUndefined();
});

test("a busy resource is fresh once it has caught up, and is not chased", () => {
  const busy = { "change-since": () => CHANGE };
  const report = looked([...looks([5]), ...looks([6], orders({ resourceVersion: "950" }))], { answers: busy });
  expect(cacheStep(report).result).toBe("yes");
  expect(report.nextLookMs).toBeUndefined();
});

test("a watch that freezes later is asked about again", () => {
  let times = 0;
  const answers = { "change-since": () => (times++ === 0 ? {} : CHANGE) };
  expect(outcome(looked(looks([5, 65, 66, 71]), { answers }))).toEqual(["broken", "cache-stale confirmed"]);
});

test("of two informers on one scope, the frozen one is found", () => {
  const informers = [orders({ resourceVersion: "950" }), orders()];
  const report = looked(
    [5, 6, 11].map((seconds) => ({ seconds, informers })),
    { answers: changed },
  );
  expect(outcome(report)).toEqual(["broken", "cache-stale confirmed"]);
});

test.for([
  ["another cluster", orders(), { ...changed, "first-objects": () => ({ uids: ["other"] }) }, /this cluster/],
  [
    "an empty cache, which shows no cluster",
    orders({ items: 0, sampleUids: [] }),
    changed,
    /stale unless it watches another/,
  ],
  ["a 410", orders(), { "change-since": () => ({ expired: true }) }, /no longer remembers/],
  ["an unknown selector", orders({ scope: { labelSelector: undefined } }), changed, /scope/],
  ["a missing right", orders(), { "change-since": () => undefined }, /not asked/],
])("%s raises no alarm, and leaves the step unknown", ([, informer, answers, why]) => {
  const report = looked(looks([5, 6, 11], informer), { answers });
  expect(outcome(report)).toEqual(["healthy"]);
  expect(cacheStep(report)).toMatchObject({ result: "unknown", text: expect.stringMatching(why) });
});

test("an empty cache is stale where another informer shows the cluster", () => {
  const pods = orders({
    watched: { group: "", version: "v1", resource: "pods" },
    resourceVersion: "5",
    sampleUids: [UID],
  });
  const informers = [orders({ items: 0, sampleUids: [] }), pods];
  const report = looked(
    [5, 6, 11].map((seconds) => ({ seconds, informers })),
    { answers: changed },
  );
  expect(report.findings.map(({ title }) => title)).toEqual(["ConfigMap cache is stale"]);
});

test("the server is never asked about Secrets", () => {
  const secrets = orders({ watched: { group: "", version: "v1", resource: "secrets" } });
  const report = looked(looks([5], secrets), { question: { resource: "secrets", kind: "Secret" } });
  expect(report.asked).toEqual([]);
  expect(cacheStep(report).text).toMatch(/never asked about Secrets/);
});
