import { expect, test } from "vitest";
import { at, diagnose, outcome } from "../support/diagnose.js";
import { HEALTHY_START, klog, log, zap } from "../support/lines.js";

const iso = (seconds) => new Date(at(seconds) / 1000).toISOString();
const LAYOUTS = {
  klog: (seconds, text, isError) => klog(seconds, text, isError ? "E" : "I"),
  "klog with kubectl's times": (seconds, text, isError) =>
    `${iso(seconds)} ${klog(seconds, text, isError ? "E" : "I")}`,
  JSON: (seconds, text, isError) => zap(seconds, text, {}, isError ? "error" : "info"),
  logfmt: (seconds, text, isError) => `time=${iso(seconds)} level=${isError ? "error" : "info"} msg="${text}"`,
  console: (seconds, text, isError) => `${iso(seconds)}\t${isError ? "ERROR" : "INFO"}\t${text}`,
};

/** One error a minute, each followed by more lines than are kept at the end of a log. */
function chatty(line, errors) {
  const minutes = [1, 2, 3, 4, 5, 6].flatMap((minute) => [
    line(60 * minute, `widget ${minute} did not go through`, minute <= errors),
    ...Array.from({ length: 2000 }, (_, page) => line(60 * minute + 1, `served page ${page}`, false)),
  ]);
  return diagnose(log(HEALTHY_START, minutes));
}

test.for(Object.entries(LAYOUTS))("an error with no keyword that goes on is found among much else: %s", ([, line]) => {
  const report = chatty(line, 6);
  expect(outcome(report)).toEqual(["healthy", "reconcile-failing confirmed warning"]);
  expect(report.findings[0].evidence[0].count).toBe(6);
  expect(outcome(chatty(line, 1))).toEqual(["healthy"]);
});
