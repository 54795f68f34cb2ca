import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, test } from "vitest";
import { casesIn, diagnose as diagnoseFiles, FIXTURES } from "../inputs/support/diagnose.js";
import { analyzed, commandsIn, printed, printedAndRun, recorded, TEMPLATES, templatesOf } from "./advice-support.js";
import { aimAt, diagnose, lab, parseReport, patient } from "./attach-support.js";
import { configMap, groupOf, heldLease } from "./harness/catalogue/objects.js";
import { allow, local, Running, waitFor } from "./harness/index.js";
import { grant, untilGranted } from "./harness/rbac.js";
import { thirdParty } from "./harness/third-party.js";

const IS_ROOT = process.getuid?.() === 0;
const NAMES_THE_DAEMONSET = { code: 1, stdout: expect.stringMatching(/DaemonSet.*never started/) };

afterAll(() => lab.stop());

/** For faults that the lab's server would take minutes to show a real program. */
const thrice = (message) =>
  [1, 2, 3].map((second) => `E0314 10:00:0${second}.000001       1 reflector.go:147] ${message}\n`).join("");
const listFailure = (error) =>
  thrice(`reflector.go:229: Failed to watch *v1.ConfigMap: failed to list *v1.ConfigMap: ${error}`);

const attached = async (workload) => (await diagnose(aimAt(workload))).report;
const scanned = async ({ namespace }) => (await diagnose(["scan", "-n", namespace])).report;
const untilAdvised = (workload, words) =>
  waitFor(`a command with "${words}"`, async () => {
    const report = await attached(workload);
    return commandsIn(report).some((command) => command.includes(words)) && printed(report, words);
  });

async function grantTo({ onTestFinished }, { namespace, user }, cluster) {
  const roles = grant(`${namespace}-more`, { kind: "User", name: user }, { cluster }, namespace);
  onTestFinished(() => lab.api.delete(...roles));
  await lab.api.apply(...roles);
  await untilGranted(lab.api, user, { cluster }, namespace);
}

