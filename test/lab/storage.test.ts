import { afterAll, expect, test } from "vitest";
import { aimAt, diagnose, lab, patient } from "./attach-support.js";
import { allow, patientNamed } from "./harness/index.js";

afterAll(() => lab.stop());

test("a pod that was killed for memory has what it may watch ranked by the cluster's counts", async (context) => {
  const cluster = [
    ...patientNamed("oom-during-sync").rights.cluster,
    ...allow("list watch", "clusterroles.rbac.authorization.k8s.io"),
  ];
  const workload = await patient(context, "oom-during-sync", { rights: { cluster } });
  const { report } = await diagnose(aimAt(workload));
  expect(report.findings[0]).toMatchObject({
    code: "killed-during-sync",
    detail: expect.stringMatching(
      /may watch cluster-wide, the cluster has .*\d+ clusterroles\.rbac\.authorization\.k8s\.io \(\d+ kB stored\)/,
    ),
  });
});
