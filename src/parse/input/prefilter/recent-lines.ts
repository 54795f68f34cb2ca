import { fromUtf8, LF } from "../../../util/bytes.js";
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
  private blocks: Uint8Array[] = [];
  private readonly starts: number[] = [];
  private readonly numbers: number[] = [];

  /** `size` is a power of two. */
  constructor(readonly size: number) {}

  add(block: Uint8Array, start: number, number: number): void {
    const slot = this.count++ & (this.size - 1);
    this.blocks[slot] = block;
    this.starts[slot] = start;
    this.numbers[slot] = number;
  }

  /** Gives the last few, oldest first, and forgets all. */
  take(most: number): { text: string; number: number }[] {
    const lines: { text: string; number: number }[] = [];
    for (let index = this.count - Math.min(most, this.count); index < this.count; index++) {
      const slot = index & (this.size - 1);
      lines.push({ text: fromUtf8(this.lineIn(slot, 0)), number: this.numbers[slot] as number });
    }
    this.count = 0;
    this.blocks = [];
    return lines;
  }

  /** Keeps a process that has gone quiet from holding on to whole blocks. */
  copyLinesUpTo(number: number): void {
    for (let slot = 0; slot < this.blocks.length; slot++) {
      const block = this.blocks[slot] as Uint8Array;
      if ((this.numbers[slot] as number) > number || block.indexOf(LF) === block.length - 1) continue;
      this.blocks[slot] = new Uint8Array(this.lineIn(slot, 1));
      this.starts[slot] = 0;
    }
  }

  private lineIn(slot: number, newlines: 0 | 1): Uint8Array {
    const [block, start] = [this.blocks[slot] as Uint8Array, this.starts[slot]];
    return block.subarray(start, block.indexOf(LF, start) + newlines);
  }
}
