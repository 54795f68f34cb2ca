import { setImmediate as nextTurn } from "node:timers/promises";

export const WORD = 8;

/** The address space of a process, live or recorded. */
export interface AddressSpace {
  /** Where its ELF program headers are. */
  readonly programHeaders: { address: number; count: number };
  /** Says whether all of `into` could be filled. */
  fill(into: Buffer, address: number): boolean;
}

export interface Range {
  start: number;
  end: number;
}

/**
 * What was read makes no sense, or nothing is there. It has no message, so that it can carry nothing out. It is made
 * once, since it is thrown thousands of times in a read and a stack trace is costly.
 */
export const UNREADABLE = new Error();

export class OutOfBudget extends Error {}

const LARGEST_READ = 16 * 1024 * 1024;
const LONGEST_TASK_MS = 20_000;
const LONGEST_TURN_MS = 5;

/** A word beyond 2^53 loses its low bits, but no address is that high. */
export function wordAt(bytes: Buffer, offset: number): number {
  return bytes.readUInt32LE(offset) + bytes.readUInt32LE(offset + 4) * 2 ** 32;
}

export function wordsOf(bytes: Buffer): number[] {
  const words: number[] = [];
  for (let offset = 0; offset + WORD <= bytes.length; offset += WORD) words.push(wordAt(bytes, offset));
  return words;
}

export function isAddress(word: number): boolean {
  return word >= 4096 && word < 2 ** 48;
}

export function holds({ start, end }: Range, address: number, length = 1): boolean {
  return address >= start && address + length <= end;
}

export function expect(condition: unknown): asserts condition {
  if (!condition) throw UNREADABLE;
}

/** Undefined where `read` met a wrong pointer, or a wrong length that led it off the end of a buffer. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    return nothingFor(error);
  }
}

export function attemptAsync<T>(read: () => Promise<T>): Promise<T | undefined> {
  return read().catch(nothingFor);
}

function nothingFor(error: unknown): undefined {
  if (error === UNREADABLE || error instanceof RangeError) return undefined;
  throw error;
}

/** Reads an address space within a budget of bytes and time. */
export class Memory {
  bytesRead = 0;
  private readonly oneWord = Buffer.alloc(WORD);
  private lastByte = 0;
  private deadline = 0;
  private turnEnds = 0;

  constructor(
    readonly space: AddressSpace,
    private readonly timeoutMs = LONGEST_TASK_MS,
  ) {}

  get isOverdue(): boolean {
    return performance.now() > this.deadline;
  }

  /** Begins a task. Once it has read that much, or has taken too long, each read throws `OutOfBudget`. */
  allow(bytes: number): void {
    this.lastByte = this.bytesRead + bytes;
    this.deadline = performance.now() + this.timeoutMs;
  }

  /** Every long loop awaits this, since `run`'s proxy lives in the same event loop. */
  async pace(): Promise<void> {
    const now = performance.now();
    if (now > this.deadline) throw new OutOfBudget();
    if (now < this.turnEnds) return;
    await nextTurn();
    this.turnEnds = performance.now() + LONGEST_TURN_MS;
  }

  bytes(address: number, length: number): Buffer {
    expect(length >= 0 && length <= LARGEST_READ);
    return this.fill(Buffer.allocUnsafe(length), address);
  }

  /** For loops over much memory, which would leave a buffer behind for each read. */
  fill(into: Buffer, address: number): Buffer {
    expect(isAddress(address));
    if (this.bytesRead + into.length > this.lastByte || this.isOverdue) throw new OutOfBudget();
    this.bytesRead += into.length;
    expect(this.space.fill(into, address));
    return into;
  }

  word(address: number): number {
    return wordAt(this.fill(this.oneWord, address), 0);
  }

  range({ start, end }: Range): Buffer {
    return this.bytes(start, end - start);
  }
}

const CHUNK = 64 * 1024;

/** The address of the first word in those ranges that passes `test`, which may look `length` bytes ahead. */
export function search(
  memory: Memory,
  ranges: readonly Range[],
  length: number,
  test: (bytes: Buffer, offset: number) => boolean,
): number | undefined {
  const scratch = Buffer.allocUnsafe(CHUNK + length);
  for (const { start, end } of ranges) {
    for (let from = Math.ceil(start / WORD) * WORD; from < end; from += CHUNK) {
      const bytes = memory.fill(scratch.subarray(0, end - from), from);
      for (let offset = 0; offset < CHUNK && offset + length <= bytes.length; offset += WORD) {
        if (test(bytes, offset)) return from + offset;
      }
    }
  }
  return undefined;
}
