import { inSeconds } from "../rules/support/phrases.js";
import {
  backingOff,
  type Completion,
  countInDump,
  type Doubt,
  earliest,
  isController,
  isFilled,
  libraryOf,
  type Run,
  secondsSince,
  UNSYNCED_ROLES,
  WAITER_ROLES,
} from "../startup/index.js";
import { counted, listed } from "../util/words.js";
import type { JudgedProcess } from "./process.js";

function describeCompletion(run: Run, { by }: Completion): string {
  const running = run.controllers.filter(({ state }) => state === "running");
  const names = running.flatMap(({ name }) => (name === "" ? [] : `"${name}"`));
  const sentences: Record<Completion["by"], string> = {
    workers: names.length > 0 ? `Workers run for ${listed(names, 3)}.` : "Workers run.",
    waits: `Every wait for caches has ended (${run.waiters.filter(({ state }) => state === "done").length} seen).`,
    informers: `Every informer seen (${run.informers.length}) has filled its cache or is watching, and nothing waits.`,
    dump: "None of its goroutines waits for a cache, and the informers or workers run.",
    health: "Its health check says that the caches have synced.",
  };
  return sentences[by];
}

/** Undefined where nothing is seen to wait. */
export function describeWait(run: Run): string | undefined {
  const waiting = [...run.controllers, ...run.waiters].filter(({ state }) => state === "waiting");
  const unsynced = run.informers.filter((informer) => informer.firstRequest && !isFilled(informer, run));
  if (waiting.length + unsynced.length + countInDump(run, ...WAITER_ROLES, ...UNSYNCED_ROLES) === 0) return undefined;
  const seconds = secondsSince(run, earliest(waiting.map(({ began }) => began)));
  const allSynced = run.shows.has("every-start") && run.informers.every((informer) => isFilled(informer, run));
  if (allSynced && run.waiters.some(({ state }) => state === "waiting")) {
    return "Every informer seen has synced, but a wait for caches is not seen to end. It may wait for an informer that was never started.";
  }
  return `The start was still under way where the evidence ends${seconds >= 1 ? `, after ${inSeconds(seconds)}` : ""}, with no lasting error. It may be slow or stuck.`;
}

/** The kubelet's reason, where the container has yet to run. */
export function whyNotStarted({ container, start }: Run): string | undefined {
  const { startedAt, finishedAt, reason } = container?.facts ?? {};
  return startedAt === undefined && finishedAt === undefined && start === undefined && reason !== "OOMKilled"
    ? reason
    : undefined;
}

function describeDoubt(doubt: Doubt, run: Run): string {
  const sentences: Record<Doubt, string> = {
    "backing-off": `${backingOff(run)} of its ${run.dumps.at(-1)?.summary.reflectors} reflectors are backing off after an error, so their caches are empty or stale.`,
    "listing-again": `It started, but ${countInDump(run, "listing", "streaming")} of its reflectors now wait for a list, so their caches are empty or stale. The API server may be slow or hang.`,
    "counted-failures": `The metrics count ${run.signs.countedFailures[0]?.metric.value} failed reads. Counters alone cannot tell whether those are old.`,
    "lease-errors": "It has not got the lease, and a request for it failed, so this may be no ordinary standby.",
    "unplaced-401s": "A server keeps refusing its credentials, and the log does not say which.",
  };
  return sentences[doubt];
}

/** Whether all that stands out in the evidence is harmless. */
function isOnlyNoise(run: Run): boolean {
  const isReload = run.waiters.some(({ state }) => state === "canceled");
  const isLoud = run.signs.noise.length > 0 || run.failures.length > 0 || isReload;
  return isLoud && run.failures.every(({ status }) => status === "harmless") && describeWait(run) === undefined;
}

/** One sentence on what the verdict rests on. */
export function summaryOf({ verdict, findings, gap, latest: { run, isInDoubt } }: JudgedProcess): string {
  if (verdict === "broken") return `${findings[0]?.title}.`;
  if (isInDoubt && run.doubt) return describeDoubt(run.doubt, run);
  if (gap && (run.completion || run.lease?.state === "waiting")) {
    return `It ${run.completion ? "started" : "waits for the lease"}, but what was not read may hide a fault: ${gap.what}.`;
  }
  if (verdict === "standby")
    return "Another replica leads, or this one has yet to get the lease. It starts no controllers until then.";
  const recovered = run.failures.filter(({ status, informer }) => informer && status === "recovered");
  const errors = recovered.reduce((sum, { seen }) => sum + seen.count, 0);
  if (run.completion)
    return (
      describeCompletion(run, run.completion) +
      (errors > 0 ? ` It recovered from ${counted(errors, "informer error")}.` : "")
    );
  if (run.failures.some(({ status }) => status === "fixed")) {
    return "The cluster no longer has the fault that the log shows, but the controller has yet to show that it synced.";
  }
  if (whyNotStarted(run)) return `The container has not started: ${whyNotStarted(run)}`;
  if (run.signal ?? run.shutdown) return "It was shut down before its start is seen to complete.";
  if (findings.length === 0 && isOnlyNoise(run)) {
    return "What stands out here is routine: healthy controllers log the same. But nothing shows whether its start completed.";
  }
  const other = run.failures.find(({ isOfOtherServer, status }) => isOfOtherServer && status === "lasting");
  if (other)
    return `Requests to ${other.failure.host} fail. That is the fault only if it is its own API server, which nothing here shows.`;
  const client = libraryOf(run);
  if (client.isUnknown && !isController(run))
    return `This is a ${client.language} program's log, and no line of it is from a Kubernetes client that the plugin knows.`;
  if (!isController(run) && run.failures.length + findings.length === 0)
    return "Nothing here shows an informer, a controller or a lease.";
  return describeWait(run) ?? "The evidence shows neither a fault nor that the start completed.";
}
