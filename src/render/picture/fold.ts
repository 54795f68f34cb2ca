import { groupBy } from "../../util/group.js";
import { byteSize, joined, someOf } from "../../util/words.js";
import type { PictureRow } from "./row.js";

const MOST_NAMES = 6;
/** More rows than this with one fault say no more than one row does. */
const MOST_ALIKE = 4;

export interface Foldable {
  rows: [PictureRow, ...PictureRow[]];
  /** 0 for what is healthy; the higher, the more it deserves a row of its own. */
  interest: number;
  /** What it has in common with those that it may be folded with, such as "synced" or "forbidden". */
  state: string;
  /** It keeps its row however little room there is. */
  isPinned?: boolean;
  heapBytes?: number;
}

/**
 * Keeps the order. Many with the same fault fold into one row. Past `room` rows, what is healthy folds into one row for
 * each state, and then the least telling.
 */
export function fold(items: readonly Foldable[], room: number): PictureRow[] {
  const isFault = ({ rows }: Foldable): boolean => rows.length === 1 && ["bad", "warn"].includes(rows[0].mark.tone);
  const faults = groupBy(items.filter(isFault), ({ state }) => state);
  const single = items.filter((item) => !isFault(item) || (faults.get(item.state)?.length ?? 0) <= MOST_ALIKE);
  const telling = single.filter(({ interest }) => interest > 0).toSorted((a, b) => b.interest - a.interest);
  const kept = new Set(single.length <= room ? single : telling.slice(0, room));
  for (const item of items) if (item.isPinned) kept.add(item);
  const folded = groupBy(
    items.filter((item) => !kept.has(item)),
    ({ state }) => state,
  );
  return [
    ...[...kept].toSorted((a, b) => items.indexOf(a) - items.indexOf(b)).flatMap(({ rows }) => rows),
    ...[...folded.values()].flatMap((same) => (same.length === 1 ? same[0].rows : foldedRow(same, items.length))),
  ];
}

function foldedRow(same: [Foldable, ...Foldable[]], total: number): PictureRow {
  const rows = same.map(({ rows: [row] }) => row);
  const [{ state, interest, rows: first }] = same;
  const heapBytes = same.reduce((sum, item) => sum + (item.heapBytes ?? 0), 0);
  const labels = rows.map(({ label }) => label);
  return {
    label: same.length === total ? `all ${total}` : `${same.length} more`,
    mark: first[0].mark,
    status: joined([state, heapBytes > 0 && inMemory(heapBytes)]),
    moments: rows.flatMap(({ moments }) => moments),
    pending: rows.some(({ pending }) => pending),
    ...(interest > 0 && { note: someOf(labels, MOST_NAMES) }),
  };
}

export function inMemory(heapBytes: number): string {
  return `${byteSize(heapBytes)} in memory`;
}
