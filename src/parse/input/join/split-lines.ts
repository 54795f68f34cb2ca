import { startsRecord } from "../../logs/formats/header.js";
import type { Gaps } from "../gaps.js";
import { MAX_LINE_BYTES } from "../limits.js";
import type { Row } from "../row.js";
import { Stage } from "../stage.js";

/** Where container runtimes split, less room for characters of several bytes. */
const RUNTIME_PIECE_CHARS = 4096;

/** Joins the pieces of a line that a container runtime split. */
export class SplitLines extends Stage {
  /** The line so far on stdout and on stderr. */
  private readonly open = new Map<boolean, Row>();

  constructor(private readonly gaps: Gaps) {
    super();
  }

  push(row: Row): void {
    const onStderr = row.wrapping?.channel === "stderr";
    if (wasNoPiece(this.open.get(onStderr), row)) this.finish(onStderr);
    const first = this.open.get(onStderr);
    if (first && first.text.length <= MAX_LINE_BYTES) first.text += row.text;
    if (row.wrapping?.partial) this.open.set(onStderr, first ?? row);
    else if (first) this.finish(onStderr);
    else this.next.push(row);
  }

  protected override release(isEnd: boolean): void {
    if (isEnd) for (const onStderr of this.open.keys()) this.finish(onStderr);
  }

  private finish(onStderr: boolean): void {
    const row = this.open.get(onStderr) as Row;
    this.open.delete(onStderr);
    if (row.text.length > MAX_LINE_BYTES) this.gaps.skipLongLine(row.number);
    else this.next.push({ ...row, wrapping: { ...row.wrapping, partial: undefined } });
  }
}

/** A short line with no newline, before the start of a record, only lost its newline to a shipper. */
function wasNoPiece(first: Row | undefined, following: Row): boolean {
  if (first?.wrapping?.partial !== "maybe" || !following.wrapping?.partial) return false;
  const [text, next] = [first.text, following.text];
  return (
    text.length < RUNTIME_PIECE_CHARS &&
    startsRecord(text) &&
    startsRecord(next) &&
    text.startsWith("{") === next.startsWith("{")
  );
}
