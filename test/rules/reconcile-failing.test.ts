import { expect, test } from "vitest";
import { show } from "../render/reports.js";
import { diagnose, judged, outcome } from "../support/diagnose.js";
import { chatter, forbidden, HEALTHY_START, klog, log, reconcileFailed, repeat } from "../support/lines.js";

test("a refused write is a warning, for which nothing is granted", async () => {
  const report = diagnose(log(HEALTHY_START, reconcileFailed(2, forbidden("create", "jobs.batch", "shop"))));
  expect(outcome(report)).toEqual(["healthy", "reconcile-failing likely warning"]);
  const manifest = await show(report, "rbac");
  expect(manifest).toContain("create on jobs.batch in shop");
  expect(manifest).not.toContain("kind:");
});

test("an error that keeps coming", () => {
  expect(
    judged(
      log(
        HEALTHY_START,
        repeat([2, 3, 5], (s) => reconcileFailed(s, "no price for this item")),
      ),
    ),
  ).toEqual(["healthy", "reconcile-failing confirmed warning"]);
});

test("silent on a few conflicts, which are routine", () => {
  const conflict = (seconds) =>
    reconcileFailed(seconds, 'Operation cannot be fulfilled on jobs.batch "a": the object has been modified');
  expect(judged(log(HEALTHY_START, repeat([2, 3, 5], conflict)))).toEqual(["healthy"]);
});

test.for(['pods "a" is forbidden: exceeded quota: compute', 'Job.batch "a" is invalid: spec: Required value'])(
  "a refused write: %s",
  (error) => {
    expect(judged(log(HEALTHY_START, reconcileFailed(2, error)))).toEqual([
      "healthy",
      "reconcile-failing confirmed warning",
    ]);
  },
);

test("one error counts only where it is all that shows a start", () => {
  const error = reconcileFailed(2, "no price for this item");
  expect(judged(error)).toEqual(["healthy", "reconcile-failing possible warning"]);
  expect(judged(log(HEALTHY_START, error))).toEqual(["healthy"]);
  expect(judged(log(error, chatter(30)))).toEqual(["healthy"]);
});

test("an item that fails in the program's own words", () => {
  const thrice = (words, level = "E") =>
    log(
      HEALTHY_START,
      repeat([2, 3, 5], (s) => klog(s, words, level)),
    );
  expect(judged(thrice("Failed to sync order shop/first: no price"))).toEqual([
    "healthy",
    "reconcile-failing confirmed warning",
  ]);
  expect(judged(thrice("Failed to sync order shop/first: no price", "I"))).toEqual(["healthy"]);
  expect(judged(thrice("Failed to sync /dev/stderr: invalid argument"))).toEqual(["healthy"]);
});
