import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { deliverInspection, gapOf, receiveInspections } from "../../src/collect/process/index.js";
import { findGoProcess } from "../../src/inspect/find.js";
import { Inspector } from "../../src/inspect/inspector.js";
import { processState } from "../../src/inspect/kernel.js";
import { Reader } from "../../src/inspect/reader.js";
import { MemoryImage } from "./image.js";

const snapshot = await new Reader(MemoryImage.load()).read();

function recorder() {
  const got = { text: "", observations: [] };
  const write = (chunk) => {
    got.text += Buffer.from(chunk);
  };
  const sink = { open: () => ({ write, flush() {}, end() {} }), observe: (_, seen) => got.observations.push(seen) };
  return { got, sink };
}

describe.runIf(process.platform === "linux")("a live process", () => {
  async function startNode() {
    const child = spawn(process.execPath, ["-e", "console.log(1); setInterval(() => {}, 1000)"]);
    onTestFinished(() => void child.kill("SIGKILL"));
    await once(child.stdout, "data");
    return child;
  }

  test("in another language gives a gap, and is not taken for the controller", async () => {
    const { pid } = await startNode();
    const { got, sink } = recorder();
    deliverInspection(await new Inspector(pid).read(), sink, { source: "memory" });
    expect(got).toMatchObject({ text: "", observations: [{ type: "gap", why: "it is not a 64-bit Go program" }] });
    expect(findGoProcess(pid)).toBeUndefined();
  });

  test("that a signal has stopped is said to be so, in any language", async () => {
    const child = await startNode();
    const inspector = new Inspector(child.pid);
    expect(await inspector.read()).toMatchObject({ stopped: undefined, residentBytes: expect.any(Number) });
    child.kill("SIGSTOP");
    await expect.poll(() => inspector.read()).toMatchObject({ refused: "not-go", stopped: "signal" });
    child.kill("SIGCONT");
    await expect.poll(() => inspector.read()).toMatchObject({ stopped: undefined });
  });

  test("that ends between two reads is said to be gone", async () => {
    const child = await startNode();
    const inspector = new Inspector(child.pid);
    expect(await inspector.read()).toMatchObject({ refused: "not-go" });
    child.kill();
    await once(child, "exit");
    expect(await inspector.read()).toMatchObject({ refused: "no-process" });
  });
});

const CGROUP = "root/sys/fs/cgroup";

test.for([
  ["a debugger", { status: "State:\tt (tracing stop)\nVmRSS:\t 8 kB" }, { stopped: "debugger", residentBytes: 8192 }],
  [
    "cgroup v2, with the limit on a parent",
    {
      cgroup: "0::/pod/main\n",
      [`${CGROUP}/pod/memory.max`]: "4096\n",
      [`${CGROUP}/pod/main/memory.max`]: "max\n",
      [`${CGROUP}/pod/main/cgroup.events`]: "populated 1\nfrozen 1\n",
    },
    { stopped: "frozen", memoryLimitBytes: 4096 },
  ],
  [
    "another container's cgroup",
    { cgroup: "0::/../main\n", [`${CGROUP}/memory.max`]: "4096\n", [`${CGROUP}/cgroup.events`]: "frozen 0\n" },
    { memoryLimitBytes: 4096 },
  ],
  [
    "cgroup v1, with no limit",
    {
      cgroup: "5:freezer:/main\n4:memory:/main\n0::/\n",
      [`${CGROUP}/freezer/main/freezer.state`]: "FROZEN\n",
      [`${CGROUP}/memory/main/memory.limit_in_bytes`]: "9223372036854771712\n",
    },
    { stopped: "frozen" },
  ],
])("the kernel's files tell of %s", ([, files, state]) => {
  const folder = mkdtempSync(join(tmpdir(), "informer-doctor-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  expect(processState(1, folder)).toEqual(state);
});

test.for([
  [{ ptraceScope: 1 }, /ptrace_scope is 1/, /informer-doctor run/],
  [{ ptraceScope: 2 }, /CAP_SYS_PTRACE/, /as root/],
  [{ ptraceScope: 3 }, /lets no process/, /pprof/],
  [{ owner: { uid: 65532, gid: 65532 } }, /uid 65532/, /as that user/],
  [{ ptraceScope: 1, owner: { uid: 65532, gid: 65532 } }, /uid 65532/, /^Run this as root/],
  [{ capabilities: true }, /capabilities/, /CAP_SYS_PTRACE/],
  [{}, /not dumpable/, /CAP_SYS_PTRACE/],
])("a denial with %o says what would work", ([details, why, remedy]) => {
  const gap = gapOf({ informerDoctorSnapshot: 1, refused: "denied", ...details });
  expect(gap.why).toMatch(why);
  expect([gap.remedy, ...(gap.commands ?? [])].join(" ")).toMatch(remedy);
});

describe("on receipt", () => {
  const logOf = (inspection) => `a warning from Node\n${JSON.stringify(inspection)}\r\n`;
  const withInformer = (change) => ({ ...snapshot, informers: [{ ...snapshot.informers[0], ...change }] });

  test("a snapshot is found in a container's log", () => {
    expect(receiveInspections(logOf(snapshot))).toEqual([snapshot]);
    expect(receiveInspections(logOf(snapshot).slice(0, -100))).toEqual([]);
  });

  test("one of version 1 still opens", () => {
    const watched = { goType: "*v1.Pod", goPackage: "k8s.io/api/core/v1" };
    const informers = [{ watched, owner: "factory", state: "synced", items: 1, handlers: [{ backlog: 0 }] }];
    const { time, goVersion, libraries, goroutines, frames } = snapshot;
    const old = {
      informerDoctorSnapshot: 1,
      time,
      goVersion,
      libraries,
      informers,
      controllers: [],
      incomplete: [],
      bytesRead: 1,
      goroutines,
      frames,
    };
    expect(receiveInspections(logOf(old))).toEqual([old]);
  });

  test.for([
    ["another key", { ...snapshot, environment: "hush" }],
    ["another key in an informer", withInformer({ keys: ["hush"] })],
    ["text for a resource version", withInformer({ resourceVersion: "hush" })],
    ["a control character", withInformer({ handlers: [{ function: "hush\x1b[2J" }] })],
    ["text for a UID", withInformer({ sampleUids: ["hush"] })],
    ["a key that names no object", { ...snapshot, queues: [{ depth: 0, inProcess: [{ key: "hush", seenForMs: 0 }] }] }],
    ["a header", { ...snapshot, watches: [{ ...snapshot.watches[0], authorization: "hush" }] }],
    ["a later version", { ...snapshot, informerDoctorSnapshot: 3 }],
  ])("one with %s is refused, and goes no further", ([, inspection]) => {
    expect(receiveInspections(logOf(inspection))).toEqual([]);
    const { got, sink } = recorder();
    deliverInspection(inspection, sink, { source: "memory" });
    expect(got).toMatchObject({ text: "", observations: [{ type: "gap" }] });
    expect(JSON.stringify(got)).not.toContain("hush");
  });
});
