import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { ERAS, local, openLab, PROJECT_ROOT, Running, run } from "./harness/index.js";

const lab = await openLab();
afterAll(() => lab.stop());

const node = (...args) => [process.execPath, "--import=tsx", ...args];
const harnessScript = (code) =>
  node("--input-type=module", "-e", `import * as harness from "./test/lab/harness/index.ts"; ${code}`);

function isRunning(pid) {
  try {
    return !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

async function descendants(root) {
  const { stdout } = await run(["sh", "-c", "cat /proc/[0-9]*/stat"]);
  const table = [...stdout.matchAll(/^(\d+) \((.*)\) \S (\d+)/gm)].map(([, pid, name, parent]) => ({
    pid,
    name,
    parent,
  }));
  const below = (pid) => table.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid)]);
  return below(String(root));
}

test("a lab, even a paused one, goes with the process that started it", async () => {
  const script = `
    const lab = await harness.startLab();
    await harness.deploy(lab, "factory-healthy");
    lab.pauseApiServer();
    const { code } = await lab.kubectl(["get", "--raw=/readyz", "--request-timeout=1s"]);
    console.log(JSON.stringify({ dir: lab.info.dir, code }));`;
  const owner = new Running(harnessScript(script), { cwd: PROJECT_ROOT });
  onTestFinished(() => owner.stop());
  const { dir, code } = JSON.parse((await owner.waitForOutput(/^\{.*\}$/m))[0]);
  expect(code).toBe(1);
  const started = await descendants(owner.child.pid);
  expect(started.map(({ name }) => name)).toEqual(expect.arrayContaining(["kube-apiserver", "lab-etcd", "patient"]));

  owner.signal("SIGKILL");
  await vi.waitFor(() => expect(started.filter(({ pid }) => isRunning(pid))).toEqual([]), { timeout: 60_000 });
  await vi.waitFor(() => expect(existsSync(dir)).toBe(false), { timeout: 60_000 });
});

test("a missing tool fails with a line that says how to get it", async () => {
  // A copy of the harness has a cache of its own, an empty one.
  const root = lab.tempDir();
  const copy = join(root, "test", "lab");
  await run(["sh", "-c", `mkdir -p "${copy}" && cp -R test/lab/harness "${copy}" && cp package.json "${root}"`], {
    cwd: PROJECT_ROOT,
  });
  const script = `
    const { tool } = await import("${copy}/harness/tools.ts");
    for (const name of ["kube-apiserver", "krew"]) await tool(name).catch((error) => console.log(error.message));`;
  const env = { PATH: "", KUBEBUILDER_ASSETS: "" };
  const { stdout } = await run(node("--input-type=module", "-e", script), { cwd: PROJECT_ROOT, env });
  expect(stdout).toMatch(/^The lab needs kube-apiserver: .*install micromamba.*\nThe lab needs Go .*go\.dev.*\n$/);
});

describe.concurrent("as a local command", () => {
  async function runToEnd(name, options, onTestFinished) {
    const patient = await local(lab, name, options);
    onTestFinished(() => patient.remove());
    const result = await patient.start().done;
    const requests = (verb) => lab.audit(patient.user).filter((event) => event.verb === verb);
    return { ...result, requests, gets: () => requests("get").filter(({ stage }) => stage === "ResponseComplete") };
  }

  test.for([
    ["newest", true],
    ["newest", false],
    ["middle", true],
    ["middle", false],
    ["oldest", false],
  ])("the %s era syncs with streaming lists %s", async ([era, streaming], { expect, onTestFinished }) => {
    const { stdout, requests } = await runToEnd("bulk-list", { era, streaming, bulk: 30 }, onTestFinished);
    expect(stdout).toMatch(/^synced 30 objects in \d+ ms\n$/);
    expect(requests("list").length === 0).toBe(streaming);
  });

  test.for(ERAS)("the %s delete race stalls, then finds the object gone", async (era, { expect, onTestFinished }) => {
    const { code, gets } = await runToEnd("delete-race", { era, args: ["--await-timeout=2s"] }, onTestFinished);
    expect(code).toBe(0);
    await expect
      .poll(() => gets().map(({ responseStatus }) => responseStatus.code), { timeout: 30_000 })
      .toEqual([200, 404]);
  });

  test("its fixed twin asks only once", async ({ expect, onTestFinished }) => {
    const { code, gets } = await runToEnd("delete-race-fixed", {}, onTestFinished);
    expect(code).toBe(0);
    await expect.poll(gets, { timeout: 30_000 }).toHaveLength(1);
  });

  test("a finalizer holds a delete", async ({ expect, onTestFinished }) => {
    const options = { args: ["--await-timeout=1s"] };
    const { code, stderr } = await runToEnd("delete-held-by-finalizer", options, onTestFinished);
    expect(code).toBe(1);
    expect(stderr).toContain("finalizers might be preventing deletion");
  });

  test.for(["scheduler-no-rights", "standby-replica", "late-lister"])(
    "%s shows",
    async (name, { expect, onTestFinished }) => {
      const { patient, start, remove } = await local(lab, name);
      const running = start();
      onTestFinished(() => running.stop().then(remove));
      await expect.poll(() => running.stderr, { timeout: 120_000 }).toMatch(patient.shown.log);
    },
  );
});
