import { fileURLToPath } from "node:url";
import { beforeAll, describe, test, vi } from "vitest";
import { allow, freePort, openLab, run } from "./harness/index.js";
import { fromConda } from "./harness/tools.js";

const lab = await openLab();
const script = (name: string) => fileURLToPath(new URL(`clients/${name}`, import.meta.url));
const commands = { Node: [process.execPath, script("informer.mjs")], Python: [] as string[] };
let namespace: string;
// Those that wait for a dead watch are idle nearly all the time.
vi.setConfig({ maxConcurrency: 8 });

beforeAll(async () => {
  commands.Python = [await fromConda("python", ["python=3.12", "python-kubernetes=35.0.0"]), script("watcher.py")];
  namespace = await lab.createNamespace("clients");
  await lab.api.apply({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "app", namespace } });
});

const granted = async (verbs: string) => {
  const rights = verbs ? allow(verbs, "configmaps", "looms.mill.example") : allow("get", "pods");
  return (await lab.user({ namespaced: rights }, namespace)).kubeconfig;
};
const configMaps = () => ["", "configmaps", namespace];

const FAULTS = [
  { code: "rbac-forbidden", kubeconfig: () => granted(""), args: configMaps },
  {
    code: "kind-not-served",
    kubeconfig: () => granted("list watch"),
    args: () => ["mill.example", "looms", namespace],
  },
  { code: "list-rejected", kubeconfig: () => granted("list watch"), args: () => [...configMaps(), "spec.colour=red"] },
  { code: "unauthorized", kubeconfig: async () => lab.kubeconfigFor({ token: "wrong" }), args: configMaps },
  {
    code: "apiserver-unreachable",
    kubeconfig: async () => lab.kubeconfigFor({ token: "any" }, `https://127.0.0.1:${await freePort()}`),
    args: configMaps,
  },
];

async function report(args: string[], options) {
  const { stdout, stderr } = await lab.doctor([args[0], "-o", "json", ...args.slice(1)], options);
  if (stdout === "") throw new Error(stderr);
  return JSON.parse(stdout);
}

const codesOf = ({ verdict, findings }) => [verdict, ...findings.map(({ code }) => code)];

describe.concurrent.for(["Node", "Python"] as const)("a controller in %s", (language) => {
  test.for(FAULTS)("$code shows in its log", async (fault, { expect }) => {
    const { stdout, stderr } = await run([...commands[language], ...fault.args()], {
      env: lab.env(await fault.kubeconfig()),
    });
    const found = await report(["analyze", "-"], { input: stderr + stdout });
    expect(codesOf(found), stderr).toEqual(["broken", fault.code]);
  });

  test.for(FAULTS.slice(0, 3))("$code shows through run", async (fault, { expect }) => {
    const options = { kubeconfig: await fault.kubeconfig(), env: { SILENT: "1" } };
    const found = await report(["run", "--", ...commands[language], ...fault.args()], options);
    expect(codesOf(found)).toEqual(["broken", fault.code]);
    expect(found.findings[0].fix).toContain("Then restart it");
  });

  test("is healthy once what -o rbac makes of its log is applied", async ({ expect }) => {
    const account = language.toLowerCase();
    await lab.api.apply({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name: account, namespace } });
    const kubeconfig = lab.kubeconfigFor({ token: await lab.token(namespace, account) });
    const command = [...commands[language], ...configMaps()];
    const { stderr } = await run(command, { env: lab.env(kubeconfig) });
    const { stdout: input } = await lab.doctor(["analyze", "-", "-o", "rbac"], { input: stderr });
    expect(await lab.kubectl(["apply", "-f", "-"], { input })).toMatchObject({ code: 0 });
    const mayWatch = () => lab.kubectl(["auth", "can-i", "watch", "configmaps", "-n", namespace], { kubeconfig });
    await expect.poll(async () => (await mayWatch()).code, { timeout: 60_000 }).toBe(0);
    expect(codesOf(await report(["run", "--until-synced", "--", ...command], { kubeconfig }))).toEqual(["healthy"]);
  });
});

const DEAD = ["broken", "cache-stale"];
const WATCHES = [
  { mode: "times-out", recorded: DEAD, audited: DEAD },
  // The server sees only that the client is gone, as when the program closes the watch.
  { mode: "is-cut", recorded: DEAD, audited: ["healthy"] },
  { mode: "closes", recorded: ["healthy"], audited: ["healthy"] },
  { mode: "loops", recorded: ["healthy"], audited: ["healthy"] },
].flatMap((watch) => ["Node", "Python"].map((language) => ({ language, ...watch })));

test.concurrent.for(WATCHES)(
  "in $language, a watch that $mode is $recorded",
  async (watch, { expect, onTestFinished }) => {
    const { language, mode, recorded, audited } = watch;
    const user = await lab.user({ namespaced: allow("get list watch", "configmaps") }, namespace);
    const { relay, kubeconfig } = await lab.relay();
    const command = [
      commands[language][0],
      script(language === "Node" ? "goes-on.mjs" : "goes-on.py"),
      mode,
      namespace,
    ];
    const doctor = lab.startDoctor(["run", "--no-inspect", "--as", user.name, "-o", "json", "--", ...command], {
      kubeconfig,
    });
    onTestFinished(async () => {
      doctor.signal("SIGHUP");
      await relay.close();
    });
    if (mode === "is-cut") {
      await doctor.waitForOutput(/watching/);
      relay.dropConnections();
    }
    await doctor.waitForOutput(/went on for 17/);
    doctor.signal("SIGINT");
    const { stdout, stderr } = await doctor.done;
    expect(codesOf(JSON.parse(stdout)), stderr).toEqual(recorded);
    const input = lab
      .audit(user.name)
      .map((event) => `${JSON.stringify(event)}\n`)
      .join("");
    expect(codesOf(await report(["analyze", "-"], { input }))).toEqual(audited);
  },
);
