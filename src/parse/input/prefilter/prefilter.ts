import { fromUtf8, LF } from "../../../util/bytes.js";
import type { Level } from "../../logs/formats/table.js";
import { CONTEXT_LINES, LAST_LINES, MAX_PROCESSES, TAIL_LINES } from "../limits.js";
import type { Block } from "../line-blocks.js";
import { isRoutine, levelOf } from "../routine.js";
import type { FramingOptions, Hints } from "../row.js";
import { Step } from "../step.js";
import { withoutKnownPrefix } from "../unwrap/known-prefixes.js";
import { generalSearch, tunedSearch } from "./keyword-search.js";
import type { LineSearch, LiteralSearch } from "./literal-search.js";
import { afterColumns, hashOfColumns } from "./name-columns.js";
import { RecentLines } from "./recent-lines.js";

/** The start of an input shows how it is wrapped and ordered, and a paste is seldom longer. */
const OPENING_LINES = 300;
/** Docker cuts a line at 16 KiB, and leaves no mark to search for. */
const MAYBE_CUT_BYTES = 16_000;
/** The lines that are held for later keep their blocks in memory for about this many bytes. */
const BLOCK_LIFE_BYTES = 8 * 1024 * 1024;
/** An input of this size pays for a search that is tuned to it. */
const LARGE_BYTES = 2 * 1024 * 1024;
/** With more processes than this in one stream, routine records are not read as context. */
const FEW_PROCESSES = 8;

type Keep = "with context" | "alone" | undefined;

/**
 * Numbers lines, and decodes only those that can matter: as `grep -C` would for each process, with its first and last
 * lines. What it hands on does not depend on where blocks end.
 */
export class Prefilter extends Step<Block> {
  private number = 0;
  private bytes = 0;
  private search: LiteralSearch | undefined;
  /** The first-hit keywords at which the search need not stop. */
  private shownByAll: string[] = [];
  private readonly unnamed = new RecentLines(TAIL_LINES);
  private readonly named = new Map<number, RecentLines>();
  private lastTidied = { bytes: 0, number: 0 };

  constructor(
    private readonly options: FramingOptions,
    private readonly hints: Hints,
  ) {
    super();
  }

  push({ bytes, piece }: Block): void {
    if (piece === "first") this.release();
    if (piece)
      this.next.push({ text: "", raw: "", number: piece === "first" ? ++this.number : this.number, piece: bytes });
    else this.filter(bytes);
  }

  protected override release(): void {
    for (const recent of [this.unnamed, ...this.named.values()])
      this.recall(recent, this.isCrowded ? LAST_LINES : TAIL_LINES, LAST_LINES);
  }

  private get isCrowded(): boolean {
    return this.named.size > FEW_PROCESSES;
  }

