import type { Finding, ObjectReport, Report } from "../../model/report.js";
import { describeGaps } from "../gaps.js";
import { objectHeadline, verdictHeadline } from "../headline.js";
import { hanging, paragraphs, rowsTaken, wrap } from "../layout.js";
import type { RenderOptions } from "../options.js";
import { needsOverview, overviewOf } from "../overview.js";
import { startupLines, USUAL_ROOM } from "../picture/startup.js";
import { type Page, pageOf } from "../style.js";
import { STEP_MARKS } from "../symbols.js";
import { field, headline, paragraph } from "./fields.js";
import { findingLines } from "./finding.js";
import { overviewLines } from "./table.js";

export function toText(report: Report, options: RenderOptions): string {
  const page = pageOf(options);
  const footer = [...field("not read", describeGaps(report), page), ...field("note", report.remarks, page)];
  if (report.object) return `${objectLines(report, report.object, options.command, page, footer).join("\n")}\n`;
  const lines = needsOverview(report, options)
    ? paragraphs([overviewLines(overviewOf(report, options), report.verdict, options.command, page), footer])
    : processLines(report, options.command, page, footer);
  return `${lines.join("\n")}\n`;
}

/** The path takes the place of the picture of the start. */
function objectLines(report: Report, object: ObjectReport, command: string, page: Page, footer: string[]): string[] {
  const { mark, words } = objectHeadline(object, report.verdict);
  const steps = object.steps.flatMap(({ step, result, text }) => {
    const { symbol, tone } = STEP_MARKS[result];
    const label = `  ${page.paint(tone, symbol)} ${page.paint("strong", step.padEnd(8))}`;
    return hanging(label, wrap(text, page.width - 12));
  });
  const [process] = report.processes;
  const bearsOnIt = ({ severity, subject: { kinds } }: Finding): boolean =>
    severity !== "note" || (kinds?.includes(object.kind) ?? true);
  return paragraphs([
    headline(mark, words, "", page),
    steps,
    field("next", object.nextSteps, page),
    report.verdict === "inconclusive" ? field("start", [process?.summary], page) : [],
    ...report.findings.filter(bearsOnIt).map((finding) => findingLines(finding, command, page)),
    [...field("asked", [process?.id], page), ...footer],
  ]);
}

/** The answer comes first. Where it would then scroll off a terminal, even with the picture folded, it comes last. */
function processLines(report: Report, command: string, page: Page, footer: string[]): string[] {
  const [process] = report.processes;
  const pictureIn = (room: number): string[] => (process ? startupLines(process, report.runs, page, room) : []);
  const findings = report.findings.map((finding) => findingLines(finding, command, page));
  const verdict = report.findings.some(({ severity }) => severity === "error") ? [] : verdictLines(report, page);
  for (const room of [USUAL_ROOM, USUAL_ROOM / 2, USUAL_ROOM / 4]) {
    const lines = paragraphs([verdict, ...findings, pictureIn(room), footer]);
    if (page.height === undefined || rowsTaken(lines, page.width) <= page.height) return lines;
  }
  const [cause = [], ...others] = findings;
  return paragraphs([pictureIn(USUAL_ROOM), footer, ...others, verdict, cause]);
}

function verdictLines(report: Report, page: Page): string[] {
  const [process] = report.processes;
  const { mark, words } = verdictHeadline(report);
  return paragraphs([
    [...headline(mark, words, "", page), ...paragraph(process?.summary ?? "", page)],
    [...field("not seen", process?.unseen ?? [], page), ...field("next", process?.nextSteps ?? [], page)],
  ]);
}
