import { expect, test } from "vitest";
import { toMarkdown } from "../../src/render/markdown.js";
import { toText } from "../../src/render/text/index.js";
import { outcome } from "../support/diagnose.js";
import { heldQueue, looked, orders, queue, stepsOf, UID } from "../support/snapshots.js";

const CACHED = { cached: true, resourceVersion: "812", uid: UID };
const handlers = (more = {}) => [{ controller: "order", queue: 0, backlog: 0, ...more }];
const idle = queue({ lookup: { waiting: false } });
const look = (informer = {}, more = {}) => ({
  informers: [orders({ lookup: CACHED, handlers: handlers(), ...informer })],
  queues: [idle],
  roles: ["watching", "fetching"],
  ...more,
});
const why = (one, question = {}, answers = {}) =>
  looked(
    [5, 6, 11].map((seconds) => ({ ...one, seconds })),
    { question, answers },
  );
const OPTIONS = { width: 80, color: false, command: "kubectl informer-doctor why" };

test("where nothing holds it, no reconcile is claimed", () => {
  const { object } = why(look());
  expect(object.summary).toBe("nothing holds it");
  expect(stepsOf(object.steps)).toBe("watch yes, cache yes, handler yes, queue yes, worker unknown");
});

test("predicates that could have dropped it are named", () => {
  const { object } = why(look({ handlers: handlers({ predicates: ["predicate.GenerationChangedPredicate"] }) }));
  expect(object.summary).toMatch(/could have been dropped by predicate.GenerationChangedPredicate/);
  expect(stepsOf(object.steps)).toContain("handler unknown");
});

test("a stale copy shows even where the server has forgotten the informer's version", () => {
  const report = why(look(), { resourceVersion: "907" }, { "change-since": () => ({ expired: true }) });
  expect(report.object.summary).toBe("cached at version 812, and the server has 907");
  expect(outcome(report)).toEqual(["broken", "cache-stale confirmed"]);
});

test("an object that was deleted after the question is no sign of a stale cache", () => {
  const report = why(look({ resourceVersion: "950", lookup: { cached: false } }), { resourceVersion: "907" });
  expect(outcome(report)).toEqual(["healthy"]);
  expect(stepsOf(report.object.steps)).toContain("cache unknown");
});

test.for([
  [
    "queued behind shop/s1, whose worker has been in fetchSources (fetch.go:88) for 4m",
    look({}, { queues: [heldQueue(240_000, { lookup: { waiting: true } })] }),
    "worker-stuck",
  ],
  [
    "failed 11 times, and is backing off",
    look({}, { queues: [queue({ lookup: { waiting: false, failures: 11 } })] }),
    "reconcile-failing",
  ],
  [
    "its handler is blocked in fetchSources (fetch.go:88)",
    look({ handlers: handlers({ function: "example.test/app.onAdd" }) }, { roles: ["watching", "blocked"] }),
    "handler-blocked",
  ],
  [
    "its handler is blocked in fetchSources (fetch.go:88), and 7 events wait",
    look({ handlers: handlers({ backlog: 7 }) }, { roles: ["watching", "blocked"] }),
    "handler-blocked",
  ],
  [
    "this replica does not lead; orders-1 holds the lease",
    look(
      {},
      {
        electors: [
          {
            namespace: "shop",
            name: "orders",
            holder: "orders-1",
            leads: false,
            leaseDurationMs: 1,
            renewDeadlineMs: 1,
          },
        ],
      },
    ),
    "leader-election-waiting",
  ],
])("%s", ([summary, one, code]) => {
  const { object, findings } = why(one);
  expect(object.summary).toBe(summary);
  expect(findings.map((it) => it.code)).toEqual([code]);
});

test("a queue whose items are not keys may hold it", () => {
  const structs = (ageMs) =>
    why(look({}, { queues: [heldQueue(ageMs, { inProcess: [{ ageMs, seenForMs: 0 }] })] })).object;
  expect(stepsOf(structs(5).steps)).toContain("queue unknown");
  expect(structs(5).summary).toMatch(/not every step could be looked at/);
  expect(structs(31_000).summary).toBe("it may be queued behind another item, whose worker has been busy for 31s");
});

test("where no handler is tied to a queue, only a queue's name says whose a key is", () => {
  const failing = (name) => queue({ name, lookup: { waiting: false, failures: 11 } });
  const untied = (...queues) => why(look({ handlers: [{ backlog: 0 }] }, { queues }));
  const other = untied(failing("disruption"), { ...idle, name: "node" });
  expect(other.findings).toEqual([]);
  expect(other.object.steps[3]).toMatchObject({ result: "unknown", text: expect.stringMatching(/another Kind's/) });
  expect(untied(failing("disruption"), { ...idle, name: "sync-configmaps" }).object.summary).toBe("nothing holds it");
  expect(untied(failing("configmap"), { ...idle, name: "node" }).object.summary).toMatch(/^failed 11 times/);
  expect(stepsOf(untied(idle, idle).object.steps)).toContain("queue unknown");
  expect(toText(untied(idle, idle), OPTIONS)).toMatch(/^\? ConfigMap/);
  expect(toText(why(look()), OPTIONS)).toMatch(/^✔ ConfigMap/);
});

test("the same key in another resource's queue is not this object's", () => {
  const other = queue({ name: "pods", lookup: { waiting: false, failures: 11 } });
  expect(why(look({}, { queues: [idle, other] })).object.summary).toBe("nothing holds it");
});

test("the text and the Markdown lead with the step that fails, and give a line to each step", () => {
  const report = why(look({}, { queues: [queue({ lookup: { waiting: false, failures: 11 } })] }));
  const lines = toText(report, OPTIONS).split("\n");
  expect(lines[0]).toBe("▲ ConfigMap shop/web: failed 11 times, and is backing off");
  expect(lines.slice(2, 7).map((line) => line.slice(2, 12).trim())).toEqual([
    "✔ watch",
    "✔ cache",
    "✔ handler",
    "✖ queue",
    "? worker",
  ]);
  expect(toMarkdown(report, OPTIONS)).toContain("| queue | ✖ no | failed 11 times, and is backing off |");
});
