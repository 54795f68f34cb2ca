import { expect, test } from "vitest";
import { outcome } from "../support/diagnose.js";
import { looked, orders } from "../support/snapshots.js";
import { afterRun, listed } from "../traffic/recorded-run.js";
import { PODS } from "../traffic/traffic.js";

const IN_SHPO = "/api/v1/namespaces/shpo/pods";

function judgedWith(exists: boolean | undefined, ...traffic: string[][]) {
  const diagnosis = afterRun(traffic);
  const asked = diagnosis.pendingChecks().map(({ check }) => check);
  if (exists !== undefined) for (const check of asked) diagnosis.tell({ type: "answer", check, result: { exists } });
  return { asked, report: diagnosis.report() };
}

test("an empty list in a namespace that does not exist", () => {
  const { report } = judgedWith(false, listed(IN_SHPO, { objects: 0 }), listed(PODS));
  expect(outcome(report)).toEqual(["healthy", "scope-empty confirmed warning"]);
  expect(report.findings[0].subject).toMatchObject({ kinds: ["Pod"], namespace: "shpo" });
});

test.for([true, undefined])("silent where the namespace exists: %s", (exists) => {
  expect(outcome(judgedWith(exists, listed(IN_SHPO, { objects: 0 })).report)).toEqual(["healthy"]);
});

test("nothing is asked about a list that has objects, or is cluster-wide", () => {
  expect(judgedWith(false, listed(IN_SHPO), listed(PODS, { objects: 0 })).asked).toEqual([]);
});

const MISTYPED = { objects: 0, query: "&labelSelector=app%3Dshpo" };

test("a selector that matches none of the objects there are is a note", () => {
  const { asked, report } = judgedWith(true, listed(PODS, MISTYPED));
  expect(asked).toEqual([{ type: "any-object", group: "", version: "v1", resource: "pods", namespace: "" }]);
  expect(outcome(report)).toEqual(["healthy", "scope-empty confirmed note"]);
  expect(report.findings[0].fix).toMatch(/app=shpo.*kubectl get pods -A --show-labels/s);
});

test.for([false, undefined])("a selector is not blamed where the answer on other objects is %s", (exists) => {
  expect(outcome(judgedWith(exists, listed(PODS, MISTYPED)).report)).toEqual(["healthy"]);
});

test.for([
  ["that matches", PODS, { ...MISTYPED, objects: 1 }],
  ["on one name", PODS, { objects: 0, query: "&fieldSelector=metadata.name%3Dweb" }],
  [
    "that only leaves out",
    PODS,
    { objects: 0, query: "&fieldSelector=status.phase!%3DFailed&labelSelector=!a,b+notin+(c,d)" },
  ],
  ["on Secrets", "/api/v1/secrets", MISTYPED],
] as const)("nothing is asked about a selector %s", ([, path, options]) => {
  expect(judgedWith(true, listed(path, options)).asked).toEqual([]);
});

const fromMemory = (informers, answers) => looked([{ informers }], { answers }).findings.map(({ title }) => title);
const custom = (more) =>
  orders({ watched: { group: "shop.test", version: "v1", resource: "orders", kind: "Order" }, items: 0, ...more });
const SOME = { "any-object": () => ({ exists: true }) };

test("memory shows the scope too", () => {
  expect(fromMemory([orders({ items: 0 })], { object: () => ({ exists: false }) })).toEqual([
    'Watched namespace "shop" does not exist',
  ]);
  expect(fromMemory([orders({ items: 0, scope: { labelSelector: "tier=gold" } })], SOME)).toEqual([
    "ConfigMap selector matches no object",
  ]);
});

test("a custom resource that exists only in other namespaces is noted", () => {
  expect(fromMemory([custom()], SOME)).toEqual(["Order objects exist only in namespaces that it does not watch"]);
  expect(fromMemory([custom(), custom({ items: 1, scope: { namespace: "other" } })], SOME)).toEqual([]);
  expect(fromMemory([custom({ handlers: [] })], SOME)).toEqual([]);
  expect(fromMemory([orders({ items: 0 })], SOME)).toEqual([]);
});

test("a Kind that a controller only watches beside its own is not noted", () => {
  expect(fromMemory([custom({ handlers: [{ controller: "invoice" }] })], SOME)).toEqual([]);
  expect(fromMemory([custom({ handlers: [{ controller: "order-controller" }] })], SOME)).toHaveLength(1);
});

test("where nothing shows that it watches this cluster, the finding is only likely", () => {
  const { findings } = looked([{ informers: [orders({ items: 0, sampleUids: [] })] }], {
    answers: { object: () => ({ exists: false }) },
  });
  expect(findings).toMatchObject([{ confidence: "likely" }]);
});
