import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { commandsIn } from "../lab/advice-support.js";
import { aimAt, diagnose, gapsIn, lab } from "../lab/attach-support.js";
import { type DeployOptions, type Running, run, type Workload, waitFor } from "../lab/harness/index.js";
import { CLEAN_UP_ARGUMENTS, memoryGap, NEVER_STARTED, podsAnnounced, readerPods } from "../lab/node-route-support.js";
import { deployOnGuest, guestShell, SLOW_MS } from "./cluster.js";
import { startGuest } from "./guest.js";

const LEVELS = ["privileged", "baseline", "restricted"] as const;
/** An emulated kubelet can be silent for longer than the default. */
const PATIENTLY = "--request-timeout=2m";
const NO_LOG = ["--logtostderr=false", "--log_file=/dev/null"];

let guest: Running | undefined;
let shell: (command: string) => Promise<string>;

beforeAll(async () => {
  guest = await startGuest(lab);
  shell = await guestShell(lab);
});
afterAll(async () => {
  await guest?.stop(0);
  await lab.stop();
});

const setYama = (scope: number) => shell(`sysctl -w kernel.yama.ptrace_scope=${scope}`);
const attach = (workload: Workload, ...flags: string[]) => diagnose([...aimAt(workload), PATIENTLY, ...flags]);
const podOf = async (workload: Workload) => (await workload.pods())[0];
const addedTo = async (workload: Workload) => (await podOf(workload)).spec.ephemeralContainers?.length ?? 0;
const restartsOf = async (workload: Workload) => (await podOf(workload)).status.containerStatuses[0].restartCount;
const inShell = (command: string) => run(["bash", "-o", "pipefail", "-c", command], { env: lab.env() });
const limitedTo = (memory) => (spec) => Object.assign(spec.containers[0], { resources: { limits: { memory } } });

async function patient(name: string, options?: DeployOptions): Promise<Workload> {
  const workload = await deployOnGuest(lab, name, options);
  onTestFinished(() => workload.remove());
  return workload;
}

function expectFault({ report }): void {
  expect(report.findings[0], gapsIn(report)).toMatchObject(NEVER_STARTED);
}

/** Every reader holds SYS_PTRACE and DAC_OVERRIDE alone, which no other process of the guest does. */
async function untilNoReaderRuns(): Promise<void> {
  const isGone = async () => !/CapEff:\s+0*80002$/m.test(await shell("cat /proc/[0-9]*/status || true"));
  await waitFor("the reader's process to end", isGone, SLOW_MS);
}

describe.for([0, 1])("Yama at %i", (yama) => {
  beforeAll(() => setYama(yama));

  describe.for(LEVELS)("Pod Security %s", (level) => {
    let workload: Workload;
    beforeAll(async () => {
      const security = level === "baseline" ? "default" : "restricted";
      const edit = (spec) => level === "baseline" && Object.assign(spec, { securityContext: { runAsUser: 0 } });
      const enforce = level === "privileged" ? undefined : level;
      workload = await deployOnGuest(lab, "late-lister-silent", { security, enforce, edit });
      return () => workload.remove();
    });

    test("--inspect", async () => {
      const result = await attach(workload, "--inspect");
      if (yama === 0) expectFault(result);
      else {
        for (const { code, report } of [result, await attach(workload, "--inspect")]) {
          expect(code).toBe(3);
          expect(memoryGap(report).why).toContain("ptrace_scope is 1");
          expect(memoryGap(report).remedy).toContain("--inspect=node");
          expect(commandsIn(report).filter((command) => command.endsWith("--inspect"))).toEqual([]);
        }
      }
      expect(await addedTo(workload)).toBe(1);
    });

    test("--inspect=privileged", async () => {
      const result = await attach(workload, "--inspect=privileged");
      if (level === "privileged") return expectFault(result);
      expect(memoryGap(result.report).why).toMatch(/^Pod Security refused/);
      expect(memoryGap(result.report).remedy).toContain("--inspect=node");
    });

    test("--inspect=node", async () => {
      const before = await addedTo(workload);
      expectFault(await attach(workload, "--inspect=node"));
      expect([await addedTo(workload), await restartsOf(workload)]).toEqual([before, 0]);
      expect(await readerPods(lab, "kube-system")).toEqual([]);
    });
  });
});

