/** The work queues and their workers, from the process's memory or else from its metrics. */

import { stem } from "../../kube/kinds.js";
import type { GoroutineSummary } from "../../model/dump.js";
import type { MetricName } from "../../model/facts.js";
import type { HeldKey, InspectedQueue } from "../../model/memory.js";
import { preferring } from "../../util/known.js";
import { counted, duration, joined } from "../../util/words.js";
import type { Place } from "../sighting.js";
import { placeInSnapshot } from "./inspected.js";
import { metricsNamed } from "./metrics.js";
import { informersAsked } from "./scope.js";
import type { Metric, RunBasis, RunParts } from "./types.js";

export interface Queue extends InspectedQueue {
  places: Place[];
}

/** With keys waiting, this long on one key is worth a warning. */
export const SLOW_WORKER_SECONDS = 30;
export const STUCK_WORKER_SECONDS = 300;
const BETWEEN_LOOKS_MS = 2000;
const MOST_WORKERS = 100;

/** Undefined where nothing shows them. */
export function queuesOf(run: RunBasis): Queue[] | undefined {
  const { snapshot } = run;
  if (snapshot && (snapshot.queues.length > 0 || snapshot.whole.includes("queues"))) {
    return snapshot.queues.map((queue) => ({ ...queue, places: [placeInSnapshot(snapshot, describe(queue))] }));
  }
  const queues = queuesInMetrics(run);
  return queues.length > 0 ? queues : undefined;
}

/**
 * The queues that may hold the object of `why`. A key is only a namespace and a name, and plain client-go does not show
 * which handler feeds which queue. So `areItsOwn` needs a handler's word, a queue named after the Kind, or no other queue.
 */
export function queuesAsked(run: RunParts): { queues: Queue[]; areItsOwn: boolean } {
  const kind = run.question?.kind.toLowerCase();
  const all = kind ? (queuesOf(run) ?? []) : [];
  const handlers = informersAsked(run).flatMap(({ inspected }) => inspected?.handlers ?? []);
  const fed = all.filter((_, index) => handlers.some(({ queue }) => queue === index));
  const named = all.filter(
    ({ name }) => name && kind && stem(kind).endsWith(stem(name.split(/[-_./ ]/).at(-1) || name)),
  );
  const own = [fed, named].find(({ length }) => length > 0);
  return { queues: own ?? all, areItsOwn: own !== undefined || all.length === 1 };
}

/** How long every worker has been on its key. 0 where one is free, or where that is not known. */
export function secondsAllHeld({ freeWorkers, held }: Queue): number {
  return freeWorkers === 0 ? (held.at(-1)?.seconds ?? 0) : 0;
}

/** Keys wait and no worker has been seen to finish one, but the queue keeps no times that could tell for how long. */
export function mayBeStuck(queue: Queue, { looks }: RunBasis): boolean {
  const { depth, freeWorkers = 0, held } = queue;
  const youngest = held.at(-1);
  if (depth === 0 || freeWorkers > 0 || !youngest || youngest.isTimed || youngest.seconds >= SLOW_WORKER_SECONDS)
    return false;
  return looks.length === 1 || youngest.seconds > 0;
}

/** How long to wait for the look that would tell a stuck worker from a busy one. */
export function nextLookForQueuesMs(run: RunBasis): number | undefined {
  const isUndecided = run.snapshot !== undefined && queuesOf(run)?.some((queue) => mayBeStuck(queue, run));
  return isUndecided ? (run.looks.length === 1 ? BETWEEN_LOOKS_MS / 4 : BETWEEN_LOOKS_MS) : undefined;
}

function describe({ name, depth, held, freeWorkers }: InspectedQueue): string {
  const [oldest] = held;
  const age = oldest && `${oldest.isTimed ? "" : "at least "}${duration(oldest.seconds * 1000)}`;
  const parts = [
    `${counted(depth, "key")} waiting`,
    oldest && `${oldest.key ?? "a key"} in process for ${age}`,
    held.length > 1 && `${held.length - 1} more in process`,
    freeWorkers !== undefined && counted(freeWorkers, "free worker"),
  ];
  return `${name ? `queue ${name}` : "a queue with no name"}: ${joined(parts)}`;
}

function queuesInMetrics(run: RunBasis): Queue[] {
  return metricsNamed(run, "longest-running-seconds").map(({ of: name, value: longest, place }) => {
    const metric = (wanted: MetricName): Metric | undefined => metricsNamed(run, wanted).find(({ of }) => of === name);
    const [workers, active, depth] = [metric("workers"), metric("active-workers"), metric("queue-depth")];
    const busy = Math.min(active?.value ?? Number(longest > 0), MOST_WORKERS);
    // The sum of all the keys' ages bounds the youngest: no other is older than the oldest.
    const youngest = Math.max(0, (metric("unfinished-seconds")?.value ?? 0) - (busy - 1) * longest);
    const held = Array.from({ length: busy }, (_, index): HeldKey => {
      if (index > 0) return { seconds: Math.min(youngest, longest), isTimed: true };
      return { seconds: longest, isTimed: true, worker: workerOf(name, longest, run) };
    });
    const freeWorkers = workers && active && Math.max(0, workers.value - active.value);
    return { name, depth: depth?.value ?? 0, freeWorkers, held, places: [place, ...(depth ? [depth.place] : [])] };
  });
}

/** A dump does not say whose a worker is. Its function's name and its wait may, and a guess between two is no answer. */
function workerOf(controller: string, seconds: number, { dumps }: RunBasis): GoroutineSummary | undefined {
  const busy = dumps.at(-1)?.summary.roles["busy-worker"]?.samples ?? [];
  const letters = (text = ""): string => text.toLowerCase().replace(/[^a-z]/g, "");
  const named = preferring(busy, (it) => letters(it.function).includes(letters(controller)));
  const [first, ...others] = preferring(named, ({ minutes }) => minutes > 0 && minutes <= seconds / 60 + 1);
  return others.every(({ location }) => location === first?.location) ? first : undefined;
}
