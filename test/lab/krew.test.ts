import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createReadStream, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, delimiter, join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { archiveName, executableName, hostPlatform, PLATFORMS } from "../../krew/platforms.js";
import packageJson from "../../package.json" with { type: "json" };
import { CODES } from "../../src/rules/index.js";
import { BROKEN_LOG, HEALTHY_LOG } from "../cli/pastes.js";
import { tar, zip } from "../inputs/support/archives.js";
import { deploy, local, openLab, output, PROJECT_ROOT, Running, run, tool, type Workload } from "./harness/index.js";

const lab = await openLab();
const release = lab.tempDir();
const manifest = join(release, "informer-doctor.yaml");
const downloads = createServer(({ url = "" }, response) =>
  createReadStream(join(release, basename(url))).pipe(response),
);

beforeAll(async () => {
  await once(downloads.listen(0, "127.0.0.1"), "listening");
  const baseUrl = `http://127.0.0.1:${(downloads.address() as AddressInfo).port}/download`;
  await output(["npm", "run", "build:krew", "--", "--out", release, "--base-url", baseUrl], { cwd: PROJECT_ROOT });
  await Promise.all([tool("krew"), tool("validate-krew-manifest"), tool("actionlint")]);
});

afterAll(async () => {
  downloads.close();
  await lab.stop();
});

/** Someone with an empty home, and nothing on PATH but kubectl and krew's own directory. */
function krewUser(variables: NodeJS.ProcessEnv = {}) {
  const home = lab.tempDir();
  const root = join(home, ".krew");
  const bin = lab.tempDir();
  symlinkSync(lab.info.kubectl, join(bin, "kubectl"));
  const PATH = [join(root, "bin"), bin].join(delimiter);
  const env = { ...lab.env(), HOME: home, KREW_ROOT: root, KREW_NO_UPGRADE_CHECK: "1", PATH, ...variables };
  return {
    home,
    root,
    env,
    krew: async (...args: string[]) => output([await tool("krew"), ...args], { env }),
    kubectl: (args: string[], options: { input?: string; cwd?: string; env?: NodeJS.ProcessEnv } = {}) =>
      run([join(bin, "kubectl"), ...args], { ...options, env: { ...env, ...options.env } }),
  };
}

function filesUnder(directory: string): string[] {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
}

const codesIn = (json: string): string[] => JSON.parse(json).findings.map(({ code }: { code: string }) => code);

test("actionlint passes on the workflows", async () => {
  const result = await run([await tool("actionlint")], { cwd: PROJECT_ROOT });
  expect(result).toMatchObject({ code: 0, stdout: "" });
});

test("krew's validator accepts the manifest, and downloads every archive from the address given", async () => {
  const { env } = krewUser();
  symlinkSync(await tool("krew"), join(env.PATH.split(delimiter)[1] ?? "", "kubectl-krew"));
  const result = await run([await tool("validate-krew-manifest"), "-manifest", manifest], { env });
  expect(result.code, result.stderr).toBe(0);
  expect(parse(readFileSync(manifest, "utf8")).spec.shortDescription.length).toBeLessThanOrEqual(50);
});

/** The first bytes of ELF, Mach-O and PE files, up to their machine type. */
const HEADERS: Record<string, RegExp> = {
  linux_amd64: /^7f454c46.{28}3e00/,
  linux_arm64: /^7f454c46.{28}b700/,
  darwin_amd64: /^cffaedfe07000001/,
  darwin_arm64: /^cffaedfe0c000001/,
  windows_amd64: /^4d5a.*504500006486/,
};