describe("with Yama at 0", () => {
  beforeAll(() => setYama(0));

  test("a pod with kubebuilder's limit has room", async () => {
    const workload = await patient("manager-healthy", { edit: limitedTo("128Mi") });
    const { report } = await attach(workload, "--inspect");
    expect([memoryGap(report), report.verdict], gapsIn(report)).toEqual([undefined, "healthy"]);
    const isOver = async () => (await podOf(workload)).status.ephemeralContainerStatuses[0].state.terminated;
    expect(await waitFor("the reader to end", isOver, SLOW_MS)).toMatchObject({ exitCode: 0 });
    expect(await restartsOf(workload)).toBe(0);
  });

  test("a full pod survives, and is read from the node; if forced, the report says that it died", async () => {
    const args = ["--list-delay=1h", "--hoard-mib=232"];
    const workload = await patient("slow-start", { args, edit: limitedTo("256Mi") });
    const isFull = async () => {
      const status = await shell("cat /proc/$(pidof patient)/status || true");
      return Number(/^RssAnon:\s+(\d+) kB/m.exec(status)?.[1]) > 232 * 1024;
    };
    await waitFor("the pod to fill up", isFull, SLOW_MS);
    expect(memoryGap((await attach(workload, "--inspect")).report).why).toContain("the pod's memory limit is 256Mi");
    expect(memoryGap((await attach(workload, "--inspect=node")).report)).toBeUndefined();
    expect([await addedTo(workload), await restartsOf(workload)]).toEqual([0, 0]);

    const { code, report } = await attach(workload, "--inspect", "--force");
    expect([code === 0, memoryGap(report)?.why]).toEqual([false, expect.stringContaining("OOM-killed")]);
  });

  test("in a shared PID namespace, a container is not blamed for its neighbour", async () => {
    const edit = (spec) => {
      spec.containers.push({ ...spec.containers[0], name: "neighbour", args: ["--scenario=factory"], ports: [] });
      spec.shareProcessNamespace = true;
    };
    const workload = await patient("late-lister-silent", { edit });
    for (const route of ["--inspect", "--inspect=node"]) {
      expectFault(await attach(workload, "-c", "manager", route));
      const { report } = await attach(workload, "-c", "neighbour", route);
      expect([report.verdict, report.findings], gapsIn(report)).toEqual(["healthy", []]);
    }
  });
});

