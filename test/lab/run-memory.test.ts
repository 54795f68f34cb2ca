import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { allow, ERAS, type LocalOptions, local, openLab, PROJECT_ROOT, run } from "./harness/index.js";

const lab = await openLab();
const SOURCES = join(PROJECT_ROOT, "test/lab");

/** Runs a patient from its own source directory, behind a shell script that has it as "$@". */
async function diagnose(context, name: string, flags: string[], script = 'exec "$@"', options: LocalOptions = {}) {
  const patient = await local(lab, name, options);
  context.onTestFinished(() => patient.remove());
  const doctor = [process.execPath, join(PROJECT_ROOT, "bin/kubectl-informer_doctor.js"), "run", "-o", "json"];
  const command = [...doctor, ...flags, "--", "sh", "-c", script, "sh", ...patient.command];
  const env = { ...lab.env(patient.kubeconfig), GODEBUG: "http2debug=0" };
  const { code, stdout, stderr } = await run(command, { env, cwd: SOURCES });
  if (stdout === "") throw new Error(stderr);
  return { code, stderr, ...JSON.parse(stdout) };
}

describe.concurrent("--locate", () => {
  test.for(ERAS)("quotes the request and the Start of a late lister: %s", async (era, context) => {
    const script = 'echo "GODEBUG is $GODEBUG"; exec "$@"';
    const { findings, stderr } = await diagnose(context, "late-lister-silent", ["--locate", "--until-synced"], script, {
      era,
    });
    context.expect(stderr).toContain("GODEBUG is http2debug=0,memprofilerate=1,");
    const quotes = findings[0].evidence.filter(({ source }) => source === "patients/agent.go");
    context.expect(quotes.map(({ text }) => text).join("\n")).toMatch(/DaemonSets\(\)\.Lister\(\).*\n.*factory\.Start/);
    const lines = readFileSync(join(SOURCES, "patients/agent.go"), "utf8").split("\n");
    for (const { line, text } of quotes) context.expect(lines[line - 1].trim()).toBe(text);
  });

  test("points at the cached Get that began a cache of Secrets", async (context) => {
    const file = join(lab.tempDir(), "informers.yaml");
    writeFileSync(file, "informers:\n  - resource: secrets\n    metadataOnly: true\n");
    const flags = ["--locate", "--until-synced", "--expect", file];
    const rights = { cluster: allow("get list watch", "configmaps", "services", "secrets", "deployments.apps") };
    const { findings } = await diagnose(context, "lazy-informer-forbidden", flags, undefined, { rights });
    const { detail, evidence } = findings.find(({ code }) => code === "informers-differ");
    context
      .expect(detail)
      .toMatch(/wider, secrets cluster-wide, with whole objects[^;]*, requested at \w+ \(\w+\.go:\d+\)/);
    context.expect(evidence.find(({ source }) => source === "patients/reconciler.go").text).toContain("r.client.Get(");
  });
});

describe.concurrent("run reads the memory of", () => {
  test("a controller that has left its session and its parent", async (context) => {
    const report = await diagnose(context, "late-lister-silent", ["--until-synced"], '(setsid "$@" &); sleep 60');
    context.expect(report).toMatchObject({ code: 1, findings: [{ code: "informer-never-started" }] });
  });

  test.for([
    ["a Go controller", '"$@" 2>&1 | { grep -qm1 "Caches are synced"; cat >/dev/null & kill -STOP 0; }'],
    ["a program that is not Go", "kill -STOP $$"],
  ])("%s that is stopped, and ends it", async ([, script], context) => {
    const report = await diagnose(context, "factory-healthy", ["--fail-fast", "--timeout=1m"], script);
    context.expect(report).toMatchObject({ code: 1, findings: [{ code: "process-stopped" }] });
  });
});
