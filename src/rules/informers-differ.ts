import type { Target } from "../model/facts.js";
import type { Evidence } from "../model/report.js";
import type { Expectation, ExpectedInformer } from "../model/trial.js";
import { completeTarget, isSameKind, type Run, requestedInformers } from "../startup/index.js";
import { joined, listed } from "../util/words.js";
import { codeAt, kindsOf, qualified, subjectOf } from "./support/phrases.js";
import { quotePlace, quoteSource } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

const LOCATE = "If not, run --locate names the line that requested the informer.";

interface Difference {
  how: "missing" | "new" | "wider" | "narrower";
  /** It holds whole objects, where the file expects only their metadata. */
  becameFull?: boolean;
  scope: ExpectedInformer;
  target: Target;
  evidence: Evidence[];
  /** With `--locate`: `Reconcile (order.go:88)`. */
  requestedAt?: string;
}

/** A comma inside brackets belongs to a set, as in `tier in (web,db)`. */
function termsOf(selector: string | undefined): string[] {
  return selector?.match(/(?:\([^()]*\)|[^,(])+/g)?.map((term) => term.replaceAll(" ", "").replace("==", "=")) ?? [];
}

/** Whether `wide` holds every object that `narrow` does. */
function covers(wide: ExpectedInformer, narrow: ExpectedInformer): boolean {
  const selects = (key: "labelSelector" | "fieldSelector"): boolean =>
    termsOf(wide[key]).every((term) => termsOf(narrow[key]).includes(term));
  const spans = !wide.namespace || wide.namespace === narrow.namespace;
  return wide.resource === narrow.resource && spans && selects("labelSelector") && selects("fieldSelector");
}

function describe({ resource, namespace, labelSelector, fieldSelector }: ExpectedInformer): string {
  return joined([`${resource} ${namespace ? `in ${namespace}` : "cluster-wide"}`, labelSelector, fieldSelector]);
}

function describeDifference({ how, scope, becameFull, requestedAt }: Difference): string {
  return joined([
    how,
    describe(scope),
    becameFull && "with whole objects in place of metadata only",
    requestedAt && `requested at ${requestedAt}`,
  ]);
}

function differencesFrom({ file, informers: expected }: Expectation, run: Run): Difference[] {
  const seen = run.informers.flatMap(({ target, firstRequest, inspected }) =>
    firstRequest
      ? [
          {
            target,
            firstRequest,
            code: inspected?.requestedAt,
            scope: { ...target, resource: qualified(target) ?? "" },
          },
        ]
      : [],
  );
  const changed = seen.flatMap(({ target, scope, firstRequest, code }): Difference[] => {
    const covering = expected.filter((entry) => covers(entry, scope) && (scope.metadataOnly || !entry.metadataOnly));
    if (covering.some((entry) => covers(scope, entry))) return [];
    const alike = expected.filter((entry) => covers(scope, entry) || covers(entry, scope));
    const how = covering.length > 0 ? "narrower" : alike.length > 0 ? "wider" : "new";
    const becameFull = how === "wider" && !scope.metadataOnly && alike.every(({ metadataOnly }) => metadataOnly);
    const evidence = [...quoteSource(code, run), quotePlace(firstRequest)];
    return [{ how, becameFull, scope, target, evidence, requestedAt: code && codeAt(code) }];
  });
  const missing = expected
    .filter((entry) => !seen.some(({ scope }) => covers(entry, scope) || covers(scope, entry)))
    .map((entry): Difference => {
      const [resource, ...group] = entry.resource.split(".");
      const target = completeTarget({ resource, group: group.join(".") });
      return {
        how: "missing",
        scope: entry,
        target,
        evidence: [{ source: file, line: entry.line, text: describe(entry) }],
      };
    });
  // A start that has stopped short, or stands by, has not yet come to all of its informers.
  const hasGotFar = run.completion !== undefined && run.lease?.state !== "waiting";
  return [...changed, ...missing.filter((it) => hasGotFar || wasNeverStarted(it, run))];
}

function wasNeverStarted({ how, target }: Difference, run: Run): boolean {
  return how === "missing" && requestedInformers(run).some((informer) => isSameKind(informer.target, target));
}

export const informersDiffer: Rule = {
  code: "informers-differ",
  rank: 395,
  explains: [],
  judge(run): Draft | undefined {
    const expectation = run.trial?.expectation;
    const all = expectation ? differencesFrom(expectation, run) : [];
    if (!expectation || all.length === 0) return undefined;
    const faults = all.filter(({ how }) => how !== "narrower");
    const unexplained = faults.filter((it) => !wasNeverStarted(it, run));
    const told = [unexplained, faults].find(({ length }) => length > 0) ?? all;
    const targets = told.map(({ target }) => target);
    const isUnlocated = run.snapshot !== undefined && run.snapshot.memoryProfile === undefined;
    const canLocate = isUnlocated && told.some(({ how }) => how === "new" || how === "wider");
    const effect = `${listed(kindsOf(targets))} is missing from the informers that ${expectation.file} expects.`;
    return {
      title: `Informers differ: ${listed(told.map(({ how, target }) => `${kindsOf([target])} is ${how}`))}`,
      severity: faults.length > 0 ? "error" : "note",
      confidence: "confirmed",
      subject: subjectOf(targets),
      evidence: told.flatMap(({ evidence }) => evidence),
      detail: `Against ${expectation.file}: ${told.map(describeDifference).join("; ")}.`,
      fix: joined(
        ["If the change is meant, write the file again with --write-expect, and commit it.", canLocate && LOCATE],
        " ",
      ),
      symptom: faults.length > 0 && unexplained.length === 0 ? { type: "stall", effect } : undefined,
    };
  },
};
