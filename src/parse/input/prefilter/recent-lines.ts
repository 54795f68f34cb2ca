import { fromUtf8 } from "../../../util/bytes.js";
import { CONTEXT_LINES } from "../limits.js";

/** The latest lines of one process that the prefilter skipped, undecoded, in a ring. */
export class RecentLines {
  /** How many lines were skipped since one was last handed on. */
  count = 0;
  /** How many lines were handed on. */
  handedOn = 0;
  /** How many more lines are handed on as context. */
  owed = CONTEXT_LINES;
  /** The first-hit keywords that the process has shown. */
  readonly firstHits: string[] = [];
  private readonly errors: { line: Uint8Array; number: number }[] = [];
  private blocks: Uint8Array[] = [];
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private readonly numbers: number[] = [];

  /** `size` is a power of two, and may be changed while the ring is empty. */
  constructor(public size: number) {}

  add(block: Uint8Array, start: number, end: number, number: number): void {
    const slot = this.count++ & (this.size - 1);
    this.blocks[slot] = block;
    this.starts[slot] = start;
    this.ends[slot] = end;
    this.numbers[slot] = number;
  }

  /** For a line that must outlive the ring: a copy, so that it holds on to no block. */
  addError(line: Uint8Array, number: number, most: number): void {
    if (this.errors.push({ line: new Uint8Array(line), number }) >= 2 * most) this.errors.splice(0, most);
  }

  /** Gives the errors before that line, oldest first, and forgets all. */
  takeErrors(before: number): { text: string; number: number }[] {
    const earlier = this.errors.splice(0).filter(({ number }) => number < before);
    return earlier.map(({ line, number }) => ({ text: fromUtf8(line), number }));
  }

  /** Gives the last few, oldest first, and forgets all. */
  take(most: number): { text: string; number: number }[] {
    const lines: { text: string; number: number }[] = [];
    for (let index = this.count - Math.min(most, this.count); index < this.count; index++) {
      const slot = index & (this.size - 1);
      lines.push({ text: fromUtf8(this.lineIn(slot)), number: this.numbers[slot] as number });
    }
    this.count = 0;
    this.blocks = [];
    return lines;
  }

  /** Keeps a process that has gone quiet from holding on to whole blocks. */
  copyLinesUpTo(number: number): void {
    for (let slot = 0; slot < this.blocks.length; slot++) {
      const isCopy = this.blocks[slot]?.length === this.ends[slot];
      if (isCopy || (this.numbers[slot] as number) > number) continue;
      const copy = new Uint8Array(this.lineIn(slot));
      [this.blocks[slot], this.starts[slot], this.ends[slot]] = [copy, 0, copy.length];
    }
  }

  private lineIn(slot: number): Uint8Array {
    return (this.blocks[slot] as Uint8Array).subarray(this.starts[slot], this.ends[slot]);
  }
}
