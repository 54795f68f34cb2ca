import { describe, expect, test } from "vitest";
import { at, attached, outcome } from "../support/diagnose.js";
import { dump, informer, LISTING } from "../support/dumps.js";
import { chatter, forbidden, gaveUp, listFailed, log, started, synced, waiting } from "../support/lines.js";

const ended = (reason) => ({
  type: "container",
  reason,
  exitCode: 137,
  startedAt: at(0),
  finishedAt: at(20),
  memoryLimit: "128Mi",
});
const probe = (seconds) => ({
  type: "pod-event",
  reason: "Killing",
  message: "Container manager failed liveness probe, will be restarted",
  time: at(seconds),
});
const killed = (text, ...observations) => attached([text], { now: 25, observations });

test("out of memory", () => {
  const report = killed(waiting(0), ended("OOMKilled"));
  expect(outcome(report)).toEqual(["broken", "killed-during-sync confirmed"]);
  expect(report.findings[0].fix).toContain("128Mi");
});

test("by a liveness probe", () => {
  expect(killed(waiting(0), ended("Error"), probe(19)).findings).toMatchObject([
    { title: "Killed by a probe before the caches synced" },
  ]);
});

test("by a probe, while the status still says that it runs", () => {
  const text = log(waiting(0), gaveUp(19));
  const running = { type: "container", startedAt: at(0) };
  expect(outcome(killed(text, running, probe(19)))).toEqual(["broken", "killed-during-sync confirmed"]);
  expect(outcome(killed(text, running, probe(0)))).toEqual(["broken", "sync-stalled confirmed"]);
});

test("is the effect of whatever kept the caches from syncing", () => {
  const text = log(waiting(0), listFailed(1, "*v1.Pod", forbidden("list", "pods")));
  expect(outcome(killed(text, ended("Error"), probe(19)))).toEqual(["broken", "rbac-forbidden confirmed"]);
});

test("is only a crash after the sync, on an earlier run's kill, and for a program that is no controller", () => {
  const crash = ["broken", "crashed confirmed"];
  expect(outcome(killed(log(waiting(0), synced(1)), ended("OOMKilled")))).toEqual(crash);
  expect(outcome(killed(waiting(0), ended("Error"), probe(-60)))).toEqual(crash);
  expect(outcome(killed(chatter(0), ended("OOMKilled")))).toEqual(crash);
});

test("comes before a list that is only possibly too slow", () => {
  const report = attached([log(waiting(0), gaveUp(5)), dump(informer(), LISTING)], {
    now: 25,
    observations: [ended("OOMKilled")],
  });
  expect(outcome(report)).toEqual(["broken", "killed-during-sync confirmed", "list-too-slow possible"]);
});

describe("what it would have cached", () => {
  const COUNTS = { pods: 9000, nodes: 40, configmaps: 700 };
  const STORED = [
    { group: "", resource: "pods", count: 9000, bytes: 90e6 },
    { group: "", resource: "secrets", count: 3000, bytes: 300e6 },
    { group: "shop.test", resource: "orders", count: 5 },
  ];
  const ranked = (text, resources) =>
    attached([text], {
      now: 25,
      observations: [ended("OOMKilled")],
      answer: ({ type, resource }) =>
        ({
          storage: resources && { resources },
          "object-count": { count: COUNTS[resource] },
          access: { allowed: resource !== "pods" },
        })[type],
    });

  test("is ranked from its log, and Secrets only by the server's metrics", () => {
    const text = log(
      waiting(0),
      ["Node", "Pod", "Secret"].map((kind) => started(0, `*v1.${kind}`)),
    );
    const report = ranked(text, STORED);
    expect(report.findings[0].detail).toContain("3,000 secrets (300 MB stored), 9,000 pods (90 MB stored), 40 nodes.");
    expect(
      report.asked
        .filter(({ type }) => type === "object-count")
        .map(({ resource }) => resource)
        .sort(),
    ).toEqual(["nodes", "pods"]);
    expect(ranked(text).findings[0].detail).toContain("the cluster has 9,000 pods, 40 nodes.");
  });

  test("or else from its rights", () => {
    expect(ranked(waiting(0), STORED).findings[0].detail).toMatch(
      /account may watch cluster-wide, the cluster has 3,000 secrets \(300 MB stored\), 700 configmaps, 40 nodes, 5 orders.shop.test\./,
    );
    expect(ranked(waiting(0)).findings[0].detail).toContain("the cluster has 700 configmaps, 40 nodes.");
  });
});
