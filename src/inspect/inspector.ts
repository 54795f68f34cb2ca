import { setTimeout as sleep } from "node:timers/promises";
import type { Inspection, ReadOptions } from "../model/snapshot.js";
import { isSupportedSystem, processState, refusal, refusalFor } from "./kernel.js";
import { type OpenProcess, openProcess } from "./memory/process.js";
import { Reader } from "./reader.js";

/** An informer that is still only requested after this long is not simply about to start. */
const SETTLE_MS = 2000;

/** Reads one live process, as often as it is asked to. Every failure is a `Refusal`. */
export class Inspector {
  private open: { space: OpenProcess; reader: Reader } | undefined;
  private latest: Promise<unknown> = Promise.resolve();

  constructor(
    readonly pid: number,
    private readonly options: ReadOptions = {},
  ) {}

  read(): Promise<Inspection> {
    const reading = this.latest.then(() => this.readNow());
    this.latest = reading;
    return reading;
  }

  /** Reads, and where an informer has not started, gives it time to and reads again. */
  async settle(signal?: AbortSignal): Promise<Inspection> {
    const attempt = await this.read();
    // A read is cut short by a heap that changes under it, or by the process's end, which the next read then tells.
    const first = "refused" in attempt || !attempt.incomplete.includes("informers") ? attempt : await this.read();
    if ("refused" in first) return first;
    const youngest = Math.min(...first.informers.map(({ unstarted }) => unstarted?.seenForMs ?? SETTLE_MS));
    if (youngest >= SETTLE_MS) return first;
    return (await this.readAfter(SETTLE_MS - youngest, signal)) ?? first;
  }

  /** Two snapshots tell a goroutine that is blocked from one that waits only for a moment, as well as settling the informers. */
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
    const before = processState(this.pid);
    const inspection = await this.readMemory();
    const after = processState(this.pid);
    // A tracer such as strace stops a process for a moment at each system call.
    return { ...inspection, ...after, stopped: before.stopped && after.stopped };
  }

  private async readMemory(): Promise<Inspection> {
    try {
      if (this.open?.space.isGone) this.release();
      if (!this.open) {
        const space = openProcess(this.pid);
        this.open = { space, reader: new Reader(space, this.options) };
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
