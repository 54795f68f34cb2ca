/** What the kernel says about a process, in whatever language it is written. */
import { readFileSync } from "node:fs";
import type { ProcessState, Refusal, Stopped } from "../model/snapshot.js";

const STOPPED_BY: Record<string, Stopped> = { T: "signal", t: "debugger" };

export function isSupportedSystem(): boolean {
  return process.platform === "linux" && (process.arch === "x64" || process.arch === "arm64");
}

export function refusal(refused: Refusal["refused"], details: Partial<Refusal> = {}): Refusal {
  return { informerDoctorSnapshot: 2, refused, ...details };
}

/** Needs no right to read the memory. `folder` is the process's own in /proc. */
export function processState(pid: number, folder = `/proc/${pid}`): ProcessState {
  const status = kernelFile(`${folder}/status`);
  const isFrozen = cgroupFiles(folder, "freezer", "cgroup.events", "freezer.state").some((text) =>
    /^(?:frozen 1|FROZEN)$/m.test(text),
  );
  // cgroup v2 writes no limit as "max", and v1 as a number near 2^63.
  const limits = cgroupFiles(folder, "memory", "memory.max", "memory.limit_in_bytes")
    .map((text) => Number.parseInt(text, 10))
    .filter(Number.isSafeInteger);
  const kibibytes = /^VmRSS:\s+(\d+)/m.exec(status)?.[1];
  return {
    stopped: STOPPED_BY[/^State:\s+(\w)/m.exec(status)?.[1] ?? ""] ?? (isFrozen ? "frozen" : undefined),
    residentBytes: kibibytes === undefined ? undefined : Number(kibibytes) * 1024,
    memoryLimitBytes: limits.length > 0 ? Math.min(...limits) : undefined,
  };
}

/**
 * One file of the process's cgroup, and of each above it. They are read through the process's own root, where a
 * container has its cgroup mounted at the top: https://man7.org/linux/man-pages/man7/cgroups.7.html
 */
function cgroupFiles(folder: string, controller: string, v2File: string, v1File: string): string[] {
  const cgroups = kernelFile(`${folder}/cgroup`);
  const v1Path = new RegExp(`^\\d+:${controller}:(.*)`, "m").exec(cgroups)?.[1];
  const [mount, file] = v1Path === undefined ? ["", v2File] : [controller, v1File];
  const steps = (v1Path ?? /^0::(.*)/m.exec(cgroups)?.[1] ?? "").split("/");
  return (steps.includes("..") ? [""] : steps).map((_, depth) =>
    kernelFile(`${folder}/root/sys/fs/cgroup/${mount}${steps.slice(0, depth + 1).join("/")}/${file}`),
  );
}

/** Only the error's code is used, so that nothing that was read can leave in a message. */
export function refusalFor(error: unknown, pid: number): Refusal {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ENOENT" || code === "ESRCH") return refusal("no-process");
  if (code !== "EACCES" && code !== "EPERM") return refusal("unreadable");
  const status = kernelFile(`/proc/${pid}/status`);
  if (/^State:\s+Z/m.test(status)) return refusal("no-process");
  const [uid = 0, gid = 0] = ["Uid", "Gid"].map((key) =>
    Number(new RegExp(`^${key}:\\s+\\d+\\s+(\\d+)`, "m").exec(status)?.[1]),
  );
  const isOther = uid >= 0 && gid >= 0 && (uid !== process.geteuid?.() || gid !== process.getegid?.());
  const scope = kernelFile("/proc/sys/kernel/yama/ptrace_scope").trim();
  const lacked = capabilitiesIn(status) & ~capabilitiesIn(kernelFile("/proc/self/status"));
  return refusal("denied", {
    ptraceScope: scope ? Number(scope) : undefined,
    owner: isOther ? { uid, gid } : undefined,
    capabilities: lacked !== 0n || undefined,
  });
}

function capabilitiesIn(status: string): bigint {
  return BigInt(`0x${/^CapPrm:\s+([0-9a-f]+)/m.exec(status)?.[1] ?? 0}`);
}

/** Empty where the file is not there, as when its process has just ended. */
export function kernelFile(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}
