import { expect, test } from "vitest";
import { attached, diagnose, judged, outcome } from "../support/diagnose.js";
import { dump, SOURCE_RETRYING } from "../support/dumps.js";
import { HEALTHY_START, klog, log, reconcileFailed, source, timedOut, workers, zap } from "../support/lines.js";

const NO_MATCH = 'no matches for kind "Invoice" in version "billing.example/v1"';
const retry = (seconds, error = NO_MATCH) => zap(seconds, "failed to get informer from cache", { error }, "error");

test("a missing CRD explains the time-out", () => {
  const report = diagnose(log(source(0, "*v1.Invoice"), retry(0), timedOut(120, "*v1.Invoice")));
  expect(outcome(report)).toEqual(["broken", "kind-not-served confirmed"]);
  expect(report.findings[0].title).toBe("Invoice not served by the cluster");
});

test("a missing group gets the Kind of the only custom source, and no guess among several", () => {
  const missing = retry(
    0,
    "unable to retrieve the complete list of server APIs: billing.example/v1: no matches for billing.example/v1, Resource=",
  );
  const sources = [source(0, "*v1.Pod"), source(0, "*v1.Invoice")];
  expect(diagnose(log(sources, missing)).findings[0].subject.kinds).toEqual(["Invoice"]);
  expect(diagnose(log(sources, source(0, "*v1.Refund"), missing)).findings[0].title).toBe(
    "billing.example/v1 not served by the cluster",
  );
});

test("the cluster says which version it does serve", () => {
  const matches = [
    { kind: "Invoice", group: "billing.example", version: "v2", resource: "invoices", namespaced: true },
  ];
  const report = attached([retry(0)], {
    now: 5,
    answer: (check) => (check.type === "served" ? { matches } : undefined),
  });
  expect(report.findings[0].fix).toMatch(/only as billing.example\/v2/);
});

test("a built-in Kind is a matter of versions, not of a CRD", () => {
  const [{ fix }] = diagnose(
    retry(0, 'no matches for kind "HorizontalPodAutoscaler" in version "autoscaling/v2"'),
  ).findings;
  expect([fix.includes("made for this cluster"), fix.includes("CRD")]).toEqual([true, false]);
});

test("a dump alone makes it possible", () => {
  expect(judged(dump(SOURCE_RETRYING))).toEqual(["broken", "kind-not-served possible"]);
});

test("silent when the CRD arrives", () => {
  expect(judged(log(source(0, "*v1.Invoice"), retry(0), workers(11)))).toEqual(["healthy"]);
});

test("silent on an optional Kind, and on a manifest that a deployment tool was given", () => {
  expect(judged(log(zap(0, "Invoices are off", { reason: NO_MATCH }), HEALTHY_START))).toEqual(["healthy"]);
  expect(judged(log(HEALTHY_START, reconcileFailed(5, `dry-run failed: ${NO_MATCH}`)))).toEqual(["healthy"]);
});

test("silent on the output of helm and kubectl", () => {
  expect(judged(`Error: resource mapping not found for name: "relay": ${NO_MATCH}`)).toEqual(["inconclusive"]);
});

test.for([
  ['customresourcedefinitions.apiextensions.k8s.io "invoices.billing.example" not found', "invoices.billing.example"],
  ['server does not support API version "billing.example/v1"', "billing.example/v1"],
  [
    'nothing in GroupVersion "billing.example/v1": the server could not find the requested resource',
    "billing.example/v1",
  ],
])("a check of its own that ends it: %s", ([error, name]) => {
  expect(diagnose(klog(0, error, "F")).findings).toMatchObject([{ title: `${name} not served by the cluster` }]);
});

test("silent on a program that looks for its CRD in order to create it", () => {
  const missing = 'customresourcedefinitions.apiextensions.k8s.io "invoices.billing.example" not found';
  expect(judged(klog(0, `${missing}, creating it`, "E"))).toEqual(["inconclusive"]);
});
