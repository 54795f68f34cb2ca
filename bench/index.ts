import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import yargs from "yargs";
import { compiledBuild, nodeBuild } from "./builds.js";
import { type BenchCase, type Build, type Figure, outcomeOf } from "./case.js";

const CASES: Record<string, string> = {
  "noisy-log": "./offline/noisy-log.js",
  "noisy-pods": "./offline/noisy-pods.js",
  "error-log": "./offline/error-log.js",
  paste: "./offline/paste.js",
  dump: "./offline/dump.js",
  audit: "./audit.js",
  page: "./page.js",
  attach: "./attach.js",
  scan: "./scan.js",
  proxy: "./proxy.js",
  run: "./run.js",
  inspect: "./inspect.js",
  quiet: "./quiet.js",
};

const options = await yargs(process.argv.slice(2))
  .scriptName("npm run bench --")
  .usage(`$0 [CASE]...\n\nCases: ${Object.keys(CASES).join(", ")}. Default: all.`)
  .option("build", { choices: ["node", "compiled"] as const, describe: "Measure only this build" })
  .option("record", {
    type: "boolean",
    describe: "Keep these figures in bench/recorded.json, to compare later runs with",
  })
  .check(({ _ }) => _.every((name) => name in CASES) || `Unknown case; choose from ${Object.keys(CASES).join(", ")}`)
  .version(false)
  .strictOptions()
  .parse();

const RECORDED_FILE = new URL("./recorded.json", import.meta.url);
/** By case and label. */
const recorded: Record<string, Record<string, number>> = JSON.parse(readFileSync(RECORDED_FILE, "utf8"));

function record(name: string, figures: Figure[]): void {
  const values = figures.map(({ label, value }) => [label, Number(value.toPrecision(3))]);
  recorded[name] = { ...recorded[name], ...Object.fromEntries(values) };
  writeFileSync(RECORDED_FILE, `${JSON.stringify(recorded, null, 2)}\n`);
}

function rowOf(figure: Figure, before: number | undefined): string {
  const { label, value, unit, atMost, atLeast, detail = "" } = figure;
  const target = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined ? `at least ${atLeast}` : "";
  const outcome = target && outcomeOf(figure, before);
  const notes = [outcome, before !== undefined && `recorded ${before}`, detail];
  const amount = `${value.toFixed(value >= 100 ? 0 : 2).padStart(7)} ${unit}`;
  return `  ${label.padEnd(40)} ${amount.padEnd(12)} ${target.padEnd(12)} ${notes.filter(Boolean).join("; ")}`.trimEnd();
}

/** Returns whether the case ran, and no figure was worse than both its target and its record. */
async function runCase(name: string, builds: Build[], parent: string): Promise<boolean> {
  const scratch = mkdtempSync(join(parent, `${name}-`));
  try {
    const benchCase: BenchCase = (await import(CASES[name] ?? "")).default;
    console.log(`\n${name}: ${benchCase.title}`);
    const figures = await benchCase.run({ builds, scratch });
    if (options.record) record(name, figures);
    const before = recorded[name] ?? {};
    for (const figure of figures) console.log(rowOf(figure, before[figure.label]));
    return figures.every((figure) => outcomeOf(figure, before[figure.label]) !== "WORSE");
  } catch (error) {
    console.log(`  ${name} FAILED: ${error instanceof Error ? error.message : error}`);
    return false;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const scratch = mkdtempSync(join(tmpdir(), "informer-doctor-bench-"));
try {
  console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`);
  const builds = [
    ...(options.build === "compiled" ? [] : [nodeBuild()]),
    ...(options.build === "node" ? [] : [compiledBuild(scratch)]),
  ];
  const failed: string[] = [];
  for (const name of options._.length > 0 ? options._.map(String) : Object.keys(CASES)) {
    if (!(await runCase(name, builds, scratch))) failed.push(name);
  }
  console.log(failed.length > 0 ? `\nFailed: ${failed.join(", ")}` : "\nEvery figure meets its target or its record.");
  process.exitCode = failed.length > 0 ? 1 : 0;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
