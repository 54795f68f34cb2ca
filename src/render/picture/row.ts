import type { Evidence } from "../../model/report.js";
import type { Mark } from "../symbols.js";

export interface TimedMark {
  ms: number | undefined;
  mark: Mark;
}

/** One thing in the picture: an informer, a controller, a source, a wait or the lease. */
export interface PictureRow {
  label: string;
  /** Stands in for the track when the evidence has no times. */
  mark: Mark;
  status: string;
  /** Where two fall in one column, the later in this list is drawn. */
  moments: TimedMark[];
  /** The wait goes on to the right edge. */
  pending?: boolean;
  /** Belongs to the row above. */
  nested?: boolean;
  /** Said under the label, across the page. */
  note?: string;
  /** The line of code that asked for it. Only HTML has room for that. */
  origin?: string;
  evidence?: Evidence[];
}

export interface Section {
  title: string;
  rows: PictureRow[];
}

export function timesOf({ moments }: PictureRow): number[] {
  return moments.flatMap(({ ms }) => (ms !== undefined && Number.isFinite(ms) ? Math.max(0, ms) : []));
}

/** A Go function with its package's name, but not its import path. */
export function withoutPath(name: string): string {
  return name.replace(/^[^([]{0,300}\//, "");
}
