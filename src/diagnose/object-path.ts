/** The answer of `why`: where one object's events stop on their way to a worker. */

import type { GoroutineSummary } from "../model/dump.js";
import type { InspectedInformer } from "../model/memory.js";
import type { ObjectReport, Step } from "../model/report.js";
import { inReconciles } from "../rules/support/failures.js";
import { step, whyCommand } from "../rules/support/next-steps.js";
import { argument, bareFunction, codeAt, qualified } from "../rules/support/phrases.js";
import { candidatesFor, hasNoHandler, unwatched, watchRightCheck } from "../rules/support/watched.js";
import { whereHeld } from "../rules/support/workers.js";
import {
  answerTo,
  caught,
  coverageOf,
  freshnessOf,
  type Informer,
  isSameKind,
  isSecrets,
  libraryOf,
  mayBeStuck,
  type ObjectInQuestion,
  type Queue,
  queuesAsked,
  type Run,
  requestedInformers,
  SLOW_WORKER_SECONDS,
  scopeOf,
  secondsAllHeld,
} from "../startup/index.js";
import { distinct } from "../util/known.js";
import { counted, escapeRegExp, joined, listed, someOf } from "../util/words.js";
import { causeInWords } from "./informers.js";
import { inPathOrder, no, type Outcome, unknown, whyUndecided, yes } from "./path.js";
import type { JudgedProcess } from "./process.js";

interface Inquiry {
  question: ObjectInQuestion;
  run: Run;
  /** The informers that do or may hold the object, and the one that tells most. */
  informers: Informer[];
  informer?: Informer;
  handlers: InspectedInformer["handlers"];
  queues: Queue[];
  areItsOwn: boolean;
}

const NOT_REACHED = unknown("not reached");

function unseen(run: Run): Outcome {
  const { canBeInspected, language } = libraryOf(run);
  if (!canBeInspected) return unknown(`a ${language} program does not show that`);
  return unknown(run.snapshot ? "no informer on it was found in memory" : "only its memory shows that");
}

export function reportObject({ latest: { run }, findings }: JudgedProcess): ObjectReport | undefined {
  const { question } = run;
  if (!question) return undefined;
  const informers = candidatesFor(question, run);
  const informer = informers.find(({ inspected }) => inspected?.lookup?.cached) ?? informers[0];
  const handlers = informers.flatMap(({ inspected }) => inspected?.handlers ?? []);
  const inquiry = { question, run, informers, informer, handlers, ...queuesAsked(run) };
  const watch = watchStep(inquiry);
  const after = (find: (inquiry: Inquiry) => Outcome): Outcome => (watch.result === "no" ? NOT_REACHED : find(inquiry));
  const steps = inPathOrder({
    watch,
    cache: after(cacheStep),
    handler: after(handlerStep),
    queue: leaseElsewhere(inquiry) ?? after(queueStep),
    worker: after(workerStep),
  });
  const error = findings.find(({ severity }) => severity === "error");
  const stop = steps.find(({ result }) => result === "no");
  const { resource, group, kind, namespace, name } = question;
  return {
    resource,
    group,
    kind,
    namespace,
    name,
    summary: stop?.text ?? (error ? `the controller is broken (${error.title})` : withoutStop(inquiry)),
    steps,
    nextSteps: (stop ?? error) ? [] : nextSteps(inquiry),
  };
}

function watchStep({ question, run, informers, informer }: Inquiry): Outcome {
  if (run.process?.stopped || run.death)
    return no(`not watched: the process has ${run.death ? "ended" : "been stopped"}`);
  const failing = run.failures.find((it) => it.status === "lasting" && it.informer && informers.includes(it.informer));
  if (failing) return no(`not watched: its informer fails (${causeInWords(failing.failure.cause)})`);
  const missing = unwatched(question, run);
  if (missing) return no(`not watched: ${missing.text}`);
  if (informer && coverageOf(informer, question, run).result === "yes")
    return yes(`watched ${describeScope(informer, question)}`);
  if (informer) return unknown(`it watches ${question.resource}, but ${whatIsUnknown(informer, question)}`);
  const isStandby = run.lease?.state === "waiting";
  if (!isStandby && requestedInformers(run).some(({ target }) => isSameKind(target, question))) {
    return no("not watched: its informer was never started");
  }
  if (isStandby) return unknown("a standby may start its informers only when it leads");
  const mayWatch = answerTo(run, watchRightCheck(question))?.allowed;
  return unknown(
    joined([mayWatch && "its account may watch it", `nothing shows a watch on ${qualified(question)}`], ", but "),
  );
}

function describeScope(informer: Informer, question: ObjectInQuestion): string {
  const { namespace, labelSelector, fieldSelector } = scopeOf(informer);
  const where = namespace
    ? `in ${namespace}`
    : namespace === "" && (question.namespace ? "in all namespaces" : "cluster-wide");
  return (
    joined([where, labelSelector && `with labels ${labelSelector}`, fieldSelector && `with fields ${fieldSelector}`]) ||
    "by an informer"
  );
}

