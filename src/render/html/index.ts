import type { Finding, PathStep, ProcessReport, Report, RunReport } from "../../model/report.js";
import { groupBy } from "../../util/group.js";
import { joined } from "../../util/words.js";
import { explainCommand, fixOf } from "../command.js";
import { describeGaps } from "../gaps.js";
import { objectHeadline, verdictHeadline } from "../headline.js";
import { type Markup, markup } from "../markup.js";
import type { RenderOptions } from "../options.js";
import { needsOverview, type Overview, overviewOf } from "../overview.js";
import { describeRun, runToDraw, showsSomething } from "../picture/startup.js";
import { type Mark, SEVERITY_MARKS, STEP_MARKS, VERDICT_MARKS } from "../symbols.js";
import { commandBlock, fields, prose, quote, symbolOf } from "./parts.js";
import { STYLESHEET } from "./stylesheet.js";
import { timeline } from "./timeline.js";

/**
 * One page that needs no other file. It has no script, and its policy forbids it any request. The web page shows the
 * same `main`, and adds its buttons at the `data-` attributes.
 */
export function toHtml(report: Report, options: RenderOptions): string {
  const overview = needsOverview(report, options) ? overviewOf(report, options) : undefined;
  const { mark, words, body } = answerOf(report, overview);
  const causes = overview?.causes ?? report.findings.map((finding) => ({ finding, names: [] }));
  const runs = groupBy(report.runs, ({ process }) => process);
  const notes = fields({ "Not read": describeGaps(report), Note: report.remarks });
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>informer-doctor: ${words}</title>
<style>${STYLESHEET}</style>
<main class="report">
<section class="verdict ${mark.tone}"><header><h1>${symbolOf(mark)} <span>${words}</span></h1></header>
${body}</section>
${causes.map(({ finding, names }) => findingSection(finding, names, options.command))}\
${report.processes.map((process) => startSection(process, runs.get(process.id) ?? [], overview !== undefined))}\
${notes && markup`<section class="card">${notes}</section>`}</main>
</html>
`.source;
}

function answerOf(report: Report, overview: Overview | undefined): { mark: Mark; words: string; body?: Markup } {
  const { verdict, object } = report;
  if (overview) return { mark: VERDICT_MARKS[verdict], words: overview.headline, body: table(overview) };
  const [process] = report.processes;
  if (object) {
    const start = verdict === "inconclusive" ? process?.summary : undefined;
    const body = markup`${pathOf(object.steps)}${fields({ Next: object.nextSteps, Start: [start], Asked: [process?.id] })}`;
    return { ...objectHeadline(object, verdict), body };
  }
  if (!process || verdict === "broken") return verdictHeadline(report);
  const { summary, path = [], unseen, nextSteps } = process;
  // Of a log alone no step is known, and "Not seen" says so in fewer words.
  const steps = path.some(({ result }) => result !== "unknown") && pathOf(path);
  const body = markup`${prose(summary)}${steps}${fields({ "Not seen": unseen, Next: nextSteps })}`;
  return { ...verdictHeadline(report), body };
}

/** The path of an event, from the server to a worker. */
function pathOf(steps: readonly PathStep[]): Markup {
  const items = steps.map(({ step, result, text }) => {
    const { symbol, tone } = STEP_MARKS[result];
    return markup`<li class="${tone}"><b class="mark" role="img" aria-label="${result}">${symbol}</b><b>${step}</b>${prose(text)}\n`;
  });
  return markup`<ol class="path">${items}</ol>`;
}

function table({ rows, noun, bystanders }: Overview): Markup {
  const cells = rows.map(
    ({ name, process, verdict, outcome, remark, details }) =>
      markup`<tr><th scope="row" data-process="${process}">${name}<td>${symbolOf(VERDICT_MARKS[verdict])} ${outcome}\
<td>${remark}${details && commandBlock(details)}\n`,
  );
  const head = markup`<thead><tr><th>${noun === "process" ? "Process" : "Workload"}<th>Verdict<th>Finding</thead>`;
  return markup`${rows.length > 0 && markup`<table>${head}${cells}</table>`}${bystanders && prose(bystanders)}\n`;
}

function findingSection(finding: Finding, affected: readonly string[], command: string): Markup {
  const { code, title, severity, confidence, evidence } = finding;
  const mark = SEVERITY_MARKS[severity];
  return markup`<section class="card finding ${mark.tone}"><h2>${symbolOf(mark)} ${title}</h2>
<p class="tags"><code>${code}</code> <span>${severity}</span> <span>${confidence}</span></p>
${evidence.map(quote)}${fields({
  In: [affected.join(", ")],
  Why: [finding.detail],
  Effect: finding.effects,
  Fix: fixOf(finding, command),
  Confirm: finding.confirmSteps,
})}<div data-code="${code}">${fields({ More: [{ text: "", commands: [explainCommand(code)] }] })}</div></section>\n`;
}

/** Among many processes, each one's start is folded. */
function startSection(process: ProcessReport, runs: readonly RunReport[], isFolded: boolean): Markup | undefined {
  const run = runToDraw(runs);
  if (!run || !showsSomething(run)) return undefined;
  const total = runs.length + (process.omittedRuns ?? 0);
  const about = joined([total > 1 && `one of ${total} runs`, describeRun(run)]);
  const body = markup`${about && markup`<p class="dim">${about}</p>`}\n${timeline(run)}`;
  const title = markup`<h2>Startup <span>of ${process.id}</span></h2>`;
  return isFolded
    ? markup`<details class="card start"><summary>${title}</summary><div data-start="${process.id}">${body}</div></details>\n`
    : markup`<section class="card">${title}${body}</section>\n`;
}