describe.concurrent("a command that confirms a finding shows the fault, and not once it is fixed", () => {
  test("a refused watch", async (context) => {
    const workload = await patient(context, "watch-forbidden", { era: "oldest" });
    const canI = printed(await analyzed(await workload.log()), "auth can-i");
    const shell = { blanks: { NAMESPACE: workload.namespace, NAME: "controller" } };
    context.expect((await canI(shell)).stdout).toBe("no\n");

    await grantTo(context, workload, allow("watch", "daemonsets.apps"));
    context.expect((await canI(shell)).stdout).toBe("yes\n");
  });

  test("a dead conversion webhook", async (context) => {
    const workload = await patient(context, "conversion-webhook-dead-streaming", { args: ["--sync-timeout=3s"] });
    const list = await untilAdvised(workload, "kubectl get invoices");
    context.expect(await list()).toMatchObject({ code: 1, stderr: expect.stringContaining("conversion webhook") });

    const withoutWebhook = JSON.stringify({ spec: { conversion: { strategy: "None", webhook: null } } });
    await lab.kubectl([
      "patch",
      "crd",
      `invoices.${groupOf(workload.namespace)}`,
      "--type=merge",
      "-p",
      withoutWebhook,
    ]);
    await waitFor("the list to work", async () => (await list()).stdout.includes("first"));
  });

  test("a dead aggregated API", async (context) => {
    const workload = await patient(context, "aggregated-api-down", { era: "middle" });
    const log = await workload.log();
    const show = async (text) => (await printed(await analyzed(text), "get apiservice")()).stdout;
    context.expect(await show(log)).toMatch(/ False \(/);
    context.expect(await show(log.replaceAll(groupOf(workload.namespace), "storage.lab.test"))).toMatch(/ True /);
  });

  test("a version that is not served", async ({ expect }) => {
    const show = async (version) => {
      const error = `no matches for kind \\"Archive\\" in version \\"storage.lab.test/${version}\\"`;
      const report = await analyzed(thrice(`"Reconciler error" err="${error}" controller="order"`));
      return (await printed(report, "storage.lab.test")()).stdout;
    };
    expect(await show("v2")).not.toContain("Archive");
    expect(await show("v1")).toContain("Archive");
  });

  test("an API server that does not answer", async ({ expect, onTestFinished }) => {
    const { relay } = await lab.relay();
    onTestFinished(() => relay.close());
    const log = `F0314 10:00:01.000001       1 main.go:10] Get "${relay.server}/api/v1/namespaces/shop": context deadline exceeded\n`;
    const ask = printed(await analyzed(log), "/readyz");
    expect(await ask()).toMatchObject({ code: 0, stdout: "ok" });
    relay.freeze();
    expect((await ask()).stderr).toMatch(/timed out|timeout/i);
  });

  test("a server that sheds requests", async ({ expect, onTestFinished }) => {
    const { name, kubeconfig } = await lab.user({ cluster: allow("list", "archives.storage.lab.test") });
    const [apiVersion, metadata] = ["flowcontrol.apiserver.k8s.io/v1", { name }];
    const limited = { nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: { type: "Reject" } };
    const rule = {
      subjects: [{ kind: "User", user: { name } }],
      resourceRules: [{ verbs: ["*"], apiGroups: ["*"], resources: ["*"], clusterScope: true }],
    };
    const manifests = [
      { apiVersion, kind: "PriorityLevelConfiguration", metadata, spec: { type: "Limited", limited } },
      { apiVersion, kind: "FlowSchema", metadata, spec: { priorityLevelConfiguration: { name }, rules: [rule] } },
    ];
    onTestFinished(() => lab.api.delete(...manifests));
    await lab.api.apply(...manifests);

    const log = listFailure("the server has received too many requests and has asked us to try again later");
    const show = printed(await analyzed(log), "dump_priority_levels");
    const rejected = async () => {
      const [header, ...rows] = (await show()).stdout.split("\n").map((line) => line.split(/, */));
      return rows.find(([level]) => level === name)?.[header.indexOf("RejectedRequests")];
    };
    expect(await waitFor("the priority level", rejected)).toBe("0");
    await waitFor("a rejected request", async () => {
      // Even a level with no share lets one request through at a time.
      const list = ["get", "--raw=/apis/storage.lab.test/v1/archives?labelSelector=delay=2s", "--request-timeout=2s"];
      await Promise.all([1, 2].map(() => lab.kubectl(list, { kubeconfig })));
      return Number(await rejected()) > 0;
    });
  });

  test("a slow list, which it must ask for in one piece as an informer does", async ({ expect }) => {
    const log = listFailure("stream error: stream ID 7; INTERNAL_ERROR; received from peer");
    const { code, stderr } = await printed(await analyzed(log.replaceAll("ConfigMap", "LimitRange")), "--chunk-size")();
    expect([code, stderr]).toEqual([0, expect.stringMatching(/real\s+\dm/)]);
    const lists = () => lab.audit("lab-admin").filter(({ objectRef }) => objectRef?.resource === "limitranges");
    await expect.poll(() => lists().map(({ requestURI }) => requestURI)).toContain("/api/v1/limitranges");
  });

  test("an error that fits no code", async ({ expect }) => {
    const list = printed(await analyzed(listFailure("the moon is full")), "--as");
    const as = async (rights) => list({ blanks: { RESOURCE: "configmaps", USER: (await lab.user(rights)).name } });
    expect((await as({})).code).toBe(1);
    expect((await as({ cluster: allow("list", "configmaps") })).code).toBe(0);
  });

  test("a delete that is awaited though it is done", async ({ expect, onTestFinished }) => {
    const namespace = await lab.createNamespace("shop");
    onTestFinished(() => lab.api.delete({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } }));
    const get = printed(await analyzed(" -  kubernetes:core/v1:ConfigMap settings deleted (600s)\n"), "kubectl get");
    const shell = { blanks: { KIND: "ConfigMap", NAME: "settings", NAMESPACE: namespace } };
    expect((await get(shell)).stderr).toContain("NotFound");
    await lab.api.apply(configMap(namespace));
    expect((await get(shell)).code).toBe(0);
  });

  test("a standby, and the way to its leader", async (context) => {
    const workload = await patient(context, "standby-replica");
    const leader = (await workload.pods()).find(({ metadata }) => metadata.name !== workload.pod).metadata.name;
    const lease = await printed(await analyzed(await workload.log()), "get lease")();
    context.expect(lease.stdout).toContain(`holderIdentity: ${leader}_`);

    await waitFor("the leader to work", async () => /Starting workers/.test(await workload.log({ pod: leader })));
    const { code, stdout } = await printed(await attached(workload), "informer-doctor attach")();
    context.expect([code, stdout]).toEqual([0, expect.stringMatching(/^✔ (Started|Healthy)\n/)]);
  });

  test("a lister that misses an object", async (context) => {
    const workload = await patient(context, "late-lister-read");
    const get = printed(await analyzed(await workload.log()), "kubectl get");
    const shell = { blanks: { NAMESPACE: workload.namespace } };
    context.expect((await get(shell)).stdout).toContain("settings");
    await lab.api.delete(configMap(workload.namespace));
    context.expect((await get(shell)).stderr).toContain("NotFound");
  });

  test("lines that are cut before their cause", async (context) => {
    const workload = await patient(context, "factory-list-forbidden");
    const wholeLog = printed(await analyzed(listFailure("configmaps is for...")), "kubectl logs");
    const { code, stdout } = await wholeLog({ blanks: { POD: workload.pod, NAMESPACE: workload.namespace } });
    context.expect([code, stdout]).toEqual([1, expect.stringContaining("forbidden by RBAC")]);
  });

  test("a host that may be another cluster's", async ({ expect }) => {
    const refused = 'Get "https://10.96.0.1:443/api": dial tcp 10.96.0.1:443: connect: connection refused';
    const report = await analyzed(thrice(`cannot start: ${refused}`).replaceAll("reflector.go", "main.go"));
    expect((await printed(report, "get service")()).stdout).toMatch(/^kubernetes +ClusterIP +\d/m);
  });

  test("a binding whose role is missing", async (context) => {
    const rights = { namespaced: allow("list", "secrets") };
    const roles = (namespace) =>
      grant("extra", { kind: "ServiceAccount", name: "controller", namespace }, rights, namespace);
    const workload = await patient(context, "leader-of-two", {
      replicas: 1,
      objects: (namespace) => roles(namespace).slice(1),
    });
    const listRights = printed(await scanned(workload), "can-i --list");
    context.expect(await listRights()).toMatchObject({ code: 0, stdout: expect.not.stringContaining("secrets") });
    await lab.api.apply(...roles(workload.namespace));
    await waitFor("the right to show", async () => (await listRights()).stdout.includes("secrets"));
  });

  test("a deleted ServiceAccount, and its fix", async (context) => {
    const workload = await patient(context, "leader-of-two", { replicas: 1 });
    const metadata = { namespace: workload.namespace, name: "controller" };
    await lab.api.delete({ apiVersion: "v1", kind: "ServiceAccount", metadata });
    const report = await scanned(workload);
    const readLog = printed(report, "kubectl logs");
    await waitFor("a 401 in the log", async () => /Unauthorized/.test((await readLog()).stdout));

    for (const words of ["create serviceaccount", "delete pod"]) {
      context.expect(await printed(report, words)()).toMatchObject({ code: 0 });
    }
    // Or the new pod would stand by until the lease of the old one has expired.
    await lab.kubectl(["delete", "leases", "--all", "-n", workload.namespace]);
    await workload.waitUntilShown();
    context.expect((await attached(workload)).verdict).toBe("healthy");
  });

  test("a lease that its holder no longer renews, and its fix", async (context) => {
    const workload = await patient(context, "factory-healthy");
    const { namespace, pod } = workload;
    // Both are dated back, to spare the minute that the finding waits for.
    const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString().replace("Z", "000Z");
    const spec = { holderIdentity: `${pod}_1f2e`, leaseDurationSeconds: 15, renewTime: minutesAgo(5) };
    await lab.api.apply({ ...heldLease(namespace), spec });
    const started = [
      { op: "replace", path: "/status/containerStatuses/0/state/running/startedAt", value: minutesAgo(9) },
    ];
    const status = `/api/v1/namespaces/${namespace}/pods/${pod}/status`;
    const report = await waitFor("the finding", async () => {
      await lab.api.call("PATCH", status, started, "application/json-patch+json");
      const report = await scanned(workload);
      return report.findings.length > 0 && report;
    });
    context.expect((await printed(report, "get lease")()).stdout).toContain(spec.renewTime);
    context.expect(await printed(report, "delete pod")()).toMatchObject({ code: 0 });
    await workload.waitUntilShown();
    context.expect(workload.pod).not.toBe(pod);
  });

  test("a stream that never ends, by the variable that it names", async ({ expect, onTestFinished }) => {
    const { findings } = await analyzed(recorded("watch-list-stalled-cr0.25"));
    const [, variable, value] = /Set (\w+)=(\w+) in/.exec(findings[0].confirm);
    const { command, kubeconfig, remove } = await local(lab, "watch-list-stalled");
    onTestFinished(remove);
    const running = new Running(command, { env: { ...lab.env(kubeconfig), [variable]: value } });
    onTestFinished(() => running.stop());
    expect(await running.waitForOutput(/Caches are synced|bookmark expired/)).toContain("Caches are synced");
  });

  test("a watched namespace that does not exist, and its fix", async ({ expect, onTestFinished }) => {
    const { command, namespace, remove } = await local(lab, "namespaced-operator");
    const mistyped = `${namespace}-mistyped`;
    onTestFinished(() => lab.api.delete({ apiVersion: "v1", kind: "Namespace", metadata: { name: mistyped } }));
    onTestFinished(remove);
    const watching = command.map((word) => word.replace(`POD_NAMESPACE=${namespace}`, `POD_NAMESPACE=${mistyped}`));
    const record = async () =>
      parseReport(await lab.doctor(["run", "--until-synced", "-o", "json", "--", ...watching]));
    expect(await printed(await record(), "create namespace")()).toMatchObject({ code: 0 });
    expect(await record()).toMatchObject({ verdict: "healthy", findings: [] });
  });

  test("a selector that matches none of Traefik's Ingresses", async ({ expect, onTestFinished }) => {
    const ingress = ["ingress", "unselected", "-n", "default"];
    const created = await lab.kubectl(["create", ...ingress, "--class=other", "--default-backend=web:80"]);
    expect(created).toMatchObject({ code: 0 });
    onTestFinished(async () => void (await lab.kubectl(["delete", ...ingress])));
    const { command, env } = await thirdParty(lab, "traefik", lab.kubeconfig);
    const selector = "--providers.kubernetesingress.labelselector=app=shpo";
    const flags = ["--until-synced", "--fail-on", "warning", "-o", "json"];
    const result = await lab.doctor(["run", ...flags, "--", ...command, selector], { env });
    const report = parseReport(result);
    expect([result.code, report.findings]).toMatchObject([0, [{ code: "scope-empty", severity: "note" }]]);
    expect((await printed(report, "--show-labels")()).stdout).toContain("unselected");
  });

  test("a crash loop with no log, and a pod that leads for life", async (context) => {
    const workload = await patient(context, "oom-during-sync");
    const shell = { blanks: { POD: workload.pod, NAMESPACE: workload.namespace } };
    const loop = await analyzed("    State:          Waiting\n      Reason:       CrashLoopBackOff\n");
    const previousLog = printed(loop, "--previous");
    await waitFor("the log of a run that died", async () =>
      /Waiting for caches/.test((await previousLog(shell)).stdout),
    );
    const standby = await analyzed("I0314 10:00:01.000001       1 leader.go:10] Not the leader. Waiting.\n");
    context.expect((await printed(standby, "get pods")(shell)).stdout).toContain(workload.pod);
  });

  test("a kill during the sync", async (context) => {
    const workload = await patient(context, "oom-during-sync");
    const lastLine = (await workload.log({ previous: true })).trimEnd().split("\n").at(-1);
    const report = await analyzed(`${lastLine}\n    Last State:     Terminated\n      Reason:       OOMKilled\n`);
    const blanks = { POD: workload.pod, NAMESPACE: workload.namespace };
    const { stdout } = await printed(report, "describe pod")({ blanks });
    context.expect(stdout).toMatch(/Reason: +OOMKilled\n.*\n +Started: .+\n +Finished: /);
  });
});

