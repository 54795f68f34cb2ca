import { fromUtf8, LF } from "../../../util/bytes.js";
import type { Level } from "../../logs/formats/table.js";
import { JAVA_FRAME_MARK } from "../keywords.js";
import { CONTEXT_LINES, LAST_LINES, MAX_PROCESSES, SKIPPED_ERRORS, TAIL_LINES } from "../limits.js";
import type { Block } from "../line-blocks.js";
import { isRoutine, LEVEL_MARKS, levelOf, mayBeKlogError } from "../routine.js";
import type { FramingOptions, Hints } from "../row.js";
import { Stage } from "../stage.js";
import { withoutKnownPrefix } from "../unwrap/known-prefixes.js";
import { generalSearch, tunedSearch } from "./keyword-search.js";
import type { BlockSearch, LiteralSearch } from "./literal-search.js";
import { afterColumns, hashOfColumns } from "./name-columns.js";
import { RecentLines } from "./recent-lines.js";

/** The start of an input shows how it is wrapped and ordered, and a paste is seldom longer. */
const OPENING_LINES = 300;
/** Docker cuts a line at 16 KiB, and leaves no mark to search for. */
const MAYBE_CUT_BYTES = 16_000;
/** The lines that are held for later keep their blocks in memory for about this many bytes. */
const BLOCK_LIFE_BYTES = 4 * 1024 * 1024;
/** An input of this size pays for a search that is tuned to it. */
const LARGE_BYTES = 2 * 1024 * 1024;
/** With more processes than this in one stream, routine records are not read as context. */
const FEW_PROCESSES = 8;
/** So many are read of each process all the same, since they show when it began and which way its log runs. */
const FIRST_LINES = 2;
/** The lines below an exception. They do not use up the context, so its record is read whole. */
const JAVA_STACK = /^(?:\tat |\t\.{3} \d|Caused by: )/;

type Keep = "with context" | "alone" | undefined;

/**
 * Numbers lines, and decodes only those that can matter: as `grep -C` would for each process, with its first and last
 * lines. What it hands on does not depend on where blocks end.
 */
export class Prefilter extends Stage<Block> {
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
    let search: BlockSearch | undefined;
    for (let start = 0, end = 0; start < block.length; start = end + 1) {
      const recent = this.recentOf(block, start);
      const number = ++this.number;
      const isNeeded = number <= OPENING_LINES || hints.needsEveryLine || hints.openDocuments > 0;
      end = block.indexOf(LF, start);
      let keep: Keep = isNeeded || end - start >= MAYBE_CUT_BYTES ? "with context" : undefined;
      // Most lines of a Java log are frames, so a run of them is taken as one line.
      const isStack = !keep && !hints.nameColumns && isJavaFrame(block, start);
      for (; isStack && isJavaFrame(block, end + 1); this.number++) end = block.indexOf(LF, end + 1);
      let hits: string[] | undefined;
      // Where keywords are dense, most lines are kept unsearched: any of them still has its context after it.
      if (!keep && (recent.owed <= CONTEXT_LINES || this.isCrowded)) {
        if (!search || !this.search) search = (this.search ?? this.makeSearch(block)).in(block);
        hits = search.hitsIn(start, end);
        if (hits) keep = this.weigh(isStack ? hits.filter((hit) => hit !== JAVA_FRAME_MARK) : hits, recent);
      }
      const isHandedOn =
        (keep || recent.owed > 0) && this.offer(fromUtf8(block.subarray(start, end)), number, keep, recent);
      if (isHandedOn) continue;
      recent.add(block, start, end, number);
      // An error that goes on may have no keyword, and be thousands of lines apart from its repeats.
      if (!isStack && (hits?.some(isLevelMark) || mayBeKlogError(block, start, end))) {
        recent.addError(block.subarray(start, end), number, SKIPPED_ERRORS[this.isCrowded ? "crowded" : "alone"]);
      }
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
    if (this.named.size === FEW_PROCESSES) {
      // Among many processes, a long tail would keep every block in memory.
      this.release();
      for (const recent of this.named.values()) recent.size = LAST_LINES;
    }
    const recent = new RecentLines(this.named.size < FEW_PROCESSES ? TAIL_LINES : LAST_LINES);
    this.stopLookingFor([]);
    if (this.named.size < 2 * MAX_PROCESSES) this.named.set(hash, recent);
    return recent;
  }

  private weigh(hits: string[], { firstHits }: RecentLines): Keep {
    let keep: Keep;
    for (const hit of hits) {
      if (firstHits.includes(hit) || isLevelMark(hit)) continue;
      if (!this.options.firstHitKeywords?.includes(hit)) return "with context";
      firstHits.push(hit);
      keep = "alone";
    }
    return keep;
  }

  /** Hands on a line that is kept, or is the context after one. Among many processes, a routine record ends that. */
  private offer(line: string, number: number, keep: Keep, recent: RecentLines): boolean {
    if (keep) {
      // An exception's record may begin several causes above.
      const before = JAVA_STACK.test(line) ? LAST_LINES : CONTEXT_LINES;
      this.recall(recent, before, before);
      recent.owed = Math.max(recent.owed, keep === "alone" ? 1 : 2 * CONTEXT_LINES);
    } else if (this.isCrowded && recent.handedOn >= FIRST_LINES && isRoutine(this.levelOfRaw(line))) {
      recent.owed = 0;
      return false;
    }
    if (!JAVA_STACK.test(line)) recent.owed--;
    recent.handedOn++;
    this.handOn(line, number, false);
    return true;
  }

  /** Hands on the `most` latest lines. It leaves out routine records of one line, except among the `nearest`. */
  private recall(recent: RecentLines, most: number, nearest: number): void {
    if (recent.count === 0) return;
    const always = this.isCrowded ? 1 : nearest;
    let followsOmission = recent.count > most;
    const lines = recent.take(most);
    for (const { text, number } of recent.takeErrors(lines[0]?.number ?? 0)) this.handOn(text, number, true);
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
    if (line.includes("\n")) {
      const frames = line.replaceAll("\r", "");
      const text = frames.slice(0, frames.indexOf("\n"));
      this.next.push({ text, raw: text, number, followsOmission, furtherFrames: frames.slice(text.length) });
    } else if (!line.includes("\r")) this.next.push({ text: line, raw: line, number, followsOmission });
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

function isLevelMark(hit: string): boolean {
  return LEVEL_MARKS.includes(hit);
}

/** `\tat a.b.C.run(C.java:1)` */
function isJavaFrame(block: Uint8Array, at: number): boolean {
  return block[at] === 0x09 && block[at + 1] === 0x61 && block[at + 2] === 0x74 && block[at + 3] === 0x20;
}
