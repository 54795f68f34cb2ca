import type { Line, LineReader } from "../line.js";
import { readStamp } from "../logs/formats/header.js";
import type { KeywordTest } from "./keywords.js";
import { CONTEXT_LINES, LAST_LINES, TAIL_LINES } from "./limits.js";
import { isRoutine, levelOf } from "./routine.js";
import type { Row } from "./row.js";
import { Stage } from "./stage.js";

/** Hands one process's records to its reader. It opens the reader at the first keyword, so a sidecar gets none. */
export class ReaderFeed extends Stage {
  private reader: LineReader | undefined;
  /** The first and the latest lines before that keyword. */
  private readonly waiting: Line[] = [];
  private order = 0;

  constructor(
    private readonly hasKeyword: KeywordTest,
    private readonly openReader: () => LineReader,
    /** How many lines of the source come before this input. */
    private readonly linesBefore: number,
  ) {
    super();
  }

  get isOpen(): boolean {
    return this.reader !== undefined;
  }

  push({ text, number, wrapping }: Row): void {
    this.order = Math.max(this.order + 1, number + this.linesBefore);
    const line = { text, number: number + this.linesBefore, order: this.order, time: wrapping?.time };
    if (this.reader) this.reader.read(line);
    else if (this.waiting.push(line) > CONTEXT_LINES + 2 * TAIL_LINES) this.waiting.splice(CONTEXT_LINES, TAIL_LINES);
    if (!this.reader && this.hasKeyword(text)) this.open();
  }

  protected override release(isEnd: boolean): void {
    if (isEnd) this.reader?.end();
    else this.reader?.flush();
  }

  open(): void {
    this.reader = this.openReader();
    const isNear = (index: number): boolean => index < CONTEXT_LINES || index >= this.waiting.length - LAST_LINES;
    const lines = this.waiting.filter(({ text }, index) => isNear(index) || !isRoutine(levelOf(text)));
    this.waiting.length = 0;
    // As in the clean log, a banner has no time: the collector's clock need not agree with the program's.
    const firstTimed = lines.findIndex(({ text }) => readStamp(text));
    for (const [index, line] of lines.entries()) {
      this.reader.read(index < firstTimed ? { ...line, time: undefined } : line);
    }
  }
}
