import {
  completeTarget,
  isAfter,
  isSameKind,
  libraryOf,
  type Run,
  type Seen,
  secondsBetween,
  secondsSince,
  startOf,
  targetKey,
} from "../../startup/index.js";
import { joined } from "../../util/words.js";
import { inSeconds, kindsOf, subjectOf, titled } from "./phrases.js";
import { quoteAll } from "./quotes.js";
import type { Draft } from "./rule.js";

/** A process that begins to shut down this soon after a watch ended had no reason to open it again. */
const SHUTDOWN_SECONDS = 15;

/** Outside Go there is no memory to read, but the traffic shows a watch that ended and was not opened again. */
export function deadWatch(run: Run): Draft | undefined {
  const library = libraryOf(run);
  const hasEnded = run.container?.facts.finishedAt !== undefined || run.death !== undefined;
  const isGo = library.language === "Go" && Boolean(run.snapshot ?? run.managerStart ?? run.versions.clientGo);
  const dead = hasEnded || isGo ? [] : run.signs.endedWatches.filter((watch) => isStillDead(watch, run));
  if (dead.length === 0) return undefined;
  const targets = dead.map(({ statement }) => completeTarget(statement.target));
  const seconds = Math.max(...dead.map(({ last }) => secondsSince(run, last)));
  const wasCut = dead.some(({ statement }) => statement.by === "network");
  return {
    title: titled(kindsOf(targets), "watch ended and was not opened again"),
    confidence: "likely",
    subject: subjectOf(targets),
    evidence: quoteAll(dead.map((watch) => ({ ...watch, first: watch.last, count: 1 }))),
    detail: "Every watch ends sooner or later, and the program must then open the next one.",
    effects: [`The process has gone on for ${inSeconds(seconds)} without these events.`],
    fix: joined(
      [
        "Open the watch again whenever it ends or fails, and list again after 410 Gone.",
        wasCut && library.stops && `Note that ${library.stops}`,
        library.deadWatch?.timeout,
      ],
      " ",
    ),
    confirm: "Change one of these objects. If the program reacts only after a restart, its watch was dead.",
    culprits: targets,
    explains: [],
  };
}

function isStillDead({ statement, last }: Seen<"watch-ended">, run: Run): boolean {
  const target = completeTarget(statement.target);
  const alike = run.informers.filter((it) => isSameKind(it.target, target) && it.target.namespace === target.namespace);
  const isOwn = (other: typeof target): boolean =>
    targetKey({ ...other, kind: undefined }) === targetKey({ ...target, kind: undefined });
  // It may come back with another selector or version.
  const isBack = alike.some((it) => isAfter(isOwn(it.target) ? it.lastWatch : startOf(it), last));
  const isFailing = run.failures.some((it) => it.status === "lasting" && it.informer && isOwn(it.informer.target));
  const stop = run.signal ?? run.shutdown;
  const isShuttingDown = stop !== undefined && (secondsBetween(last.time, stop.time) ?? 0) < SHUTDOWN_SECONDS;
  return !isBack && !isFailing && !isShuttingDown;
}
