/** How far the path of a controller's events was looked at, once its start has shown no fault. */

import type { PathStep, Step } from "../model/report.js";
import { step, whyCommand } from "../rules/support/next-steps.js";
import { argument, kindsOf } from "../rules/support/phrases.js";
import {
  type Freshness,
  freshnessOf,
  libraryOf,
  mayBeStuck,
  queuesOf,
  type Run,
  SLOW_WORKER_SECONDS,
} from "../startup/index.js";
import { groupBy } from "../util/group.js";
import { counted, listed } from "../util/words.js";

export type Outcome = Omit<PathStep, "step">;

export const yes = (text: string): Outcome => ({ result: "yes", text });
export const no = (text: string): Outcome => ({ result: "no", text });
export const unknown = (text: string): Outcome => ({ result: "unknown", text });

const NOT_FOLLOWED: Record<Extract<Freshness, { state: "unknown" }>["why"], string> = {
  secrets: "the server is never asked about Secrets",
  scope: "the watch's scope could not be read",
  "not-asked": "the server was not asked",
  expired: "the server no longer remembers the informer's version",
  cluster: "nothing shows that it watches this cluster",
  unproven: "this cluster has a change that it still lacks, so it is stale unless it watches another cluster",
  failing: "the informer is not watching",
};

/** Why a cache is known to be neither fresh nor stale. */
export function whyUndecided(freshness: Freshness): string {
  return freshness.state === "unknown"
    ? NOT_FOLLOWED[freshness.why]
    : "it lacked a change at the last look, which was too soon to tell";
}

export function inPathOrder(outcomes: Record<PathStep["step"], Outcome>): PathStep[] {
  return (["watch", "cache", "handler", "queue", "worker"] as const).map((step) => ({ step, ...outcomes[step] }));
}

export function pathOf(run: Run): PathStep[] {
  return inPathOrder({
    watch: watches(run),
    cache: caches(run),
    handler: handlers(run),
    queue: queues(run),
    worker: workers(run),
  });
}

function watches(run: Run): Outcome {
  const { snapshot, shows, informers } = run;
  const isListed =
    snapshot?.whole.includes("informers") || (shows.has("every-request") && !libraryOf(run).canBeInspected);
  return isListed ? yes(`${counted(informers.length, "informer")}, none failing`) : unknown("its memory was not read");
}

function caches(run: Run): Outcome {
  const running = run.informers.filter(({ inspected }) => inspected && inspected.state !== "stopped");
  if (running.length === 0) return unknown("no cache was compared with the server");
  const undecided = running
    .map((it) => ({ target: it.target, freshness: freshnessOf(it, run) }))
    .filter(({ freshness }) => freshness.state !== "fresh");
  if (undecided.length === 0) return yes("every cache follows the server");
  const byReason = [...groupBy(undecided, ({ freshness }) => whyUndecided(freshness))];
  const told = byReason.map(([why, some]) => {
    const isPlain = some.length === running.length || why === NOT_FOLLOWED.secrets;
    return isPlain ? why : `for ${listed(kindsOf(some.map(({ target }) => target))) || "some"}, ${why}`;
  });
  return unknown(told.join("; "));
}

function handlers({ snapshot, shows }: Run): Outcome {
  const isSeen = snapshot?.whole.includes("goroutines") || shows.has("every-goroutine");
  return isSeen ? yes("no handler is blocked") : unknown("its goroutines were not seen");
}

function queues(run: Run): Outcome {
  if (run.otherLeases.length > 0) return no(`it waits for ${counted(run.otherLeases.length, "more lease")}`);
  const all = queuesOf(run);
  if (!all) return unknown("neither its memory nor its metrics show a queue");
  return yes(
    `${counted(
      all.reduce((sum, { depth }) => sum + depth, 0),
      "key waits",
      "keys wait",
    )} in ${counted(all.length, "queue")}`,
  );
}

function workers(run: Run): Outcome {
  const all = queuesOf(run);
  if (!all) return unknown("neither its memory nor its metrics show a queue");
  const isSlow = all.some((it) => mayBeStuck(it, run) || (it.held[0]?.seconds ?? 0) >= SLOW_WORKER_SECONDS);
  return isSlow ? unknown("a worker was not seen to finish its key") : yes("no worker is stuck");
}

/** The steps after the watch that were not looked at, as sentences. */
export function unseenSteps(path: PathStep[], run: Run): string[] {
  const open = path.filter(({ step, result }) => step !== "watch" && result === "unknown");
  const what: Partial<Record<PathStep["step"], string>> = {
    cache: "its caches still follow the server",
    handler: "its handlers return",
    worker: "its workers finish their keys",
  };
  const questions = open.flatMap(({ step }) => what[step] ?? []);
  if (!run.snapshot) return questions.length > 0 ? [`Whether ${listed(questions, 3)}.`] : [];
  return open.flatMap(({ step, text }) => (what[step] ? `Whether ${what[step]}: ${text}.` : []));
}

/** `run` exists to find these, so its user would take silence for proof. */
export function caveatOn(run: Run): string | undefined {
  const isUnread = run.shows.has("every-request") && !run.snapshot && libraryOf(run).canBeInspected;
  return isUnread ? "a never-started lister was not looked for: its memory was not read" : undefined;
}

export function howToAskWhy(process: string, run: Run): Step {
  const { namespace, workload, pod } = run.identity;
  const [, pid] = /^pid (\d+)$/.exec(process) ?? [];
  const inCluster = namespace && (workload ?? (pod && `pod/${pod}`));
  const controller = inCluster
    ? ["--controller", argument(`${namespace}/${inCluster}`, "NAMESPACE/TYPE/NAME")]
    : pid
      ? ["--pid", pid]
      : [];
  return step("If it ignores an object, follow that one:", whyCommand({}, ...controller));
}
