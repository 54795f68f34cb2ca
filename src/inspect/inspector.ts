import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Inspection, ReadOptions, Refusal } from "../model/snapshot.js";
import { type OpenProcess, openProcess } from "./memory/process.js";
import { Reader, refusal } from "./reader.js";

/** An informer that is still only requested after this long is not simply about to start. */
const SETTLE_MS = 2000;

/** Reads one live process, as often as it is asked to. Every failure is a `Refusal`. */
export class Inspector {
  private open: { space: OpenProcess; reader: Reader } | undefined;
  private latest: Promise<unknown> = Promise.resolve();

  constructor(
    readonly pid: number,
    readonly options: ReadOptions = {},
  ) {}

  read(): Promise<Inspection> {
    const reading = this.latest.then(() => this.readNow());
    this.latest = reading;
    return reading;
  }

  /** Reads, and where an informer has not started, gives it time to and reads again. */
  async settle(signal?: AbortSignal): Promise<Inspection> {
    const first = await this.read();
    if ("refused" in first) return first;
    const youngest = Math.min(...first.informers.map(({ unstarted }) => unstarted?.seenForMs ?? SETTLE_MS));
    if (youngest >= SETTLE_MS) return first;
    return (await this.readAfter(SETTLE_MS - youngest, signal)) ?? first;
  }

  /** Two snapshots tell a goroutine that is blocked from one that is passing by, as well as settling the informers. */
  async readTwice(signal?: AbortSignal): Promise<[Inspection, ...Inspection[]]> {
    const first = await this.read();
    const second = "refused" in first ? undefined : await this.readAfter(SETTLE_MS, signal);
    return second ? [first, second] : [first];
  }

  /** Takes effect once any read has ended, whose file's number could otherwise be given to another file. */
  close(): void {
    this.latest = this.latest.then(() => this.release());
  }

  private async readAfter(ms: number, signal?: AbortSignal): Promise<Inspection | undefined> {
    await sleep(ms, undefined, { signal }).catch(() => undefined);
    const inspection = signal?.aborted ? undefined : await this.read();
    return inspection && "refused" in inspection ? undefined : inspection;
  }

  private async readNow(): Promise<Inspection> {
    if (!isSupportedSystem()) return refusal("unsupported-system");
    try {
      if (this.open?.space.isGone) this.release();
      if (!this.open) {
        const space = openProcess(this.pid);
        this.open = { space, reader: new Reader(space) };
      }
      const inspection = await this.open.reader.read();
      return this.open.space.isGone ? refusal("no-process") : inspection;
    } catch (error) {
      return refusalFor(error, this.pid);
    }
  }

  private release(): void {
    this.open?.space.close();
    this.open = undefined;
  }
}

export function isSupportedSystem(): boolean {
  return process.platform === "linux" && (process.arch === "x64" || process.arch === "arm64");
}

/** Only the error's code is used, so that nothing that was read can leave in a message. */
export function refusalFor(error: unknown, pid: number): Refusal {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ENOENT" || code === "ESRCH") return refusal("no-process");
  if (code !== "EACCES" && code !== "EPERM") return refusal("unreadable");
  const status = textOf(`/proc/${pid}/status`);
  if (/^State:\s+Z/m.test(status)) return refusal("no-process");
  const [uid = 0, gid = 0] = ["Uid", "Gid"].map((key) =>
    Number(new RegExp(`^${key}:\\s+\\d+\\s+(\\d+)`, "m").exec(status)?.[1]),
  );
  const isOther = uid >= 0 && gid >= 0 && (uid !== process.geteuid?.() || gid !== process.getegid?.());
  const scope = textOf("/proc/sys/kernel/yama/ptrace_scope").trim();
  return refusal("denied", {
    ptraceScope: scope ? Number(scope) : undefined,
    owner: isOther ? { uid, gid } : undefined,
  });
}

/** Empty where the file is not there, as when its process has just ended. */
export function textOf(path: string): string {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return "";
  }
}