describe.concurrent("a next step settles what the evidence left open", () => {
  test("a container that has not started", async (context) => {
    const edit = ({ containers }) => delete containers[0].command;
    const workload = await patient(context, "factory-healthy", { edit, wait: false });
    const describePod = await untilAdvised(workload, "describe pod");
    context.expect((await describePod()).stdout).toMatch(/Reason: +(ErrImagePull|ImagePullBackOff)/);
  });

  test("attach and run, after a log that shows too little", async (context) => {
    const report = await analyzed(recorded("slow-start-cr0.25"));
    const { name, namespace } = await patient(context, "factory-healthy");
    const attach = printed(report, "informer-doctor attach");
    context.expect((await attach({ blanks: { NAME: name, NAMESPACE: namespace } })).code).toBe(0);

    const { command, remove } = await local(lab, "factory-healthy");
    context.onTestFinished(remove);
    const { code, stdout } = await printed(report, "informer-doctor run")({ blanks: { COMMAND: command.join(" ") } });
    context.expect([code, stdout]).toEqual([0, expect.stringContaining("DaemonSet")]);
  });

  test("the proof that a fix has worked", async (context) => {
    // Its slow list keeps it unsynced for a while after the fix.
    const rights = { cluster: allow("list watch", "pods", "nodes", "services") };
    const workload = await patient(context, "slow-start", { rights, args: ["--list-delay=20s"] });
    await workload.waitForLog(/archives.* is forbidden/);
    await grantTo(context, workload, allow("list watch", "archives.storage.lab.test"));
    const { code, stdout } = await (await untilAdvised(workload, "--until-healthy"))();
    context.expect([code, stdout]).toEqual([0, expect.stringMatching(/^✔ (Started|Healthy)\n/)]);
  });

  test("a look inside a local process", async ({ expect, onTestFinished }) => {
    const { start, remove } = await local(lab, "late-informer-awaited");
    onTestFinished(remove);
    const running = start();
    onTestFinished(() => running.stop());
    await running.waitForOutput(/Waiting for caches/);
    const look = printed(await analyzed(running.stderr), "--pid");
    expect(await look({ blanks: { PID: running.child.pid } })).toMatchObject(NAMES_THE_DAEMONSET);
  });

  test.runIf(IS_ROOT)("a look inside a pod, from its log or from attach", async (context) => {
    const workload = await patient(context, "late-informer-awaited", { security: "restricted", pprof: false });
    const blanks = { NAME: workload.name, NAMESPACE: workload.namespace };
    const looks = [
      printed(await analyzed(await workload.log()), "--inspect"),
      await untilAdvised(workload, "--inspect"),
    ];
    for (const look of looks) context.expect(await look({ blanks })).toMatchObject(NAMES_THE_DAEMONSET);
  });

  test("why, after a good start, and what why itself prints", async ({ expect, onTestFinished }) => {
    const { start, patient, namespace, remove } = await local(lab, "queue-selector");
    onTestFinished(remove);
    const running = start();
    onTestFinished(() => running.stop());
    await running.waitForOutput(patient.shown.log);
    const pid = ["--pid", `${running.child.pid}`];
    const why = printed((await diagnose(["attach", ...pid])).report, "informer-doctor why");
    const { code, stdout } = await why({ blanks: { TYPE: "cm", NAME: "web", NAMESPACE: namespace } });
    expect([code, stdout]).toEqual([1, expect.stringContaining("its selector is tier=gold")]);

    const about = async (name) => (await diagnose(["why", `cm/${name}`, "-n", namespace, ...pid])).report;
    expect((await printed(await about("web"), "--show-labels")()).stdout).toContain("tier=tin");
    expect((await printed(await about("vip"), "describe")()).stdout).toMatch(/Name: +vip/);
  });

  test("the line that requested a lister", async ({ expect, onTestFinished }) => {
    const { command, remove } = await local(lab, "late-lister-silent");
    onTestFinished(remove);
    const report = parseReport(await lab.doctor(["run", "--until-synced", "-o", "json", "--", ...command]));
    const { stdout } = await printed(report, "--locate")({ blanks: { COMMAND: command.join(" ") } });
    expect(stdout).toMatch(/requested at \w+\.go:\d+/);
  });

  test("a dump from pprof", async ({ expect, onTestFinished }) => {
    const { start, urls, remove } = await local(lab, "late-informer-awaited");
    onTestFinished(remove);
    const running = start();
    onTestFinished(() => running.stop());
    await running.waitForOutput(/Waiting for caches/);
    const download = printed(await analyzed(running.stderr), "debug/pprof");
    const shell = { blanks: { PORT: new URL(urls.pprof).port }, cwd: lab.tempDir() };
    await waitFor("the dump to show the fault", async () => {
      expect((await download(shell)).code).toBe(0);
      const { report } = await diagnose(["analyze", join(shell.cwd, "dump.txt")]);
      return report.findings[0]?.code === "informer-never-started";
    });
  });

  test.runIf(IS_ROOT).for([
    { security: "default", enforce: "baseline" },
    { security: "restricted", enforce: "restricted" },
  ])("a dump by SIGQUIT, where Pod Security enforces $enforce", async (options, context) => {
    const workload = await patient(context, "late-informer-awaited", { ...options, pprof: false });
    const sendSigquit = await untilAdvised(workload, "kubectl debug");
    // A dump from a start's first two seconds is not taken to show a stall.
    await sleep(3000);
    context.expect(await sendSigquit()).toMatchObject({ code: 0 });
    const report = await waitFor("the next attach to find the dump", async () => {
      const report = await attached(workload);
      return report.runs.some(({ dump }) => dump) ? report : undefined;
    });
    context.expect(report.findings[0]?.code).toBe("informer-never-started");
  });
});

