import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { SavingSink } from "../../src/collect/saved/save.js";
import { Diagnosis } from "../../src/diagnose/diagnosis.js";
import { render } from "../../src/render/render.js";
import { UserError } from "../../src/util/errors.js";
import { scratchDirectory } from "../cli/scratch.js";
import { analyze } from "./support/collect.js";
import { casesIn, conclusions, diagnose, FIXTURES, fixture, linesOf, mapFiles } from "./support/diagnose.js";
import { text, WRAPPINGS } from "./support/wrappings.js";

/** `FUZZ_SEED=7 FUZZ_SCALE=50 npx vitest run properties` searches further. */
const runs = (count) => ({
  seed: Number(process.env.FUZZ_SEED ?? 2),
  numRuns: count * Number(process.env.FUZZ_SCALE ?? 1),
  endOnFailure: true,
});
const UNHURRIED = { timeout: 3_600_000 };

const CASES = new Map(
  ["recorded", "audit", "field"]
    .flatMap((folder) => casesIn(join(FIXTURES, folder)))
    .map(({ name, files }) => [name, files]),
);
const caseName = fc.constantFrom(...CASES.keys());
const isPaste = (name) => name.endsWith("(input.log)");
const wrappingName = fc.constantFrom(...Object.keys(WRAPPINGS));
const share = fc.noBias(fc.nat(9999)).map((count) => count / 10_000);
const wrapped = (name, wrapping) =>
  mapFiles(CASES.get(name), (content) => Buffer.from(wrapping ? WRAPPINGS[wrapping](linesOf(content)) : content));

/** The only way in which input may fail is a refusal meant for the user. */
function expectReportOrRefusal(judge) {
  try {
    const report = judge();
    expect(["healthy", "standby", "broken", "inconclusive"]).toContain(report.verdict);
    return report;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
  }
}

test("no chunking changes the report", UNHURRIED, () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 2000 }), { minLength: 1, maxLength: 6 });
  const property = fc.property(caseName, fc.option(wrappingName), sizes, (name, wrapping, chosen) => {
    const files = wrapped(name, wrapping);
    expect(diagnose(files, chosen)).toEqual(diagnose(files));
  });
  fc.assert(property, runs(100));
});

test("any part of an input gets a report", UNHURRIED, () => {
  const property = fc.property(caseName, fc.option(wrappingName, { freq: 2 }), share, share, (name, wrapping, a, b) => {
    const part = (bytes) => bytes.subarray(Math.min(a, b) * bytes.length, Math.max(a, b) * bytes.length);
    expect(expectReportOrRefusal(() => diagnose(mapFiles(wrapped(name, wrapping), part)))).toBeDefined();
  });
  fc.assert(property, runs(200));
});

const WORDS = "order payment invoice cache list watch failed error timeout sync user request ready 403 leader".split(
  " ",
);
const sentence = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 12 }).map((words) => words.join(", "));

/** The program's own chatter, at the time of the record that follows it. It is info, since repeated errors count. */
function unrelatedBefore(line, words) {
  const header = /^(?:[IWE]\d{4} \S+ +\d+ |\d{4}-\S+\t)/.exec(line)?.[0];
  if (header)
    return [
      header.endsWith("\t") ? `${header}INFO\tshop\t${words}` : `${header.replace(/^[WE]/, "I")}shop.go:12] ${words}`,
    ];
  const time = /^\{"level":"\w+",("ts":[^,]+),/.exec(line)?.[1];
  return time ? [`{"level":"info",${time},"msg":"${words}"}`] : [];
}

test("unrelated lines mixed in never change the diagnosis", UNHURRIED, () => {
  const insertions = fc.array(fc.tuple(share, sentence, fc.constantFrom(1, 1, 3, 300)), {
    minLength: 1,
    maxLength: 20,
  });
  const property = fc.property(caseName, fc.option(wrappingName, { freq: 2 }), insertions, (name, wrapping, chosen) => {
    const file = isPaste(name) ? "input.log" : "controller.log";
    const { [file]: log, ...others } = CASES.get(name);
    fc.pre(log !== undefined);
    const lines = linesOf(log);
    const mixed = lines.flatMap((line, index) => [
      ...chosen
        .filter(([where]) => Math.floor(where * lines.length) === index)
        .flatMap(([, words, count]) => Array(count).fill(unrelatedBefore(line, words)).flat()),
      line,
    ]);
    // A paste has been through a terminal or a chat already.
    const wrap = wrapping && !isPaste(name) ? WRAPPINGS[wrapping] : text;
    expect(conclusions(diagnose({ [file]: wrap(mixed), ...others }))).toEqual(conclusions(diagnose(CASES.get(name))));
  });
  fc.assert(property, runs(150));
});

const DEBRIS = [
  ...'"\\{}[],:=<>\t\r\n\0 `│',
  ...["\x1b[", "null", "[]", "{}", "-1", "1e999", "9".repeat(30), '"__proto__"', "constructor", "\ud800", "=<\n"],
  ...["goroutine 1 [", "0000-00-00T99:99:99Z", "I9999 99:99:99.999999 ", "panic: ", "*v1.", "%", "%zz", "?watch=true&"],
];
/** Replaces a whole token with debris as well, since a parser is seldom hurt by what breaks the syntax around it. */
const TOKEN = /"[^"\n]{0,200}"|[\w.]+/g;

