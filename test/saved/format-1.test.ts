import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { collectFiles } from "../../src/collect/files/index.js";
import { fromFormat1 } from "../../src/collect/saved/format.js";
import { spySink } from "../attach/support.js";
import { runCli } from "../cli/run-cli.js";

/** Saved by release 0.1.0 with `attach --save` and `run --save`, in the lab. Never make these again. */
const SAVED = fileURLToPath(new URL("../fixtures/saved-format-1", import.meta.url));

describe.for([
  ["aggregated-api-down", "broken", "aggregated-api-down", "confirmed"],
  ["conversion-webhook-dead", "broken", "conversion-webhook-failed", "confirmed"],
  ["crash-loop", "broken", "rbac-forbidden", "confirmed"],
  ["late-lister", "broken", "informer-never-started", "likely"],
  ["lease-forbidden", "broken", "rbac-forbidden", "confirmed"],
  ["run", "broken", "rbac-forbidden", "confirmed"],
  ["standby-replica", "standby", "leader-election-waiting", "confirmed"],
])("%s, saved in format 1", ([name, verdict, code, confidence]) => {
  const directory = join(SAVED, name);
  const read = (file: string) => readFileSync(join(directory, file), "utf8");

  test("is replayed whole", async () => {
    const { sink, calls, textOf } = spySink();
    await collectFiles([directory], sink);
    const { inputs } = JSON.parse(read("manifest.json"));
    const journal = read("observations.jsonl")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
    const observed = journal.flatMap(({ origin, observation }) =>
      observation
        ? [["observe", origin, observation.type === "gap" ? { ...observation, harmless: true } : observation]]
        : [],
    );
    expect(calls.filter(([call]) => call === "observe")).toEqual(observed);
    expect(calls.filter(([call]) => call === "open")).toEqual(inputs.map(({ origin }) => ["open", origin]));
    for (const { file, origin } of inputs) expect(textOf(origin.source)).toBe(read(file));
  });

  test("gives the diagnosis that it gave then", async () => {
    const report = JSON.parse((await runCli(["analyze", directory, "-ojson"])).stdout);
    expect(report.verdict).toBe(verdict);
    expect(report.findings[0]).toMatchObject({ code, confidence });
  });
});

test.for([
  ["a goroutine dump", "no pprof on port 8080", true],
  ["the start of the log", "--since leaves it out", true],
  ["the process's memory", "it can be read only on Linux, on amd64 and arm64", true],
  [
    "the process's memory",
    "kernel.yama.ptrace_scope is 1, which lets a process read only those that it started",
    false,
  ],
  ["the log", "403 Forbidden", false],
])("a gap in format 1 for %s (%s) is harmless: %s", ([what, why, harmless]) => {
  expect(fromFormat1({ type: "gap", what, why })).toEqual({ type: "gap", what, why, harmless });
});
