import { CR, concatBytes, LF } from "../../util/bytes.js";
import { MAX_LINE_BYTES } from "./limits.js";
import { Stage } from "./stage.js";

const NEWLINE = Uint8Array.of(LF);
/** Far below the line limit, so only a line that spans blocks can be too long. */
const BLOCK_BYTES = 1024 * 1024;
const LONGEST_FIRST_LINE = 64 * 1024;

export interface Block {
  /** Whole lines, each with its newline, or else a piece. */
  bytes: Uint8Array;
  /** A line that is too long to hold comes in pieces. */
  piece?: "first" | "further";
}

/** Cuts UTF-8 into blocks of whole lines. */
export class LineBlocks extends Stage<Uint8Array, Block> {
  private unfinished: Uint8Array[] = [];
  private lineBytes = 0;
  private lineEnd: typeof LF | typeof CR | undefined;

  push(chunk: Uint8Array): void {
    const bytes = this.lineEnd === CR ? chunk.map((byte) => (byte === CR ? LF : byte)) : chunk;
    if (this.lineEnd === undefined && bytes.includes(LF)) this.lineEnd = LF;
    if (this.lineEnd === undefined) this.awaitLineEnd(bytes, LONGEST_FIRST_LINE);
    else for (let at = 0; at < bytes.length; at += BLOCK_BYTES) this.split(bytes.subarray(at, at + BLOCK_BYTES));
  }

  protected override release(isEnd: boolean): void {
    if (!isEnd) return;
    if (this.lineEnd === undefined) this.awaitLineEnd(new Uint8Array(), 0);
    if (this.lineBytes > 0) this.finishLine();
  }

  /** An input that has shown no newline after `patience` bytes may end its lines with returns. */
  private awaitLineEnd(bytes: Uint8Array, patience: number): void {
    this.unfinished.push(bytes);
    this.lineBytes += bytes.length;
    if (this.lineBytes < patience) return;
    const start = concatBytes(this.unfinished.splice(0));
    this.lineBytes = 0;
    this.lineEnd = start.subarray(0, -1).includes(CR) ? CR : LF;
    this.push(start);
  }

  private split(bytes: Uint8Array): void {
    const [first, last] = [bytes.indexOf(LF), bytes.lastIndexOf(LF)];
    if (first >= 0) {
      this.extendLine(bytes.subarray(0, first));
      this.finishLine();
      if (last > first) this.next.push({ bytes: bytes.subarray(first + 1, last + 1) });
    }
    this.extendLine(bytes.subarray(last + 1));
  }

  private extendLine(bytes: Uint8Array): void {
    const piece = this.lineBytes <= MAX_LINE_BYTES ? "first" : "further";
    this.unfinished.push(bytes);
    this.lineBytes += bytes.length;
    if (this.lineBytes > MAX_LINE_BYTES) this.next.push({ bytes: concatBytes(this.unfinished.splice(0)), piece });
  }

  private finishLine(): void {
    if (this.lineBytes <= MAX_LINE_BYTES)
      this.next.push({ bytes: concatBytes([...this.unfinished.splice(0), NEWLINE]) });
    this.lineBytes = 0;
  }
}
