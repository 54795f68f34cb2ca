import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { excerpt } from "../../src/render/excerpt.js";
import { wrap } from "../../src/render/layout.js";
import { diagnose } from "../support/diagnose.js";
import { FORBIDDEN, finding, report, run, show } from "./reports.js";

const TERMINAL = { continuesCommands: true, width: 80, height: 23 };
const FIXTURES = fileURLToPath(new URL("../fixtures", import.meta.url));

/** What is in sight above the prompt, with long lines cut as a terminal cuts them. */
const inSight = (output) =>
  output
    .trimEnd()
    .split("\n")
    .flatMap((line) => line.match(/.{1,80}/gu) ?? "")
    .slice(-TERMINAL.height)
    .join("\n");
const inOneLine = (text) => text.replace(/\s+/g, "");

test("at 80x24, the root cause of every sample log stays in sight with its fix", () => {
  const reports = readdirSync(FIXTURES, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".log"))
    .map((path) => diagnose(readFileSync(`${FIXTURES}/${path}`)))
    .filter(({ verdict, processes }) => verdict === "broken" && processes.length === 1);
  expect(reports.length).toBeGreaterThan(50);
  for (const broken of reports) {
    const [{ title, fixSteps }] = broken.findings;
    const output = show(broken, "text", TERMINAL);
    for (const text of [title.slice(0, 40), fixSteps[0].text])
      expect(inOneLine(inSight(output)), output).toContain(inOneLine(text));
  }
});

test("the finding comes first where all fits, and last where it does not, with nothing left out", () => {
  const piped = show(FORBIDDEN);
  expect(show(FORBIDDEN, "text", { height: 60 })).toBe(piped);
  const short = show(FORBIDDEN, "text", TERMINAL);
  expect(short).toMatch(/^Startup.*explain rbac-forbidden\n$/s);
  expect(short.split("\n").sort()).toEqual(piped.split("\n").sort());
});

test("on a terminal, a long command is continued so that a shell reads the same words", () => {
  const command = `printf '%s|' ${"argument ".repeat(7)}'one  quoted word' "and it's another" ${"more ".repeat(15)}end`;
  const output = show(
    report({ findings: [finding({ fixSteps: [{ text: "Do:", commands: [command] }] })] }),
    "text",
    TERMINAL,
  );
  expect(output.split("\n").filter((line) => line.length > 80)).toEqual([]);
  const sh = (script) => execFileSync("sh", ["-c", script], { encoding: "utf8" });
  expect(sh(/printf.* end/s.exec(output)[0])).toBe(sh(command));
});

test("a word that is longer than a line breaks after punctuation, and gains no space", () => {
  const word = '{"level":"error","url":"https://10.96.0.1:443/apis/apps/v1/deployments?limit=500","logger":"cache"}';
  for (const width of [30, 41, 76]) {
    const lines = wrap(word, width);
    expect(lines.join("")).toBe(word);
    expect(lines.slice(0, -1).filter((line) => /\w$/.test(line))).toEqual([]);
  }
});

test("a shortened quote keeps the words that tell, and whole words around them", () => {
  const words = `the ${"telling ".repeat(10)}part`;
  const short = excerpt(
    { source: "log", line: 1, text: `${'"before",'.repeat(50)}${words}${" after".repeat(50)}`, words },
    100,
  );
  expect(short).toMatch(new RegExp(`^… ("before",)*${words}( after)* …$`));
});

describe("a start that completed", () => {
  const headlineOf = (parts) => show(report({ verdict: "healthy", ...parts })).split("\n")[0];
  const looked = (...results) => ({
    processes: [
      { ...report({}).processes[0], path: results.map((result) => ({ step: "queue", result, text: "it waits" })) },
    ],
  });
  const dump = { informers: 18, watching: 0, listing: 0, retrying: 18, whole: true };

  test.for([
    [{}, "✔ Started"],
    [looked("yes", "unknown"), "✔ Started"],
    [looked("yes", "yes"), "✔ Healthy"],
    [{ ...looked("yes", "yes"), findings: [finding({ severity: "note" })] }, "✔ Healthy"],
    [looked("yes", "no"), "▲ Started, but it waits"],
    [
      { findings: [finding({ severity: "warning", title: "Writes are refused" })] },
      "▲ Started, but writes are refused",
    ],
    [{ runs: [run({ dump })] }, "▲ Started, but 18 informers are retrying"],
    [{ runs: [run({ informers: [{ kind: "Pod", state: "failing" }] })] }, "▲ Started, but 1 informer is retrying"],
  ])("is headed by what is wrong below it: %#", ([parts, headline]) => {
    expect(headlineOf(parts)).toBe(headline);
  });
});
