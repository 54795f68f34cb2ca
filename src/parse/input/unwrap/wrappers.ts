import type { KeywordTest } from "../keywords.js";
import { MAX_WRAPPERS } from "../limits.js";
import type { Row, Wrapping } from "../row.js";
import { isBlank } from "../shapes.js";
import { Stage } from "../stage.js";
import { plainText } from "./decorations.js";
import { withoutEnvelope } from "./envelopes.js";
import { withoutKnownPrefix } from "./known-prefixes.js";
import { LearnedPrefixes } from "./learned-prefixes.js";

const SAMPLE_ROWS = 200;
const SAMPLE_CHARS = 256 * 1024;
/** A prompt or a remark may stand among prefixed lines. */
const NEARLY_ALL = 0.7;

/** Unwraps each row. It holds back the first rows, to see whether all have a prefix. */
export class Wrappers extends Stage {
  private sample: Row[] | undefined = [];
  private sampleChars = 0;

  constructor(private readonly unwrapper: Unwrapper) {
    super();
  }

  push(row: Row): void {
    if (this.sample) {
      this.sampleChars += row.text.length;
      if (this.sample.push(row) >= SAMPLE_ROWS || this.sampleChars >= SAMPLE_CHARS) this.release();
    } else {
      this.unwrapper.unwrap(row);
      this.next.push(row);
    }
  }

  protected override release(): void {
    const { sample } = this;
    if (!sample?.length) return;
    this.sample = undefined;
    this.unwrapper.learn(sample);
    for (const row of sample) this.push(row);
  }
}

/** Unwraps what was inside a container runtime's wrapper, once the pieces of the line have been joined. */
export class InnerWrappers extends Stage {
  constructor(private readonly unwrapper: Unwrapper) {
    super();
  }

  push(row: Row): void {
    if (row.wrapping?.channel) this.unwrapper.unwrap(row);
    this.next.push(row);
  }
}

/** One wrapper may hold several lines, and their colours. */
export class WrappedLines extends Stage {
  push(row: Row): void {
    if (!row.wrapping) this.next.push(row);
    else for (const text of row.text.split(/\r?\n/)) this.next.push({ ...row, text: plainText(text) });
  }
}

/** Takes envelopes and prefixes off the rows of one input. */
export class Unwrapper {
  private readonly prefixes: LearnedPrefixes;
  /** By how many wrappers are outside it: whether every line has a prefix there. */
  private isOnEveryLine: boolean[] = Array(MAX_WRAPPERS).fill(true);

  constructor(hasKeyword: KeywordTest) {
    this.prefixes = new LearnedPrefixes(hasKeyword);
  }

  learn(sample: readonly Row[]): void {
    const rows = sample.filter(({ text }) => !isBlank(text));
    // The first pass learns the prefixes, some of which stand before a goroutine's frames long before its header.
    const learnable = rows.some((row) => this.unwrap({ ...row }).length > 0) ? [...rows, ...rows] : [];
    const depths = learnable
      .map((row) => this.unwrap({ ...row }))
      .slice(rows.length)
      .flat();
    const least = Math.max(2, rows.length * NEARLY_ALL);
    this.isOnEveryLine = this.isOnEveryLine.map((_, depth) => depths.filter((it) => it === depth).length >= least);
  }

  /**
   * It stops at a container runtime's wrapper, which may hold only a piece of a line. Returns the depths at which it
   * took off a learned prefix.
   */
  unwrap(row: Row): number[] {
    const learnedAt: number[] = [];
    for (let depth = row.wrapping?.depth ?? 0; depth < MAX_WRAPPERS; depth++) {
      if (row.wrapping) row.text = plainText(row.text);
      const known = withoutEnvelope(row.text) ?? withoutKnownPrefix(row.text);
      const inner = known ?? this.prefixes.remove(row.text, this.isOnEveryLine[depth] === true);
      if (!inner) break;
      if (!known) learnedAt.push(depth);
      row.text = inner.text;
      row.wrapping = merge(row.wrapping, inner, depth + 1);
      if (inner.channel || inner.partial) break;
    }
    return learnedAt;
  }
}

/** The inner wrapper was closer to the program, so its word counts, unless only the outer one knows the pod. */
function merge(outer: Wrapping | undefined, inner: Wrapping, depth: number): Wrapping {
  return {
    depth,
    time: inner.time ?? outer?.time,
    floatingTime: inner.floatingTime ?? outer?.floatingTime,
    process: outer?.process?.pod && !inner.process?.pod ? outer.process : (inner.process ?? outer?.process),
    place: inner.place || outer?.place,
    partial: inner.partial,
    channel: inner.channel ?? outer?.channel,
  };
}
