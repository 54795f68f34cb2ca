import { readdirSync } from "node:fs";
import { readBuildInfo } from "./image/build-info.js";
import { readSegments } from "./image/segments.js";
import { isSupportedSystem, kernelFile, refusalFor } from "./kernel.js";
import { Memory } from "./memory/memory.js";
import { openProcess } from "./memory/process.js";

// Go programs that build, start or debug a controller. The kernel keeps 15 characters of a name.
const TOOLS =
  /^(?:go|gofmt|compile|link|asm|cgo|vet|dlv|kubectl|kustomize.*|helm|controller-gen.*|setup-envtest.*|golangci-lint.*)$/;
const NAME_LENGTH = 15;
const BUDGET = 32 * 1024 * 1024;
/** Best first. One that may not be read is still chosen, so that the report can say why. */
const PROSPECTS = ["links-client-go", "go", "denied"] as const;

interface Listed {
  pid: number;
  parent: number;
  name: string;
}

/** The Go controller among some processes and their descendants, as under `go run`, `make` or a shell. */
export function findGoProcess(...rootPids: number[]): number | undefined {
  const all = listProcesses();
  const family = all.filter(({ pid }) => rootPids.includes(pid));
  for (const member of family)
    family.push(...all.filter(({ pid, parent }) => parent === member.pid && !rootPids.includes(pid)));
  return choose(family);
}

/**
 * The Go controller among all that this process can see, or among those of one container. Where a container has no Go
 * program, it is that container's first process, so that the report can say what it is.
 */
export function findInNamespace(command?: string, containerId?: string): number | undefined {
  const isWanted = ({ pid, name }: Listed): boolean =>
    pid !== process.pid && name !== "pause" && (!containerId || isInContainer(pid, containerId));
  const others = listProcesses().filter(isWanted);
  const chosen = choose(others.filter(({ name }) => name === command?.slice(0, NAME_LENGTH))) ?? choose(others);
  return chosen ?? (containerId ? others[0]?.pid : undefined);
}

/** CRI-O names the cgroup of its monitor after the container too. */
function isInContainer(pid: number, containerId: string): boolean {
  const cgroups = kernelFile(`/proc/${pid}/cgroup`);
  return cgroups.includes(containerId) && !cgroups.includes(`conmon-${containerId}`);
}

function choose(processes: Listed[]): number | undefined {
  const prospects = processes.map(({ pid, name }) => (TOOLS.test(name) ? undefined : prospectOf(pid)));
  const best = PROSPECTS.find((prospect) => prospects.includes(prospect));
  return best && processes[prospects.indexOf(best)]?.pid;
}

function prospectOf(pid: number): (typeof PROSPECTS)[number] | undefined {
  try {
    const space = openProcess(pid);
    try {
      const memory = new Memory(space);
      memory.allow(BUDGET);
      const build = readBuildInfo(memory, readSegments(memory));
      return build && (build.linksClientGo ? "links-client-go" : "go");
    } finally {
      space.close();
    }
  } catch (error) {
    return refusalFor(error, pid).refused === "denied" ? "denied" : undefined;
  }
}

function listProcesses(): Listed[] {
  if (!isSupportedSystem()) return [];
  const pids = readdirSync("/proc").filter((entry) => /^\d+$/.test(entry));
  return pids.flatMap((pid) => {
    const [, name, parent] = /^\d+ \((.*)\) [^Z] (\d+) /s.exec(kernelFile(`/proc/${pid}/stat`)) ?? [];
    return name === undefined ? [] : [{ pid: Number(pid), parent: Number(parent), name }];
  });
}
