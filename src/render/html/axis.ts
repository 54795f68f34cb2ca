import { duration } from "../../util/words.js";
import { type PictureRow, timesOf } from "../picture/row.js";
import { FAILED } from "../symbols.js";

/** A burst of events gets a scale of its own if it would take less of the axis than this. */
const SMALL_SHARE = 0.06;
const MOST_BURSTS = 3;
/** The percent of the width that one burst gets, and that several get together. */
const ZOOMED = { one: 50, several: 64 };
/** The percent that a label needs, and that a stretch between two bursts gets at least. */
const LABEL_WIDTH = 13;

/** A part of the axis with one linear scale. `left` and `width` are in percent. */
export interface Stretch {
  fromMs: number;
  toMs: number;
  isZoomed: boolean;
  left: number;
  width: number;
}

type Span = Pick<Stretch, "fromMs" | "toMs" | "isZoomed">;

export interface Axis {
  stretches: Stretch[];
  ticks: { left: number; label: string }[];
  /** Where a time lies, in percent. */
  place(ms: number): number;
}

/** A linear axis on which each short burst of starts is magnified, so that a long wait does not squeeze it to a dot. */
export function axisOf(rows: readonly PictureRow[], endMs: number): Axis {
  const stretches = laidOut(spansAround(burstsIn(rows, endMs), endMs));
  const place = (ms: number): number => {
    const { fromMs = 0, toMs = endMs, left = 0, width = 100 } = stretches.findLast((it) => it.fromMs <= ms) ?? {};
    return left + width * Math.min(1, Math.max(0, ms - fromMs) / (toMs - fromMs));
  };
  return { stretches, ticks: ticksOf(stretches, place), place };
}

/** Errors are left out: retries come ever more slowly, and would join a burst to the wait after it. */
function burstsIn(rows: readonly PictureRow[], endMs: number): Span[] {
  const times = rows
    .flatMap((row) => timesOf({ ...row, moments: row.moments.filter(({ mark }) => mark !== FAILED) }))
    .filter((ms) => ms <= endMs)
    .toSorted((a, b) => a - b);
  return splitAtGaps(times, endMs * SMALL_SHARE)
    .flatMap((group) => (group.length > 2 ? splitAtGaps(group, lengthOf(group) * (1 - SMALL_SHARE)) : [group]))
    .filter((group) => lengthOf(group) >= 1 && lengthOf(group) < endMs * SMALL_SHARE)
    .toSorted((a, b) => b.length - a.length)
    .slice(0, MOST_BURSTS)
    .map((group) => {
      const [fromMs = 0] = group;
      // A burst right after the start takes the start in.
      return { fromMs: fromMs <= lengthOf(group) ? 0 : fromMs, toMs: fromMs + lengthOf(group), isZoomed: true };
    })
    .toSorted((a, b) => a.toMs - b.toMs);
}

function lengthOf(sorted: readonly number[]): number {
  return (sorted.at(-1) ?? 0) - (sorted[0] ?? 0);
}

function splitAtGaps(sorted: readonly number[], gapMs: number): number[][] {
  const groups: number[][] = [];
  for (const [at, ms] of sorted.entries()) {
    if (ms - (sorted[at - 1] ?? -Infinity) > gapMs) groups.push([]);
    groups.at(-1)?.push(ms);
  }
  return groups;
}

function spansAround(bursts: readonly Span[], endMs: number): Span[] {
  const spans: Span[] = [];
  for (const burst of [...bursts, { fromMs: endMs, toMs: endMs, isZoomed: true }]) {
    const doneMs = spans.at(-1)?.toMs ?? 0;
    const fromMs = Math.max(doneMs, burst.fromMs);
    spans.push({ fromMs: doneMs, toMs: fromMs, isZoomed: false }, { ...burst, fromMs });
  }
  return spans.filter(({ fromMs, toMs }) => toMs > fromMs);
}

function laidOut(spans: readonly Span[]): Stretch[] {
  const bursts = spans.filter(({ isZoomed }) => isZoomed).length;
  const zoomed = bursts > 1 ? ZOOMED.several : bursts * ZOOMED.one;
  const plainMs = spans.reduce((sum, { fromMs, toMs, isZoomed }) => sum + (isZoomed ? 0 : toMs - fromMs), 0);
  const weighted = spans.map((span) => {
    const plain = Math.max(LABEL_WIDTH / 2, ((100 - zoomed) * (span.toMs - span.fromMs)) / plainMs);
    return { ...span, width: span.isZoomed ? zoomed / bursts : plain };
  });
  const scale = 100 / weighted.reduce((sum, { width }) => sum + width, 0);
  let right = 0;
  return weighted.map((span) => {
    const left = right;
    right += span.width * scale;
    return { ...span, left, width: right - left };
  });
}

/** The ends of the axis and of each stretch come first, then round times, as far as there is room. */
function ticksOf(stretches: readonly Stretch[], place: Axis["place"]): Axis["ticks"] {
  const ends = stretches.map(({ fromMs, toMs, isZoomed }) => ({
    left: place(toMs),
    // Both ends of a late burst would read "20s".
    label: isZoomed && duration(fromMs) === duration(toMs) ? `+${duration(toMs - fromMs)}` : duration(toMs),
  }));
  const round = stretches
    .filter(({ fromMs, isZoomed }) => !isZoomed || fromMs === 0)
    .flatMap(roundTimesIn)
    .map((ms) => ({ left: place(ms), label: duration(ms) }));
  const ticks = [{ left: 0, label: "0" }];
  for (const tick of [...ends.slice(-1), ...ends, ...round]) {
    const hasRoom = ticks.every(({ left, label }) => Math.abs(left - tick.left) >= LABEL_WIDTH && label !== tick.label);
    if (hasRoom) ticks.push(tick);
  }
  return ticks.toSorted((a, b) => a.left - b.left);
}

function roundTimesIn({ fromMs, toMs, width }: Stretch): number[] {
  const leastMs = Math.max(1, ((toMs - fromMs) * 1.2 * LABEL_WIDTH) / width);
  const unitMs = [3_600_000, 60_000].find((unit) => leastMs >= unit / 2) ?? 1;
  const power = unitMs * Math.max(1, 10 ** Math.floor(Math.log10(leastMs / unitMs)));
  const stepMs = power * ([1, 2, 5].find((factor) => factor * power >= leastMs) ?? 10);
  const first = Math.floor(fromMs / stepMs) + 1;
  return Array.from({ length: Math.max(0, Math.ceil(toMs / stepMs) - first) }, (_, at) => (first + at) * stepMs);
}
