import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { collectFiles } from "../../src/collect/files/index.js";
import { Diagnosis } from "../../src/diagnose/diagnosis.js";
import { show } from "../render/reports.js";
import { outcome } from "../support/diagnose.js";

/** Saved evidence of Reloader and of cert-manager's cainjector, against a real API server. */
async function saved(name) {
  const diagnosis = new Diagnosis();
  const folder = fileURLToPath(new URL(`../fixtures/saved-programs/${name}`, import.meta.url));
  await collectFiles([folder], diagnosis, { progress() {}, prompt() {} });
  return diagnosis.report();
}

test.for([
  ["frozen-relay-60s", ["broken", "apiserver-unreachable likely"]],
  ["backing-off-after-a-restart", ["inconclusive"]],
  ["polling-for-a-missing-crd", ["broken", "kind-not-served likely"]],
  ["refused-list-on-the-wire", ["healthy", "rbac-forbidden confirmed warning"]],
])("%s", async ([name, expected]) => {
  const report = await saved(name);
  expect(outcome(report)).toEqual(expected);
  expect(JSON.stringify(report)).not.toContain("attach deployment/NAME");
});

test("plain lists that the wire shows refused are granted, and nothing more", async () => {
  const text = await show(await saved("refused-list-on-the-wire"), "rbac");
  expect(text).toMatch(/daemonsets.*deployments.*statefulsets.*verbs:\W+list\W+apiVersion/s);
});