test.for(PLATFORMS)("krew installs the archive for $os on $arch", async (platform) => {
  const { root, krew } = krewUser({ KREW_OS: platform.os, KREW_ARCH: platform.arch });
  await krew("install", "--manifest", manifest, "--archive", join(release, archiveName(platform)));
  const store = join(root, "store/informer-doctor", `v${packageJson.version}`);
  expect(readdirSync(store).sort()).toEqual(["LICENSE", "THIRD_PARTY_LICENSES", executableName(platform)]);
  expect(readFileSync(join(store, "THIRD_PARTY_LICENSES"), "utf8")).toMatch(
    /^Bun .*relink.*GNU LIBRARY GENERAL PUBLIC LICENSE.*GNU LESSER GENERAL PUBLIC LICENSE.*^@kubernetes\/client-node .*^yargs /ms,
  );
  const header = readFileSync(join(root, "bin", executableName(platform))).toString("hex", 0, 512);
  expect(header).toMatch(HEADERS[`${platform.os}_${platform.arch}`] as RegExp);
});

/** The fault lies behind several reads' worth of lines that hardly compress. */
const LONG_LOG =
  randomBytes(3_000_000)
    .toString("hex")
    .replace(/.{200}/g, '{"msg":"$&"}\n') + BROKEN_LOG;
const BUNDLE = {
  "bundle/cluster-resources/pods/logs/shop/orders-0/manager.log": LONG_LOG,
  "bundle/cluster-resources/pods/logs/shop/stock-0/manager.log": HEALTHY_LOG,
};
const PACKED = {
  "manager.log": () => LONG_LOG,
  "manager.log.gz": () => gzipSync(LONG_LOG),
  "powershell.log": () => Buffer.from(`\ufeff${LONG_LOG}`, "utf16le"),
  "bundle.tar": () => tar(BUNDLE),
  "bundle.tar.gz": async () => gzipSync(await tar(BUNDLE)),
  "bundle.zip": () => zip(BUNDLE),
};

