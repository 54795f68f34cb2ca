/** What an informer's watch covers, and whether the object of `why` lies within it. */

import type { CheckOf, Selection } from "../../model/evidence.js";
import type { WatchScope } from "../../model/snapshot.js";
import { nameSelector, type Term, termsOf } from "../../util/selectors.js";
import { joined } from "../../util/words.js";
import { answerTo } from "./answers.js";
import { isSameKind } from "./targets.js";
import type { Informer, ObservationOf, RunBasis, RunParts } from "./types.js";

/** The object that `why` asks about. */
export type ObjectInQuestion = ObservationOf<"question">;

export type Coverage =
  | { result: "yes" | "unknown" }
  /** `has` is what the object has in place of what the selector wants, where that is known. */
  | { result: "no"; by: "namespace" | "labelSelector" | "fieldSelector"; has?: string };

/** Each part is "" where it leaves nothing out, and absent where it is unknown. */
export function scopeOf({ target, firstRequest, inspected }: Informer): WatchScope {
  const { namespace, labelSelector, fieldSelector } = target;
  if (firstRequest) return { namespace, labelSelector: labelSelector ?? "", fieldSelector: fieldSelector ?? "" };
  return { namespace, labelSelector, fieldSelector, ...inspected?.scope };
}

/** Undefined where any part of it is unknown, and for Secrets, about which the server is never asked. */
export function selectionOf(informer: Informer): Selection | undefined {
  const { group, version, resource } = informer.target;
  const { namespace, labelSelector, fieldSelector } = scopeOf(informer);
  if (group === undefined || !version || !resource || isSecrets(informer.target)) return undefined;
  if (namespace === undefined || labelSelector === undefined || fieldSelector === undefined) return undefined;
  return {
    group,
    version,
    resource,
    namespace,
    labelSelector: labelSelector || undefined,
    fieldSelector: fieldSelector || undefined,
  };
}

export function isSecrets({ group = "", resource }: { group?: string; resource?: string }): boolean {
  return group === "" && resource === "secrets";
}

/** The informers on the resource of the object that `why` asks about. */
export function informersAsked({ question, informers }: RunParts): Informer[] {
  return question ? informers.filter(({ target }) => isSameKind(target, question)) : [];
}

export function coverageOf(informer: Informer, question: ObjectInQuestion, run: RunBasis): Coverage {
  const { namespace, labelSelector, fieldSelector } = scopeOf(informer);
  if (question.namespace && namespace && namespace !== question.namespace) return { result: "no", by: "namespace" };
  const parts = [
    byLabels(labelSelector, question),
    byFields(fieldSelector, question, answerTo(run, fieldCheck(informer, question))),
  ];
  const isKnown = parts.every(({ result }) => result === "yes") && (namespace !== undefined || !question.namespace);
  const isCached = informer.inspected?.lookup?.cached;
  return parts.find(({ result }) => result === "no") ?? { result: isKnown || isCached ? "yes" : "unknown" };
}

/** Only the server can match a field such as `spec.nodeName`, since no more than the object's metadata is read. */
export function fieldCheck(informer: Informer, question: ObjectInQuestion): CheckOf<"any-object"> | undefined {
  const { group, version, resource, namespace, name } = question;
  const { fieldSelector = "" } = scopeOf(informer);
  if (isSecrets(question) || termsOf(fieldSelector)?.every(({ key }) => key in fieldsOf(question))) return undefined;
  return {
    type: "any-object",
    group,
    version,
    resource,
    namespace,
    fieldSelector: `${fieldSelector},${nameSelector(name)}`,
  };
}

function byLabels(selector: string | undefined, question: ObjectInQuestion): Coverage {
  const terms = selector === undefined ? undefined : termsOf(selector);
  if (!terms || (terms.length > 0 && isSecrets(question))) return { result: "unknown" };
  const labels = new Map(Object.entries(question.labels ?? {}));
  const failed = terms.filter(({ key, matches }) => !matches(labels.get(key)));
  const has = ({ key }: Term): string => (labels.has(key) ? `${key}=${labels.get(key)}` : `no label ${key}`);
  return failed.length > 0 ? { result: "no", by: "labelSelector", has: joined(failed.map(has)) } : { result: "yes" };
}

function byFields(
  selector: string | undefined,
  question: ObjectInQuestion,
  answer: { exists: boolean } | undefined,
): Coverage {
  const terms = selector === undefined ? undefined : termsOf(selector);
  const fields = fieldsOf(question);
  const known = terms?.filter(({ key }) => key in fields) ?? [];
  if (answer?.exists === false || known.some(({ key, matches }) => !matches(fields[key]))) {
    return { result: "no", by: "fieldSelector" };
  }
  return { result: answer?.exists || known.length === terms?.length ? "yes" : "unknown" };
}

function fieldsOf({ name, namespace }: ObjectInQuestion): Record<string, string> {
  return { "metadata.name": name, "metadata.namespace": namespace };
}
