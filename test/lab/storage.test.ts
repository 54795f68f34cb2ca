import { afterAll, expect, test } from "vitest";
import { aimAt, diagnose, lab, patient } from "./attach-support.js";

afterAll(() => lab.stop());

test("a pod that was killed for memory has what it may watch ranked by the cluster's counts", async (context) => {
  const { report } = await diagnose(aimAt(await patient(context, "oom-during-sync")));
  expect(report.findings[0].code).toBe("killed-during-sync");
  expect(report.findings[0].detail).toMatch(/may watch cluster-wide, the cluster has .*\d+ pods/);
  expect(report.gaps.map(({ what }) => what).join()).not.toMatch(/counts and sizes|how many objects/);
});
