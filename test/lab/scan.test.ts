import { join } from "node:path";
import { afterAll, test } from "vitest";
import { diagnose, gapsIn, lab, parseReport, patient } from "./attach-support.js";
import { allow, deployCrowd, output, printingContainer, run, workloadManifest } from "./harness/index.js";

afterAll(() => lab.stop());

test.concurrent("a cluster: one row for each workload, broken first, with a command that works", async (context) => {
  const { expect } = context;
  const [healthy, broken] = await Promise.all([
    patient(context, "leader-of-two"),
    patient(context, "manager-list-forbidden", { sidecar: true }),
  ]);
  const web = { containers: [printingContainer("web", "GET /index.html 200\n")] };
  await lab.api.apply(workloadManifest("Deployment", { namespace: healthy.namespace, name: "web" }, web));
  await lab.kubectl(["rollout", "status", "deploy/web", "-n", healthy.namespace]);

  const saved = join(lab.tempDir(), "evidence");
  const { report, code } = await diagnose(["scan", "-A", "--save", saved]);
  // Other tests' patients are in the same cluster.
  const rows = report.processes.filter(({ namespace }) =>
    [healthy.namespace, broken.namespace].includes(namespace ?? ""),
  );
  expect(code).toBe(1);
  expect(rows).toMatchObject([
    { namespace: broken.namespace, workload: "deploy/orders", container: "manager", verdict: "broken" },
    { namespace: healthy.namespace, workload: "deploy/orders", pod: healthy.pod, verdict: "healthy" },
  ]);
  expect((await diagnose(["analyze", saved])).report).toEqual(report);

  const { stdout } = await lab.doctor(["scan", "-A", "--kubeconfig", lab.kubeconfig], { env: { COLUMNS: "400" } });
  const [command = ""] = stdout.match(new RegExp(`kubectl informer-doctor attach .* -n ${broken.namespace} .*`)) ?? [];
  const details = await run(["sh", "-c", `${command} -o json`], { env: lab.env("/nonexistent") });
  expect(parseReport(details).findings[0]).toMatchObject({ code: "rbac-forbidden", process: rows[0]?.id });
});

test.concurrent("one dead APIService that stalls several controllers is shown once", async (context) => {
  const first = await patient(context, "aggregated-api-down");
  const crowd = await deployCrowd(lab, { deployments: 3, log: await first.log().then((log) => () => log) });
  context.onTestFinished(() => crowd.remove());
  const { stdout, code } = await lab.doctor(["scan", "-n", crowd.namespace]);
  context.expect(code).toBe(1);
  context
    .expect(stdout.match(/deploy\/app-\d/g))
    .toEqual(context.expect.arrayContaining(["deploy/app-0", "deploy/app-2"]));
  context.expect(stdout.match(/aggregated-api-down, /g), stdout).toHaveLength(1);
});

test.concurrent("a pod whose log cannot be read is a gap, and the rest is reported", async (context) => {
  const workload = await patient(context, "factory-list-forbidden");
  const { namespace, pod } = workload;
  await lab.api.apply(
    workloadManifest("Pod", { namespace, name: "closed" }, { containers: [printingContainer("c", "")] }),
  );
  await lab.kubectl(["wait", "--for=condition=Ready", "pod/closed", "-n", namespace, "--timeout=2m"]);
  const oneLog = allow("get", "pods/log").map((rule) => ({ ...rule, resourceNames: [pod] }));
  const user = await lab.user({ namespaced: [...allow("get list", "pods"), ...oneLog] }, namespace);
  const { report } = await diagnose(["scan", "-n", namespace], user);
  context.expect(report.processes).toMatchObject([{ pod, verdict: "broken" }]);
  context.expect(report.gaps).toContainEqual({
    what: `the log of ${namespace}/closed`,
    why: context.expect.stringContaining("forbidden"),
    harmless: false,
  });
});

test.concurrent("a fault that only a dump shows is found through the port that the pod declares", async (context) => {
  const { namespace } = await patient(context, "started-before-request", { pprof: true });
  const { report } = await diagnose(["scan", "-n", namespace]);
  context.expect(report.findings[0]).toMatchObject({ code: "informer-never-started" });
});

test.concurrent("silent pods are found by their lease and their binding, and judged by the cluster's objects", async ({
  expect,
  onTestFinished,
}) => {
  const namespace = await lab.createNamespace("silent");
  onTestFinished(() => lab.api.delete({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } }));
  const kubectl = (line: string) => output([lab.info.kubectl, "-n", namespace, ...line.split(" ")], { env: lab.env() });
  for (const name of ["unbound", "orphan", "watcher", "web"]) {
    const spec = { serviceAccountName: name, containers: [printingContainer("main", "hello\n")] };
    await lab.api.apply({ apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace, name } });
    await lab.api.apply(workloadManifest("Pod", { namespace, name }, spec));
  }
  for (const name of ["unbound", "orphan"]) {
    const spec = { holderIdentity: `${name}_1f2e` };
    await lab.api.apply({ apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: { namespace, name }, spec });
  }
  const accounts = (...names: string[]) => names.map((name) => `--serviceaccount=${namespace}:${name}`).join(" ");
  await kubectl("create role watcher --verb=watch --resource=pods");
  await kubectl(`create rolebinding watcher --role=watcher ${accounts("watcher")}`);
  await kubectl(`create rolebinding left-over --role=gone ${accounts("unbound", "watcher", "web")}`);
  await kubectl("wait --for=condition=Ready pod --all --timeout=2m");
  await kubectl("delete serviceaccount orphan web");

  const { report, code } = await diagnose(["scan", "-n", namespace]);
  expect(report.processes.map(({ pod, verdict }) => `${pod} ${verdict}`).sort()).toEqual([
    "orphan broken",
    "unbound broken",
    "watcher inconclusive",
  ]);
  expect([code, report.findings.map(({ code }) => code).sort()]).toEqual([1, ["rbac-forbidden", "unauthorized"]]);

  const user = await lab.user(
    { namespaced: allow("get list", "pods", "pods/log", "leases.coordination.k8s.io") },
    namespace,
  );
  const fewer = await diagnose(["scan", "-n", namespace], user);
  expect([fewer.code, fewer.report.processes.length, fewer.report.findings]).toEqual([3, 2, []]);
  expect(gapsIn(fewer.report)).toMatch(/leases outside.*\n.*clusterrolebindings.*\n.*serviceaccounts/);
  expect(new Set(lab.audit(user.name).map(({ verb }) => verb))).toEqual(new Set(["get", "list"]));
});

test.concurrent("an empty result says what was searched", async ({ expect, onTestFinished }) => {
  const crowd = await deployCrowd(lab, { deployments: 1, log: () => "serving on :80\n" });
  onTestFinished(() => crowd.remove());
  const { stdout } = await lab.doctor(["scan", "-n", crowd.namespace], { env: { COLUMNS: "400" } });
  expect(stdout).toContain(`Looked at 1 workload in namespace ${crowd.namespace} for a Lease,`);
  expect((await lab.doctor(["scan", "-n", "nowhere"])).stdout).toContain("No pod is running in namespace nowhere.");
});
