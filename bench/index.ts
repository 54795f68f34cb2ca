import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import yargs from "yargs";
import { compiledBuild, nodeBuild } from "./builds.js";
import { type BenchCase, type Build, type Figure, isMet } from "./case.js";

const CASES: Record<string, string> = {
  "noisy-log": "./offline/noisy-log.js",
  "noisy-pods": "./offline/noisy-pods.js",
  "error-log": "./offline/error-log.js",
  "java-log": "./offline/java-log.js",
  paste: "./offline/paste.js",
  dump: "./offline/dump.js",
  audit: "./audit.js",
  page: "./page.js",
  attach: "./attach.js",
  scan: "./scan.js",
  proxy: "./proxy.js",
  run: "./run.js",
  inspect: "./inspect.js",
};

const options = await yargs(process.argv.slice(2))
  .scriptName("npm run bench --")
  .usage(`$0 [CASE]...\n\nCases: ${Object.keys(CASES).join(", ")}. Default: all.`)
  .option("build", { choices: ["node", "compiled"] as const, describe: "Measure only this build" })
  .check(({ _ }) => _.every((name) => name in CASES) || `Unknown case; choose from ${Object.keys(CASES).join(", ")}`)
  .version(false)
  .strictOptions()
  .parse();

function rowOf(figure: Figure): string {
  const { label, value, unit, atMost, atLeast, detail = "" } = figure;
  const target = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined ? `at least ${atLeast}` : "";
  const outcome = target && (isMet(figure) ? "met" : "MISSED");
  const amount = `${value.toFixed(value >= 100 ? 0 : 2).padStart(7)} ${unit}`;
  return `  ${label.padEnd(40)} ${amount.padEnd(12)} ${target.padEnd(12)} ${outcome.padEnd(6)} ${detail}`.trimEnd();
}

/** Returns whether the case ran and met every target. */
async function runCase(name: string, builds: Build[], parent: string): Promise<boolean> {
  const scratch = mkdtempSync(join(parent, `${name}-`));
  try {
    const benchCase: BenchCase = (await import(CASES[name] ?? "")).default;
    console.log(`\n${name}: ${benchCase.title}`);
    const figures = await benchCase.run({ builds, scratch });
    for (const figure of figures) console.log(rowOf(figure));
    return figures.every(isMet);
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
  const missed: string[] = [];
  for (const name of options._.length > 0 ? options._.map(String) : Object.keys(CASES)) {
    if (!(await runCase(name, builds, scratch))) missed.push(name);
  }
  console.log(missed.length > 0 ? `\nMissed: ${missed.join(", ")}` : "\nEvery target is met.");
  process.exitCode = missed.length > 0 ? 1 : 0;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
