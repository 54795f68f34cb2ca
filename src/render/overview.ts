import type { Finding, ProcessReport, Report, Verdict } from "../model/report.js";
import { groupBy } from "../util/group.js";
import { counted, joined, shellQuote } from "../util/words.js";
import { isGrantable, withFlags } from "./command.js";
import type { RenderOptions } from "./options.js";
import { safeLine } from "./sanitize.js";

/** A workload with all its replicas, or a process that belongs to none. */
export interface OverviewRow {
  name: string;
  /** The id of the process that the row's remark is about. */
  process: string;
  verdict: Verdict;
  /** The verdict as the table words it. */
  outcome: string;
  /** What the row has to say: its finding, or how its replicas differ. */
  remark: string;
  /** Shows the row's worst process in full. Absent when there is nothing to look into. */
  details?: string;
  sharedCause?: string;
}

/** A finding, told once for all the rows that have it. */
export interface SharedFinding {
  finding: Finding;
  names: string[];
}

export interface Overview {
  headline: string;
  noun: string;
  rows: OverviewRow[];
  causes: SharedFinding[];
  /** The findings for which `-o rbac` would write something. */
  grantable: SharedFinding[];
  /** Says how many processes were left out, and why. */
  bystanders?: string;
}

type Wording = (verdict: Verdict) => string;

const WORST_FIRST: readonly Verdict[] = ["broken", "inconclusive", "healthy", "standby"];

export function needsOverview(report: Report, options: RenderOptions): boolean {
  return report.processes.length > 1 || options.detailsCommand !== undefined;
}

export function overviewOf(report: Report, options: RenderOptions): Overview {
  const findings = groupBy(report.findings, (finding) => finding.process);
  const shown = report.processes.filter(
    (process) => process.isController || process.foundBy || findings.has(process.id),
  );
  const names = new Map(shown.map((process) => [process.id, nameOf(process)]));
  const causes = causesOf(
    report.findings,
    names,
    (finding, row) => finding.sharedCause ?? [row, finding.code, finding.title],
  );
  const workloads = [...groupBy(shown.toSorted(worstFirst), nameOf).values()];
  // A scan lists what it could not judge too, which says less than that the evidence was inconclusive.
  const outcomeOf: Wording = (verdict) =>
    verdict === "inconclusive" && options.detailsCommand ? "not judged" : verdict;
  const rowFor = (replicas: [ProcessReport, ...ProcessReport[]]): OverviewRow =>
    rowOf(replicas, findings, outcomeOf, (process) => detailsCommand(process, report, options));
  // An audit log has every client of the cluster, and those at fault would be lost among the rest.
  const isQuietClient = (replicas: ProcessReport[]): boolean =>
    report.verdict === "broken" &&
    replicas.every(({ id, agent, verdict }) => agent !== undefined && verdict === "healthy" && !findings.has(id));
  const rows = tellOnce(workloads.filter((replicas) => !isQuietClient(replicas)).map(rowFor));
  const quiet = workloads.length - rows.length;
  const noun = shown.some((process) => process.workload) ? "workload" : "process";
  const others = report.processes.length - shown.length;
  return {
    headline: headlineOf(
      workloads.map(([worst]) => outcomeOf(worst.verdict)),
      noun,
    ),
    noun,
    rows,
    causes,
    grantable: causesOf(report.findings.filter(isGrantable), names, ({ fix }) => fix),
    bystanders:
      joined(
        [
          quiet > 0 && `Not listed: ${counted(quiet, "healthy client")}.`,
          others > 0 && `No sign of informers or a lease in ${counted(others, "process", "processes")}.`,
        ],
        " ",
      ) || undefined,
  };
}

function nameOf({ workload, namespace, id, user, agent }: ProcessReport): string {
  if (agent !== undefined) return `${user} (${agent.split(/[ /]/)[0]})`;
  return workload ? joined([namespace, workload], "/") : id;
}

function worstFirst(a: ProcessReport, b: ProcessReport): number {
  return WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict);
}

function causesOf(
  findings: readonly Finding[],
  names: ReadonlyMap<string, string>,
  keyOf: (finding: Finding, row: string) => unknown,
): SharedFinding[] {
  const rowName = (finding: Finding): string => names.get(finding.process) ?? finding.process;
  return [...groupBy(findings, (finding) => JSON.stringify(keyOf(finding, rowName(finding)))).values()].map((same) => ({
    finding: same[0],
    names: [...new Set(same.map(rowName))],
  }));
}

function rowOf(
  replicas: [ProcessReport, ...ProcessReport[]],
  findings: ReadonlyMap<string, Finding[]>,
  outcomeOf: Wording,
  commandFor: (process: ProcessReport) => string,
): OverviewRow {
  const [worst] = replicas;
  const own = replicas.flatMap((process) => findings.get(process.id) ?? []);
  const finding = own.find(({ severity }) => severity === "error") ?? own.find(({ severity }) => severity !== "note");
  const mixed = replicas.some(({ verdict }) => verdict !== worst.verdict);
  const about = replicas.find(({ id }) => id === finding?.process) ?? worst;
  const reason = finding?.title ?? (worst.verdict === "inconclusive" && (worst.foundBy?.join("; ") || worst.summary));
  const counts = tally(replicas.map(({ verdict }) => outcomeOf(verdict)));
  return {
    name: nameOf(worst),
    process: about.id,
    verdict: worst.verdict,
    outcome: outcomeOf(worst.verdict),
    sharedCause: finding?.sharedCause,
    remark: joined([reason, mixed && (reason ? `(${counts})` : counts)], " "),
    ...((finding || worst.verdict === "inconclusive") && { details: commandFor(about) }),
  };
}

/** Puts the rows that have one cause together, and names it in the first. */
function tellOnce(rows: readonly OverviewRow[]): OverviewRow[] {
  const groups = groupBy(rows, (row) => (row.sharedCause ? `${row.verdict} ${row.sharedCause}` : row));
  return [...groups.values()].flatMap(([first, ...rest]) => [
    first,
    ...rest.map((row) => ({ ...row, remark: "same cause as above" })),
  ]);
}

function detailsCommand(process: ProcessReport, { processes }: Report, options: RenderOptions): string {
  const { id, user, agent } = process;
  const isOnlyClient = agent !== undefined && !processes.some((other) => other !== process && other.user === user);
  const own = options.detailsCommand?.(process);
  return safeLine(own ?? withFlags(options.command, `--client ${shellQuote((isOnlyClient && user) || id)}`));
}

/** "2 broken, 9 healthy" */
function tally(outcomes: readonly string[]): string {
  return [...groupBy(outcomes, (outcome) => outcome)].map(([outcome, same]) => `${same.length} ${outcome}`).join(", ");
}

function headlineOf(rows: readonly string[], noun: string): string {
  if (rows.length === 0) return "No controller found";
  return `${counted(rows.length, noun, noun === "process" ? "processes" : undefined)}: ${tally(rows)}`;
}
