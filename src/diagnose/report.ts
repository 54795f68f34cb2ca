import type { Finding, ObjectReport, ProcessReport, Report, RunReport, Verdict } from "../model/report.js";
import type { Standing } from "../model/scan.js";
import type { RequestKind } from "../model/traffic.js";
import { toSteps } from "../rules/support/rule.js";
import { buildRuns, isController, type ProcessEvidence, type Run } from "../startup/index.js";
import { groupBy } from "../util/group.js";
import { distinct } from "../util/known.js";
import { adviceOn, stepAsText } from "./advice.js";
import { completenessOf, gapsIn, type ProcessGap, reportGaps } from "./gaps.js";
import { byRank, type Judged } from "./judge.js";
import { reportObject } from "./object-path.js";
import { type Judging, judgeProcess } from "./process.js";
import { reportRun } from "./run.js";
import { withEvidence } from "./seen.js";

/** Of several processes the first of these decides: most of a cluster's pods show too little to be judged. */
const DECISIVE_FIRST: Verdict[] = ["broken", "healthy", "standby", "inconclusive"];

interface Case {
  process: ProcessReport;
  findings: (Judged & { process: string })[];
  runs: RunReport[];
  object?: ObjectReport;
}

function toFinding(judged: Judged & { process: string }): Finding {
  const { rule, title, confidence, severity, process, subject, evidence, detail, effects, denials, sharedCause } =
    judged;
  const [fixSteps, confirmSteps] = [toSteps(judged.fix), toSteps(judged.confirm ?? [])];
  const [fix, confirm] = [fixSteps.map(stepAsText).join(" "), confirmSteps.map(stepAsText).join(" ") || undefined];
  const told = { code: rule.code, title, confidence, severity, process, subject, evidence, detail, effects };
  return { ...told, fix, fixSteps, confirm, confirmSteps, denials, sharedCause };
}

function caseOf(evidence: ProcessEvidence, runs: Run[], judging: Judging): Case {
  const { id, inputs, client } = evidence;
  const judged = judgeProcess(runs, judging);
  const { namespace, pod, container, workload, user } = judged.latest.run.identity;
  const omittedRuns = inputs.reduce((most, input) => Math.max(most, input.omittedRuns), 0);
  return {
    process: {
      id,
      verdict: judged.verdict,
      ...adviceOn(id, judged),
      isController: judged.runs.some(({ run }) => isController(run)),
      namespace,
      pod,
      container,
      workload,
      user,
      agent: inputs.every(({ origin }) => origin.client) ? client?.agent : undefined,
      foundBy: foundBy(judged.latest.run.standing),
      requests: requestKinds(runs),
      omittedRuns: omittedRuns || undefined,
    },
    findings: judged.findings.map((finding) => ({ ...finding, process: id })),
    runs: judged.runs.map((run) => withEvidence(reportRun(id, run), run.run)),
    object: reportObject(judged),
  };
}

export function buildReport(
  processes: ProcessEvidence[],
  ignore: readonly string[],
  notes: { gaps: ProcessGap[]; remarks: string[] },
): Report {
  const built = processes.map((evidence) => ({ evidence, runs: buildRuns(evidence) }));
  const workloadOf = ({ runs }: { runs: Run[] }): string | undefined => {
    const { namespace, workload, pod } = runs.at(-1)?.identity ?? {};
    return (workload ?? pod) && `${namespace}/${workload ?? pod}`;
  };
  const isScan = distinct(built.map(workloadOf)).length > 1 || built.some(({ runs }) => runs.at(-1)?.standing);
  const controllers = new Set(built.filter(({ runs }) => runs.some(isController)).map(workloadOf));
  const gaps = [...notes.gaps, ...built.flatMap(({ evidence, runs }) => gapsIn(evidence, runs))];
  const byProcess = groupBy(gaps, ({ process }) => process);
  const gapsOf = (it: (typeof built)[number]): ProcessGap[] => [
    ...(byProcess.get(it.evidence.id) ?? []),
    ...(workloadOf(it) === undefined ? (byProcess.get(undefined) ?? []) : []),
  ];
  const all = built.map((it) =>
    caseOf(it.evidence, it.runs, {
      ignore,
      isBystander: isScan && workloadOf(it) !== undefined && !controllers.has(workloadOf(it)),
      gaps: gapsOf(it),
    }),
  );
  // People and scripts are refused things all day.
  const watchers = all.filter(({ process }) => process.isController || process.agent === undefined);
  const rank = ({ process }: Case): number => DECISIVE_FIRST.indexOf(process.verdict);
  const cases = (watchers.length > 0 ? watchers : all).sort((a, b) => rank(a) - rank(b));
  const verdict = cases[0]?.process.verdict ?? "inconclusive";
  const report: Report = {
    schemaVersion: 1,
    verdict: verdict === "broken" || completenessOf(gaps) === "complete" ? verdict : "inconclusive",
    findings: cases
      .flatMap(({ findings }) => findings)
      .sort(byRank)
      .map(toFinding),
    runs: cases.flatMap(({ runs }) => runs),
    processes: cases.map(({ process }) => process),
    gaps: reportGaps(gaps),
    remarks: notes.remarks,
    object: all.find(({ object }) => object)?.object,
  };
  // What is not known is absent, as it is in JSON.
  return JSON.parse(JSON.stringify(report));
}

/** The requests that the process made under its own rights. Undefined where no traffic was seen. */
function requestKinds(runs: readonly Run[]): RequestKind[] | undefined {
  const kinds = runs.flatMap((run) =>
    run.requests.flatMap(({ statement: { type: _type, status: _status, impersonates, ...kind } }) => {
      return impersonates ?? { ...kind, isElection: kind.isElection || isLoggedElection(kind, run) || undefined };
    }),
  );
  return kinds.length > 0 ? [...new Map(kinds.map((kind) => [JSON.stringify(kind), kind])).values()] : undefined;
}

/** On the wire a standby looks like any program that polls a lease. */
function isLoggedElection({ namespace, name }: RequestKind, { lease }: Run): boolean {
  return lease?.since?.kind === "log" && lease.name === `${namespace}/${name}`;
}

/** Why a scan lists the process, whatever its log says. The strongest sign comes first. */
function foundBy(standing: Standing | undefined): string[] | undefined {
  const { program, leases, controllerReplica, watchBinding } = standing ?? {};
  const signs = [
    program && `runs ${program}`,
    leases?.[0] && `holds the lease ${leases[0].name}`,
    controllerReplica && `is a replica of the controller ${controllerReplica}`,
    watchBinding && `may watch through ${watchBinding.binding}`,
  ].filter((sign) => typeof sign === "string");
  return signs.length > 0 ? signs : undefined;
}
