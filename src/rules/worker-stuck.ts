import {
  type Queue,
  queuesOf,
  type Run,
  SLOW_WORKER_SECONDS,
  STUCK_WORKER_SECONDS,
  secondsAllHeld,
} from "../startup/index.js";
import { distinct } from "../util/known.js";
import { counted, joined, listed } from "../util/words.js";
import { howToDump } from "./support/next-steps.js";
import { inSeconds } from "./support/phrases.js";
import { quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";
import { whereHeld } from "./support/workers.js";

/** How long the keys that wait have had no worker that could take them. */
function secondsBlocked(queue: Queue): number {
  return queue.depth > 0 ? secondsAllHeld(queue) : 0;
}

function isStuck(queue: Queue): boolean {
  return secondsBlocked(queue) >= SLOW_WORKER_SECONDS || (queue.held[0]?.seconds ?? 0) >= STUCK_WORKER_SECONDS;
}

function whoWaits(queue: Queue): string {
  const { depth, freeWorkers, held } = queue;
  if (depth === 0) return "No other key waits now, but this one is not reconciled again until the call returns.";
  const waiting = counted(depth, "key waits", "keys wait");
  if (freeWorkers === undefined) return `${waiting}. Whether another worker is free could not be told.`;
  if (secondsBlocked(queue) < SLOW_WORKER_SECONDS) return `${waiting}, and other workers still make progress.`;
  return `${waiting}, and ${held.length === 1 ? "it is the only worker" : `all ${held.length} workers are held`}.`;
}

function draftOf([queue, ...others]: Queue[], run: Run): Draft | undefined {
  const [oldest] = queue?.held ?? [];
  if (!queue || !oldest) return undefined;
  const { key, seconds, isTimed, worker } = oldest;
  const isSeen = isTimed && worker?.function !== undefined;
  const names = listed(distinct([queue, ...others].map(({ name }) => name && `"${name}"`)));
  const title = joined(["Worker", names && `of ${names}`, `stuck for ${inSeconds(seconds)}`], " ");
  const inDump = worker && run.dumps.at(-1)?.place;
  return {
    title,
    severity: secondsBlocked(queue) >= STUCK_WORKER_SECONDS ? "error" : "warning",
    confidence: isSeen ? "confirmed" : "likely",
    subject: { controller: queue.name, name: key, function: worker?.function, location: worker?.location },
    evidence: [
      ...queue.places.slice(0, 1),
      ...(inDump ? [{ source: inDump.source, line: worker.line, text: worker.text }] : []),
      ...queue.places.slice(1),
      ...others.flatMap(({ places }) => places),
    ].map(quotePlace),
    detail: joined(
      [
        `${key ? `The worker on ${key}` : "A worker"} has been ${whereHeld(oldest)}.`,
        whoWaits(queue),
        run.snapshot && !worker && "Its goroutine could not be told from the others.",
      ],
      " ",
    ),
    fix: "Find the call that does not return, and give it a deadline. A restart frees the worker only until that call hangs again.",
    confirm: isSeen ? undefined : howToDump(run).slice(0, 1),
    symptom: { type: "stall", effect: `${title}.` },
  };
}

export const workerStuck: Rule = {
  code: "worker-stuck",
  rank: 350,
  explains: [],
  judge(run): Draft | undefined {
    // Its clocks go on while a process is stopped.
    if (run.process?.stopped) return undefined;
    const stuck = (queuesOf(run) ?? []).filter(isStuck).sort((a, b) => secondsBlocked(b) - secondsBlocked(a));
    return draftOf(stuck, run);
  },
};
