import { formatOf, Header } from "../../logs/formats/header.js";
import { NARROWEST_SCREEN } from "../limits.js";
import type { Hints, Row } from "../row.js";
import {
  endsInQuotes,
  isBlank,
  isFrameFunction,
  isFrameLocation,
  isUnfinished,
  startsAlike,
  startsEntry,
} from "../shapes.js";
import { Stage } from "../stage.js";

const MOST_ROWS = 64;
/** Those of a new terminal window on Unix and on Windows. */
const DEFAULT_WIDTHS = [80, 120];
/** Lines that follow a record without being part of it: `Trace[1]: END`, `exit status 1`, `$ kubectl ...`, `[+]ping ok`. */
const OWN_LINE =
  /^(?:[[{]$|Trace\[\d|[Ee]rror: |Usage:|exit status |make(?:\[\d+\])?: |[$#%➜❯]\s|==> |\*\*|\[[+-]\]| *[-+~] {2}|\t| >|\.\.\.(?:$|[\w ])|…|.{0,24}\d\d:\d\d:\d\d)/;
// ... cannot list resource "pods" in
const MID_SENTENCE = /(?:[ ,:=]| (?:a|an|at|by|cannot|for|from|in|is|of|on|the|to|with))$/;
// E0115 09:00:00.000000 1 reflector.go:320]        ... unknown (get
const LACKS_WORDS = /\.go:\d{1,6}\]$| \((?:get|list|watch|post|put)$/;
// The `2 +0x1d` of `main.go:42 +0x1d`
const END_OF_LOCATION = /^[\da-fx +]+$/;
/** Some viewers draw a bar before the further rows of a line. */
const GUTTER = /^ {2,200}\| /;
const NEXT_FIELD = /^ *(?:msg|err|error)=/;
/** Frequent in client-go's errors, and seldom the second half of a longer word. */
const WHOLE_WORD = /^(?:API|User|caches?|cannot|cluster|failed|from|group|list|resource|scope|the|watch)(?: |$)/;

/** Joins the rows of a pasted record that a screen or a person broke, where the text itself shows the break. */
export class BrokenRows extends Stage {
  private record: Row | undefined;
  private rows: Row[] = [];
  private inGoroutine = false;
  /** That of the screen, once a record has filled two of its rows. */
  private width: number | undefined;
  private longest = NARROWEST_SCREEN;
  private strayTextAfter: number | undefined;
  /** An unfinished row was followed by the next record, so the viewer drops what does not fit. */
  private clippedAt: number | undefined;

  constructor(private readonly hints: Hints) {
    super();
  }

  push(row: Row): void {
    const { record } = this;
    this.longest = Math.max(this.longest, row.raw.length);
    const mayGoOn =
      record && !row.wrapping && !row.followsOmission && !row.furtherFrames && this.rows.length < MOST_ROWS;
    const glue = mayGoOn && !isBlank(row.text) ? this.glue(record.text, row) : undefined;
    if (record && glue !== undefined) {
      if (this.isSecondFullRow(row)) this.width = row.raw.length;
      // A keyword may be split between two rows.
      this.hints.needsEveryLine ||= this.width !== undefined;
      record.isJoined = true;
      record.text += glue + row.text.replace(GUTTER, "");
      this.rows.push(row);
      return;
    }
    this.release();
    this.inGoroutine = row.text.startsWith("goroutine ") || (this.inGoroutine && !isBlank(row.text));
    this.record = row;
    this.rows = [row];
  }

  protected override release(): void {
    if (this.record) this.next.push(this.record);
    this.record = undefined;
  }

  /** What was lost between the record and `row`, or undefined if that is no part of it. */
  private glue(record: string, row: Row): string | undefined {
    const { text } = row;
    const last = this.rows.at(-1) as Row;
    if (last.raw.length === this.clippedAt) return undefined;
    if (last.fillsBox || (widthOf(last) === this.width && (this.rows.length > 1 || startsEntry(record)))) {
      if (!beginsAfterFullRow(record, text)) return "";
      if (this.rows.length === 1 && !this.width && isUnfinished(record)) this.clippedAt = last.raw.length;
      return undefined;
    }
    if (startsEntry(text) || OWN_LINE.test(text) || record.endsWith("=<")) return undefined;
    if (GUTTER.test(text)) return " ";
    if (!startsEntry(record)) return this.inGoroutine && lacksEndOfFrame(record, text) ? "" : undefined;
    if (this.isCut(row)) return "";
    if (formatOf(text) || formatOf(record)?.continuedBy?.test(text)) return undefined;
    if (isFrameLocation(text) || isFrameFunction(text))
      return endsInQuotes(record) && text.includes('"') ? "" : undefined;
    const isBetweenWords =
      MID_SENTENCE.test(record.slice(-8)) || NEXT_FIELD.test(text) || LACKS_WORDS.test(record.slice(-40));
    if (!isBetweenWords && !endsInQuotes(record)) return this.isAtUsualEdge(last) ? "" : undefined;
    const lostSpace = (isBetweenWords || WHOLE_WORD.test(text)) && !record.endsWith(" ") && !text.startsWith(" ");
    return lostSpace ? " " : "";
  }

  /** Records of two rows show the width only together: twice, stray text follows the longest row, of a usual width. */
  private isAtUsualEdge(row: Row): boolean {
    const width = widthOf(row);
    if (width !== this.longest || !DEFAULT_WIDTHS.includes(width)) return false;
    if (width === this.strayTextAfter) this.width = width;
    this.strayTextAfter = width;
    return width === this.width;
  }

  private isSecondFullRow(row: Row): boolean {
    return widthOf(row) >= NARROWEST_SCREEN && widthOf(row) === widthOf(this.rows.at(-1) as Row);
  }

  /** A screen cuts a long record into rows of one length. Two may be so by chance, as where the first looks whole. */
  private isCut(row: Row): boolean {
    const [last = "", before] = this.rows
      .slice(-2)
      .map(({ raw }) => raw)
      .reverse();
    if (widthOf(this.rows.at(-1) as Row) < NARROWEST_SCREEN) return false;
    return last.length === before?.length || (last.length === row.raw.length && !/["}]$/.test(last));
  }
}

/** A row that was padded with spaces did not reach the edge. */
function widthOf({ raw }: Row): number {
  return raw.endsWith("  ") ? 0 : raw.length;
}

/** A record may end just at the edge, and a time or an object inside one looks like the start of another. */
function beginsAfterFullRow(record: string, following: string): boolean {
  if (startsEntry(following))
    return !isUnfinished(record) || startsAlike(record, following) || Header.atStart(following)?.level !== undefined;
  if (endsFrame(record)) return !END_OF_LOCATION.test(following);
  return following.startsWith("  ") && isFrameFunction(record);
}

/** In a goroutine, a function is always followed by its indented file and line. */
function lacksEndOfFrame(record: string, following: string): boolean {
  if (/^\s/.test(record)) return !endsFrame(record) || END_OF_LOCATION.test(following);
  return isFrameFunction(record) && !following.startsWith("  ") && !isFrameLocation(following);
}

function endsFrame(record: string): boolean {
  return /(?:\.(?:go|s)|>):\d+(?: \+0x[\da-f]+)?(?: fp=.{0,100})?$/.test(record.trimEnd().slice(-150));
}
