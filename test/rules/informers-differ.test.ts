import { expect, test } from "vitest";
import { informersOf } from "../../src/cli/run/expect-file.js";
import { outcome } from "../support/diagnose.js";
import { afterRun, listed } from "../traffic/recorded-run.js";
import { NODES, PODS } from "../traffic/traffic.js";

const SECRETS = "/api/v1/secrets";
const SHOP_SECRETS = "/api/v1/namespaces/shop/secrets";
const labels = (selector) => ({ query: `&labelSelector=${encodeURIComponent(selector)}` });

function against(expected: object[], ...traffic: string[][]) {
  const informers = [{ resource: "pods" }, ...expected].map((entry, index) => ({ ...entry, line: index + 3 }));
  const observations = [{ type: "trial", expectation: { file: "informers.yaml", informers } }];
  return afterRun([listed(PODS), ...traffic], { observations }).report();
}

test.for<[string, object[], string[][]]>([
  ["Secret is new", [], [listed(SECRETS)]],
  ["DaemonSet is missing", [{ resource: "daemonsets.apps" }], []],
  ["Secret is wider", [{ resource: "secrets", namespace: "shop" }], [listed(SECRETS)]],
  ["Secret is wider", [{ resource: "secrets", labelSelector: "a=1,b=2" }], [listed(SECRETS, labels("b=2"))]],
  ["Secret is wider", [{ resource: "secrets", metadataOnly: true }], [listed(SECRETS)]],
  ["Secret is new and Secret is missing", [{ resource: "secrets", namespace: "bank" }], [listed(SHOP_SECRETS)]],
])("%s", ([title, expected, traffic]) => {
  const report = against(expected, ...traffic);
  expect(outcome(report)).toEqual(["broken", "informers-differ confirmed"]);
  expect(report.findings[0].title).toBe(`Informers differ: ${title}`);
});

test("a missing one is quoted from the file", () => {
  expect(against([{ resource: "orders.shop.test", namespace: "shop" }]).findings[0].evidence).toEqual([
    { source: "informers.yaml", line: 4, text: "orders.shop.test in shop" },
  ]);
});

test("a narrower one is only a note", () => {
  expect(outcome(against([{ resource: "secrets" }], listed(SHOP_SECRETS)))).toEqual([
    "healthy",
    "informers-differ confirmed note",
  ]);
});

test("silent on the same terms in another order, and on a start that has not yet come to an informer", () => {
  const expected = [{ resource: "secrets", labelSelector: "tier in (a,b),app=web" }];
  expect(outcome(against(expected, listed(SECRETS, labels("app==web,tier in (a,b)"))))).toEqual(["healthy"]);
  const waiting = listed(NODES, { listedAt: Number.POSITIVE_INFINITY });
  expect(outcome(against([{ resource: "nodes" }, { resource: "secrets" }], waiting))).toEqual(["inconclusive"]);
});

test.for([true, undefined])("a metadata-only informer matches an entry with metadataOnly: %s", (metadataOnly) => {
  const lines = listed(SECRETS).map((line) => line.replace('"method"', '"metadataOnly":true,"method"'));
  const report = against([{ resource: "secrets", metadataOnly }], lines);
  expect(outcome(report)).toEqual(["healthy"]);
  expect(informersOf(report.runs[0])).toContainEqual({ resource: "secrets", metadataOnly: true });
});
