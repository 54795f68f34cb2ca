import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Above the descriptors that scripts and runtimes use or close. */
const MARK_FD = 83;

export interface TreeMember {
  pid: number;
  isStopped: boolean;
  parent: number;
  /** Its session on Linux; elsewhere its process group. */
  leader: number;
  /** In clock ticks since the boot, on Linux. It tells a process from a later one with the same id. */
  startedAt: number;
}

/**
 * A command that leads a session of its own, and all that it has started. On Linux, one that has left both the session
 * and its parent is known by a descriptor that it inherited, of a file that no other process can open any more.
 */
export class ProcessTree implements Disposable {
  private root: number | undefined;
  private members = new Map<number, TreeMember>();
  private readonly mark = process.platform === "linux" ? openMark() : undefined;

  /** What the command is to get after its stdin, stdout and stderr. */
  get descriptors(): ("ignore" | number)[] {
    return this.mark ? [...Array<"ignore">(MARK_FD - 3).fill("ignore"), this.mark.fd] : [];
  }

  /** The living members, as of the last `refresh`. */
  get living(): TreeMember[] {
    return [...this.members.values()];
  }

  setRoot(root: number): void {
    this.root = root;
  }

  /** Looks for members. Call it now and then: one that closes its descriptors can be traced only while its parent lives. */
  refresh(): number {
    const living = livingProcesses();
    const found = new Map(living.filter((entry) => this.isKnown(entry)).map((entry) => [entry.pid, entry]));
    // A map's iterator also visits what is added on the way.
    for (const pid of found.keys()) for (const entry of living) if (entry.parent === pid) found.set(entry.pid, entry);
    this.members = found;
    return found.size;
  }

  signal(signal: "SIGTERM" | "SIGCONT" | "SIGKILL"): void {
    if (this.root === undefined) return;
    if (process.platform === "win32") {
      if (signal !== "SIGCONT") spawnSync("taskkill", ["/pid", String(this.root), "/t", "/f"]);
      return;
    }
    // Once each, since controllers take a second signal as an order to exit at once.
    const targets = this.refresh() > 0 ? this.members.keys() : [-this.root];
    for (const pid of targets) {
      try {
        process.kill(pid, signal);
      } catch {
        // It has just ended by itself.
      }
    }
  }

  [Symbol.dispose](): void {
    if (this.mark) closeSync(this.mark.fd);
  }

  private isKnown({ pid, leader, startedAt }: TreeMember): boolean {
    if (leader === this.root || this.members.get(pid)?.startedAt === startedAt) return true;
    return this.mark !== undefined && pid !== process.pid && targetOf(pid, MARK_FD) === this.mark.target;
  }
}

function openMark(): { fd: number; target: string } {
  const file = join(tmpdir(), `informer-doctor-${randomUUID()}`);
  const fd = openSync(file, "wx", 0o600);
  unlinkSync(file);
  return { fd, target: readlinkSync(`/proc/self/fd/${fd}`) };
}

function targetOf(pid: number, fd: number): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/fd/${fd}`);
  } catch {
    return undefined;
  }
}

function livingProcesses(): TreeMember[] {
  if (process.platform === "win32") return [];
  return process.platform === "linux" ? readdirSync("/proc").flatMap(fromProc) : fromPs();
}

function fromProc(name: string): TreeMember[] {
  if (!/^\d+$/.test(name)) return [];
  try {
    const stat = readFileSync(`/proc/${name}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [state, parent, , session] = fields;
    const entry = { pid: Number(name), parent: Number(parent), leader: Number(session), startedAt: Number(fields[19]) };
    return state === "Z" ? [] : [{ ...entry, isStopped: state === "T" }];
  } catch {
    return [];
  }
}

function fromPs(): TreeMember[] {
  const { stdout } = spawnSync("ps", ["-A", "-o", "pid=,ppid=,pgid=,state="], { encoding: "utf8" });
  return [...(stdout ?? "").matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]/gm)].map(([, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    leader: Number(group),
    startedAt: 0,
    isStopped: false,
  }));
}
