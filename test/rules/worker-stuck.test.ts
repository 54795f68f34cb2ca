import { describe, expect, test } from "vitest";
import { diagnose, outcome } from "../support/diagnose.js";
import { HEALTHY_START, log } from "../support/lines.js";
import { FIRST_OTHER, heldQueue, looked, orders, queue, stepsOf } from "../support/snapshots.js";

const look = (one, seconds = 5) => ({ seconds, informers: [orders()], queues: [one], roles: ["watching", "fetching"] });

describe("from memory", () => {
  test("it names the key, its age, how many wait, and the program's own frame", () => {
    const [finding] = looked([look(heldQueue(240_000))]).findings;
    expect(finding).toMatchObject({
      title: 'Worker of "order" stuck for 4m',
      subject: { controller: "order", name: "shop/s1", function: "main.fetchSources", location: "app/fetch.go:88" },
      detail:
        "The worker on shop/s1 has been in fetchSources (fetch.go:88) for 4m. 5 keys wait, and it is the only worker.",
    });
  });

  test.for([
    ["keys wait for 29 s", heldQueue(29_000), ["healthy"]],
    ["keys wait for 30 s", heldQueue(30_000), ["healthy", "worker-stuck confirmed warning"]],
    ["keys wait for five minutes", heldQueue(300_000), ["broken", "worker-stuck confirmed"]],
    ["nothing waits for four minutes", heldQueue(240_000, { depth: 0 }), ["healthy"]],
    ["nothing waits for five minutes", heldQueue(300_000, { depth: 0 }), ["healthy", "worker-stuck confirmed warning"]],
    ["a worker is free", heldQueue(900_000, { idleWorkers: 1 }), ["healthy", "worker-stuck confirmed warning"]],
    ["20,000 keys are worked through", heldQueue(40, { depth: 20_000 }), ["healthy"]],
    [
      "one of two workers makes progress",
      heldQueue(0, {
        inProcess: [
          { ageMs: 200_000, seenForMs: 0 },
          { ageMs: 5, seenForMs: 0 },
        ],
      }),
      ["healthy"],
    ],
  ])("%s", ([, one, expected]) => {
    expect(outcome(looked([look(one)]))).toEqual(expected);
  });
});

describe("a queue that keeps no times", () => {
  const plain = (seenForMs) =>
    queue({
      name: undefined,
      depth: 3,
      idleWorkers: 0,
      inProcess: [{ key: "shop/s1", seenForMs }],
      busyWorkers: [FIRST_OTHER],
    });

  test("is looked at again while no worker is seen to finish, and is not called sound meanwhile", () => {
    const report = looked([look(plain(0)), look(plain(2000), 7)]);
    expect(report.nextLookMs).toBeGreaterThan(0);
    expect(stepsOf(report.processes[0].path)).toContain("worker unknown");
  });

  test("is left alone once the key has changed", () => {
    const report = looked([look(plain(0)), look(plain(0), 7)]);
    expect(report.nextLookMs).toBeUndefined();
    expect(stepsOf(report.processes[0].path)).toBe("watch yes, cache yes, handler yes, queue yes, worker yes");
  });

  test("is stuck after 30 s of looks", () => {
    const report = looked([look(plain(0)), look(plain(31_000), 36)]);
    expect(outcome(report)).toEqual(["healthy", "worker-stuck likely warning"]);
    expect(report.findings[0].detail).toContain("in fetchSources (fetch.go:88) for at least 31s");
    expect(report.nextLookMs).toBeUndefined();
  });
});

describe("from metrics", () => {
  const metrics = ({ workers = 2, active = 2, depth = 4, longest = 400, unfinished = 790 }) =>
    log(
      `controller_runtime_max_concurrent_reconciles{controller="order"} ${workers}`,
      `controller_runtime_active_workers{controller="order"} ${active}`,
      `workqueue_depth{controller="order",name="order",priority="0"} ${depth}`,
      `workqueue_longest_running_processor_seconds{controller="order",name="order"} ${longest}`,
      `workqueue_unfinished_work_seconds{controller="order",name="order"} ${unfinished}`,
    );

  test.for([
    [{}, ["broken", "worker-stuck likely"]],
    [{ unfinished: 401 }, ["healthy", "worker-stuck likely warning"]],
    [{ active: 1, unfinished: 400 }, ["healthy", "worker-stuck likely warning"]],
    [{ longest: 100, unfinished: 101 }, ["healthy"]],
    [{ longest: 0.2, unfinished: 0.3, depth: 20_000 }, ["healthy"]],
  ])("%o", ([values, expected]) => {
    expect(outcome(diagnose(log(HEALTHY_START), metrics(values)))).toEqual(expected);
  });

  test("a later page that shows a free worker clears it", () => {
    const report = diagnose(log(HEALTHY_START), metrics({}), metrics({ active: 0, longest: 0, unfinished: 0 }));
    expect(outcome(report)).toEqual(["healthy"]);
  });
});