describe("with Yama at 1", () => {
  beforeAll(() => setYama(1));

  test("a privileged controller is read by an unconfined reader", async () => {
    const edit = (spec) => Object.assign(spec.containers[0], { securityContext: { privileged: true } });
    const workload = await patient("late-lister-silent", { security: "default", edit });
    expect(memoryGap((await attach(workload, "--inspect")).report).remedy).toContain("--inspect=node");
    expect(await addedTo(workload)).toBe(0);
    const result = await attach(workload, "--inspect=node");
    expectFault(result);
    expect(result.stderr).toContain("unconfined by AppArmor");
    expectFault(await attach(workload, "--inspect=privileged"));
  });

  test("why looks through the node", async () => {
    const { namespace } = await patient("late-lister-silent", { enforce: "restricted" });
    const [{ metadata }] = (await lab.api.get(`/apis/apps/v1/namespaces/${namespace}/daemonsets`)).items;
    const aim = [`daemonset/${metadata.name}`, "-n", namespace, "--controller", "pod/orders"];
    const result = await diagnose(["why", ...aim, "--inspect=node", PATIENTLY]);
    expectFault(result);
    expect([podsAnnounced(result.stderr).length, await readerPods(lab, "kube-system")]).toEqual([1, []]);
  });

  test("scan settles its rows with one reader, and the command that it prints works", async () => {
    for (const name of ["late-lister-silent", "factory-healthy"]) await patient(name, { args: NO_LOG, wait: false });
    const { stdout, stderr } = await lab.doctor(["scan", "-A", "-l", "app=orders", "--inspect=node", PATIENTLY]);
    expect(stdout).toContain("1 broken, 1 healthy");
    expect([podsAnnounced(stderr).length, await readerPods(lab, "kube-system")]).toEqual([1, []]);
    const [command] = /kubectl informer-doctor attach .*/.exec(stdout) ?? [];
    expect(await inShell(command)).toMatchObject({ code: 1, stdout: expect.stringContaining("never started") });
  });

  test("Ctrl-C leaves nothing behind, and the guide's command removes what a killed run left", async () => {
    const workload = await patient("late-informer-awaited");
    const start = async (sign: RegExp) => {
      const doctor = lab.startDoctor([
        ...aimAt(workload),
        "--inspect=node",
        "--until-healthy",
        "--timeout=0",
        PATIENTLY,
      ]);
      await waitFor(
        () => `${sign} in ${doctor.stderr}`,
        () => sign.test(doctor.stderr),
        SLOW_MS,
      );
      return doctor;
    };
    for (const sign of [/Creating pod/, /never started/]) {
      const doctor = await start(sign);
      doctor.signal("SIGINT");
      await doctor.done;
      expect(await readerPods(lab, "kube-system")).toEqual([]);
      await untilNoReaderRuns();
    }
    const killed = await start(/never started/);
    expect(await shell("cat /proc/[0-9]*/status || true")).toMatch(/CapEff:\s+0*80002$/m);
    killed.signal("SIGKILL");
    await untilNoReaderRuns();
    expect(await readerPods(lab, "kube-system")).toHaveLength(1);
    await lab.kubectl(CLEAN_UP_ARGUMENTS);
    expect(await readerPods(lab, "kube-system")).toEqual([]);
  });

  const underShell = ({ containers: [container] }) =>
    Object.assign(container, { command: ["sh", "-c", '"$@"; exit $?', "sh", ...container.command] });
  const asUser = (spec) => Object.assign(spec.securityContext, { runAsUser: 65532 });

  test.for([
    ["under sh -c, at baseline", { security: "default", enforce: "baseline", edit: underShell }],
    ["as a known user, at restricted", { enforce: "restricted", edit: asUser }],
  ])("the printed SIGQUIT command gives a dump %s", async ([, options]) => {
    const workload = await patient("late-informer-awaited", { ...options, pprof: false });
    const command = commandsIn((await attach(workload)).report).find((one) => one.includes("QUIT"));
    expect(await inShell(command)).toMatchObject({ code: 0 });
    await waitFor("the restart", async () => (await restartsOf(workload)) > 0, SLOW_MS);
    expect((await attach(workload)).report.findings[0]?.code).toBe("informer-never-started");
  });

  test("it is not printed for kubebuilder's own manifest, whose user the runtime does not report", async () => {
    const workload = await patient("late-informer-awaited", { enforce: "restricted", pprof: false });
    const commands = commandsIn((await attach(workload)).report);
    expect(commands.filter((one) => /QUIT|--inspect/.test(one))).toEqual([expect.stringMatching(/--inspect$/)]);
  });
});

// It cannot be lowered again without a reboot, so this comes last.
test("with Yama at 3 no route works, and none is advised", async () => {
  await setYama(3);
  const workload = await patient("late-lister-silent");
  for (const route of ["--inspect", "--inspect=privileged", "--inspect=node"]) {
    const { code, report } = await attach(workload, route);
    expect([code, memoryGap(report).why]).toEqual([3, expect.stringContaining("ptrace_scope is 3")]);
    expect(memoryGap(report).remedy).not.toContain("--inspect");
  }
  expect(await addedTo(workload)).toBe(1);
});
