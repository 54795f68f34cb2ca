import { afterAll, describe, type TestContext, test } from "vitest";
import { aimAt, diagnose, lab, parseReport, patient } from "./attach-support.js";
import { SERVICE_ACCOUNT } from "./harness/admission.js";
import { allow, freePort, local, patientNamed, Running, waitFor } from "./harness/index.js";
import { grant } from "./harness/rbac.js";

afterAll(() => lab.stop());

const untilHealthy = (args: string[]) => lab.startDoctor([...args, "--until-healthy", "-o", "json"]);
const silence = ({ containers: [container] }) => container.command.unshift("/bin/sh", "-c", 'exec "$@" 2>&-', "sh");

async function grantDaemonSets(context: TestContext, { namespace }) {
  const account = { kind: "ServiceAccount", name: SERVICE_ACCOUNT, namespace } as const;
  const fix = grant(`${namespace}-fix`, account, { cluster: allow("list watch", "daemonsets.apps") }, namespace);
  await lab.api.apply(...fix);
  context.onTestFinished(() => lab.api.delete(...fix));
}

describe.concurrent("kube-scheduler through --url, with no log", () => {
  async function startScheduler(context: TestContext, { rights = undefined, server = lab.info.server } = {}) {
    const port = await freePort();
    const open = "--authorization-always-allow-paths=/metrics,/readyz,/readyz/*,/debug/*";
    const args = ["--bind-address=127.0.0.1", `--secure-port=${port}`, open];
    const prepared = await local(lab, "scheduler-healthy", { rights, args, verbosity: 4 });
    const kubeconfig = lab.kubeconfigFor({ token: await lab.token(prepared.namespace, SERVICE_ACCOUNT) }, server);
    // client-go takes 45 s to notice a server that has stopped, unless these say otherwise.
    const pings = { HTTP2_READ_IDLE_TIMEOUT_SECONDS: "1", HTTP2_PING_TIMEOUT_SECONDS: "3" };
    const running = new Running(prepared.command, { env: { ...lab.env(kubeconfig), ...pings } });
    context.onTestFinished(async () => void (await Promise.all([running.stop(), prepared.remove()])));
    return { running, aim: ["attach", "--url", `https://127.0.0.1:${port}`, "--endpoint-insecure"] };
  }

  test.for(["freeze", "close"] as const)(
    "is healthy, and no longer after its API server's %s",
    async (end, context) => {
      const { relay } = await lab.relay();
      if (end === "freeze") context.onTestFinished(() => relay.close());
      const { running, aim } = await startScheduler(context, { server: relay.server });
      context.expect((await untilHealthy(aim).done).code).toBe(0);
      await relay[end]();
      await running.waitForOutput(/client connection lost|backing off/);
      const { code, stdout } = await diagnose(aim);
      context.expect(code, stdout).not.toBe(0);
    },
  );

  test("is not healthy with every watch refused", async (context) => {
    const { cluster = [] } = patientNamed("scheduler-healthy").rights;
    const rights = { cluster: cluster.map((rule) => ({ ...rule, verbs: rule.verbs.filter((it) => it !== "watch") })) };
    const { running, aim } = await startScheduler(context, { rights });
    await running.waitForOutput(/cannot watch resource .{1,2}pods/);
    const { code, stdout } = await diagnose(aim);
    context.expect(code, stdout).not.toBe(0);
  });
});

describe.concurrent("--until-healthy", () => {
  test("waits for the RBAC fix to reach a silent pod", async (context) => {
    const workload = await patient(context, "factory-list-forbidden", { pprof: true, edit: silence, wait: false });
    const waiting = untilHealthy(aimAt(workload));
    await waiting.waitForOutput(/\((rbac-forbidden|sync-stalled)\)/);
    await grantDaemonSets(context, workload);
    const result = await waiting.done;
    context.expect([result.code, parseReport(result).findings]).toEqual([0, []]);
  });

  test("waits for the same fix by a process's memory", async (context) => {
    const prepared = await local(lab, "factory-list-forbidden");
    const running = prepared.start();
    context.onTestFinished(async () => void (await Promise.all([running.stop(), prepared.remove()])));
    await running.waitForOutput(/is forbidden/);
    const waiting = untilHealthy(["attach", "--pid", String(running.child.pid)]);
    await waiting.waitForOutput(/informer DaemonSet: (syncing|failing)/);
    await grantDaemonSets(context, prepared);
    context.expect((await waiting.done).code).toBe(0);
    context.expect(running.stderr).toMatch(/Caches are synced/);
  });

  test.for(["--url", "--pid"])("goes on across a restart, by %s", async (way, context) => {
    const prepared = await local(lab, "started-before-request");
    const script = 'trap "kill \\$!" USR1; "$@" & wait; wait; "$@" --scenario=factory';
    const running = new Running(["/bin/sh", "-c", script, "sh", ...prepared.command], {
      env: lab.env(prepared.kubeconfig),
    });
    context.onTestFinished(async () => void (await Promise.all([running.stop(), prepared.remove()])));
    const waiting = untilHealthy(["attach", way, way === "--url" ? prepared.urls.pprof : String(running.child.pid)]);
    await waiting.waitForOutput(/\(informer-never-started\)/);
    running.child.kill("SIGUSR1");
    const result = await waiting.done;
    context.expect([result.code, parseReport(result).findings]).toEqual([0, []]);
  });

  test("goes with a rollout from a broken pod to its fixed successor", async (context) => {
    const workload = await patient(context, "late-informer-awaited");
    const waiting = untilHealthy(aimAt(workload));
    await waiting.waitForOutput(/\(informer-never-started\)/);
    const patch = [{ op: "add", path: "/spec/template/spec/containers/0/args/-", value: "--scenario=factory" }];
    await lab.kubectl(["patch", workload.target, "-n", workload.namespace, "--type=json", "-p", JSON.stringify(patch)]);
    const report = parseReport(await waiting.done);
    context.expect(report).toMatchObject({ verdict: "healthy", findings: [], processes: [{}] });
    context.expect(report.processes[0]?.pod).not.toBe(workload.pod);
  });

  test("takes no healthy old pod for proof while a rollout cannot make the new one", async (context) => {
    const workload = await patient(context, "factory-healthy");
    const kubectl = (...args: string[]) => lab.kubectl([...args, "-n", workload.namespace]);
    await kubectl("patch", workload.target, "-p", '{"spec": {"template": {"spec": {"runtimeClassName": "absent"}}}}');
    const waiting = untilHealthy(aimAt(workload));
    await waiting.waitForOutput(/the rollout of deploy\/orders has not finished/);
    await waitFor("the report to be shown", () => /: done/.test(waiting.stderr));
    waiting.signal("SIGINT");
    context.expect((await waiting.done).code).toBe(3);
  });
});
