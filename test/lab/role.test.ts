import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { parseAllDocuments } from "yaml";
import type { Manifest } from "./harness/api.js";
import { local, openLab, run, waitFor } from "./harness/index.js";

const lab = await openLab();
afterAll(() => lab.stop());

async function admitted(rights = undefined) {
  const patient = await local(lab, "leader-of-two", { rights });
  onTestFinished(() => patient.remove());
  const refused = () =>
    lab
      .audit(patient.user)
      .flatMap(({ responseStatus, objectRef }) => (responseStatus?.code === 403 ? objectRef.resource : []));
  const run = (format: string) =>
    lab.doctor(["run", "--as", patient.user, "--until-synced", "-o", format, "--", ...patient.command]);
  return { ...patient, refused, run };
}

const rolesIn = (yaml: string) => parseAllDocuments(yaml).map((document) => document.toJS());

test("under the least role alone the same run is healthy, and without any one of its resources it is refused", async () => {
  const first = await admitted();
  const { stdout, code } = await first.run("role");
  expect(code).toBe(0);
  expect(await lab.kubectl(["apply", "--dry-run=server", "-f", "-"], { input: stdout })).toMatchObject({ code: 0 });
  const roles = rolesIn(stdout);
  const without = (left?: string) => {
    const rulesOf = (wanted: string) =>
      roles
        .flatMap(({ kind, rules }) => (kind === wanted ? rules : []))
        .map((rule) => ({ ...rule, resources: rule.resources.filter((resource) => resource !== left) }))
        .filter(({ resources }) => resources.length > 0);
    return { cluster: rulesOf("ClusterRole"), namespaced: rulesOf("Role") };
  };
  const resources = roles.flatMap(({ rules }) => rules.flatMap((rule) => rule.resources));
  const audited = lab.audit(first.user).flatMap(({ objectRef }) => objectRef?.resource ?? []);
  expect(new Set(resources)).toEqual(new Set(audited));
  expect(resources).toEqual(expect.arrayContaining(["leases", "deployments"]));

  const audit = join(lab.tempDir(), "audit.log");
  writeFileSync(
    audit,
    lab
      .audit(first.user)
      .map((event) => `${JSON.stringify(event)}\n`)
      .join(""),
  );
  const fromAudit = await lab.doctor([audit, "-o", "role"]);
  expect(
    rolesIn(fromAudit.stdout).map(({ rules }) => rules),
    fromAudit.stderr,
  ).toEqual(roles.map(({ rules }) => rules));

  const second = await admitted(without());
  expect(JSON.parse((await second.run("json")).stdout)).toMatchObject({ verdict: "healthy", findings: [] });
  expect(second.refused()).toEqual([]);

  await Promise.all(
    resources.map(async (resource) => {
      const { start, refused } = await admitted(without(resource));
      const running = start();
      onTestFinished(() => void running.signal("SIGKILL"));
      await waitFor(`${resource} to be refused`, () => refused().includes(resource.split("/")[0]));
    }),
  );
});

