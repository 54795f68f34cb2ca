import { fromUtf8 } from "../../../util/bytes.js";
import type { Gaps } from "../gaps.js";
import type { Hints, Row } from "../row.js";
import { Stage } from "../stage.js";
import { JsonDocument, LISTS } from "./json-document.js";

const HEAD_CHARS = 2000;
const LIST_KEYS = [...LISTS].map((path) => path.split(".")[0]).filter(Boolean);
/** A list that begins and may end on this line, perhaps after an export's own fields: `[{"log":`, `{"ok":1,"data":{`. */
const LIST_START = new RegExp(
  String.raw`^ {0,8}(?:\[ *(?:$|\{ *(?:$|")|\[ *(?:$|\{)|")|\{ ?(?!"(?:level|ts|time|log|kind":"Event)").{0,${HEAD_CHARS}}?"(?:${LIST_KEYS.join("|")})" ?: ?[[{])`,
);
/** An object that goes on in the next line, as in `I0115 09:00:00.000000 1 a.go:1] got {` or `{"a": 1,`. */
const OBJECT_START = /^(?!\t)(?:([^"{}[\]]*[\s=])?\{$|(?=\{ *".*,$))/;
/** A further line of such a document, such as `"name": "a",`, `},` or `...`, and not the next record. */
const JSON_ROW =
  /^(?!\{"(?:level|ts|time)"|\[[^\s"{[\]])(?:["{}[\],…]|\.\.\.|-?\d[\d.e+-]*,?$|(?:true|false|null),?$|$)/;

/** Joins pretty-printed JSON to one row, and splits an exported list into a row for each item. */
export class JsonDocuments extends Stage {
  private document: JsonDocument | undefined;
  private longLine = 0;

  constructor(
    /** Before the wrappers are taken off it reads the bare rows, and after that those that were wrapped. */
    private readonly reads: "bare" | "wrapped",
    private readonly gaps: Gaps,
    private readonly hints: Hints,
  ) {
    super();
  }

  push(row: Row): void {
    if (row.piece) this.readPiece(row.piece, row.number);
    else if (this.reads === (row.wrapping ? "wrapped" : "bare")) this.read(row);
    else this.next.push(row);
  }

  private read(row: Row): void {
    if (this.document && !JSON_ROW.test(row.text.trim())) this.release(true);
    const begins = !this.document;
    const header = begins ? headerBefore(row.text) : "";
    if (header === undefined) this.next.push(row);
    else this.write(row.text.slice(header.length).trim(), row, header);
    // A document on one line that is still open was clipped.
    if (begins && this.document && !/[,[{]$/.test(row.text.trimEnd())) this.release(true);
  }

  /** A line beyond the limit is read only if it is a list, whose items are within it. */
  private readPiece(piece: Uint8Array, number: number): void {
    const begins = number !== this.longLine && LIST_START.test(fromUtf8(piece.subarray(0, HEAD_CHARS)));
    if (begins || this.document) this.write(piece, { text: "", raw: "", number }, "");
    else if (number !== this.longLine) this.gaps.skipLongLine(number);
    this.longLine = number;
  }

  protected override release(isEnd: boolean): void {
    if (!isEnd) return;
    this.document?.handOnRest();
    this.setDocument(undefined);
  }

  private write(part: string | Uint8Array, row: Row, header: string): void {
    const document = this.document ?? new JsonDocument(header, this.gaps, this.next);
    this.setDocument(document.write(part, row) ? undefined : document);
  }

  private setDocument(document: JsonDocument | undefined): void {
    this.hints.openDocuments += (document ? 1 : 0) - (this.document ? 1 : 0);
    this.document = document;
  }
}

/** What stands before the document that begins on this line, if one does. */
function headerBefore(text: string): string | undefined {
  if (LIST_START.test(text)) return "";
  const match = text.endsWith("{") || text.endsWith(",") ? OBJECT_START.exec(text) : null;
  return match ? (match[1] ?? "") : undefined;
}
