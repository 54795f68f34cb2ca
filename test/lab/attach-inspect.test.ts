import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, test } from "vitest";
import { aimAt, diagnose, gapsIn, lab, patient } from "./attach-support.js";
import { allow, local, type Workload, waitFor } from "./harness/index.js";
import { memoryGap, NEVER_STARTED } from "./node-route-support.js";

afterAll(() => lab.stop());

const OLD_KUBELET = { "lab.test/hide-user": "" };
const RESTRICTED = { security: "restricted", enforce: "restricted" } as const;

const addedTo = async (workload: Workload) => (await workload.pods())[0]?.spec?.ephemeralContainers ?? [];
const itemCounts = (report) => report.runs.at(-1).informers.filter(({ objects }) => objects !== undefined);

describe.skipIf(process.getuid?.() !== 0).concurrent("--inspect", () => {
  const inspect = (workload, ...flags: string[]) => diagnose([...aimAt(workload), "--inspect", ...flags]);

  test("names a never-started informer under Pod Security restricted, says so first, and saves it", async (context) => {
    const { expect } = context;
    const workload = await patient(context, "late-informer-awaited", { ...RESTRICTED, pprof: false });
    await diagnose(aimAt(workload));
    await diagnose(["scan", "-n", workload.namespace]);
    expect(await addedTo(workload)).toEqual([]);

    const saved = join(lab.tempDir(), "evidence");
    const { report, stderr } = await inspect(workload, "--save", saved);
    expect(report).toMatchObject({ findings: [NEVER_STARTED], gaps: [] });
    const [container, ...more] = await addedTo(workload);
    expect(more).toEqual([]);
    expect(stderr).toMatch(new RegExp(`^Adding ephemeral container ${container?.name} .*cannot be removed`));
    expect(container).toMatchObject({ targetContainerName: "manager", securityContext: { runAsUser: 65532 } });
    expect(container?.securityContext?.capabilities).toEqual({ drop: ["ALL"] });
    expect((await workload.pods())[0]?.status?.containerStatuses?.[0]?.restartCount).toBe(0);
    expect((await diagnose(["analyze", saved])).report).toEqual(report);
    const files = readdirSync(saved).map((file) => readFileSync(join(saved, file), "utf8"));
    expect(files.filter((text) => text.startsWith('{"informerDoctorSnapshot"')).length).toBeGreaterThanOrEqual(2);
  });

  test("says what stood in the way: RBAC, Pod Security, an image", async (context) => {
    const { expect } = context;
    const workload = await patient(context, "factory-healthy", RESTRICTED);
    const reader = await lab.user({ namespaced: allow("get list", "pods", "pods/log") }, workload.namespace);
    const forbidden = await inspect(workload, "--as", reader.name);
    expect(memoryGap(forbidden.report)).toMatchObject({
      why: expect.stringMatching(/^RBAC refused/),
      remedy: expect.stringContaining("patch on pods/ephemeralcontainers"),
    });
    expect(forbidden.report.verdict).toBe("inconclusive");
    const privileged = await diagnose([...aimAt(workload), "--inspect=privileged"]);
    expect(memoryGap(privileged.report).why).toMatch(/^Pod Security refused.*SYS_PTRACE/);
    expect(memoryGap(privileged.report).remedy).toContain("--inspect=node");
    expect(await addedTo(workload)).toEqual([]);
    const unpullable = await inspect(workload, "--inspect-image=unreachable.test/node");
    expect(memoryGap(unpullable.report).why).toMatch(/image unreachable.test\/node cannot be pulled: ErrImagePull/);
  });

  test("reads a controller that runs as root, with no more than its capabilities", async (context) => {
    const workload = await patient(context, "factory-healthy", { security: "default", enforce: "baseline" });
    const { report } = await inspect(workload);
    context.expect([report.verdict, itemCounts(report).length], gapsIn(report)).toEqual(["healthy", 4]);
    context.expect((await addedTo(workload)).map((it) => it.securityContext?.capabilities)).toEqual([undefined]);
  });

  test("corrects its guess of a user that only the image knows", async (context) => {
    const workload = await patient(context, "factory-healthy", {
      security: "default",
      kind: "Pod",
      annotations: OLD_KUBELET,
    });
    const { report, stderr } = await inspect(workload);
    context.expect(itemCounts(report), gapsIn(report)).toHaveLength(4);
    context.expect(stderr.match(/as uid \d+/g)).toEqual(["as uid 65532", "as uid 0"]);
  });

  test("refuses a pod with no room unless forced, and has SYS_PTRACE only when asked", async (context) => {
    const edit = ({ containers }) => Object.assign(containers[0], { resources: { limits: { memory: "80Mi" } } });
    const workload = await patient(context, "factory-healthy", { security: "restricted", edit });
    const refused = await inspect(workload);
    context.expect(memoryGap(refused.report).why).toMatch(/limit is 80Mi, .*, and the reader needs/);
    context.expect(await addedTo(workload)).toEqual([]);
    const { report } = await diagnose([...aimAt(workload), "--inspect=privileged", "--force"]);
    context.expect(itemCounts(report), gapsIn(report)).toHaveLength(4);
    context.expect((await addedTo(workload))[0]?.securityContext?.capabilities?.add).toContain("SYS_PTRACE");
  });
});

describe.concurrent("--pid", () => {
  test("names a never-started informer, with or without a log, and asks a cluster only if told to", async (context) => {
    const { expect } = context;
    const prepared = await local(lab, "late-lister");
    const running = prepared.start();
    context.onTestFinished(async () => void (await Promise.all([running.stop(), prepared.remove()])));
    await running.waitForOutput(prepared.patient.shown.log);
    const log = join(lab.tempDir(), "agent.log");
    writeFileSync(log, running.stderr);
    const user = await lab.user({ cluster: allow("get list", "daemonsets.apps") });
    const aim = ["attach", "--pid", String(running.child.pid)];

    for (const files of [[], [log]]) {
      const { report } = await diagnose([...aim, ...files], user);
      expect(report.findings[0]).toMatchObject(NEVER_STARTED);
      expect(report.processes).toMatchObject([{ id: `pid ${running.child.pid}` }]);
    }
    expect(lab.audit(user.name)).toEqual([]);
    await diagnose([...aim, log, "--kubeconfig", user.kubeconfig]);
    await waitFor("a check of the cluster", () => lab.audit(user.name).length > 0);
  });

  test("beside a pod of this machine, reads its memory with no container", async (context) => {
    const workload = await patient(context, "late-informer-awaited", { pprof: false });
    const pid = (await workload.pods())[0]?.status?.containerStatuses?.[0]?.containerID?.replace("process://", "");
    const { report } = await diagnose([...aimAt(workload), "--pid", String(pid)]);
    context.expect(report).toMatchObject({ findings: [NEVER_STARTED], processes: [{ pod: workload.pod }] });
    context.expect(await addedTo(workload)).toEqual([]);
  });
});
