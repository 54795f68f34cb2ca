import type { PathStep, ProcessReport, Step } from "../model/report.js";
import {
  howToCollect,
  howToDump,
  howToSeeErrors,
  howToSeeInformers,
  howToSeeWhoRefuses,
  step,
} from "../rules/support/next-steps.js";
import { podArguments } from "../rules/support/phrases.js";
import { toSteps } from "../rules/support/rule.js";
import { libraryOf, type Run } from "../startup/index.js";
import { joined, listed } from "../util/words.js";
import { caveatOn, howToAskWhy, pathOf, unseenSteps } from "./path.js";
import type { JudgedProcess } from "./process.js";
import { describeWait, summaryOf, whyNotStarted } from "./summary.js";

const LOG_IS_DISCARDED =
  "controller-runtime throws its log away, because log.SetLogger was never called. Call ctrl.SetLogger(zap.New()) first in main.";

function lacksGoroutines(run: Run): boolean {
  return run.dumps.length === 0 && libraryOf(run).dump === "goroutines";
}

function unseenInformers({ informers }: Run): string {
  const what = informers.length > 0 ? "Whether it has more informers than those shown" : "Which informers run";
  return `${what}: at default verbosity a healthy one logs nothing, and nor does one that was never started.`;
}

function unseenOf(run: Run, path: PathStep[]): string[] {
  const streamsMayBeOpen =
    run.completion?.by === "informers" && run.informers.some(({ streaming, synced }) => streaming && !synced);
  const pending = [...run.controllers, ...run.waiters]
    .filter(({ state }) => state === "waiting")
    .map(({ name }) => `"${name || "caches"}"`);
  return [
    ...(run.signs.discardedLogs.length > 0 ? [`Its errors. ${LOG_IS_DISCARDED}`] : []),
    ...(pending.length > 0 ? [`The end of the wait for ${listed(pending)}.`] : []),
    ...(run.shows.has("every-start") || run.snapshot ? [] : [unseenInformers(run)]),
    ...(streamsMayBeOpen ? ["Whether its streaming lists ended: an audit log does not show their bookmark."] : []),
    ...unseenSteps(path, run),
  ];
}

function nextOf({ latest: { run }, gap }: JudgedProcess): Step[] {
  if (whyNotStarted(run)) return [step("Fix that first:", `kubectl describe pod ${podArguments(run)}`)];
  if (run.signs.discardedLogs.length > 0) return [step(LOG_IS_DISCARDED), ...howToDump(run).slice(0, 1)];
  const { pod } = run.identity;
  const hasCluster = pod !== undefined && (run.now !== undefined || run.container !== undefined);
  const untilHealthy = `kubectl informer-doctor attach pod/${podArguments(run)} --until-healthy`;
  if (run.failures.some(({ status }) => status === "fixed")) {
    // A program that logs no success shows it only from inside.
    return [
      step("An informer retries within 60s. Wait for the proof:", untilHealthy),
      ...(run.dumps.length > 0 ? [] : howToDump(run).slice(0, 1)),
    ];
  }
  if (run.doubt === "counted-failures")
    return [step("Fetch the metrics again in a minute, and analyze both pages."), howToSeeErrors(run)];
  if (run.doubt === "unplaced-401s") return [howToSeeWhoRefuses()];
  if (run.doubt) return [howToSeeErrors(run)];
  if (gap && run.completion) return [step('Get the evidence that "not read" names, and ask again.')];
  const isWaiting = describeWait(run) !== undefined;
  const isOwnCommand = run.shows.has("every-request") || run.container?.facts.startedAt !== undefined;
  if (pod === undefined && isOwnCommand) {
    const logging = libraryOf(run).logging;
    return [
      step(run.now === undefined ? "Run it with arguments that keep it going." : "Give it longer with --timeout."),
      ...(logging ? [step(`${logging} to see what it waits for.`)] : []),
    ];
  }
  return [
    hasCluster ? step("Watch the start until it ends: attach again with --follow.") : howToCollect(run),
    ...(isWaiting || lacksGoroutines(run) ? howToDump(run).slice(0, hasCluster || isWaiting ? 2 : 1) : []),
    ...(run.shows.has("every-start") || hasCluster ? [] : [howToSeeInformers(run)]),
  ];
}

type Advice = Pick<ProcessReport, "summary" | "unseen" | "path" | "caveat" | "next" | "nextSteps">;

export function adviceOn(id: string, process: JudgedProcess): Advice {
  const {
    verdict,
    findings,
    latest: { run },
  } = process;
  const told = findings.flatMap(({ confirm }) => toSteps(confirm ?? []).map(stepAsText));
  const path = verdict === "healthy" ? pathOf(run) : undefined;
  const steps = verdict === "inconclusive" ? nextOf(process) : [];
  if (path && !run.question && findings.every(({ severity }) => severity === "note")) steps.push(howToAskWhy(id, run));
  const nextSteps = steps.filter((it) => !told.includes(stepAsText(it)));
  return {
    summary: summaryOf(process),
    unseen: path ? unseenOf(run, path) : [],
    path,
    caveat: path && caveatOn(run),
    next: nextSteps.map(stepAsText),
    nextSteps,
  };
}

/** For the fields of the report that hold a step as one text. */
export function stepAsText({ text, commands = [] }: Step): string {
  return joined([text, ...commands.map((command) => `\`${command}\``)], " ");
}
