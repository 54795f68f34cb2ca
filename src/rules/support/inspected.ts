/** What a snapshot of the process's memory says about informers that have not started, and handlers that are behind. */

import type { InspectedInformer } from "../../model/memory.js";
import type { Evidence } from "../../model/report.js";
import {
  backingOff,
  type Caught,
  caught,
  countInDump,
  isSameKind,
  placeInSnapshot,
  type Run,
  requestedInformers,
  type Seen,
  WAITER_ROLES,
} from "../../startup/index.js";
import { groupBy } from "../../util/group.js";
import { preferring } from "../../util/known.js";
import { counted, joined, listed } from "../../util/words.js";
import { step } from "./next-steps.js";
import { bareFunction, fileAndLine, kindsOf, subjectOf, titled } from "./phrases.js";
import { quotePlace, quoteSighting, quoteSource } from "./quotes.js";
import type { Draft, Steps } from "./rule.js";

/** Seen so for less than this, it may be about to start. */
const SETTLED_MS = 1000;
const MOST_QUOTES = 10;
const LOCATE = "kubectl informer-doctor run --locate --until-synced -- COMMAND";
const MAY_BE_GARBAGE = "It may be garbage that has yet to be collected: the heap was too large to tell.";
const NO_PROFILE =
  "The line of the request is not known: Go's linker turned the memory profile off, since the program never reads it. Importing net/http/pprof turns it on.";

/** Why it is more than a factory that has yet to be started, or that is never used. The most telling first. */
const REASONS = {
  awaited: "It was requested and never started, so the wait for its cache cannot end.",
  missed: "It was requested and never started, so its lister is empty and does not find what the program looks for.",
  late: "Its factory's informers had already been started, so its lister stays empty, and nothing logs that.",
  dropped: "The program holds its lister, but no longer the informer or its factory. So the lister stays empty.",
  idle: "It was requested, but nothing has started it. If the program reads its lister, it finds nothing.",
  early: "It was requested, and is not started. The program may yet start it, once the wait for its other caches ends.",
  brief: "It was requested after its factory had started, and the command ended before a second look could tell more.",
};
type Reason = keyof typeof REASONS;
const IN_ORDER = Object.keys(REASONS) as Reason[];
const NO_FAULT_YET: Reason[] = ["idle", "early", "brief"];

interface Unstarted {
  informer: InspectedInformer;
  reason: Reason;
}

function unstartedInformers(run: Run, waiter: Caught | undefined): Unstarted[] {
  // A program may start more informers once those that it waits for have synced, and a standby does once it leads.
  const isWaiting =
    run.snapshot?.informers.some(({ state }) => state === "syncing") && countInDump(run, ...WAITER_ROLES) > 0;
  const isFailing =
    backingOff(run) > 0 || run.failures.some(({ informer, status }) => informer && status === "lasting");
  if (run.lease?.state === "waiting" || (isWaiting && !isFailing)) return [];
  // The wire would have shown it start.
  const hasEndedUnstarted = run.shows.has("every-request") && run.container?.facts.finishedAt !== undefined;
  const reasonFor = (informer: InspectedInformer): Reason => {
    const { listerOnly, late } = informer.unstarted ?? {};
    if (!isSettled(informer)) return "brief";
    // A wait holds its informer, so one that is gone is not the awaited one.
    if (waiter && !listerOnly && !isWaiting) return "awaited";
    if (missOf(informer, run)) return "missed";
    if (listerOnly) return "dropped";
    if (late) return "late";
    return isWaiting ? "early" : "idle";
  };
  return (
    requestedInformers(run)
      // controller-runtime starts all of its own with the manager.
      .filter((it) => it.owner !== "manager" && (isSettled(it) || (it.unstarted?.late && hasEndedUnstarted)))
      .map((informer) => ({ informer, reason: reasonFor(informer) }))
      .sort((a, b) => IN_ORDER.indexOf(a.reason) - IN_ORDER.indexOf(b.reason))
  );
}

function isSettled({ unstarted }: InspectedInformer): boolean {
  return (unstarted?.seenForMs ?? 0) >= SETTLED_MS;
}

function missOf({ target }: InspectedInformer, run: Run): Seen<"lister-miss"> | undefined {
  return run.signs.listerMisses.find(({ statement }) => isSameKind(statement.target, target));
}