describe.concurrent("a program works under its role alone", () => {
  /** Records the script as an administrator, and gives a user who has the role that comes of it. */
  async function underRoleOf(script: (namespace: string) => string, prepare = (_namespace: string): Manifest[] => []) {
    const namespace = await lab.createNamespace("role");
    await lab.api.apply(...prepare(namespace));
    const command = ["sh", "-ec", script(namespace)];
    const { stdout: text, stderr } = await lab.doctor(["run", "--no-inspect", "-o", "role", "--", ...command]);
    const rulesOf = (wanted: string) => rolesIn(text).flatMap(({ kind, rules }) => (kind === wanted ? rules : []));
    const rights = { cluster: rulesOf("ClusterRole"), namespaced: rulesOf("Role") };
    if (text === "") throw new Error(stderr);
    const user = await lab.user(rights, namespace);
    const sh = (line: string) => run(["sh", "-ec", line], { env: lab.env(user.kubeconfig) });
    const may = async (what: string) => (await sh(`kubectl auth can-i -n ${namespace} ${what}`)).code === 0;
    return { text, rights, user, namespace, sh, may, again: () => sh(script(namespace)) };
  }
  const configMap = (namespace: string) => ({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "app", namespace },
  });

  test("that impersonates: it may act as those it named, and do nothing itself", async ({ expect }) => {
    const { again, may, user, rights } = await underRoleOf(
      (namespace) => `kubectl get --raw /api/v1/secrets --as kim --as-group system:masters --as-uid 7 >/dev/null
        kubectl create --raw /api/v1/namespaces/${namespace}/secrets -f /dev/null --as system:serviceaccount:${namespace}:default 2>&1 | grep -q "cannot create"`,
    );
    expect(await again()).toMatchObject({ code: 0 });
    const others = [
      "list secrets",
      "impersonate users/jo",
      "impersonate groups/dev",
      "impersonate serviceaccounts/other",
    ];
    expect(await Promise.all(others.map(may))).toEqual([false, false, false, false]);

    // An audit log gives a role only to a controller, so the same user also opens a watch.
    await lab.kubectl(["get", "--raw", "/api/v1/pods?limit=500&resourceVersion=0"], { kubeconfig: user.kubeconfig });
    const audit = join(lab.tempDir(), "audit.log");
    writeFileSync(
      audit,
      lab
        .audit(user.name)
        .map((event) => `${JSON.stringify(event)}\n`)
        .join(""),
    );
    const { stdout } = await lab.doctor([audit, "--client", user.name, "-o", "role"]);
    const granted = rolesIn(stdout)
      .flatMap(({ rules }) => rules)
      .filter(({ resources }) => resources[0] !== "pods");
    expect(granted).toEqual([...rights.cluster, ...rights.namespaced]);
  });

  test("that applies an object which existed: it may create it too", async ({ expect }) => {
    const { again, namespace } = await underRoleOf(
      (namespace) =>
        `echo '${JSON.stringify(configMap(namespace))}' | kubectl apply --server-side --validate=false -f -`,
      (namespace) => [configMap(namespace)],
    );
    await lab.api.delete(configMap(namespace));
    expect(await again()).toMatchObject({ code: 0, stdout: "configmap/app serverside-applied\n" });
  });

  test("that opens a WebSocket to a pod: it has the create that Kubernetes 1.35 asks for", async ({ expect }) => {
    const exec = fileURLToPath(new URL("clients/exec.mjs", import.meta.url));
    const { again, may } = await underRoleOf((namespace) => `${process.execPath} ${exec} ${namespace} none`);
    expect((await again()).stdout).toContain("404");
    expect(await may("create pods --subresource exec")).toBe(true);
  });

  test("that reads one lease and renews another: it may not write the first", async ({ expect }) => {
    const lease = (namespace: string, name: string) => ({
      apiVersion: "coordination.k8s.io/v1",
      kind: "Lease",
      metadata: { name, namespace },
    });
    const path = (namespace: string) => `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;
    const leases = (namespace: string) => [lease(namespace, "theirs"), lease(namespace, "own")];
    const reads = (namespace: string) => `kubectl get --raw ${path(namespace)}/theirs`;
    const renews = (namespace: string) =>
      `${reads(namespace)}; kubectl get --raw ${path(namespace)}/own | kubectl replace --raw ${path(namespace)}/own -f -`;
    for (const script of [reads, renews]) {
      const { again, may } = await underRoleOf(script, leases);
      expect(await again()).toMatchObject({ code: 0 });
      expect([await may("update leases/theirs"), await may("create leases")]).toEqual([false, script === renews]);
    }
  });

  test("that watches everywhere and writes in one namespace: the rule in the comment lets it write in another", async ({
    expect,
  }) => {
    const label = (namespace: string) => `kubectl patch configmap app -n ${namespace} -p '{"data":{"seen":"yes"}}'`;
    const { again, sh, text, rights, namespace } = await underRoleOf(
      (namespace) =>
        `kubectl get --raw '/api/v1/configmaps?watch=1&timeoutSeconds=1&labelSelector=none'; ${label(namespace)}`,
      (namespace) => [configMap(namespace)],
    );
    const other = await lab.createNamespace("role");
    await lab.api.apply(configMap(other));
    expect(await again()).toMatchObject({ code: 0 });
    const patch = `kubectl auth can-i patch configmaps -n ${other}`;
    expect([(await sh(patch)).code, text]).toEqual([1, expect.stringContaining("will be refused")]);
    const offered = rolesIn([...text.matchAll(/^# {3}(.*\n)/gm)].map(([, line]) => line).join(""))[0];
    const { kubeconfig } = await lab.user({ ...rights, cluster: [...offered, ...rights.cluster] }, namespace);
    expect(await run(["sh", "-ec", patch], { env: lab.env(kubeconfig) })).toMatchObject({ code: 0 });
  });
});
