import type { RunReport } from "../../model/report.js";
import { distinct } from "../../util/known.js";
import { duration, joined } from "../../util/words.js";
import { type Markup, markup } from "../markup.js";
import { rightEdge } from "../picture/chart.js";
import { type PictureRow, timesOf } from "../picture/row.js";
import { dumpSummary, sectionsOf } from "../picture/startup.js";
import { BEGAN, DONE, FAILED, type Mark } from "../symbols.js";
import { type Axis, axisOf } from "./axis.js";
import { quote, symbolOf } from "./parts.js";

/** The width of a mark on a phone, in percent of the track. */
const MARK_WIDTH = 5;

/** The start on one time axis. A page has room for every row, so none is folded. */
export function timeline(run: RunReport): Markup {
  const sections = sectionsOf(run, "all").filter(({ rows }) => rows.length > 0);
  const rows = sections.flatMap((section) => section.rows);
  const endMs = rightEdge(rows, run.durationMs);
  const axis = endMs >= 1 ? axisOf(rows, endMs) : undefined;
  const drawn = sections.map(
    ({ title, rows }) =>
      markup`<div class="row heading"><h3>${title}</h3>${axis && rows.some((row) => timesOf(row).length > 0) && ruler(axis)}</div>\n${rows.map((row) => rowOf(row, axis))}`,
  );
  const summary = dumpSummary(run);
  return markup`<div class="timeline ${!axis && "untimed"}" style="${axis && `--zoom:${shading(axis)}`}">${drawn}</div>
${axis && legend(axis)}${summary && markup`<p class="dim">${summary}</p>`}\n`;
}

function percent(value: number): string {
  return `${value.toFixed(2)}%`;
}

function ruler({ ticks }: Axis): Markup {
  const labels = ticks.map(({ left, label }) => markup`<span style="left:${percent(left)}">${label}</span>`);
  return markup`<div class="ruler" aria-hidden="true">${labels}</div>`;
}

function shading({ stretches }: Axis): string {
  const stops = stretches.map(
    ({ left, width, isZoomed }) =>
      `${isZoomed ? "var(--shade)" : "transparent"} ${percent(left)} ${percent(left + width)}`,
  );
  return `linear-gradient(90deg,${stops.join(",")})`;
}

function legend({ stretches }: Axis): Markup {
  const zoomed = stretches
    .filter(({ isZoomed }) => isZoomed)
    .map(({ fromMs, toMs }) =>
      fromMs === 0 ? `the first ${duration(toMs)}` : `${duration(toMs - fromMs)} at ${duration(fromMs)}`,
    );
  return markup`<p class="legend"><span>${markOf(BEGAN)} began</span><span>${markOf(DONE)} ready</span>\
<span>${markOf(FAILED)} error</span><span><i class="bar pending"></i> still waiting</span>\
${zoomed.length > 0 && markup`<span><i class="swatch"></i> magnified: ${zoomed.join(", ")}</span>`}</p>`;
}

function markOf(mark: Mark, left?: number): Markup {
  const place = left !== undefined && `left:${percent(left)}`;
  return markup`<b class="mark ${mark.tone}" style="${place}" aria-hidden="true">${mark !== BEGAN && mark.symbol}</b>`;
}

function rowOf(row: PictureRow, axis: Axis | undefined): Markup {
  const { label, mark, status, nested, evidence = [] } = row;
  const note = joined([row.note, row.origin], "; ");
  const times = timesOf(row).toSorted((a, b) => a - b);
  const ends = distinct([...times.slice(0, 1), ...times.slice(-1)].map(duration));
  const span = times.length > 0 && `Seen at ${ends.join(" to ")}.`;
  const about = joined([span, evidence.length === 0 && "No line of its own shows it."], " ");
  const parts = status.split(/(?<=,) /).map((part) => markup`<span>${part}</span> `);
  return markup`<details class="${mark.tone}"><summary class="row"><span class="label ${nested && "nested"}">${label}</span>\
${axis && markup`<span class="track" aria-hidden="true">${track(row, times, axis)}</span>`}\
<span class="status">${symbolOf(mark)}${parts}</span>${note && markup`<small>${note}</small>`}</summary>
<div><p class="dim">${about}</p>${evidence.map(quote)}</div></details>\n`;
}

function track(row: PictureRow, times: readonly number[], { place }: Axis): Markup | undefined {
  const [firstMs] = times;
  if (firstMs === undefined) return undefined;
  const [from, to] = [place(firstMs), row.pending ? 100 : place(times.at(-1) ?? firstMs)];
  // Where marks would overlap, the later in the list stays, and the bar still shows the whole span.
  const marks: { left: number; mark: Mark }[] = [];
  for (const { ms, mark } of row.moments.toReversed()) {
    const left = ms !== undefined && Number.isFinite(ms) ? place(ms) : undefined;
    if (left !== undefined && marks.every((it) => Math.abs(it.left - left) >= MARK_WIDTH)) marks.push({ left, mark });
  }
  return markup`<i class="bar ${row.pending && "pending"}" style="left:${percent(from)};width:${percent(to - from)}"></i>\
${marks.map(({ mark, left }) => markOf(mark, left))}`;
}
