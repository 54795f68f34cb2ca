/** Whether the controller watches the object that `why` asks about. */

import type { CheckOf } from "../../model/evidence.js";
import type { Evidence } from "../../model/report.js";
import {
  answerTo,
  type Coverage,
  coverageOf,
  type Informer,
  informersAsked,
  isNamed,
  isSameKind,
  type ObjectInQuestion,
  type Run,
  requestedInformers,
  scopeOf,
} from "../../startup/index.js";
import { distinct } from "../../util/known.js";
import { listed } from "../../util/words.js";
import { qualified } from "./phrases.js";
import { quoteAnswer, quotePlace } from "./quotes.js";

/** Why no watch covers it. `text` can follow "not watched:". */
export interface Unwatched {
  by: "namespace" | "selector" | "resource" | "rights";
  text: string;
  evidence: Evidence[];
}

export function watchRightCheck({ group, resource, namespace, name }: ObjectInQuestion): CheckOf<"access"> {
  return { type: "access", verb: "watch", group, resource, namespace, name };
}

/** The informers that do or may hold it, the certain ones first. */
export function candidatesFor(question: ObjectInQuestion, run: Run): Informer[] {
  const running = informersAsked(run).filter(({ inspected }) => inspected?.state !== "stopped");
  return ["yes", "unknown"].flatMap((result) =>
    running.filter((it) => coverageOf(it, question, run).result === result),
  );
}

/** Undefined where it is watched, or may be. */
export function unwatched(question: ObjectInQuestion, run: Run): Unwatched | undefined {
  const candidates = candidatesFor(question, run);
  if (candidates.some((it) => coverageOf(it, question, run).result === "yes")) return undefined;
  const isRequested = requestedInformers(run).some(({ target }) => isSameKind(target, question));
  if (candidates.length === 0 && !isRequested && showsEveryWatch(run)) return outOfScope(question, run);
  const review = answerTo(run, watchRightCheck(question));
  if (review?.allowed !== false) return undefined;
  const right = `watch ${qualified(question)}${question.namespace ? ` in ${question.namespace}` : ""}`;
  const evidence = [quoteAnswer(`access review: ${review.user} may not ${right}`)];
  return { by: "rights", text: `its account may not ${right}`, evidence };
}

/** A standby opens more of them later, and so may a program that has yet to sync this resource. */
function showsEveryWatch(run: Run): boolean {
  const { snapshot, shows, informers, completion, lease } = run;
  const isListed = snapshot?.whole.includes("informers") && snapshot.whole.includes("watches");
  if (!(isListed || shows.has("every-request")) || lease?.state === "waiting") return false;
  const own = informersAsked(run);
  if (completion === undefined && !(own.length > 0 && own.every(({ synced }) => synced))) return false;
  return informers.every(({ target }) => isNamed(target));
}

function outOfScope(question: ObjectInQuestion, run: Run): Unwatched {
  const all = informersAsked(run).flatMap((informer) => {
    const coverage = coverageOf(informer, question, run);
    return coverage.result === "no" ? { informer, coverage } : [];
  });
  const quote = ({ inspected, firstSeen }: Informer): Evidence =>
    quotePlace(inspected && run.snapshot ? { ...run.snapshot.place, text: inspected.text } : firstSeen);
  const evidence = all.map(({ informer }) => quote(informer));
  // One that has the right namespace comes closest.
  const closest = all.find(({ coverage }) => coverage.by !== "namespace");
  if (closest) return { by: "selector", text: bySelector(closest.informer, closest.coverage), evidence };
  const namespaces = distinct(all.map(({ informer }) => informer.target.namespace));
  if (namespaces.length > 0) {
    const text = `it watches ${question.resource} only in ${listed(namespaces, 3)}, and this object is in ${question.namespace}`;
    return { by: "namespace", text, evidence };
  }
  return { by: "resource", text: `it has no watch on ${qualified(question)}`, evidence: run.informers.map(quote) };
}

function bySelector(informer: Informer, { by, has }: Extract<Coverage, { result: "no" }>): string {
  const { labelSelector, fieldSelector } = scopeOf(informer);
  return by === "labelSelector"
    ? `its selector is ${labelSelector}, and this object has ${has}`
    : `its field selector is ${fieldSelector}, and this object does not match it`;
}

/** A shared informer that is only read through its lister. A reflector or a bare watch has no handlers to begin with. */
export function hasNoHandler({ inspected }: Informer): boolean {
  return inspected !== undefined && inspected.form === undefined && inspected.handlers.length === 0;
}
