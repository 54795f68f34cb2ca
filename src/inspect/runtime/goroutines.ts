import { setTimeout as sleep } from "node:timers/promises";
import type { Image } from "../image/image.js";
import type { GoType } from "../image/types.js";
import { attempt, expect, isAddress, type Range, search, WORD, wordAt, wordsOf } from "../memory/memory.js";
import { type StackFrame, unwind } from "./stack.js";
import { numberIn, Value } from "./value.js";

// https://github.com/golang/go/blob/go1.26.0/src/runtime/runtime2.go
const BEING_SCANNED = 0x1000;
const STATUSES: Record<number, string> = {
  1: "runnable",
  2: "running",
  3: "syscall",
  4: "waiting",
  8: "copystack",
  9: "preempted",
  10: "waiting",
};
const MOST_GOROUTINES = 1_000_000;
const TRIES = 6;
const BETWEEN_TRIES_MS = 2;

export interface Goroutine {
  id: number;
  /** Of the goroutine that started it, or 0 before Go 1.21. */
  parentId: number;
  status: string;
  waitReason: number;
  /** In nanoseconds of the monotonic clock, or 0. */
  waitSince: number;
  startPc: number;
  creatorPc: number;
  bounds: Range;
  /** The runtime's own. */
  record: Value;
  /** Absent where it would not hold still: the registers of a running goroutine are not in memory. */
  stack?: { bytes: Buffer; frames: StackFrame[] };
}

/** The runtime's list of all goroutines, `allgs`. */
export class Goroutines {
  private readonly list: number;
  private readonly fields;

  constructor(
    private readonly image: Image,
    private readonly g: GoType,
  ) {
    this.fields = {
      id: numberIn(g, "goid"),
      parentId: g.fields.has("parentGoid") ? numberIn(g, "parentGoid") : () => 0,
      self: numberIn(g, "sched", "g"),
      status: numberIn(g, "atomicstatus"),
      waitReason: numberIn(g, "waitreason"),
      waitSince: numberIn(g, "waitsince"),
      startPc: numberIn(g, "startpc"),
      creatorPc: numberIn(g, "gopc"),
      low: numberIn(g, "stack", "lo"),
      high: numberIn(g, "stack", "hi"),
      sp: numberIn(g, "sched", "sp"),
      pc: numberIn(g, "sched", "pc"),
      lr: numberIn(g, "sched", "lr"),
      syscallSp: numberIn(g, "syscallsp"),
      syscallPc: numberIn(g, "syscallpc"),
    };
    const list = search(image.memory, [image.module.bss], 3 * WORD, (bytes, at) => this.isList(bytes, at));
    expect(list);
    this.list = list;
  }

  /** Those that were on the move are tried again at the end. Says whether each could be read, stack apart. */
  async visit(visitor: (goroutine: Goroutine) => void): Promise<boolean> {
    const { memory } = this.image;
    const header = memory.bytes(this.list, 2 * WORD);
    const pointers = memory.bytes(wordAt(header, 0), wordAt(header, WORD) * WORD);
    let pending = wordsOf(pointers);
    for (let tries = 1; tries <= TRIES && pending.length > 0; tries++) {
      if (tries > 1) await sleep(BETWEEN_TRIES_MS);
      const moving: number[] = [];
      for (const address of pending) {
        await memory.pace();
        const goroutine = attempt(() => this.read(address));
        if (goroutine === "unused") continue;
        if (goroutine && (goroutine.stack || tries === TRIES)) visitor(goroutine);
        else moving.push(address);
      }
      pending = moving;
    }
    return pending.length === 0;
  }

  private read(address: number): Goroutine | "unused" {
    const { fields } = this;
    const g = this.image.memory.bytes(address, this.g.size);
    const status = STATUSES[fields.status(g) & ~BEING_SCANNED];
    if (status === undefined) return "unused";
    expect(fields.self(g) === address && fields.id(g) <= Number.MAX_SAFE_INTEGER);
    return {
      id: fields.id(g),
      parentId: fields.parentId(g),
      status,
      waitReason: fields.waitReason(g),
      waitSince: fields.waitSince(g),
      startPc: fields.startPc(g),
      creatorPc: fields.creatorPc(g),
      record: new Value(this.image, this.g, address, { start: address, bytes: g }),
      bounds: { start: fields.low(g), end: fields.high(g) },
      stack: status === "running" ? undefined : attempt(() => this.readStack(address, g)),
    };
  }

  private readStack(address: number, g: Buffer): Goroutine["stack"] {
    const { fields, image } = this;
    const registers =
      fields.syscallSp(g) === 0
        ? { sp: fields.sp(g), pc: fields.pc(g), lr: fields.lr(g) }
        : { sp: fields.syscallSp(g), pc: fields.syscallPc(g), lr: 0 };
    expect(registers.sp >= fields.low(g));
    const bytes = image.memory.range({ start: registers.sp, end: fields.high(g) });
    const after = image.memory.bytes(address, this.g.size);
    const steady = [fields.id, fields.status, fields.sp, fields.pc, fields.syscallSp, fields.high];
    expect(steady.every((field) => field(g) === field(after)));
    return { bytes, frames: unwind(image, bytes, registers) };
  }

  /** No symbol names the list, so it is known by its shape: a slice that starts with the main goroutine. */
  private isList(bytes: Buffer, at: number): boolean {
    const { memory } = this.image;
    const first = wordAt(bytes, at);
    if (!isAddress(first)) return false;
    const [length, capacity] = [wordAt(bytes, at + WORD), wordAt(bytes, at + 2 * WORD)];
    if (length < 2 || length > capacity || capacity > 2 * MOST_GOROUTINES) return false;
    const startsWithMain = (): boolean => {
      const address = memory.word(first);
      const g = memory.bytes(address, this.g.size);
      return this.fields.id(g) === 1 && this.fields.self(g) === address;
    };
    return attempt(startsWithMain) ?? false;
  }
}