  private filter(block: Uint8Array): void {
    const { hints } = this;
    let hitsIn: LineSearch | undefined;
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      const recent = this.recentOf(block, start);
      const isNeeded = this.number++ < OPENING_LINES || hints.needsEveryLine || hints.openDocuments > 0;
      end = block.indexOf(LF, start);
      let keep: Keep = isNeeded || end - start >= MAYBE_CUT_BYTES ? "with context" : undefined;
      // Where keywords are dense, most lines are kept unsearched: any of them still has its context after it.
      if (!keep && (recent.owed <= CONTEXT_LINES || this.isCrowded)) {
        if (!hitsIn || !this.search) hitsIn = (this.search ?? this.makeSearch(block)).in(block);
        const hits = hitsIn(start, end);
        if (hits) keep = this.weigh(hits, recent);
      }
      const isHandedOn = (keep || recent.owed > 0) && this.offer(fromUtf8(block.subarray(start, end)), keep, recent);
      if (!isHandedOn) recent.add(block, start, this.number);
    }
    this.tidy(block.length);
  }

  private recentOf(block: Uint8Array, start: number): RecentLines {
    const columns = this.hints.nameColumns;
    if (!columns) return this.unnamed;
    const hash = hashOfColumns(block, start, columns);
    return this.named.get(hash) ?? this.addProcess(hash);
  }

  private addProcess(hash: number): RecentLines {
    const recent = new RecentLines(this.named.size < FEW_PROCESSES ? TAIL_LINES : LAST_LINES);
    this.stopLookingFor([]);
    if (this.named.size < 2 * MAX_PROCESSES) this.named.set(hash, recent);
    return recent;
  }

  private weigh(hits: string[], { firstHits }: RecentLines): Keep {
    let keep: Keep;
    for (const hit of hits) {
      if (firstHits.includes(hit)) continue;
      if (!this.options.firstHitKeywords?.includes(hit)) return "with context";
      firstHits.push(hit);
      keep = "alone";
    }
    return keep;
  }

  /** Hands on a line that is kept, or is the context after one. Among many processes, a routine record ends that. */
  private offer(line: string, keep: Keep, recent: RecentLines): boolean {
    if (keep) {
      this.recall(recent, CONTEXT_LINES, CONTEXT_LINES);
      recent.owed = Math.max(recent.owed, keep === "alone" ? 1 : 2 * CONTEXT_LINES);
    } else if (this.isCrowded && recent.handedOn >= CONTEXT_LINES && isRoutine(this.levelOfRaw(line))) {
      recent.owed = 0;
      return false;
    }
    recent.owed--;
    recent.handedOn++;
    this.handOn(line, this.number, false);
    return true;
  }

  /** Hands on the `most` latest lines. It leaves out routine records of one line, except among the `nearest`. */
  private recall(recent: RecentLines, most: number, nearest: number): void {
    if (recent.count === 0) return;
    const always = this.isCrowded ? 1 : nearest;
    let followsOmission = recent.count > most;
    const lines = recent.take(most);
    const levels = lines.length > always ? lines.map(({ text }) => this.levelOfRaw(text)) : [];
    for (const [index, { text, number }] of lines.entries()) {
      const isLeftOut = index < lines.length - always && isRoutine(levels[index]) && levels[index + 1] !== undefined;
      if (!isLeftOut) this.handOn(text, number, followsOmission);
      followsOmission = isLeftOut;
    }
  }

  private levelOfRaw(raw: string): Level | undefined {
    const text = this.hints.nameColumns ? afterColumns(raw, this.hints.nameColumns) : raw;
    return levelOf(withoutKnownPrefix(text)?.text ?? text);
  }

  /** A return ends a line too, as after a progress bar, but not after the tab that begins a line of a long value. */
  private handOn(line: string, number: number, followsOmission: boolean): void {
    if (!line.includes("\r")) this.next.push({ text: line, raw: line, number, followsOmission });
    else {
      const parts = line.split("\r").filter((part) => part !== "");
      const texts = parts.length === 0 || /(?:^|[\s:-])\t/.test(parts[0] ?? "") ? [parts.join(" ")] : parts;
      for (const text of texts) this.next.push({ text, raw: text, number, followsOmission });
    }
  }

  private makeSearch(block: Uint8Array): LiteralSearch {
    const { keywords, firstHitKeywords } = this.options;
    const awaited = firstHitKeywords?.filter((keyword) => !this.shownByAll.includes(keyword)) ?? [];
    this.search = this.bytes < LARGE_BYTES ? generalSearch(this.options) : tunedSearch(keywords, awaited, block);
    return this.search;
  }

  private tidy(bytes: number): void {
    const wasLarge = this.bytes >= LARGE_BYTES;
    this.bytes += bytes;
    const becomesLarge = !wasLarge && this.bytes >= LARGE_BYTES;
    if (!becomesLarge && this.bytes - this.lastTidied.bytes < BLOCK_LIFE_BYTES) return;
    if (becomesLarge) this.search = undefined;
    for (const recent of this.named.values()) recent.copyLinesUpTo(this.lastTidied.number);
    this.lastTidied = { bytes: this.bytes, number: this.number };
    const all = this.hints.nameColumns ? [...this.named.values()] : [this.unnamed];
    this.stopLookingFor(all[0]?.firstHits.filter((hit) => all.every(({ firstHits }) => firstHits.includes(hit))) ?? []);
  }

  private stopLookingFor(shownByAll: string[]): void {
    if (shownByAll.length !== this.shownByAll.length) this.search = undefined;
    this.shownByAll = shownByAll;
  }
}
