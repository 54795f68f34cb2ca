import type { ByteSink } from "../../../model/evidence.js";
import { CR, concatBytes, LF } from "../../../util/bytes.js";
import { MAX_LINE_BYTES } from "../limits.js";

const NEWLINE = Uint8Array.of(LF);
/** Far below the line limit, so only a line that spans blocks can be too long. */
const BLOCK_BYTES = 1024 * 1024;
const LONGEST_FIRST_LINE = 64 * 1024;

export interface BlockSink {
  /** `block` is whole lines, each with its newline. */
  take(block: Uint8Array): void;
  /** A line that is too long to hold comes in pieces. */
  takePiece(piece: Uint8Array, isFirst: boolean): void;
}

/** Cuts UTF-8 into blocks of whole lines. */
export class LineBlocks implements ByteSink {
  private unfinished: Uint8Array[] = [];
  private lineBytes = 0;
  private lineEnd: typeof LF | typeof CR | undefined;

  constructor(
    private readonly next: BlockSink,
    private readonly flushSteps: (isEnd: boolean) => void,
  ) {}

  write(chunk: Uint8Array): void {
    const bytes = this.lineEnd === CR ? chunk.map((byte) => (byte === CR ? LF : byte)) : chunk;
    if (this.lineEnd === undefined && bytes.includes(LF)) this.lineEnd = LF;
    if (this.lineEnd === undefined) this.awaitLineEnd(bytes, LONGEST_FIRST_LINE);
    else for (let at = 0; at < bytes.length; at += BLOCK_BYTES) this.split(bytes.subarray(at, at + BLOCK_BYTES));
  }

  flush(): void {
    this.flushSteps(false);
  }

  end(): void {
    if (this.lineEnd === undefined) this.awaitLineEnd(new Uint8Array(), 0);
    if (this.lineBytes > 0) this.finishLine();
    this.flushSteps(true);
  }

  /** An input that has shown no newline after `patience` bytes may end its lines with returns. */
  private awaitLineEnd(bytes: Uint8Array, patience: number): void {
    this.unfinished.push(bytes);
    this.lineBytes += bytes.length;
    if (this.lineBytes < patience) return;
    const start = concatBytes(this.unfinished.splice(0));
    this.lineBytes = 0;
    this.lineEnd = start.subarray(0, -1).includes(CR) ? CR : LF;
    this.write(start);
  }

  private split(bytes: Uint8Array): void {
    const [first, last] = [bytes.indexOf(LF), bytes.lastIndexOf(LF)];
    if (first >= 0) {
      this.extendLine(bytes.subarray(0, first));
      this.finishLine();
      if (last > first) this.next.take(bytes.subarray(first + 1, last + 1));
    }
    this.extendLine(bytes.subarray(last + 1));
  }

  private extendLine(bytes: Uint8Array): void {
    const wasWithinLimit = this.lineBytes <= MAX_LINE_BYTES;
    this.unfinished.push(bytes);
    this.lineBytes += bytes.length;
    if (this.lineBytes > MAX_LINE_BYTES) this.next.takePiece(concatBytes(this.unfinished.splice(0)), wasWithinLimit);
  }

  private finishLine(): void {
    if (this.lineBytes <= MAX_LINE_BYTES) this.next.take(concatBytes([...this.unfinished.splice(0), NEWLINE]));
    this.lineBytes = 0;
  }
}
