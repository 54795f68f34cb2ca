import type { Verdict } from "../../model/report.js";
import { someOf } from "../../util/words.js";
import { gapAfter, indent, paragraphs, spaces, widest, widthOf, wrap } from "../layout.js";
import type { Overview, OverviewRow, SharedFinding } from "../overview.js";
import { commandLines } from "../sentences.js";
import type { Page } from "../style.js";
import { VERDICT_MARKS } from "../symbols.js";
import { field, headline, MARGIN, paragraph } from "./fields.js";
import { findingLines } from "./finding.js";

/** With more findings than this, the table is the report. */
const FEW = 3;
const GUTTER = 2;

interface Columns {
  name: number;
  verdict: number;
}

export function overviewLines(overview: Overview, verdict: Verdict, command: string, page: Page): string[] {
  const told = toldInFull(overview.causes);
  const untold = overview.grantable.filter(({ finding }) => !told.some((cause) => cause.finding.fix === finding.fix));
  return paragraphs([
    headline(VERDICT_MARKS[verdict], overview.headline, "", page),
    table(overview, page),
    paragraph(overview.bystanders ?? "", page),
    field(
      "-o rbac",
      untold.map(({ finding, names }) => `${someOf(names, FEW)}: ${finding.fix}`),
      page,
    ),
    ...told.map(({ finding, names }) => findingLines(finding, command, page, names)),
  ]);
}

function toldInFull(causes: readonly SharedFinding[]): SharedFinding[] {
  const errors = causes.filter(({ finding }) => finding.severity === "error");
  return errors.length <= FEW ? errors : errors.filter(({ names }) => names.length > 1);
}

function table({ rows, noun }: Overview, page: Page): string[] {
  if (rows.length === 0) return [];
  const title = noun.toUpperCase();
  const names = rows.map(({ name }) => name).filter((name) => widthOf(name) <= page.width * 0.45);
  const columns = {
    name: widest([title, ...names]) + GUTTER,
    verdict: widest(["VERDICT", ...rows.map(({ outcome }) => outcome)]) + GUTTER,
  };
  const header = `${title.padEnd(columns.name)}${"VERDICT".padEnd(columns.verdict)}FINDING`;
  return [spaces(MARGIN) + page.paint("dim", header), ...rows.flatMap((row) => rowLines(row, columns, page))];
}

function rowLines({ name, verdict, outcome, remark, details }: OverviewRow, columns: Columns, page: Page): string[] {
  const { symbol, tone } = VERDICT_MARKS[verdict];
  const left = MARGIN + columns.name + columns.verdict;
  const [first = "", ...rest] = wrap(remark, Math.max(12, page.width - left));
  const cells = page.paint(tone, outcome) + (first && gapAfter(outcome, columns.verdict) + first);
  const [top, ...overflow] = wrap(name, page.width - MARGIN);
  const head = `${page.paint(tone, symbol)} ${top}`;
  return [
    ...(widthOf(name) < columns.name
      ? [head + gapAfter(name, columns.name) + cells]
      : [head, ...overflow.map((line) => spaces(MARGIN) + line), spaces(MARGIN + columns.name) + cells]),
    ...rest.map((line) => spaces(left) + line),
    ...(details ? indent(commandLines(details, page.width - 2 * MARGIN, page), 2 * MARGIN) : []),
  ];
}
