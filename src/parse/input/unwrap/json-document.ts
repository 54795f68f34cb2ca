import { JSONParser, type ParsedElementInfo, TokenType } from "@streamparser/json";
import { fromUtf8, toUtf8 } from "../../../util/bytes.js";
import { UserError } from "../../../util/errors.js";
import { isObject } from "../../../util/json.js";
import type { Gaps } from "../gaps.js";
import { MAX_JSON_DEPTH, MAX_LINE_BYTES } from "../limits.js";
import type { Row } from "../row.js";
import type { Fields } from "./entry-fields.js";
import { pathsOf } from "./envelope-table.js";

/** Where exports keep their records. The empty path is a document that is itself a list. */
export const LISTS = new Set(["", "items", ...pathsOf("lists")]);
const SHARED = pathsOf("shared");
/** A log record may have a field of any name, so nothing inside one is a list of records. */
const LOG_KEYS = ["msg", "message", "level", "ts"];
/** The parser holds an item until it ends, so it gives up on one that is far beyond the limit. */
const MOST_PARSED_BYTES = 4 * MAX_LINE_BYTES;

/** One JSON document, piece by piece. It hands on the items of an export's list, or else the whole document. */
export class JsonDocument {
  private readonly parser = new JSONParser({ separator: "" });
  /** The row in which each open object or array began, and that of the one that closed last. */
  private readonly starts: Row[] = [];
  private closed: Row | undefined;
  private row: Row | undefined;
  /** The text since the last item, which is all there is of a document that does not parse. */
  private rest = { row: undefined as Row | undefined, text: "", bytes: 0 };
  private hasItems = false;
  private isBroken = false;

  constructor(
    private readonly header: string,
    private readonly gaps: Gaps,
    private readonly next: { push(row: Row): void },
  ) {
    this.parser.onToken = ({ token }): void => {
      if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) this.starts.push(this.row as Row);
      this.closed = token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET ? this.starts.pop() : this.row;
      if (this.starts.length > MAX_JSON_DEPTH)
        throw new UserError(`its JSON nests deeper than the limit of ${MAX_JSON_DEPTH}`);
    };
    this.parser.onValue = (element): void => this.take(element);
  }

  /** Returns whether the document has ended. */
  write(part: string | Uint8Array, row: Row): boolean {
    this.row = row;
    this.rest.row ??= row;
    this.rest.bytes += part.length;
    if (this.rest.bytes <= MAX_LINE_BYTES) this.rest.text += typeof part === "string" ? part : fromUtf8(part);
    this.isBroken ||= this.rest.bytes > MOST_PARSED_BYTES;
    try {
      if (!this.isBroken) this.parser.write(typeof part === "string" ? toUtf8(part) : part);
    } catch (error) {
      if (error instanceof UserError) throw error;
      this.isBroken = true;
    }
    return this.starts.length === 0;
  }

  handOnRest(): void {
    const { row, text, bytes } = this.rest;
    if (row && this.hasItems && this.isBroken)
      this.gaps.undermine("the rest of", `its JSON is damaged after line ${row.number}`);
    else if (this.hasItems) this.gaps.report("the end of", "it is incomplete: its JSON ends early");
    if (row) this.handOn(row, this.header + text, bytes);
  }

  private take({ value, parent, stack }: ParsedElementInfo): void {
    const row = this.closed as Row;
    if (stack.length === 0) {
      if (!this.hasItems) this.handOn(row, this.header + JSON.stringify(value));
      return;
    }
    if (!Array.isArray(parent)) return;
    const root = stack[1]?.value;
    const path = stack.slice(1).map(({ key }) => (typeof key === "number" ? "*" : key));
    if (!LISTS.has(path.join(".")) || (isObject(root) && LOG_KEYS.some((key) => key in root))) return;
    parent.pop();
    this.hasItems = true;
    this.rest = { row: undefined, text: "", bytes: 0 };
    const entry: Fields = isObject(value) || !path.includes("*") ? (value as Fields) : { [`${path.at(-1)}`]: value };
    for (const { value: holder } of path.includes("*") ? stack : []) {
      for (const key of SHARED) if (isObject(holder) && key in holder) entry[key] = holder[key];
    }
    // Loki's streams stay apart even where they name no pod.
    if (entry !== value) entry.logStream = `stream ${stack.at(-2)?.key}`;
    this.handOn(row, JSON.stringify(entry));
  }

  private handOn(row: Row, text: string, bytes: number = text.length): void {
    if (bytes > MAX_LINE_BYTES) this.gaps.skipLongLine(row.number);
    else this.next.push({ ...row, text, raw: text });
  }
}
