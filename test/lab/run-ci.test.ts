import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { type LocalOptions, local, openLab, PROJECT_ROOT, run, tool, waitFor } from "./harness/index.js";
import { thirdParty } from "./harness/third-party.js";

const lab = await openLab();

async function admit({ onTestFinished }, name: string, options: LocalOptions = {}, launcher: string[] = []) {
  const patient = await local(lab, name, options);
  onTestFinished(() => patient.remove());
  const diagnose = async (...flags: string[]) => {
    const args = ["run", "--as", patient.user, "-o", "json", ...flags, "--", ...launcher, ...patient.command];
    const { code, stdout, stderr } = await lab.doctor(args);
    if (stdout === "") throw new Error(stderr);
    return { code, ...JSON.parse(stdout) };
  };
  return { ...patient, diagnose };
}

describe.concurrent("--shake", () => {
  test("fails a program that leaves an informer out of its wait, and its evidence replays", async (context) => {
    const { expect } = context;
    const { diagnose } = await admit(context, "informer-unawaited");
    const saved = join(lab.tempDir(), "saved");
    const { code, ...report } = await diagnose("--shake", "--save", saved);
    expect([code, report.findings]).toMatchObject([
      1,
      [{ code: "cache-read-too-early", subject: { kinds: ["DaemonSet"] } }],
    ]);
    const replay = async (folder) => JSON.parse((await lab.doctor([join(saved, folder), "-o", "json"])).stdout);
    expect(await replay("01-plain")).toMatchObject({ verdict: "healthy", findings: [] });
    expect(await replay("02-daemonsets.apps")).toEqual(report);

    const flags = /run (.*) -- COMMAND/.exec(report.findings[0].confirm)[1].split(" ");
    expect(await diagnose(...flags)).toMatchObject({ code: 1, findings: [{ code: "cache-read-too-early" }] });
  });

  test("notes the one list for which nothing waits, where the early read leaves no trace", async (context) => {
    const { diagnose } = await admit(context, "informer-unawaited", {}, [
      "sh",
      "-c",
      'exec "$@" >/dev/null 2>&1',
      "sh",
    ]);
    const { code, findings } = await diagnose("--shake", "--max-runs", "3");
    context
      .expect([code, findings])
      .toMatchObject([0, [{ code: "cache-read-too-early", severity: "note", subject: { kinds: ["DaemonSet"] } }]]);
  });

  test.for(["leader-of-two", "scheduler-healthy"])("passes %s", async (name, context) => {
    const { diagnose } = await admit(context, name);
    const { code, findings, remarks } = await diagnose("--shake", "--max-runs", "2");
    context
      .expect([code, findings, remarks.join()])
      .toEqual([0, [], context.expect.stringMatching(/held back 1 resource /)]);
  });
});

test.concurrent("--delay get: loses the race of a wait for a delete", async (context) => {
  const args = ["--scenario=delete-race-real", "--await-timeout=7s"];
  const { diagnose, namespace, user } = await admit(context, "delete-held-by-finalizer", { args });
  const report = diagnose("--delay", "get:configmaps=3s");
  await waitFor("its GET", () =>
    lab.audit(user).some(({ verb, objectRef }) => verb === "get" && objectRef?.name === "ledger"),
  );
  const ledger = `/api/v1/namespaces/${namespace}/configmaps/ledger`;
  const object = JSON.parse(await lab.api.call("GET", ledger));
  await lab.api.call("PUT", ledger, { ...object, metadata: { ...object.metadata, finalizers: [] } });
  context.expect(await report).toMatchObject({
    code: 1,
    findings: [{ code: "await-stalled" }],
    remarks: [context.expect.stringMatching(/GET of configmaps was held back for 3s/)],
  });
});

test.concurrent("--expect passes the start that wrote it, and a missing informer folds under its cause", async (context) => {
  const { expect } = context;
  const file = join(lab.tempDir(), "informers.yaml");
  const [sound, late] = [await admit(context, "factory-healthy"), await admit(context, "late-lister-silent")];
  expect(await sound.diagnose("--until-synced", "--write-expect", file)).toMatchObject({ code: 0 });
  const [same, changed] = await Promise.all([sound, late].map((it) => it.diagnose("--until-synced", "--expect", file)));
  expect(same).toMatchObject({ code: 0, findings: [] });
  expect(changed.findings).toMatchObject([
    { code: "informer-never-started", effects: [expect.stringMatching(/DaemonSet is missing/)] },
  ]);
});

test.concurrent("Traefik is told that the namespace which it watches does not exist", async ({ expect }) => {
  const { command, env } = await thirdParty(lab, "traefik", lab.kubeconfig);
  const args = [
    "run",
    "--until-synced",
    "-o",
    "json",
    "--",
    ...command,
    "--providers.kubernetesingress.namespaces=shpo",
  ];
  const { code, stdout } = await lab.doctor(args, { env });
  expect([code, JSON.parse(stdout).findings]).toMatchObject([
    0,
    [{ code: "scope-empty", subject: { namespace: "shpo" } }],
  ]);
});

test.concurrent("actionlint passes on the job in docs/ci.md", async ({ expect }) => {
  const file = join(lab.tempDir(), "start-up.yml");
  writeFileSync(file, /```yaml\n(name:[^`]+)```/.exec(readFileSync(join(PROJECT_ROOT, "docs/ci.md"), "utf8"))[1]);
  expect(await run([await tool("actionlint"), file])).toMatchObject({ code: 0, stdout: "" });
});
