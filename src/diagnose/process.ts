import type { Verdict } from "../model/report.js";
import { inClientsTerms } from "../rules/support/client.js";
import { LONG_WAIT_SECONDS, type Run, secondsBetween } from "../startup/index.js";
import { completenessOf, type ProcessGap } from "./gaps.js";
import { byRank, type Judged, judge } from "./judge.js";

export interface JudgedRun {
  run: Run;
  findings: Judged[];
  isInDoubt: boolean;
  verdict: Verdict;
}

export interface JudgedProcess {
  runs: JudgedRun[];
  latest: JudgedRun;
  findings: Judged[];
  verdict: Verdict;
  /** The first gap that rules out a good verdict. */
  gap?: ProcessGap;
}

export interface Judging {
  ignore: readonly string[];
  /** It is one of many workloads, and nothing shows that it is a controller. */
  isBystander: boolean;
  /** What could not be read of it. */
  gaps: ProcessGap[];
}

function verdictOf(run: Run, findings: Judged[], isInDoubt: boolean): Verdict {
  if (findings.some(({ severity }) => severity === "error")) return "broken";
  if (isInDoubt) return "inconclusive";
  const isWorking = run.completion?.by === "workers" && !run.lease?.isPaused;
  if (run.lease?.state === "waiting" && !isWorking) return "standby";
  return run.completion ? "healthy" : "inconclusive";
}

/** The kubelet forgets a crash once the container has run this long. */
const CRASH_LOOP_SECONDS = 600;

function lifetime({ start, end }: Run): number | undefined {
  return secondsBetween(start, end);
}

/** Whether the latest run may yet go the way of the earlier one. */
function isOnTheSameWay({ run, findings, verdict }: JudgedRun, earlier: Run): boolean {
  if (verdict === "broken")
    return (
      findings.every(({ rule, severity }) => rule.isFallback || severity !== "error") &&
      (!run.death || run.stalls.length > 0 || run.death.how === "exit-code")
    );
  // After a restart, a lone replica waits for its own old lease to expire.
  if (verdict === "standby") return (lifetime(run) ?? 0) < LONG_WAIT_SECONDS;
  const isWaiting = [...run.waiters, ...run.controllers].some(({ state }) => state === "waiting");
  return (
    verdict === "inconclusive" && (isWaiting || (lifetime(run) ?? 0) <= (lifetime(earlier) ?? 0) + LONG_WAIT_SECONDS)
  );
}

/** A program that dies soon after each good start has not got past that until it has lived longer. */
function isYoungerThanItsCrashes({ run, verdict }: JudgedRun, before: JudgedRun[]): boolean {
  const crashes = before
    .slice(-2)
    .filter((it) => it.run.completion && it.findings.some(({ rule }) => rule.fitsAnyProgram));
  const last = before.at(-1);
  // A paste of one crash and a restart ends wherever it was cut.
  if (verdict !== "healthy" || !last || !crashes.includes(last) || (crashes.length < 2 && run.now === undefined))
    return false;
  const lived = lifetime(last.run) ?? 0;
  return lived < CRASH_LOOP_SECONDS && (lifetime(run) ?? 0) <= lived + 2;
}

function carried(finding: Judged, remark: string): Judged {
  return { ...finding, effects: [...finding.effects, remark] };
}

/** The latest run decides. An earlier one explains a crash loop while the latest has not yet got as far. */
function findingsOf(latest: JudgedRun, before: JudgedRun[]): Judged[] {
  const earlier = before.findLast(({ verdict }) => verdict === "broken" || verdict === "healthy");
  const errors = earlier?.findings.filter(({ severity }) => severity === "error") ?? [];
  if (!earlier || errors.length === 0) return latest.findings;
  const saysNoMore = latest.verdict === "broken" && errors.every(({ rule }) => rule.isFallback);
  if ((isOnTheSameWay(latest, earlier.run) || isYoungerThanItsCrashes(latest, before)) && !saysNoMore) {
    const own = latest.findings.filter(({ rule, symptom }) => !symptom && !errors.some((error) => error.rule === rule));
    return [
      ...errors.map((error) => carried(error, "That was an earlier run. The latest has got no further.")),
      ...own,
    ];
  }
  if (latest.run.dumps.length > 0 || latest.verdict !== "healthy") return latest.findings;
  const unseen = errors.filter(({ hidesWithoutDump }) => hidesWithoutDump);
  const remark = "That was an earlier run. The latest has no dump, so it may be the same.";
  return [...unseen.map((error): Judged => ({ ...carried(error, remark), severity: "warning" })), ...latest.findings];
}

/** Where a gap may hide something, nothing is confirmed. */
function hedged(finding: Judged): Judged {
  if (finding.confidence !== "confirmed") return finding;
  return { ...finding, confidence: "likely", confirm: "Analyze this process's own log, whole and as it wrote it." };
}

function judgeRun(run: Run, { ignore, isBystander, gaps }: Judging): JudgedRun {
  const completeness = completenessOf(gaps);
  const all = judge(run)
    .filter(({ rule, fitsAnyProgram = rule.fitsAnyProgram }) => !(isBystander && fitsAnyProgram))
    .map((finding) => ({ ...finding, ...inClientsTerms(finding, run) }));
  const kept = all.filter(({ rule }) => !ignore.includes(rule.code));
  const findings = completeness === "undermined" ? kept.map(hedged) : kept;
  // What casts the doubt is most likely the very fault that is ignored.
  const ignoresError = all.some((finding) => finding.severity === "error" && !kept.includes(finding));
  const isInDoubt = completeness !== "complete" || (run.doubt !== undefined && !ignoresError);
  return { run, findings, isInDoubt, verdict: verdictOf(run, findings, isInDoubt) };
}

/** `runs` is oldest first, and not empty. */
export function judgeProcess(runs: Run[], judging: Judging): JudgedProcess {
  const judged = runs.map((run) => judgeRun(run, judging));
  const latest = judged.at(-1);
  if (!latest) throw new Error("a process has at least one run");
  const findings = findingsOf(latest, judged.slice(0, -1)).toSorted(byRank);
  const gap = judging.gaps.find(({ harmless }) => !harmless);
  return { runs: judged, latest, findings, gap, verdict: verdictOf(latest.run, findings, latest.isInDoubt) };
}
