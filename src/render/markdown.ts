import type { Finding, Report, Step } from "../model/report.js";
import { fixOf } from "./command.js";
import { excerpt, whereSeen } from "./excerpt.js";
import { describeGaps } from "./gaps.js";
import { objectHeadline, verdictHeadline } from "./headline.js";
import { indent, paragraphs } from "./layout.js";
import type { RenderOptions } from "./options.js";
import { needsOverview, type Overview, overviewOf } from "./overview.js";
import { startupLines } from "./picture/startup.js";
import { stepOf } from "./step.js";
import { pageOf } from "./style.js";
import { SEVERITY_MARKS, STEP_MARKS } from "./symbols.js";

const PICTURE_WIDTH = 90;
const QUOTE_LENGTH = 1000;

/** For a bug report: GitHub's flavour, with all that was quoted in code blocks. */
export function toMarkdown(report: Report, options: RenderOptions): string {
  const lines = paragraphs([
    [`## kubectl informer-doctor: ${report.verdict}`],
    objectLines(report),
    needsOverview(report, options)
      ? overviewLines(overviewOf(report, options), options.command)
      : processLines(report, options.command),
    field("Not read", describeGaps(report)),
    field("Note", report.remarks),
  ]);
  return `${lines.join("\n")}\n`;
}

function objectLines({ object, verdict }: Report): string[] {
  if (!object) return [];
  const steps = object.steps.map(({ step, result, text }) =>
    tableRow([step, `${STEP_MARKS[result].symbol} ${result}`, inline(text)]),
  );
  return paragraphs([
    [`**${inline(objectHeadline(object, verdict).words)}**`],
    [tableRow(["Step", "Passes", "What was seen"]), "|---|---|---|", ...steps],
    field("Next", object.nextSteps),
  ]);
}

function processLines(report: Report, command: string): string[] {
  const {
    processes: [process],
    findings,
    runs,
  } = report;
  const { words } = verdictHeadline(report);
  const picture = process ? startupLines(process, runs, pageOf({ width: PICTURE_WIDTH, color: false })) : [];
  return paragraphs([
    words.toLowerCase() === report.verdict ? [] : [inline(`${words}.`)],
    prose(process?.summary ?? ""),
    field("Not seen", process?.unseen ?? []),
    field("Next", process?.nextSteps ?? []),
    ...findings.map((finding) => findingLines(finding, command, [])),
    picture.length > 0 ? ["### The start", "", ...fenced(picture, "text")] : [],
  ]);
}

function overviewLines({ headline, noun, rows, causes, bystanders }: Overview, command: string): string[] {
  const table = [
    tableRow([noun === "process" ? "Process" : "Workload", "Verdict", "Finding", "Details"]),
    "|---|---|---|---|",
    ...rows.map(({ name, outcome, remark, details }) =>
      tableRow([codeSpan(name), outcome, inline(remark), details ? codeSpan(details) : ""]),
    ),
  ];
  return paragraphs([
    [`${headline}.`],
    rows.length > 0 ? table : [],
    prose(bystanders ?? ""),
    ...causes.map(({ finding, names }) => findingLines(finding, command, names)),
  ]);
}

function findingLines(finding: Finding, command: string, affected: readonly string[]): string[] {
  const { code, severity, confidence } = finding;
  const where = affected.length > 0 ? `, in ${affected.map(codeSpan).join(", ")}` : "";
  return paragraphs([
    [`### ${SEVERITY_MARKS[severity].symbol} ${inline(finding.title)}`],
    [`${codeSpan(code)}, ${severity}, ${confidence}${where}`],
    ...finding.evidence.flatMap((evidence) => [
      [inline(`${whereSeen(evidence)}:`)],
      fenced([excerpt(evidence, QUOTE_LENGTH)], "text"),
    ]),
    field("Why", [finding.detail]),
    field("Effect", finding.effects),
    field("Fix", fixOf(finding, command)),
    field("Confirm", finding.confirmSteps),
  ]);
}

function field(label: string, items: readonly (string | Step | undefined)[]): string[] {
  const blocks = items.map((item) => prose(item ?? "")).filter((block) => block.length > 0);
  if (blocks.length === 0) return [];
  const list = blocks.flatMap(([first, ...rest]) => [`- ${first}`, ...indent(rest, 2)]);
  return [`**${label}**`, "", ...(blocks.length === 1 ? blocks.flat() : list)];
}

function prose(item: string | Step): string[] {
  const { text, commands } = stepOf(item);
  const sentences = text.split("\n").map((line) => (line.trim() ? [inline(line.trim())] : []));
  return paragraphs([...sentences, commands.length > 0 ? fenced(commands, "sh") : []]);
}

/** Code spans of the tool's own, and what a forge would turn into a link, a mention or a reference to an issue. */
const VERBATIM = /(`[^`]{1,2000}`|(?:[a-z]{2,12}:\/\/|www\.)[^\s`]*|(?<![\w])[@#][\w/-]+)/;

/** One line of text that renders as it reads, wherever it stands. */
function inline(text: string): string {
  return text
    .split(VERBATIM)
    .map((part, index) => (index % 2 === 1 ? codeSpan(part.replace(/^`(.+)`$/, "$1")) : escaped(part)))
    .filter((part) => part !== "")
    .map((part, index, parts) => (part.startsWith("`") && parts[index - 1]?.endsWith("`") ? ` ${part}` : part))
    .join("")
    .trim()
    .replace(/^[-+=]/, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");
}

function escaped(text: string): string {
  return text.replace(/[\\`*_[\]<>&#~$@]/g, "\\$&");
}

function codeSpan(text: string): string {
  const ticks = "`".repeat(longestTicks(text) + 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text}\``;
}

/** The fence is longer than any run of backticks within, so nothing can close it early. */
function fenced(lines: readonly string[], language: string): string[] {
  const fence = "`".repeat(Math.max(3, longestTicks(lines.join("\n")) + 1));
  return [fence + language, ...lines, fence];
}

/** A table is cut into cells before anything else is read, even within code spans. */
function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
}

function longestTicks(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
}
