import { expect, test } from "vitest";
import { LogReader } from "../../src/parse/logs/reader.js";
import { at, diagnose, outcome } from "../support/diagnose.js";

const stamp = (seconds: number) => new Date(at(seconds) / 1000).toISOString();
const record = (seconds: number, fields: object) => JSON.stringify({ level: "error", ts: stamp(seconds), ...fields });
const failed = (seconds: number, controller: string) =>
  record(seconds, { msg: "Reconciler error", controller, error: `cannot charge order o${seconds}: status 502` });
const flood = (length: number) => Array.from({ length }, (_, index) => failed(index, index % 3 ? "order" : "refund"));

function factsOf(lines: string[]) {
  const facts = [];
  const reader = new LogReader((fact) => facts.push(fact));
  for (const [index, text] of lines.entries()) reader.read({ text, number: index + 1, order: index + 1 });
  reader.flush();
  return facts.filter(({ statement }) => statement.type === "reconcile-error");
}

test("a flood is counted whole, form by form, though few of its lines are read", () => {
  const lines = flood(9000);
  const facts = factsOf(lines);
  const of = (controller: string) => facts.filter(({ statement }) => statement.controller === controller);
  const total = (controller: string) => of(controller).reduce((sum, { count }) => sum + count, 0);
  expect([total("order"), total("refund")]).toEqual([6000, 3000]);
  expect([of("order").at(-1).time, of("refund").at(-1).time]).toEqual([at(8999), at(8997)]);
  expect(facts.length).toBeLessThan(2000);
  expect(facts.map(({ time }) => time)).toEqual(facts.map(({ time }) => time).sort((a, b) => a - b));
  for (const { line, text } of facts) expect(text).toBe(lines[line - 1]);
});

test("a death that ends a flood is the last word", () => {
  const report = diagnose([...flood(5050), record(5050, { level: "fatal", msg: "out of patience" })].join("\n"));
  expect(outcome(report).slice(0, 2)).toEqual(["broken", "crashed confirmed"]);
  expect(report.runs).toMatchObject([{ durationMs: 5_050_000 }]);
});

test("thousands of lines that each repeat are counted whole, line by line", () => {
  const lines = Array.from({ length: 60_000 }, (_, index) =>
    record(index, { msg: "Reconciler error", controller: `c${index % 600}`, error: "no price" }),
  );
  const facts = factsOf(lines);
  const last = facts.filter(({ statement }) => statement.controller === "c599");
  expect([last.reduce((sum, { count }) => sum + count, 0), last.at(-1).time]).toEqual([100, at(59_999)]);
  expect(facts.length).toBeLessThan(lines.length / 3);
});
