import { fromUtf8, LF } from "../../../util/bytes.js";
import { CONTEXT_LINES, LAST_LINES } from "../limits.js";

/** The latest lines of one process that the prefilter passed over, undecoded, in a ring. */
export class RecentLines {
  /** How many lines were passed over since one was last handed on. */
  count = 0;
  /** How many more lines are handed on, whatever they hold. */
  owed = CONTEXT_LINES;
  /** The first-hit keywords that the process has shown. */
  readonly firstHits: string[] = [];
  private blocks: Uint8Array[] = [];
  private readonly starts: number[] = [];
  private readonly numbers: number[] = [];

  add(block: Uint8Array, start: number, number: number): void {
    const slot = this.count++ % LAST_LINES;
    this.blocks[slot] = block;
    this.starts[slot] = start;
    this.numbers[slot] = number;
  }

  /** Gives the last few, oldest first, and forgets all. */
  take(most: number): [text: string, number: number][] {
    const length = Math.min(most, this.count);
    const slots = Array.from({ length }, (_, index) => (this.count - length + index) % LAST_LINES);
    const lines = slots.map((slot): [string, number] => [
      fromUtf8(this.lineIn(slot)).slice(0, -1),
      this.numbers[slot] ?? 0,
    ]);
    this.count = 0;
    this.blocks = [];
    return lines;
  }

  /** Keeps a process that has gone quiet from holding on to whole blocks. */
  copyLinesUpTo(number: number): void {
    for (const [slot, block] of this.blocks.entries()) {
      if ((this.numbers[slot] ?? 0) > number || block.indexOf(LF) === block.length - 1) continue;
      this.blocks[slot] = new Uint8Array(this.lineIn(slot));
      this.starts[slot] = 0;
    }
  }

  private lineIn(slot: number): Uint8Array {
    const [block, start] = [this.blocks[slot] as Uint8Array, this.starts[slot]];
    return block.subarray(start, block.indexOf(LF, start) + 1);
  }
}