describe("installed by krew, with no Node on PATH", () => {
  const { home, root, env, krew, kubectl } = krewUser();
  const doctor: typeof kubectl = (args, options) => kubectl(["informer-doctor", ...args], options);
  let workload: Workload;

  beforeAll(async () => {
    // krew uninstalls only once it has an index, which it would clone from the internet. An empty one will do.
    mkdirSync(join(root, "index/default/.git"), { recursive: true });
    await krew("install", "--manifest", manifest, "--archive", join(release, archiveName(hostPlatform())));
    workload = await deploy(lab, "source-start-blocked");
    return () => workload.remove();
  });

  test("kubectl finds it", async () => {
    expect((await run(["/bin/sh", "-c", "command -v node"], { env })).stdout).toBe("");
    expect((await kubectl(["plugin", "list"])).stdout).toContain(join(root, "bin/kubectl-informer_doctor"));
    expect((await doctor(["--version"])).stdout).toBe(`${packageJson.version}\n`);
  });

  test.for([
    { args: [], code: 1 },
    ...["json", "yaml", "markdown", "html", "junit", "rbac"].map((format) => ({ args: ["-o", format], code: 1 })),
    { args: ["--help"], code: 0 },
    { args: ["explain"], code: 0 },
    { args: ["explain", CODES[0]], code: 0 },
    { args: ["no-such.log"], code: 2 },
  ])("given a paste and $args, it answers as the Node build does", async ({ args, code }) => {
    const options = { input: BROKEN_LOG };
    expect(await doctor(args, options)).toEqual({ ...(await lab.doctor(args, options)), code });
  });

  test.for(Object.keys(PACKED))("it reads %s as the Node build does", async (name) => {
    const file = join(lab.tempDir(), name);
    writeFileSync(file, await PACKED[name]());
    const result = await doctor([file, "-o", "json"]);
    expect(codesIn(result.stdout)).toEqual(["rbac-forbidden"]);
    expect(result).toEqual(await lab.doctor([file, "-o", "json"]));
  });

  test("it diagnoses a paste, whatever .env and bunfig.toml say", async () => {
    const cwd = lab.tempDir();
    writeFileSync(join(cwd, ".env"), "FORCE_COLOR=1\n");
    writeFileSync(join(cwd, "bunfig.toml"), 'preload = ["./preload.js"]\n');
    writeFileSync(join(cwd, "preload.js"), 'console.error("preloaded");\n');
    const result = await doctor([], { cwd, input: BROKEN_LOG, env: { FORCE_COLOR: undefined, NO_COLOR: undefined } });
    expect(result).toMatchObject({ code: 1, stdout: expect.stringContaining("rbac-forbidden"), stderr: "" });
    expect(result.stdout).not.toContain("\u001b");
  });

  test("a closed pipe ends it quietly", async () => {
    const running = new Running([join(root, "bin/kubectl-informer_doctor")], { env, input: BROKEN_LOG });
    running.child.stdout?.destroy();
    expect(await running.done).toMatchObject({ code: 1, stderr: "" });
  });

  test("it attaches with a client certificate, and gets a dump through a port-forward", async () => {
    expect(readFileSync(lab.kubeconfig, "utf8")).toContain("client-certificate");
    const { code, stdout, stderr } = await doctor([workload.target, "-n", workload.namespace, "-o", "json"]);
    expect(code, stderr).toBe(1);
    expect(codesIn(stdout)).toContain("source-start-blocked");
    const forwarded = lab.audit("lab-admin").filter(({ objectRef }) => objectRef?.subresource === "portforward");
    expect(forwarded.map(({ objectRef }) => objectRef?.namespace)).toContain(workload.namespace);
  });

  test("it records a local program", async () => {
    const patient = await local(lab, "watch-forbidden");
    onTestFinished(() => patient.remove());
    const args = ["run", "-o", "json", "--timeout", "15s", "--", ...patient.command];
    const { code, stdout, stderr } = await doctor(args, { env: { KUBECONFIG: patient.kubeconfig } });
    expect(code, stderr).toBe(1);
    expect(codesIn(stdout)).toContain("rbac-forbidden");
  });

  test("it passes on a list that is larger than an HTTP/2 window", async () => {
    const { namespace } = workload;
    const data = { noise: randomBytes(700_000).toString("base64") };
    const names = Array.from({ length: 12 }, (_, index) => `large-${index}`);
    // Of a Kind that no patient caches, since other tests share the lab.
    const path = `/apis/apps/v1/namespaces/${namespace}/controllerrevisions`;
    for (const name of names) await lab.api.call("POST", path, { metadata: { name }, revision: 1, data });
    const list = join(lab.tempDir(), "list.json");
    const script = `kubectl get --raw ${path} > ${list}`;
    await doctor(["run", "--timeout", "2m", "--", "/bin/sh", "-c", script]);
    const { items } = JSON.parse(readFileSync(list, "utf8"));
    expect(items.filter((item) => item.data?.noise === data.noise)).toHaveLength(names.length);
  });

  test("it scans", async () => {
    const { stdout } = await doctor(["scan", "-n", workload.namespace, "-o", "json"]);
    expect(JSON.parse(stdout).processes).toMatchObject([{ id: expect.stringContaining(workload.pod) }]);
  });

  test("kubectl completes namespaces and workloads, once the caveat's link is made", async () => {
    const link = /^ *ln -s .*$/m.exec(parse(readFileSync(manifest, "utf8")).spec.caveats)?.[0] ?? "false";
    await output(["/bin/sh", "-c", link], { env: { KREW_ROOT: root } });
    onTestFinished(() => rmSync(join(root, "bin/kubectl_complete-informer_doctor")));
    const complete = async (...words: string[]) =>
      (await kubectl(["__complete", "informer-doctor", ...words])).stdout.split("\n");
    expect(await complete("explain", "rb")).toEqual(["rbac-forbidden", ":4", ""]);
    expect(await complete("scan", "-n", "")).toEqual(expect.arrayContaining(["kube-system", workload.namespace]));
    expect(await complete("-n", workload.namespace, "deploy/")).toContain(`deploy/${workload.name}`);
    expect(await complete("-n", workload.namespace, workload.target, "-c", "")).toEqual(["manager", ":4", ""]);
    expect(await complete("attach", "-n", workload.namespace, "")).toEqual(
      expect.arrayContaining(["sts/", workload.pod]),
    );
  });

  test("uninstalling leaves nothing", async () => {
    expect(filesUnder(home)).toContain("kubectl-informer_doctor");
    await krew("uninstall", "informer-doctor");
    expect(filesUnder(home)).toEqual([]);
  });
});
