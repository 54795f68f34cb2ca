import { fromUtf8 } from "../../../util/bytes.js";
import type { Gaps } from "../gaps.js";
import type { Row, RowSink, Step } from "../row.js";
import { JsonDocument, LISTS } from "./json-document.js";

const HEAD_CHARS = 2000;
const LIST_KEYS = [...LISTS].map((path) => path.split(".")[0]).filter(Boolean);
/** A list that begins and may end on this line, perhaps after an export's own fields. */
const LIST_START = new RegExp(
  String.raw`^ {0,8}(?:\[ *(?:$|\{ *(?:$|")|\[ *(?:$|\{)|")|\{ ?(?!"(?:level|ts|time|log|kind":"Event)").{0,${HEAD_CHARS}}?"(?:${LIST_KEYS.join("|")})" ?: ?[[{])`,
);
/** An object that goes on in the next line, perhaps after a record's header. A tab begins a line of a longer value. */
const OBJECT_START = /^(?!\t)(?:([^"{}[\]]*[\s=])?\{$|(?=\{ *".*,$))/;
const JSON_ROW =
  /^(?!\{"(?:level|ts|time)"|\[[^\s"{[\]])(?:["{}[\],…]|\.\.\.|-?\d[\d.e+-]*,?$|(?:true|false|null),?$|$)/;

/** Joins pretty-printed JSON to one row, and splits an exported list into a row for each item. */
export class JsonDocuments implements Step {
  private document: JsonDocument | undefined;
  private longLine = 0;

  constructor(
    private readonly gaps: Gaps,
    private readonly next: RowSink,
  ) {}

  get isOpen(): boolean {
    return this.document !== undefined;
  }

  push(row: Row): void {
    if (this.document && !JSON_ROW.test(row.text.trim())) this.flush(true);
    const begins = !this.document;
    const header = begins ? headerBefore(row.text) : "";
    if (header === undefined) this.next.push(row);
    else this.write(row.text.slice(header.length).trim(), row, header);
    // A document on one line that is still open was clipped.
    if (begins && this.document && !/[,[{]$/.test(row.text.trimEnd())) this.flush(true);
  }

  /** A line beyond the limit is read only if it is a list, whose items are within it. */
  pushPiece(piece: Uint8Array, number: number): void {
    const begins = number !== this.longLine && LIST_START.test(fromUtf8(piece.subarray(0, HEAD_CHARS)));
    if (begins || this.document) this.write(piece, { text: "", raw: "", number }, "");
    else if (number !== this.longLine) this.gaps.skipLongLine(number);
    this.longLine = number;
  }

  flush(isEnd: boolean): void {
    if (!isEnd) return;
    this.document?.handOnRest();
    this.document = undefined;
  }

  private write(part: string | Uint8Array, row: Row, header: string): void {
    this.document ??= new JsonDocument(header, this.gaps, this.next);
    if (this.document.write(part, row)) this.document = undefined;
  }
}

/** What stands before the document that begins on this line, if one does. */
function headerBefore(text: string): string | undefined {
  if (LIST_START.test(text)) return "";
  const match = text.endsWith("{") || text.endsWith(",") ? OBJECT_START.exec(text) : null;
  return match ? (match[1] ?? "") : undefined;
}
