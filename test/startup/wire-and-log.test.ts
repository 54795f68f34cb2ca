import { expect, test } from "vitest";
import { Diagnosis } from "../../src/diagnose/diagnosis.js";
import { feed } from "../support/diagnose.js";
import { forbidden, log } from "../support/lines.js";
import { LIST, recorded, recording } from "../traffic/traffic.js";

test("an error that both the wire and the log show is counted once", () => {
  const [times, reason] = [[1, 2, 4, 6, 9], forbidden("list", "pods")];
  const traffic = times.map((at) =>
    recorded(at, "GET", `/api/v1/pods${LIST}`, [at + 0.1, "complete", { status: 403, reason }]),
  );
  const output = times.map((at) => `E0105 09:00:0${at}.200000 7 reflector.go:1] failed to list *v1.Pod: ${reason}`);
  const inputs = [log(output), recording(10, "stopped", ...traffic).join("")];
  const { runs, findings } = feed(new Diagnosis(), inputs, { process: "agent" }).report();
  expect(runs[0].informers).toMatchObject([{ errors: { count: 5 } }]);
  expect(findings).toMatchObject([{ title: "Pod list forbidden by RBAC", evidence: [{ count: 5 }] }]);
});
