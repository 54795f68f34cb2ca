import { expect, test } from "vitest";
import { attached, outcome } from "../support/diagnose.js";
import { forbidden, HEALTHY_START, klog, listFailed, log, started } from "../support/lines.js";
import { looked, orders } from "../support/snapshots.js";

const withGap = (lines, more) =>
  attached([log(lines)], {
    now: 5,
    observations: [{ type: "gap", what: "the process's memory", why: "refused", ...more }],
  });
const REFUSED = [listFailed(1, "*v1.Pod", forbidden("list", "pods"))];

test("a gap counts unless it is declared harmless", () => {
  const report = withGap(HEALTHY_START);
  expect(outcome(report)).toEqual(["inconclusive"]);
  expect(report.processes[0].summary).toBe("It started, but what was not read may hide a fault: the process's memory.");
  expect(outcome(withGap(HEALTHY_START, { harmless: true }))).toEqual(["healthy"]);
});

test("a fault that was found stands, unless the gap puts what was read in doubt", () => {
  expect(outcome(withGap(REFUSED))).toEqual(["broken", "rbac-forbidden confirmed"]);
  expect(outcome(withGap(REFUSED, { undermines: true }))).toEqual(["broken", "rbac-forbidden likely"]);
});

test("a log that could not be read is not said to be empty", () => {
  const observations = [
    { type: "coverage", of: "log", fromStart: false },
    { type: "container", startedAt: 1, finishedAt: 2, exitCode: 1, reason: "Error" },
  ];
  expect(attached([], { now: 5, observations }).findings[0].fix).toMatch(/^Its last words were not read/);
  expect(attached([], { now: 5, observations: observations.slice(1) }).findings[0].fix).toMatch(/^It logged nothing/);
});

test("a time in whole seconds makes no informer of that second late", () => {
  const lines = [HEALTHY_START, started(1.4, "*v1.Pod"), started(2.5, "*v1.Node"), klog(3, "Nothing to do")];
  const { informers } = attached([log(...lines)], { now: 5 }).runs[0];
  expect(informers.filter(({ late }) => late).map(({ kind }) => kind)).toEqual(["Node"]);
});

test("a look that was cut short counts only if it is the last", () => {
  const [cut, whole] = [{ informers: [orders()], incomplete: ["informers"] }, { informers: [orders()] }];
  expect(looked([whole, { ...cut, seconds: 7 }]).verdict).toBe("inconclusive");
  expect(looked([cut, { ...whole, seconds: 7 }])).toMatchObject({ verdict: "healthy", gaps: [] });
});