function whatIsUnknown(informer: Informer, question: ObjectInQuestion): string {
  const { labelSelector, fieldSelector } = scopeOf(informer);
  const selector = joined([labelSelector, fieldSelector], ",");
  if (!selector) return "its namespace or selector is not known";
  return `whether this object matches ${selector} is not known${isSecrets(question) ? ", since Secrets are never read" : ""}`;
}

function cacheStep({ question, run, informer }: Inquiry): Outcome {
  const library = libraryOf(run);
  if (!library.canBeInspected)
    return unknown(`a dead watch is a suspect: in ${library.name} one can end, or hang, with nothing logged`);
  const { lookup, state, form } = informer?.inspected ?? {};
  if (!informer || !state) return unseen(run);
  if (state === "syncing") return no("not cached: its informer has not synced yet");
  if (form === "watch") return unknown("this watch feeds no informer");
  const freshness = freshnessOf(informer, run);
  if (!lookup) {
    if (freshness.state === "stale") return no("its cache no longer follows the server");
    return unknown(
      `its store could not be read; ${freshness.state === "fresh" ? "its watch follows the server" : whyUndecided(freshness)}`,
    );
  }
  const cached = joined(["cached", lookup.resourceVersion && `at version ${lookup.resourceVersion}`], " ");
  const isBehind = Number(lookup.resourceVersion) < Number(question.resourceVersion);
  const lack = lookup.cached ? `${cached}, and the server has ${question.resourceVersion}` : "not cached";
  if (lookup.cached && !isBehind) {
    if (isSecrets(question)) return unknown(`${cached}; ${whyUndecided(freshness)}`);
    if (lookup.uid && lookup.uid !== question.uid)
      return unknown(`${cached}, but with another UID: it may watch another cluster`);
    if (freshness.state === "stale") return no(`${cached}, but the cache no longer follows the server`);
    return yes(`${cached}${lookup.resourceVersion ? ", which is the latest" : ""}`);
  }
  if (freshness.state === "stale")
    return no(lookup.cached ? lack : "not cached: the cache no longer follows the server");
  if (freshness.state === "fresh") return unknown(`${lack}, though the cache follows the server`);
  return unknown(`${lack}; ${isSecrets(question) ? "it may not exist, since " : ""}${whyUndecided(freshness)}`);
}

function predicatesOf({ handlers }: Inquiry): string {
  return listed(distinct(handlers.flatMap(({ predicates = [] }) => predicates)), 4);
}

function isQueued({ lookup }: Queue): boolean {
  return Boolean(lookup?.waiting || lookup?.delayed || lookup?.held || lookup?.failures);
}

function handlerStep(inquiry: Inquiry): Outcome {
  const { run, informers, informer, handlers, queues } = inquiry;
  if (!informer?.inspected) return unseen(run);
  if (informers.every(hasNoHandler)) {
    return run.completion ? no("cached, but no handler gets its events") : unknown("it has no handler yet");
  }
  if (handlers.length === 0) return unknown("the program takes this watch's events in its own way");
  const backlog = Math.max(...handlers.map((handler) => handler.backlog ?? 0));
  const blocked = caught(run, "handler-busy").flatMap(({ persists, goroutine }) => (persists ? goroutine : []));
  // The first event that waits is in no backlog, so a handler is also known by its function.
  const isOwn = ({ entry: name }: GoroutineSummary): boolean =>
    backlog > 0 || handlers.some((it) => name && it.function && bareFunction(it.function) === bareFunction(name));
  const [own, other] = [blocked.find(isOwn), blocked[0]];
  const waiting = backlog > 0 && counted(backlog, "event waits", "events wait");
  if (own) return no(joined([`its handler is blocked in ${codeAt(own)}`, waiting], ", and "));
  if (other) return unknown(`a handler is blocked in ${codeAt(other)}, and it may be this one`);
  if (waiting) return unknown(`${waiting} for a busy handler`);
  const names = distinct(handlers.map((it) => it.controller ?? (it.function && bareFunction(it.function))));
  const handled = joined(
    [`no backlog in ${counted(handlers.length, "handler")}`, names.length > 0 && `(${someOf(names, 2)})`],
    " ",
  );
  const predicates = predicatesOf(inquiry);
  return predicates && !queues.some(isQueued)
    ? unknown(`${handled}, but it could be dropped by ${predicates}`)
    : yes(handled);
}

/** Some programs queue structs of their own, in which the object's key cannot be looked for. */
function mayHide({ lookup, depth, held }: Queue): boolean {
  return !lookup && depth + held.length > 0;
}

function leaseElsewhere({ question, run: { lease, otherLeases } }: Inquiry): Outcome | undefined {
  if (lease?.state === "waiting")
    return no(joined(["this replica does not lead", lease.holder && `${lease.holder} holds the lease`], "; "));
  // Knative names each lease after its reconciler, and that after its Kind.
  const own = otherLeases.find(({ name }) => name?.split(/[./]/).includes(question.kind.toLowerCase()));
  return own && no(`not reconciled here: ${own.holder ?? "another replica"} holds the lease ${own.name}`);
}

