import type { Gaps } from "./gaps.js";
import { NARROWEST_SCREEN } from "./limits.js";
import type { Row } from "./row.js";
import { isUnfinished, startsEntry } from "./shapes.js";
import { Stage } from "./stage.js";

/**
 * Passes on records, and reports that a viewer dropped their ends, since an error's cause is at its end. That shows
 * where the longest rows of an input are of one length, and two different ones stop in the middle of a value.
 */
export class ClippedRows extends Stage {
  private longest = NARROWEST_SCREEN;
  private unfinished: { words: string; number: number } | undefined;
  private isClipped = false;

  constructor(private readonly gaps: Gaps) {
    super();
  }

  push(row: Row): void {
    const length = row.isJoined ? row.text.length : row.raw.length;
    if (length > this.longest) [this.longest, this.unfinished, this.isClipped] = [length, undefined, false];
    // A container runtime's own pieces are joined later.
    const isWhole = !row.isJoined && !row.wrapping?.partial && !row.wrapping?.channel;
    if (length === this.longest && isWhole && !this.isClipped) this.check(row);
    this.next.push(row);
  }

  protected override release(isEnd: boolean): void {
    if (!isEnd || !this.isClipped) return;
    const why = `they were cut off after ${this.longest} characters, as on line ${this.unfinished?.number}`;
    this.gaps.report("the ends of long lines in", why, "give the log itself, or turn on line wrapping before you copy");
  }

  private check({ text, number }: Row): void {
    if (text.endsWith("}") || !isUnfinished(text) || !startsEntry(text)) return;
    const words = text.replace(/\d/g, "");
    this.isClipped = this.unfinished !== undefined && (this.unfinished.words !== words || text.startsWith("{"));
    this.unfinished ??= { words, number };
  }
}
