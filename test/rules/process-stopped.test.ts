import { expect, test } from "vitest";
import { judged, outcome } from "../support/diagnose.js";
import { HEALTHY_START, log } from "../support/lines.js";
import { heldQueue, looked, orders } from "../support/snapshots.js";

test.for([
  ["signal", "Process stopped by a signal"],
  ["debugger", "Process stopped by a debugger"],
  ["frozen", "Process frozen"],
])("a process that is stopped (%s) is broken, however well it started", ([stopped, title]) => {
  const report = looked([{ informers: [orders()], stopped }]);
  expect(outcome(report)).toEqual(["broken", "process-stopped confirmed"]);
  expect(report.findings[0].title).toBe(title);
});

test("its workers and caches are not blamed for standing still", () => {
  const report = looked([{ informers: [orders()], queues: [heldQueue(400_000)], stopped: "signal" }]);
  expect(outcome(report)).toEqual(["broken", "process-stopped confirmed"]);
  expect(report.asked.filter(({ type }) => type === "change-since")).toEqual([]);
});

test("one that has been resumed is no fault", () => {
  const report = looked([
    { informers: [orders()], stopped: "signal" },
    { seconds: 8, informers: [orders()] },
  ]);
  expect(outcome(report)).toEqual(["healthy"]);
});

test("it shows in any language", () => {
  const refusal = JSON.stringify({ informerDoctorSnapshot: 2, refused: "not-go", stopped: "signal" });
  expect(judged(log(HEALTHY_START), log(refusal))).toEqual(["broken", "process-stopped confirmed"]);
});