function isNamedInErrors({ question, run }: Inquiry): boolean {
  const name = new RegExp(String.raw`(?<![\w.-])${escapeRegExp(question.name)}(?![\w-])`);
  return inReconciles(run).some(({ seen }) => name.test(seen.last.text));
}

function queueStep(inquiry: Inquiry): Outcome {
  const { run, queues, areItsOwn } = inquiry;
  const queue = queues.find(isQueued);
  const { failures = 0, held, waiting } = queue?.lookup ?? {};
  const times = failures === 1 ? "once" : `${failures} times`;
  if (queue && !areItsOwn) {
    const where = queue.name ? `the queue ${queue.name}` : "a queue";
    return unknown(
      `a key of this name ${failures > 0 ? `has failed ${times}` : "is"} in ${where}, but it may be another Kind's`,
    );
  }
  if (held) return yes("taken by a worker");
  if (queue && waiting) return yes(`waits for a worker, among ${counted(queue.depth, "key")}`);
  if (failures > 0) return no(`failed ${times}, and is backing off`);
  if (queue) return yes("to be queued again after a delay");
  if (isNamedInErrors(inquiry)) return no("a reconcile that names it failed, as the log shows");
  const leases = listed(distinct(run.otherLeases.map(({ name }) => name)));
  if (leases) return unknown(`this replica waits for the lease ${leases}`);
  if (!run.snapshot) return unseen(run);
  if (queues.length === 0) return unknown("no queue was found");
  if (!areItsOwn) return unknown("none of its work queues is known to be for this Kind");
  return queues.some(mayHide)
    ? unknown("it may wait: the queue's items are not keys")
    : yes("it is in no work queue, and is not backing off");
}

function workerStep({ run, queues, areItsOwn }: Inquiry): Outcome {
  const certain = areItsOwn ? queues : [];
  const held = certain.map(({ lookup }) => lookup?.held).find(Boolean);
  if (held) return (held.seconds >= SLOW_WORKER_SECONDS ? no : yes)(`its worker has been ${whereHeld(held)}`);
  const own = certain.find(({ lookup }) => lookup?.waiting);
  const [oldest] = (own ? [own] : queues).find((queue) => secondsAllHeld(queue) >= SLOW_WORKER_SECONDS)?.held ?? [];
  if (oldest) {
    // A handler may have queued it under another key, such as its owner's.
    return no(
      `${own ? "queued" : "it may be queued"} behind ${oldest.key ?? "another item"}, whose worker has been ${whereHeld(oldest)}`,
    );
  }
  if (own)
    return mayBeStuck(own, run) ? unknown("no worker was seen to finish a key") : yes("no worker is seen to be stuck");
  if (!run.snapshot) return queues.length > 0 ? unknown("the metrics show no stuck worker") : unseen(run);
  if (queues.length === 0) return unknown("no queue was found");
  return unknown(
    queues.some(mayHide) || !areItsOwn
      ? "no worker is seen to be stuck"
      : "no worker has it now, and a reconcile that has ended leaves no trace",
  );
}

function withoutStop(inquiry: Inquiry): string {
  const { queues, areItsOwn } = inquiry;
  const { held, waiting, delayed } = (areItsOwn && queues.find(isQueued)?.lookup) || {};
  if (held) return "a worker has it now";
  if (waiting) return "it waits for a worker, and the queue is not seen to be stuck";
  if (delayed) return "its key reached the queue, and is due again after a delay";
  const isSeen = cacheStep(inquiry).result === "yes" && queueStep(inquiry).result === "yes";
  if (!isSeen) return "nothing is seen to hold it, but not every step could be looked at";
  const predicates = predicatesOf(inquiry);
  return predicates ? `nothing holds it, but its event could have been dropped by ${predicates}` : "nothing holds it";
}

function nextSteps({ question, run, informer, queues }: Inquiry): Step[] {
  const isCached = informer?.inspected?.lookup?.cached;
  const scope = question.namespace ? ` -n ${argument(question.namespace, "NAMESPACE")}` : "";
  const object = `${argument(qualified(question), "RESOURCE")}/${argument(question.name, "NAME")}${scope}`;
  const library = libraryOf(run);
  if (!library.canBeInspected) {
    const {
      confirm = "If a restart makes it handle the object, and nothing else has changed, its watch was dead.",
      timeout,
    } = library.deadWatch ?? {};
    return distinct([confirm, timeout]).map((text) => step(text));
  }
  const { namespace, pod, inspectionFailed } = run.identity;
  if (!run.snapshot && pod && !inspectionFailed) {
    const controller = `--controller ${argument(namespace, "NAMESPACE")}/pod/${argument(pod, "POD")}`;
    return [
      step(
        "Look inside it, which adds an ephemeral container to the pod:",
        whyCommand({ ...question, type: qualified(question) }, controller, "--inspect"),
      ),
    ];
  }
  if (!isCached || queues.some(isQueued) || isSecrets(question)) return [];
  const what =
    "The reconciler may have seen it and chosen to do nothing, as for another class, or a handler may queue its owner's key. Read its status and events:";
  return [step(what, `kubectl describe ${object}`)];
}