function damaged(content, edits) {
  return edits.reduce((current, [kind, where, from, debris]) => {
    const at = Math.floor(where * current.length);
    const source = Math.floor(from * current.length);
    if (kind === "insert") return current.slice(0, at) + debris + current.slice(at);
    if (kind === "delete") return current.slice(0, at) + current.slice(at + (source % 200));
    if (kind === "copy") return current.slice(0, at) + current.slice(source, source + 300) + current.slice(at);
    TOKEN.lastIndex = at;
    const token = TOKEN.exec(current)?.[0];
    return token ? current.replaceAll(token, () => debris) : current;
  }, content);
}

const edit = fc.tuple(fc.constantFrom("insert", "delete", "copy", "token"), share, share, fc.constantFrom(...DEBRIS));

test("damaged input never crashes a parser, a rule or a renderer", UNHURRIED, async () => {
  const edits = fc.array(edit, { minLength: 1, maxLength: 12 });
  const wrapping = fc.option(wrappingName, { freq: 2 });
  const property = fc.asyncProperty(caseName, wrapping, edits, async (name, wrap, chosen) => {
    const files = mapFiles(wrapped(name, wrap), (bytes) => damaged(bytes.toString(), chosen));
    const report = expectReportOrRefusal(() => diagnose(files));
    for (const format of report ? ["text", "markdown", "rbac"] : []) {
      expect(await render(report, format, { width: 80, color: false, command: "doctor" })).not.toMatch(
        /\bNaN\b|\[object /,
      );
    }
  });
  await fc.assert(property, runs(300));
});

test("damaged saved evidence never crashes its replay", UNHURRIED, async () => {
  const directory = scratchDirectory();
  const saving = new SavingSink(directory, new Diagnosis());
  const origin = { source: "pod/orders log", process: "shop/orders/manager", generation: 1 };
  const check = { type: "access", verb: "list", group: "apps", resource: "deployments", namespace: "" };
  const log = saving.open(origin);
  log.write(Buffer.from(fixture("recorded/manager-list-forbidden-cr0.17/controller.log")));
  log.end();
  saving.observe(origin, { type: "container", startedAt: 1e15, reason: "OOMKilled", exitCode: 137, restarts: 1 });
  saving.observe(origin, { type: "pod-event", reason: "Unhealthy", message: "Liveness probe failed", time: 1e15 });
  saving.observe(origin, { type: "answer", check, result: { allowed: false, user: "agent" } });
  saving.observe(origin, { type: "now", time: 2e15 });
  const saved = fc.constantFrom(...readdirSync(directory).map((file) => join(directory, file)));
  const property = fc.asyncProperty(saved, edit, async (path, chosen) => {
    const intact = readFileSync(path, "utf8");
    writeFileSync(path, damaged(intact, [chosen]));
    const outcome = await analyze(directory).catch((error) => error);
    expect(outcome instanceof UserError || outcome.schemaVersion === 1, String(outcome.stack)).toBe(true);
    writeFileSync(path, intact);
  });
  await fc.assert(property, runs(300));
});
