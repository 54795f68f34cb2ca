import { describe, test } from "vitest";
import { diagnose, lab } from "./attach-support.js";
import { ERAS, type LocalOptions, local, patientNamed } from "./harness/index.js";

/** The report on a patient's memory, and the line by which it has shown. */
async function attached({ onTestFinished }, name: string, options: LocalOptions) {
  const admitted = await local(lab, name, options);
  const running = admitted.start();
  onTestFinished(() => running.stop(0).then(admitted.remove));
  const shown = await running.waitForOutput(admitted.patient.shown.log);
  const { report } = await diagnose(["attach", "--pid", `${running.child.pid}`, "--kubeconfig", lab.kubeconfig]);
  return { ...report, informers: report.runs[0]?.informers ?? [], namespace: admitted.namespace, shown };
}

describe.concurrent("attach --pid", () => {
  const sound = ["istio", "lasso", "own-run"].flatMap((name) => patientNamed(name).eras.map((era) => ({ name, era })));

  test.for(sound)("finds no fault in a program's own start: $name, $era", async ({ name, era }, context) => {
    const { verdict, findings, informers, namespace } = await attached(context, name, { era });
    context.expect([verdict, findings]).toEqual(["healthy", []]);
    context.expect(informers.find(({ kind }) => kind === "ConfigMap")).toMatchObject({ state: "synced", namespace });
  });

  test.for(["manager-missing-namespace", "queue-missing-namespace"])(
    "names the namespace: %s",
    async (name, context) => {
      const { findings, namespace } = await attached(context, name, {});
      context.expect(findings).toMatchObject([{ code: "scope-empty", severity: "warning" }]);
      context.expect(findings[0]?.title).toContain(`${namespace}s`);
    },
  );

  test.for([...ERAS.map((era) => ({ era, form: "typed" })), { era: "newest", form: "unstructured" } as const])(
    "weighs Secrets within a quarter of Go's own count: $form, $era",
    async ({ era, form }, context) => {
      const options = { era, bulk: 300, args: [`--secrets-as=${form}`] };
      const { informers, shown } = await attached(context, "heavy-secrets", options);
      const weight = informers.find(({ kind }) => kind === "Secret")?.heapBytes ?? 0;
      context.expect(Math.abs(weight / Number(shown[2]) - 1)).toBeLessThan(0.25);
    },
  );
});
