import { duration } from "../../util/words.js";
import { gapAfter, hanging, indent, spaces, widest, widthOf, wrap } from "../layout.js";
import type { Page } from "../style.js";
import { BEGAN, DONE, FAILED, type Mark } from "../symbols.js";
import { type PictureRow, type Section, timesOf } from "./row.js";

const WAIT: Mark = { symbol: "─", tone: "dim" };
const LEGEND = `${BEGAN.symbol} began  ${WAIT.symbol} waiting  ${DONE.symbol} ready  ${FAILED.symbol} error`;
const MARGIN = 2;
const GUTTER = 2;
const TRACK = { least: 14, most: 40 };
const STATUS = { least: 16, most: 26 };

/** Columns, left to right. `endMs` is the time at the track's right edge: 0 when there is no axis. */
interface Grid {
  label: number;
  track: number;
  status: number;
  endMs: number;
}

/** Draws the sections on one time axis, or as a plain list when the evidence has no times. */
export function chartLines(sections: readonly Section[], nowMs: number | undefined, page: Page): string[] {
  const filled = sections.filter(({ rows }) => rows.length > 0);
  const rows = filled.flatMap((section) => section.rows);
  const grid = gridOf(filled, rightEdge(rows, nowMs), page.width);
  const body = filled.flatMap(({ title, rows }, index) => [
    page.paint("strong", title) + (index === 0 ? axis(title, grid, page) : ""),
    ...rows.flatMap((row) => rowLines(row, insetOf(row), grid, page)),
  ]);
  return indent([...body, ...legend(grid, page)], MARGIN);
}

/** A start that ended long ago is not squeezed into one column by the hours of log after it. */
export function rightEdge(rows: readonly PictureRow[], nowMs: number | undefined): number {
  const times = rows.flatMap(timesOf);
  const waitsOn = rows.some((row) => row.pending && timesOf(row).length > 0);
  return times.reduce((a, b) => Math.max(a, b), waitsOn ? (nowMs ?? 0) : 0);
}

function insetOf({ nested }: PictureRow): string {
  return nested ? "  └ " : "  ";
}

function gridOf(sections: readonly Section[], endMs: number, width: number): Grid {
  const room = width - MARGIN - 2 * GUTTER;
  const labels = sections.flatMap(({ title, rows }) => [title, ...rows.map((row) => insetOf(row) + row.label)]);
  const label = widest(labels.filter((text) => widthOf(text) <= room * 0.44));
  if (endMs < 1 || room - label < TRACK.least + STATUS.least) {
    return { label, track: 1, status: room - label, endMs: 0 };
  }
  const statuses = widest(sections.flatMap(({ rows }) => rows.map(({ status }) => status)));
  const wanted = room - label - Math.min(statuses, Math.max(STATUS.most, room * 0.42));
  const track = Math.floor(Math.min(TRACK.most, Math.max(TRACK.least, wanted)));
  return { label, track, status: room - label - track, endMs };
}

function axis(title: string, { label, track, endMs }: Grid, { paint }: Page): string {
  if (endMs === 0) return "";
  const end = duration(endMs);
  const middle = track >= 24 && endMs >= 2 ? duration(endMs / 2) : "";
  const left = "0".padEnd(Math.floor((track - middle.length) / 2)) + middle;
  return gapAfter(title, label + GUTTER) + paint("dim", left.padEnd(track - end.length) + end);
}

function legend({ endMs, label }: Grid, { paint, width }: Page): string[] {
  if (endMs === 0) return [];
  return [spaces(Math.min(label + GUTTER, width - MARGIN - LEGEND.length)) + paint("dim", LEGEND)];
}

function rowLines(row: PictureRow, inset: string, grid: Grid, page: Page): string[] {
  const label = inset + row.label;
  const fits = widthOf(label) <= grid.label;
  const lead = (fits ? label + gapAfter(label, grid.label) : spaces(grid.label)) + spaces(GUTTER);
  const track = grid.endMs === 0 ? `${page.paint(row.mark.tone, row.mark.symbol)} ` : trackOf(row, grid, page);
  const status = statusLines(row.status, grid.status).map((line) => page.paint(row.mark.tone, line));
  const room = page.width - MARGIN - inset.length;
  return [
    ...(fits ? [] : hanging(inset, wrap(row.label, room))),
    ...hanging(lead + track, status),
    ...wrap(row.note ?? "", room - 2).map((line) => spaces(inset.length + 2) + page.paint("dim", line)),
  ];
}

/** Breaks between the parts of a status rather than within one. */
function statusLines(status: string, width: number): string[] {
  const lines: string[] = [];
  for (const part of status.split(/(?<=,) /)) {
    const longer = `${lines.at(-1)} ${part}`;
    if (lines.length > 0 && widthOf(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(...wrap(part, width));
  }
  return lines;
}

function trackOf(row: PictureRow, { track, endMs }: Grid, { paint }: Page): string {
  const columnOf = (ms: number): number => Math.min(track - 1, Math.round((Math.max(0, ms) / endMs) * (track - 1)));
  const columns = timesOf(row).map(columnOf);
  const first = columns.reduce((a, b) => Math.min(a, b), track);
  const last = row.pending ? track - 1 : columns.reduce((a, b) => Math.max(a, b), -1);
  const cells = Array.from({ length: track }, (_, at): Mark | undefined =>
    at >= first && at <= last ? WAIT : undefined,
  );
  for (const { ms, mark } of row.moments) if (ms !== undefined && Number.isFinite(ms)) cells[columnOf(ms)] = mark;
  return paintCells(cells, paint) + spaces(GUTTER);
}

function paintCells(cells: readonly (Mark | undefined)[], paint: Page["paint"]): string {
  let text = "";
  let start = 0;
  for (const [at, cell] of cells.entries()) {
    if (at + 1 < cells.length && cells[at + 1] === cell) continue;
    const length = at + 1 - start;
    text += cell ? paint(cell.tone, cell.symbol.repeat(length)) : spaces(length);
    start = at + 1;
  }
  return text;
}
