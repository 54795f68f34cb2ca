import { afterAll, describe, test } from "vitest";
import { aimAt, diagnose, gapsIn, lab, parseReport, patient } from "./attach-support.js";
import { daemonSet } from "./harness/catalogue/objects.js";
import { allow, NODE_NAME, waitFor } from "./harness/index.js";
import { untilGranted } from "./harness/rbac.js";
import { GUIDE, memoryGap, NEVER_STARTED, podsAnnounced, readerPods } from "./node-route-support.js";

afterAll(() => lab.stop());

const RESTRICTED = { security: "restricted", enforce: "restricted", pprof: false } as const;
const ATTACH_RIGHTS = allow("get list", "pods", "pods/log", "events", "deployments.apps", "replicasets.apps");

/** A namespace for one test's readers. */
async function readers() {
  const namespace = await lab.createNamespace("readers");
  const flags = ["--inspect=node", "--inspect-namespace", namespace];
  return { namespace, flags, pods: () => readerPods(lab, namespace) };
}

const isIn = (phase: string) => (pod) => pod.status?.phase === phase;

describe.skipIf(process.getuid?.() !== 0).concurrent("--inspect=node", () => {
  test("reads a restricted pod with a tight limit, by the guide's role, and leaves nothing", async (context) => {
    const { expect } = context;
    const edit = ({ containers }) => Object.assign(containers[0], { resources: { limits: { memory: "80Mi" } } });
    const workload = await patient(context, "late-lister-silent", { ...RESTRICTED, edit });
    const user = await lab.user({ namespaced: ATTACH_RIGHTS }, workload.namespace);
    const inspect = () => diagnose([...aimAt(workload), "--inspect=node", "--inspect-namespace=informer-doctor"], user);

    const refused = await inspect();
    expect([refused.code, memoryGap(refused.report).why]).toEqual([3, expect.stringMatching(/^RBAC .* delete pods/)]);
    const input = /```yaml\n(.*?)```/s.exec(GUIDE)?.[1]?.replace("USER", user.name);
    expect(await lab.kubectl(["apply", "-f", "-"], { input })).toMatchObject({ code: 0 });
    await untilGranted(lab.api, user.name, { namespaced: allow("create", "pods") }, "informer-doctor");
    const account = "/api/v1/namespaces/informer-doctor/serviceaccounts/default";
    await waitFor(account, async () => (await lab.api.send("GET", account)).status === 200);

    const { report, stderr } = await inspect();
    expect(report.findings[0], gapsIn(report)).toMatchObject(NEVER_STARTED);
    expect(stderr).toMatch(/^Creating pod informer-doctor\/\S+ on node lab-node: .* hostPID/);
    expect(await readerPods(lab, "informer-doctor")).toEqual([]);
    expect((await workload.pods())[0]?.spec?.ephemeralContainers).toBeUndefined();
    const writes = await waitFor("the audit log", () => {
      const events = lab
        .audit(user.name)
        .filter(({ stage, objectRef }) => stage === "ResponseComplete" && objectRef?.resource === "pods");
      const found = events.filter(({ verb }) => !["get", "list", "watch"].includes(verb));
      return found.at(-1)?.verb === "delete" && found;
    });
    expect(writes.map(({ verb, requestURI }) => [verb, requestURI.includes("dryRun=All")])).toEqual([
      ["create", true],
      ["create", false],
      ["delete", false],
    ]);
  });

  test("has no more power than it needs, is deleted on Ctrl-C, and exits when its command is killed", async (context) => {
    const { expect } = context;
    const [workload, { flags, pods }] = [await patient(context, "late-informer-awaited", RESTRICTED), await readers()];
    const start = async () => {
      const doctor = lab.startDoctor([...aimAt(workload), ...flags, "--until-healthy", "-o", "json"]);
      context.onTestFinished(() => doctor.stop());
      await doctor.waitForOutput(/never started/);
      return doctor;
    };

    const interrupted = await start();
    const [{ spec }] = await pods();
    expect(spec).toMatchObject({ nodeName: NODE_NAME, hostPID: true, activeDeadlineSeconds: 1800 });
    expect([spec.volumes, spec.hostNetwork, spec.containers[0].resources.limits.memory]).toEqual([
      undefined,
      undefined,
      "256Mi",
    ]);
    expect(spec.containers[0].securityContext).toEqual({
      runAsUser: 0,
      runAsGroup: 0,
      runAsNonRoot: false,
      capabilities: { drop: ["ALL"], add: ["SYS_PTRACE", "DAC_OVERRIDE"] },
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      seccompProfile: { type: "RuntimeDefault" },
    });
    interrupted.signal("SIGINT");
    const result = await interrupted.done;
    expect(parseReport(result).findings[0]).toMatchObject(NEVER_STARTED);
    expect([podsAnnounced(result.stderr).length, await pods()]).toEqual([1, []]);

    (await start()).signal("SIGKILL");
    await waitFor("the reader to exit", async () => (await pods()).some(isIn("Succeeded")));
  });

  test("serves why and --follow, each with one pod", async (context) => {
    const { expect } = context;
    const [workload, { flags, pods }] = [await patient(context, "late-informer-awaited", RESTRICTED), await readers()];
    const { namespace, target } = workload;
    await lab.api.apply(daemonSet(namespace));
    const why = ["why", `daemonset/${daemonSet(namespace).metadata.name}`, "-n", namespace, "--controller", target];
    for (const command of [why, [...aimAt(workload), "--follow"]]) {
      const { report, stderr } = await diagnose([...command, ...flags]);
      expect(report.findings[0], gapsIn(report)).toMatchObject(NEVER_STARTED);
      expect([podsAnnounced(stderr).length, await pods()]).toEqual([1, []]);
    }
  });

  test("says what stood in the way, and leaves nothing: Pod Security, an image", async (context) => {
    const { expect } = context;
    const [workload, { flags, pods }] = [await patient(context, "factory-healthy", RESTRICTED), await readers()];
    const refused = await diagnose([...aimAt(workload), "--inspect=node", "--inspect-namespace", workload.namespace]);
    expect(memoryGap(refused.report)).toMatchObject({
      why: expect.stringMatching(/^Pod Security refused/),
      remedy: expect.stringContaining("--inspect-namespace"),
    });
    expect([refused.code, podsAnnounced(refused.stderr)]).toEqual([3, []]);
    const { report } = await diagnose([...aimAt(workload), ...flags, "--inspect-image=unreachable.test/node"]);
    expect([memoryGap(report).why, await pods()]).toEqual([expect.stringContaining("cannot be pulled"), []]);
  });

  test("as an ephemeral container does, tells apart the containers that share their processes", async (context) => {
    const edit = (spec) => {
      const args = ["--scenario=factory"];
      spec.containers.push({ ...spec.containers[0], name: "neighbour", args, ports: [], readinessProbe: undefined });
      spec.shareProcessNamespace = true;
    };
    const workload = await patient(context, "late-lister-silent", { ...RESTRICTED, edit });
    for (const route of [(await readers()).flags, ["--inspect"]]) {
      const look = async (name: string) => (await diagnose([...aimAt(workload), "-c", name, ...route])).report;
      const [own, neighbour] = await Promise.all([look("manager"), look("neighbour")]);
      context.expect(own.findings[0], gapsIn(own)).toMatchObject(NEVER_STARTED);
      context.expect([neighbour.verdict, neighbour.findings], gapsIn(neighbour)).toEqual(["healthy", []]);
    }
  });

  test("settles the rows of a scan with one reader", async (context) => {
    const { expect } = context;
    const { flags, pods } = await readers();
    const quiet = {
      pprof: false,
      kind: "Pod",
      args: ["--logtostderr=false", "--log_file=/dev/null"],
      wait: false,
    } as const;
    const label = ["-A", "-l", "test=node-route"];
    for (const name of ["late-lister-silent", "factory-healthy"]) {
      const { namespace } = await patient(context, name, quiet);
      await lab.kubectl(["label", "pod/orders", "-n", namespace, "test=node-route"]);
      await lab.kubectl(["wait", "--for=condition=Ready", "pod/orders", "-n", namespace]);
    }
    const verdicts = ({ report }) => report.processes.map(({ verdict }) => verdict).sort();
    expect(verdicts(await diagnose(["scan", ...label]))).toEqual(["inconclusive", "inconclusive"]);
    const settled = await diagnose(["scan", ...label, ...flags]);
    expect(verdicts(settled), gapsIn(settled.report)).toEqual(["broken", "healthy"]);
    expect([podsAnnounced(settled.stderr).length, await pods()]).toEqual([1, []]);
  });
});