/** In run-ci.test.ts, which takes the second from its report. */
const RUN_BY_THE_SHAKE_TEST = [
  "kubectl informer-doctor run --shake -- COMMAND",
  "kubectl informer-doctor run --until-synced --delay daemonsets.apps=3s -- COMMAND",
];

/** The lab's node has no exec, and no JVM. */
const NOT_RUN = ["kubectl exec POD -n NAMESPACE -c CONTAINER -- jstack 1 > dump.txt"];

test("the tests above have run every command that the source can print", () => {
  const covered = new Set([...printedAndRun, ...RUN_BY_THE_SHAKE_TEST, ...NOT_RUN].flatMap(templatesOf));
  const needsRoot = ({ pieces }) => /kubectl debug|--inspect/.test(pieces.join(""));
  expect(TEMPLATES.length).toBeGreaterThan(10);
  expect(TEMPLATES.filter((template) => !covered.has(template) && (IS_ROOT || !needsRoot(template)))).toEqual([]);
});

test("no fixture is advised a command that the search of the source overlooks", () => {
  const cases = ["recorded", "field"].flatMap((folder) => casesIn(join(FIXTURES, folder)));
  const commands = new Set(cases.flatMap(({ files }) => commandsIn(diagnoseFiles(files))));
  expect(commands.size).toBeGreaterThan(5);
  expect([...commands].filter((command) => templatesOf(command).length === 0)).toEqual([]);
});
