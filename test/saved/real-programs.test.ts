import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { runCli } from "../cli/run-cli.js";
import { outcome } from "../support/diagnose.js";

const folder = (name) => fileURLToPath(new URL(`../fixtures/saved-programs/${name}`, import.meta.url));
const analyze = async (name) => JSON.parse((await runCli(["analyze", folder(name), "-ojson"])).stdout);

test.for([
  ["autoscaler-6122", ["broken", "informer-never-started likely"], "DaemonSet and Job"],
  ["node-cli-start-before-request", ["broken", "informer-never-started confirmed"], "podcontroller.go"],
  ["one-of-two-leases-held-elsewhere", ["healthy", "leader-election-waiting likely note"], "addressableservice"],
  ["only-worker-stuck-135s", ["healthy", "worker-stuck confirmed warning"], "has been in fetchSources"],
])("%s", async ([name, expected, words]) => {
  const report = await analyze(name);
  expect(outcome(report)).toEqual(expected);
  expect(JSON.stringify(report.findings[0])).toContain(words);
});

test("Knative's own way to start its informers is no finding", async () => {
  expect(outcome(await analyze("knative-runs-its-own-informers"))).toEqual(["healthy"]);
});

test("an informer of metadata is one row, in the log, on the wire and in memory", async () => {
  const { runs } = await analyze("metadata-informer-counted-twice");
  expect(runs[0].informers).toHaveLength(6);
  expect(runs[0].informers.filter(({ metadataOnly }) => metadataOnly)).toMatchObject([{ kind: "Secret" }]);
});
