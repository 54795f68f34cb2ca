import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { describe, test } from "vitest";
import { diagnose, lab, patient } from "./attach-support.js";
import { allow, local, waitFor } from "./harness/index.js";

/** A type that nothing else in the shared lab may watch by name. */
async function newType({ onTestFinished }) {
  const id = randomUUID().slice(0, 6).replace(/^\d/, "x");
  const [group, short] = [`${id}.lab.test`, `g${id}`];
  const names = { kind: `Gadget${id}`, plural: `gadget${id}s`, shortNames: [short] };
  const schema = { openAPIV3Schema: { type: "object" } };
  const name = `${names.plural}.${group}`;
  await lab.api.apply({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name },
    spec: { group, names, scope: "Namespaced", versions: [{ name: "v1", served: true, storage: true, schema }] },
  });
  onTestFinished(async () => void (await lab.kubectl(["delete", "crd", name, "--wait=false"])));
  const create = (namespace: string) =>
    lab.api.apply({ apiVersion: `${group}/v1`, kind: names.kind, metadata: { namespace, name: "web" } });
  return { ...names, name, group, short, create };
}

describe.concurrent("why finds", () => {
  test("a type as kubectl does, and the one workload that may watch it, or else lists them", async (context) => {
    const { expect } = context;
    const type = await newType(context);
    const namespace = await lab.createNamespace("objects");
    await type.create(namespace);
    const why = (spelling: string, ...more: string[]) => ["why", `${spelling}/web`, "-n", namespace, ...more];
    await waitFor("discovery", async () => /found no workload/.test((await lab.doctor(why(type.short))).stderr));

    const rights = { cluster: allow("get list watch", "configmaps", "services", "deployments.apps", type.name) };
    const first = await patient(context, "queue-quiet", { rights });
    const spellings = [type.short, type.kind, type.name, `${type.plural}.v1.${type.group}`];
    for (const { report } of await Promise.all(spellings.map((spelling) => diagnose(why(spelling))))) {
      expect(report.object).toMatchObject({ resource: expect.stringContaining(type.plural), namespace, name: "web" });
      expect(report.processes).toMatchObject([{ namespace: first.namespace }]);
    }

    const second = await patient(context, "queue-quiet", { rights });
    const { code, stderr } = await lab.doctor(why(type.short));
    const commands = stderr.split("\n").filter((line) => line.startsWith("kubectl informer-doctor why"));
    expect([code, commands.length]).toEqual([2, 2]);
    const words = commands.find((line) => line.includes(second.namespace)).split(" ");
    expect((await diagnose(words.slice(2))).report.processes).toMatchObject([{ namespace: second.namespace }]);
  });

  test("near matches for a missing type or object", async (context) => {
    const { namespace, target } = await patient(context, "queue-quiet");
    const errorOf = async (...args: string[]) => {
      const { code, stdout, stderr } = await lab.doctor(["why", ...args, "--controller", `${namespace}/${target}`]);
      context.expect([code, stdout]).toEqual([2, ""]);
      return stderr;
    };
    context.expect(await errorOf("confgmap/web")).toMatch(/no resource type "confgmap"; did you mean configmaps\?/);
    context.expect(await errorOf("cm", "wbe", "-n", namespace)).toMatch(/"wbe" not found .*did you mean web\?/);
    context.expect(await errorOf("cm/web", "-n", "default")).toMatch(/one of that name with -n /);
  });
});

test.concurrent("of a Secret, the server is asked nothing", async (context) => {
  const { namespace, target } = await patient(context, "queue-quiet");
  const { name, kubeconfig } = await lab.user({ cluster: allow("get list watch", "pods", "pods/log", "secrets") });
  const { report } = await diagnose(["why", "secret/tls", "-n", namespace, "--controller", target], { kubeconfig });
  await lab.doctor(["__complete", "why", "-n", namespace, "secret/"], { kubeconfig });
  context.expect(report.object).toMatchObject({ resource: "secrets", name: "tls" });
  const resources = lab.audit(name).map(({ objectRef }) => objectRef?.resource);
  context.expect([resources.includes("pods"), resources.includes("secrets")]).toEqual([true, false]);
});

test.concurrent("why --pid reads a local controller, and its saved evidence gives the same answer", async (context) => {
  const controller = await local(lab, "queue-selector");
  const running = controller.start();
  context.onTestFinished(() => running.stop().then(() => controller.remove()));
  await running.waitForOutput(controller.patient.shown.log);
  const saved = join(lab.tempDir(), "evidence");
  const args = ["why", "cm/web", "-n", controller.namespace, "--pid", String(running.child.pid), "--save", saved];
  const { code, report } = await diagnose(args);
  context.expect([code, report.findings[0]?.code]).toEqual([1, "object-out-of-scope"]);
  context.expect(report.object.steps.find(({ result }) => result === "no").text).toMatch(/tier=gold.*tier=tin/);
  context.expect((await diagnose(["analyze", saved])).report).toEqual(report);
});
