import stripAnsi from "strip-ansi";
import { startsRecord } from "../../logs/formats/header.js";
import type { Row } from "../row.js";
import { startsEntry } from "../shapes.js";
import { Stage } from "../stage.js";

const UNUSUAL = /[^\t -~]/;
/** The escape byte of a colour, as copying or syslog spells it: `^[[31m`, `#033[31m`. */
const SPELLED_ESCAPE = /(?:[\ufffd\u241b]|\^\[|#033)(?=\[[\d;]{0,16}[mK])/g;
const SYSLOG_TAB = "#011";
const INVISIBLE = /[\0\u200b-\u200d\u2060\ufeff]/g;
const ODD_SPACES = /[\u00a0\u2007\u202f]/g;
/** The first character of a line that is quoted, fenced, boxed or indented. */
const MAYBE_DECORATED = /^[ >`~│┃║┌└╭╰]/;
// ```log        ┌─── Logs(shop/orders-0) ───┐
const FENCE_OR_BOX_EDGE = /^(?: {0,8}(?:`{3,}|~{3,}) ?[\w-]{0,20} *| ?[┌└╭╰].*[┐┘╮╯] ?)$/;
// > > quoted twice
const QUOTE = /^ {0,3}(?:> ?){1,8}/;
const BOX_SIDE = /^ ?[│┃║]( ?)/;

/** Takes off what terminals, editors and Markdown put around text. */
export class Decorations extends Stage {
  private quoted = false;
  /** That of the last entry, which the lines under it share. */
  private indent = "";
  /** The last line that was not indented. */
  private above = "";
  /** The first line of a paste often loses the indent that the others have. */
  private bareLines = 0;

  push(row: Row): void {
    if (!row.wrapping) this.clean(row);
    this.next.push(row);
  }

  private clean(row: Row): void {
    row.text = plainText(row.text);
    if (MAYBE_DECORATED.test(row.text)) this.undecorate(row);
    else if (row.text !== "") {
      this.quoted = false;
      this.bareLines++;
      if (this.indent !== "" && startsEntry(row.text)) this.indent = "";
    }
    // Ticks that close a span which opens on the same line stay.
    if (row.text.endsWith("`")) row.text = row.text.replace(/^([^`]*)`{1,4}$/, "$1");
    if (!/^\s/.test(row.text)) this.above = row.text;
  }

  private undecorate(row: Row): void {
    row.text = this.unquote(row.text);
    if (FENCE_OR_BOX_EDGE.test(row.text)) row.text = "";
    unbox(row);
    row.text = this.dedent(row.text.replace(/^`{1,4}/, ""));
  }

  /** klog closes a multi-line value with ` >`, which is no quote. */
  private unquote(text: string): string {
    const quote = QUOTE.exec(text)?.[0];
    const rest = quote ? text.slice(quote.length) : text;
    this.quoted = quote !== undefined && (this.quoted || /^>+(?: |$)/.test(text) || startsEntry(rest));
    if (!this.quoted || quote === undefined) return text;
    const closer = quote.indexOf(" >", 1);
    return closer > 0 && quote[closer - 1] === " " ? text.slice(closer) : rest;
  }

  private dedent(text: string): string {
    const bare = text.trimStart();
    // An indented line under a record is part of it, however much it looks like an entry.
    const isContinuation =
      this.above.endsWith("=<") || (this.bareLines > 1 && this.indent === "" && startsRecord(this.above));
    if (!isContinuation && text.startsWith(" ") && startsEntry(bare)) this.indent = text.slice(0, -bare.length);
    return text.startsWith(this.indent) ? text.slice(this.indent.length) : text;
  }
}

/** Without colours, and with the spaces and quotes that chat programs replace. */
export function plainText(text: string): string {
  if (!UNUSUAL.test(text) && !text.includes("^[[") && !text.includes("#0")) return text;
  const uncoloured = stripAnsi(text.replace(SPELLED_ESCAPE, "\x1b"));
  const plain = uncoloured.replaceAll(SYSLOG_TAB, "\t").replace(INVISIBLE, "").replace(ODD_SPACES, " ");
  return plain.includes('"') ? plain : plain.replace(/[“”]/g, '"').replace(/[‘’]/g, "'");
}

function unbox(row: Row): void {
  const [side, padding = ""] = BOX_SIDE.exec(row.text) ?? [];
  if (side === undefined) return;
  const inside = row.text.slice(side.length).trimEnd();
  const isClosed = /[│┃║]$/.test(inside);
  row.text = isClosed ? inside.slice(0, -1).trimEnd() : inside;
  const room = inside.length - 1 - padding.length - row.text.length;
  row.raw = row.text;
  row.fillsBox = isClosed && room <= 1;
  // One free column is a space that fell at the edge.
  if (row.fillsBox && room === 1) row.text += " ";
}
