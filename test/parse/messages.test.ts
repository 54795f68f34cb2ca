import { expect, test, vi } from "vitest";
import { ACTIVITIES } from "../../src/parse/errors/activities.js";
import { MESSAGES, readMessage } from "../../src/parse/logs/messages.js";
import { LogReader } from "../../src/parse/logs/reader.js";
import { diagnose } from "../support/diagnose.js";
import { chatter, log } from "../support/lines.js";

const samplesOf = (rows) =>
  rows.flatMap((row) => Object.entries(row.samples).map(([versions, line]) => ({ row, versions, line })));
const STATEMENTS = {
  list: { type: "informer-error", phase: "list" },
  watch: { type: "informer-error", phase: "watch" },
  setup: { type: "informer-error", phase: "setup" },
  lease: { type: "lease", event: "error" },
  renewal: { type: "lease", event: "renew-failed" },
  discovery: { type: "discovery-error" },
  reconcile: { type: "reconcile-error" },
};

test("every row has a sample and a keyword", () => {
  const rows = [...MESSAGES, ...ACTIVITIES];
  expect(rows.filter(({ samples, keywords }) => Object.keys(samples).length === 0 || keywords.length === 0)).toEqual(
    [],
  );
});

test.for(samplesOf(MESSAGES))("$line ($versions)", ({ row, line }) => {
  expect(readMessage(line).row).toBe(row);
});

test.for(samplesOf(ACTIVITIES))("$line ($versions) is of its activity", ({ row, line }) => {
  expect(readMessage(line).statements[0]).toMatchObject(STATEMENTS[row.activity]);
});

test("every sample is found in the middle of a long log, whose other lines are skipped", () => {
  const samples = samplesOf([...MESSAGES, ...ACTIVITIES]).map(({ line }) => line);
  const noise = (length) => Array.from({ length }, () => chatter(1));
  const read = vi.spyOn(LogReader.prototype, "read");
  diagnose(log(noise(400), ...samples.map((line) => [line, ...noise(100)]), noise(3000)));
  const lines = read.mock.calls.map(([{ text }]) => text);
  read.mockRestore();
  expect(samples.filter((sample) => !lines.some((line) => line.includes(sample.trim())))).toEqual([]);
  expect(lines.length).toBeLessThan(samples.length * 50);
});
