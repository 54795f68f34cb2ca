import type { ProcessReport, RunReport } from "../../model/report.js";
import { counted, duration, joined, someOf } from "../../util/words.js";
import { hanging, indent, paragraphs, wrap } from "../layout.js";
import type { Page } from "../style.js";
import { VERDICT_MARKS } from "../symbols.js";
import { chartLines } from "./chart.js";
import { type Foldable, fold } from "./fold.js";
import { informerItems } from "./informers.js";
import type { PictureRow, Section } from "./row.js";
import { controllerItems, leaseRows, queueItems, waiterItems } from "./waits.js";

/** How many informers get a row each before the healthy ones fold away; controllers and waits get half as many. */
export const USUAL_ROOM = 20;
const MOST_EARLIER_RUNS = 4;

/** The picture of a process's start, and its other runs in brief. Empty when the evidence shows nothing of it. */
export function startupLines(
  process: ProcessReport,
  all: readonly RunReport[],
  page: Page,
  room = USUAL_ROOM,
): string[] {
  const runs = all.filter((run) => run.process === process.id);
  const run = runToDraw(runs);
  if (!run) return [];
  const total = runs.length + (process.omittedRuns ?? 0);
  // Runs are left out after the first.
  const numberOf = (one: RunReport): number => (one === runs[0] ? 1 : total - (runs.length - 1 - runs.indexOf(one)));
  const body = paragraphs([
    chartLines(sectionsOf(run, room), run.durationMs, page),
    indent(wrap(dumpSummary(run), page.width - 2), 2),
    otherRuns(
      runs.filter((other) => other !== run),
      numberOf,
      total,
      page,
    ),
  ]);
  if (body.length === 0) return [];
  return [...heading(process, run, total > 1 ? `run ${numberOf(run)} of ${total}` : "", page), "", ...body];
}

/** The latest, unless it has only just begun and an earlier one shows what is about to happen again. */
export function runToDraw(runs: readonly RunReport[]): RunReport | undefined {
  return runs.findLast(showsSomething) ?? runs.at(-1);
}

export function showsSomething(run: RunReport): boolean {
  const rows = run.informers.length + run.controllers.length + run.waiters.length + queueItems(run).length;
  return rows > 0 || Boolean(run.lease ?? run.dump);
}

function heading(process: ProcessReport, run: RunReport, ordinal: string, { width, paint }: Page): string[] {
  const title = process.pod || process.user ? `Startup of ${process.id}` : "Startup";
  const facts = joined([ordinal, describeRun(run)]);
  const lines = wrap(joined([title, facts && `(${facts})`], " "), width);
  return lines.map((line) => line.replace(/^Startup/, (word) => paint("strong", word)));
}

export function describeRun({ completedMs, informers, versions: { clientGo, controllerRuntime } }: RunReport): string {
  const lacksOne = informers.some(({ state }) => state === "never-started");
  return joined([
    completedMs ? `${lacksOne ? "the program went on" : "complete"} after ${duration(completedMs)}` : "",
    clientGo && `client-go ${clientGo}`,
    controllerRuntime && `controller-runtime ${controllerRuntime}`,
  ]);
}

/** `room` is how many informers get a row of their own. */
export function sectionsOf(run: RunReport, room: number | "all"): Section[] {
  const rowsOf = (items: Foldable[], share: number): PictureRow[] =>
    room === "all" ? items.flatMap(({ rows }) => rows) : fold(items, Math.ceil(room * share));
  return [
    { title: "Informers", rows: rowsOf(informerItems(run.informers), 1) },
    { title: "Controllers", rows: rowsOf(controllerItems(run), 0.5) },
    { title: "Waits for sync", rows: rowsOf(waiterItems(run), 0.5) },
    { title: "Leader election", rows: leaseRows(run) },
    { title: "Work queues", rows: rowsOf(queueItems(run), 0.25) },
  ];
}

export function dumpSummary({ dump }: RunReport): string {
  if (!dump) return "";
  const states = joined(
    (["watching", "listing", "retrying"] as const).map((key) => dump[key] > 0 && `${dump[key]} ${key}`),
  );
  // A reflector can run with no informer around it, as in the API server and the kubelet.
  const reflectors = dump.watching + dump.listing + dump.retrying;
  const [count, noun] = dump.informers >= reflectors ? [dump.informers, "informer"] : [reflectors, "reflector"];
  const running = count === 0 ? "no informer running" : `${counted(count, noun)} running`;
  const [source, flaw] = dump.fromMemory ? ["Its memory", ", not all read,"] : ["The goroutine dump", ", cut short,"];
  return `${source}${dump.whole ? "" : flaw} shows ${joined([running, states], ": ")}.`;
}

function otherRuns(
  runs: readonly RunReport[],
  numberOf: (run: RunReport) => number,
  total: number,
  page: Page,
): string[] {
  if (runs.length === 0) return [];
  const shown = runs.slice(-MOST_EARLIER_RUNS);
  const hidden = total - 1 - shown.length;
  const lines = shown.flatMap((run) => {
    const { symbol, tone } = VERDICT_MARKS[run.verdict];
    const text = wrap(`run ${numberOf(run)}: ${runInBrief(run)}`, page.width - 6);
    return hanging(`${page.paint(tone, symbol)} `, text);
  });
  const rest = hidden > 0 ? [page.paint("dim", `and ${counted(hidden, "earlier run")}`)] : [];
  return indent([page.paint("strong", "Other runs"), ...indent([...lines, ...rest], 2)], 2);
}

function runInBrief({ verdict, durationMs, informers, controllers, waiters, lease }: RunReport): string {
  const failing = informers.filter(({ state }) => state === "failing").map(({ kind }) => kind);
  const failed = [...controllers, ...waiters].filter(({ state }) => state === "failed").map(({ name }) => name);
  return joined(
    [
      joined([verdict, durationMs ? `seen for ${duration(durationMs)}` : ""]),
      failing.length > 0 && `${someOf(failing, 3)} failing`,
      failed.length > 0 && `${someOf(failed, 3)} gave up`,
      lease?.state === "lost" && "lease lost",
    ],
    "; ",
  );
}