/** "requested at listers.go:86 (NewListerRegistry), after Start at main.go:502" */
function whereRequested({ requestedAt, startedAt }: InspectedInformer): string {
  const start = startedAt && fileAndLine(startedAt.location);
  if (!requestedAt) return start ? `requested after Start at ${start}` : "";
  const request = `requested at ${fileAndLine(requestedAt.location)} (${bareFunction(requestedAt.function)})`;
  return joined([request, start && `after Start at ${start}`]);
}

function detailOf(all: Unstarted[], { snapshot }: Run): string {
  const kinds = (some: Unstarted[]): string => listed(kindsOf(some.map(({ informer }) => informer.target)), 4);
  const byReason = [...groupBy(all, ({ reason }) => reason)];
  const byPlace = [...groupBy(all, ({ informer }) => whereRequested(informer))].filter(([place]) => place);
  return [
    ...byPlace.slice(0, 3).map(([place, some]) => `${kinds(some) || "The informer"}: ${place}.`),
    ...byReason.map(([reason, some]) => joined([byReason.length > 1 && kinds(some), REASONS[reason]], ": ")),
    ...(snapshot?.memoryProfile === "off" ? [NO_PROFILE] : []),
  ].join(" ");
}

function howToConfirm({ requestedAt }: InspectedInformer, { snapshot }: Run): Steps {
  const check = "See that the program reads from this lister, and calls no Start after requesting it.";
  return requestedAt || snapshot?.memoryProfile ? check : step(`${check} This finds the line:`, LOCATE);
}

export function neverStartedInSnapshot(run: Run, fix: string): Draft | undefined {
  const { snapshot } = run;
  // A factory's own wait skips informers that were not started, and a wait may be for a handler that is behind.
  const [waiter] = countInDump(run, "handler-busy") > 0 ? [] : caught(run, "named-waiter", "direct-waiter");
  const atFault = preferring(unstartedInformers(run, waiter), ({ reason }) => !NO_FAULT_YET.includes(reason));
  const all = preferring(atFault, ({ informer }) => informer.unstarted?.reachable === "yes");
  const [first] = all;
  if (!snapshot || !first) return undefined;

  const { informer, reason } = first;
  const isFault = !NO_FAULT_YET.includes(reason);
  const isLive = informer.unstarted?.reachable === "yes";
  const isFelt = reason === "missed" || reason === "awaited";
  const confidence = !isLive || !isFault ? "possible" : isFelt ? "confirmed" : "likely";
  const informers = all.map((it) => it.informer);
  const targets = informers.map(({ target }) => target);
  const caller = reason === "awaited" ? waiter : undefined;
  const code = informer.requestedAt ?? caller?.goroutine;
  const quotes = informers.slice(0, MOST_QUOTES).map(({ text }) => quotePlace(placeInSnapshot(snapshot, text)));
  const isLocated = informer.requestedAt !== undefined || snapshot.memoryProfile !== undefined;
  return {
    title: titled(kindsOf(targets), `${caller ? "informer" : "lister"} never started`),
    severity: isFault ? "error" : "warning",
    confidence,
    subject: { ...subjectOf(targets), function: code?.function, location: code?.location },
    evidence: [
      ...quotes.slice(0, 1),
      ...(caller ? [quotePlace(caller.place)] : []),
      ...[informer.requestedAt, informer.startedAt].flatMap((line) => quoteSource(line, run)),
      ...quotes.slice(1),
      ...informers.flatMap((it) => missOf(it, run) ?? []).map(quoteSighting),
    ],
    detail: joined([detailOf(all, run), !isLive && reason !== "brief" && MAY_BE_GARBAGE], " "),
    fix:
      confidence === "confirmed" && !isLocated ? [step(fix), step("To find the line that requests it:", LOCATE)] : fix,
    confirm: confidence === "confirmed" ? undefined : howToConfirm(informer, run),
    neverStarted: targets,
    cannotKill: !isFelt,
    hidesWithoutDump: true,
  };
}

/** The handlers that have events waiting, the furthest behind first. */
export function quoteBacklogs({ snapshot }: Run): Evidence[] {
  if (!snapshot) return [];
  return snapshot.informers
    .flatMap(({ target, handlers }) => handlers.map((handler) => ({ backlog: 0, ...handler, target })))
    .filter(({ backlog }) => backlog > 0)
    .sort((a, b) => b.backlog - a.backlog)
    .slice(0, MOST_QUOTES)
    .map(({ target, backlog, function: name }) => {
      const handler = [...kindsOf([target]), "handler", name].filter(Boolean).join(" ");
      return quotePlace(placeInSnapshot(snapshot, `${handler}: ${counted(backlog, "event")} waiting`));
    });
}
