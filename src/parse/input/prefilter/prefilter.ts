import { fromUtf8, LF } from "../../../util/bytes.js";
import type { BlockSink } from "../decode/line-blocks.js";
import { CONTEXT_LINES, LAST_LINES, MAX_PROCESSES } from "../limits.js";
import type { FramingOptions, RowSink } from "../row.js";
import { keywordSearch } from "./keyword-search.js";
import type { LiteralSearch, NextHit } from "./literal-search.js";
import { type Columns, hashOfColumns } from "./name-columns.js";
import { RecentLines } from "./recent-lines.js";

/** The start of an input shows how it is wrapped and ordered, and a paste is seldom longer. */
const OPENING_LINES = 300;
/** Docker cuts a line at 16 KiB, and leaves no mark to search for. */
const MAYBE_CUT_BYTES = 16_000;
/** The lines that are held for later keep their blocks in memory for about this many bytes. */
const BLOCK_LIFE_BYTES = 4 * 1024 * 1024;

type Keep = "with context" | "alone" | undefined;

export interface LineSink extends RowSink {
  pushPiece(piece: Uint8Array, number: number): void;
  /** True within a JSON document or a CSV table, and where raw lines do not show their process. */
  needsNextLine(): boolean;
  /** Which words of a raw line name its process, where several are interleaved. */
  nameColumns(): Columns | undefined;
}

/**
 * Numbers lines, and decodes only those that can matter: as `grep -C` would for each process, with its first and last
 * lines. What it hands on does not depend on where blocks end.
 */
export class Prefilter implements BlockSink {
  private number = 0;
  private search: LiteralSearch | undefined;
  /** The first-hit keywords at which the search need not stop. */
  private shownByAll: string[] = [];
  private readonly unnamed = new RecentLines();
  private readonly named = new Map<number, RecentLines>();
  private columns: Columns | undefined;
  private keepsNext = true;
  private isLarge = false;
  private sweep = { bytesSince: 0, number: 0 };

  constructor(
    private readonly options: FramingOptions,
    private readonly next: LineSink,
  ) {}

  take(block: Uint8Array): void {
    let nextHit: NextHit | undefined;
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      end = block.indexOf(LF, start);
      this.number++;
      const recent = this.recentOf(block, start, end);
      let keep: Keep = this.keepsNext || end - start >= MAYBE_CUT_BYTES ? "with context" : undefined;
      // Where keywords are dense, most lines are kept unsearched: any of them still has its context after it.
      if (!keep && recent.owed <= CONTEXT_LINES) {
        if (!nextHit || !this.search) nextHit = this.searchIn(block);
        keep = this.searchLine(nextHit, start, end, recent);
      }
      if (keep) {
        this.recall(recent, CONTEXT_LINES);
        recent.owed = Math.max(recent.owed, keep === "alone" ? 1 : 2 * CONTEXT_LINES);
      }
      if (recent.owed-- > 0) this.handOn(fromUtf8(block.subarray(start, end)), this.number, false);
      else recent.add(block, start, this.number);
    }
    this.tidy(block.length);
  }

  takePiece(piece: Uint8Array, isFirst: boolean): void {
    if (isFirst) this.flush();
    this.next.pushPiece(piece, isFirst ? ++this.number : this.number);
  }

  flush(): void {
    for (const recent of [this.unnamed, ...this.named.values()]) this.recall(recent, LAST_LINES);
  }

  private recentOf(block: Uint8Array, start: number, end: number): RecentLines {
    if (!this.columns) return this.unnamed;
    const hash = hashOfColumns(block, start, end, this.columns);
    let recent = this.named.get(hash);
    if (!recent) {
      recent = new RecentLines();
      this.stopLookingFor([]);
      if (this.named.size < 2 * MAX_PROCESSES) this.named.set(hash, recent);
    }
    return recent;
  }

  private searchLine(nextHit: NextHit, start: number, end: number, { firstHits }: RecentLines): Keep {
    let keep: Keep;
    for (let hit = nextHit(start); hit.at < end; hit = nextHit(hit.at + 1)) {
      if (firstHits.includes(hit.literal)) continue;
      if (!this.options.firstHitKeywords?.includes(hit.literal)) return "with context";
      firstHits.push(hit.literal);
      keep = "alone";
    }
    return keep;
  }

  private recall(recent: RecentLines, most: number): void {
    if (recent.count === 0) return;
    const omitsSome = recent.count > most;
    for (const [index, line] of recent.take(most).entries()) this.handOn(...line, omitsSome && index === 0);
  }

  /** A return ends a line too, as after a progress bar, but not after the tab that begins a line of a long value. */
  private handOn(line: string, number: number, followsOmission: boolean): void {
    if (!line.includes("\r")) this.next.push({ text: line, raw: line, number, followsOmission });
    else {
      const parts = line.split("\r").filter((part) => part !== "");
      const texts = parts.length === 0 || /(?:^|[\s:-])\t/.test(parts[0] ?? "") ? [parts.join(" ")] : parts;
      for (const text of texts) this.next.push({ text, raw: text, number, followsOmission });
    }
    this.keepsNext = this.number < OPENING_LINES || this.next.needsNextLine();
    this.columns ??= this.next.nameColumns();
  }

  private searchIn(block: Uint8Array): NextHit {
    const { keywords, firstHitKeywords = [] } = this.options;
    const awaited = firstHitKeywords.filter((keyword) => !this.shownByAll.includes(keyword));
    this.search ??= keywordSearch(keywords, awaited, block, this.isLarge);
    return this.search.in(block);
  }

  private tidy(bytes: number): void {
    this.sweep.bytesSince += bytes;
    if (this.sweep.bytesSince < BLOCK_LIFE_BYTES) return;
    if (!this.isLarge) this.search = undefined;
    this.isLarge = true;
    for (const recent of this.named.values()) recent.copyLinesUpTo(this.sweep.number);
    this.sweep = { bytesSince: 0, number: this.number };
    const all = this.columns ? [...this.named.values()] : [this.unnamed];
    this.stopLookingFor(all[0]?.firstHits.filter((hit) => all.every(({ firstHits }) => firstHits.includes(hit))) ?? []);
  }

  private stopLookingFor(shownByAll: string[]): void {
    if (shownByAll.length !== this.shownByAll.length) this.search = undefined;
    this.shownByAll = shownByAll;
  }
}
