import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { termsOf } from "../../src/util/selectors.js";
import { at, attached, outcome } from "../support/diagnose.js";
import { HEALTHY_START, log } from "../support/lines.js";
import { looked, orders, stepsOf, WEB } from "../support/snapshots.js";

const ask = (informers, question = {}, more = {}) => looked([{ informers, ...more }], { question, ...more });
const BROKEN = ["broken", "object-out-of-scope confirmed"];

test.for([
  [
    "a selector",
    [orders({ scope: { labelSelector: "tier=gold" } })],
    "its selector is tier=gold, and this object has tier=tin",
  ],
  [
    "a missing label",
    [orders({ scope: { labelSelector: "app" } })],
    "its selector is app, and this object has no label app",
  ],
  [
    "namespaces",
    [orders({ scope: { namespace: "a" } }), orders({ scope: { namespace: "b" } })],
    "it watches configmaps only in a and b, and this object is in shop",
  ],
  [
    "a name",
    [orders({ scope: { fieldSelector: "metadata.name=other" } })],
    "its field selector is metadata.name=other, and this object does not match it",
  ],
  ["no watch", [orders({ watched: { group: "", version: "v1", resource: "pods" } })], "it has no watch on configmaps"],
])("left out by %s", ([, informers, why]) => {
  const report = ask(informers, { labels: { tier: "tin" } });
  expect(outcome(report)).toEqual(BROKEN);
  expect(report.object.summary).toBe(`not watched: ${why}`);
  expect(stepsOf(report.object.steps)).toBe("watch no, cache unknown, handler unknown, queue unknown, worker unknown");
});

test("a field that only the server knows is asked of the server", () => {
  const informers = [orders({ scope: { fieldSelector: "spec.nodeName=a" } })];
  const answer = (exists) => ({ answers: { "any-object": () => ({ exists }) } });
  expect(outcome(looked([{ informers }], { question: {}, ...answer(false) }))).toEqual(BROKEN);
  const covered = looked([{ informers }], { question: {}, ...answer(true) });
  expect(covered.object.steps[0].result).toBe("yes");
  expect(covered.asked).toContainEqual(expect.objectContaining({ fieldSelector: "spec.nodeName=a,metadata.name=web" }));
});

test.for([
  ["one of several informers covers it", [orders({ scope: { namespace: "a" } }), orders()], {}],
  ["the selector could not be read", [orders({ scope: { labelSelector: undefined } })], {}],
  ["an informer has no name", [orders({ watched: { goType: "*unstructured.Unstructured" } })], {}],
  ["not all watches were read", [orders({ scope: { namespace: "a" } })], { incomplete: ["watches"] }],
])("no finding where %s", ([, informers, more]) => {
  expect(outcome(looked([{ informers, ...more }], { question: {} }))).toEqual(["healthy"]);
});

test("a Secret's labels are not known, so a selector leaves it open", () => {
  const secrets = orders({
    watched: { group: "", version: "v1", resource: "secrets" },
    scope: { labelSelector: "a=b" },
  });
  const report = ask([secrets], { resource: "secrets", kind: "Secret", labels: undefined, resourceVersion: undefined });
  expect(outcome(report)).toEqual(["healthy"]);
  expect(report.object.steps[0]).toMatchObject({ result: "unknown", text: expect.stringMatching(/never read/) });
});

test("a cache that no handler listens to is a warning", () => {
  const report = ask([orders({ handlers: [], lookup: { cached: true, resourceVersion: "812" } })]);
  expect(outcome(report)).toEqual(["healthy", "object-out-of-scope confirmed warning"]);
  expect(report.object.summary).toBe("cached, but no handler gets its events");
});

test("without memory, the account's rights answer", () => {
  const why = (allowed) =>
    attached([log(HEALTHY_START)], {
      now: 10,
      observations: [{ type: "question", time: at(9), ...WEB }],
      answer: ({ type }) => (type === "access" ? { allowed } : undefined),
    });
  expect(outcome(why(false))).toEqual(BROKEN);
  expect(why(false).object.summary).toBe("not watched: its account may not watch configmaps in shop");
  expect(why(true).object.steps.map(({ result }) => result)).toEqual(Array(5).fill("unknown"));
  expect(why(true).object.nextSteps[0].commands).toEqual([
    "kubectl informer-doctor why configmaps/web -n shop --controller shop/pod/orders-0 --inspect",
  ]);
});

test.for([
  ["tier=gold", "gold", true],
  ["tier==gold", "tin", false],
  ["tier!=gold", undefined, true],
  ["tier=", "", true],
  ["tier in (gold, tin),tier", "tin", true],
  ["tier notin (gold,tin)", "tin", false],
  ["tier notin (gold)", undefined, true],
  ["!tier", "tin", false],
  ["tier>3", "4", true],
  ["tier<3", undefined, false],
  ["tier=a\\,b", "a,b", true],
])("%s with the value %s matches: %s", ([selector, value, expected]) => {
  const terms = termsOf(selector);
  expect(terms.map(({ key }) => key)).toEqual(terms.map(() => "tier"));
  expect(terms.every(({ matches }) => matches(value))).toBe(expected);
});

test("a key that holds an operator's letters is read whole", () => {
  expect(termsOf("domain,app.kubernetes.io/instance in (a)").map(({ key }) => key)).toEqual([
    "domain",
    "app.kubernetes.io/instance",
  ]);
});

test("in another language a dead watch is named as a suspect, with the library's own time-out", () => {
  const text = readFileSync(
    new URL("../fixtures/other-clients/kopf-neg-equal-has-gone-recorded/input.log", import.meta.url),
    "utf8",
  );
  const { object } = attached([text], { now: 10, observations: [{ type: "question", time: at(9), ...WEB }] });
  expect(object.steps[1]).toMatchObject({ result: "unknown", text: expect.stringMatching(/dead watch is a suspect/) });
  expect(JSON.stringify(object.nextSteps)).toMatch(/timeout/i);
  expect(JSON.stringify(object)).not.toContain("--inspect");
});

test("while another informer has yet to sync, a scope that leaves it out is likely the cause", () => {
  const pods = orders({ watched: { group: "", version: "v1", resource: "pods" }, state: "syncing" });
  const informers = [orders({ scope: { namespace: "a" } }), pods];
  const report = looked([{ informers, roles: ["watching", "listing"] }], { question: {} });
  expect(outcome(report)).toEqual(["broken", "object-out-of-scope likely"]);
});
