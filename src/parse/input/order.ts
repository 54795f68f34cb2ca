import type { ClockTime } from "../../util/time.js";
import { readStamp } from "../logs/formats/header.js";
import type { Gaps } from "./gaps.js";
import { FRAME_MARKS, type KeywordTest } from "./keywords.js";
import { LAST_LINES, MAX_REVERSED_CHARS } from "./limits.js";
import type { Row } from "./row.js";
import { isBlank, isFrameLocation } from "./shapes.js";
import { Stage } from "./stage.js";

/** How far steps in one direction must outnumber the others to decide the order early. */
const DECISIVE_LEAD = 8;
const MAX_UNDECIDED_CHARS = 4 * 1024 * 1024;
const ROW_OVERHEAD_CHARS = 200;

/** Hands on rows oldest first. Log viewers export them newest first. */
export class OldestFirst extends Stage {
  private order: "undecided" | "oldest-first" | "newest-first" = "undecided";
  private rows: Row[] = [];
  private chars = 0;
  private previous: ClockTime | undefined;
  private rises = 0;
  private falls = 0;
  private sinceKeyword = 0;

  constructor(
    private readonly hasKeyword: KeywordTest,
    private readonly gaps: Gaps,
  ) {
    super();
  }

  push(row: Row): void {
    if (this.order === "oldest-first") {
      this.next.push(row);
      return;
    }
    // The raw line has served, and may be far longer than its text.
    this.rows.push({ ...row, raw: "" });
    this.chars += row.text.length + ROW_OVERHEAD_CHARS;
    if (this.order === "undecided") this.weigh(row);
    else this.makeRoom(row);
  }

  protected override release(isEnd: boolean): void {
    // Only a live stream pauses, and that runs forwards.
    if (this.order === "undecided" && this.rows.length > 0) this.decide(isEnd);
    if (isEnd) this.handOn();
  }

  private weigh(row: Row): void {
    const clock = clockOf(row);
    if (clock && clock.floating === this.previous?.floating) {
      if (clock.time > this.previous.time) this.rises++;
      if (clock.time < this.previous.time) this.falls++;
    }
    this.previous = clock ?? this.previous;
    if (this.chars >= MAX_UNDECIDED_CHARS || Math.abs(this.rises - this.falls) >= DECISIVE_LEAD) this.decide(true);
  }

  /** One step back alone is more often two excerpts pasted out of order, unless every row has a time. */
  private decide(mayReverse: boolean): void {
    const enough = this.falls > 1 || this.rows.every((row) => isBlank(row.text) || clockOf(row));
    this.order = mayReverse && this.falls > 2 * this.rises && enough ? "newest-first" : "oldest-first";
    if (this.order === "oldest-first") this.handOn();
  }

  /** An export passes the prefilter whole, and cannot be held whole: rows far from any keyword are let go. */
  private makeRoom({ text, wrapping }: Row): void {
    const matters = wrapping?.partial || this.hasKeyword(text) || FRAME_MARKS.some((mark) => text.includes(mark));
    this.sinceKeyword = matters ? 0 : this.sinceKeyword + 1;
    const [dropped] = this.sinceKeyword > 2 * LAST_LINES ? this.rows.splice(-LAST_LINES - 1, 1) : [];
    if (dropped) this.chars -= dropped.text.length + ROW_OVERHEAD_CHARS;
    if (this.chars <= MAX_REVERSED_CHARS) return;
    const why = `it runs newest first, and was turned round in parts of ${MAX_REVERSED_CHARS / 2 ** 20} MiB`;
    this.gaps.report("the order of", why, "export it oldest first");
    this.handOn();
  }

  private handOn(): void {
    const rows = this.order === "newest-first" ? turnedRound(this.rows) : this.rows;
    this.rows = [];
    this.chars = 0;
    for (const row of rows) this.next.push(row);
  }
}

function clockOf({ text, wrapping }: Row): ClockTime | undefined {
  const time = wrapping?.time ?? wrapping?.floatingTime;
  return time === undefined ? readStamp(text) : { time, floating: false };
}

/** Sorting merges the streams that Loki lists one after another. */
function turnedRound(rows: Row[]): Row[] {
  if (rows.every((row) => row.wrapping?.time !== undefined)) {
    return rows.reverse().sort((a, b) => (a.wrapping?.time ?? 0) - (b.wrapping?.time ?? 0));
  }
  return recordsOf(rows).reverse().flat();
}

/** Lines without a time stay under their record, whether the input was reversed by records or by lines. */
function recordsOf(rows: Row[]): Row[][] {
  const records: Row[][] = [];
  let untimed: Row[] = [];
  const attach = (following: Row[]): void => {
    if (isUpsideDown(untimed)) records.push([...following, ...untimed.reverse()]);
    else records.push([...(records.pop() ?? []), ...untimed], following);
    untimed = [];
  };
  for (const row of rows) {
    if (clockOf(row)) attach([row]);
    else untimed.push(row);
  }
  attach([]);
  return records;
}

/** A stack ends with a file name, and a multi-line value with ` >`. */
function isUpsideDown(rows: Row[]): boolean {
  const first = rows.find((row) => !isBlank(row.text))?.text ?? "";
  return isFrameLocation(first) || /^ >(?: |$)/.test(first);
}
