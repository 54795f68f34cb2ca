import type { Check } from "../model/evidence.js";
import {
  coverageOf,
  fieldCheck,
  informersAsked,
  type ObjectInQuestion,
  placeInSnapshot,
  type Run,
} from "../startup/index.js";
import { argument, qualified } from "./support/phrases.js";
import { quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";
import { candidatesFor, hasNoHandler, type Unwatched, unwatched, watchRightCheck } from "./support/watched.js";

const FIXES: Record<Unwatched["by"], string> = {
  namespace: "Add the object's namespace to those that the controller watches, or create the object in one of them.",
  selector: "Make the object match the selector, or widen the selector in the controller's settings.",
  resource:
    "See that this is the right controller, and that this Kind is turned on in its settings. In your own code, add a watch for it.",
  rights:
    "If this is the right controller, add the object's namespace to those that it watches, and grant it list and watch there.",
};

function subjectOf({ kind, group, resource, namespace, name }: ObjectInQuestion): Draft["subject"] {
  return { kinds: [kind], group, resource, namespace, name };
}

function notWatched(question: ObjectInQuestion, run: Run): Draft | undefined {
  const found = unwatched(question, run);
  if (!found) return undefined;
  const { by, text, evidence } = found;
  const isCertain = by === "rights" || run.completion !== undefined;
  const scope = question.namespace ? ` -n ${argument(question.namespace, "NAMESPACE")}` : "";
  const object = `${argument(qualified(question), "RESOURCE")} ${argument(question.name, "NAME")}${scope}`;
  return {
    title: `${question.kind} ${question.name} is not watched`,
    confidence: isCertain ? "confirmed" : "likely",
    confirm: isCertain
      ? undefined
      : "Its start is not complete, so it may yet open another watch. Ask again when it is.",
    cannotKill: true,
    subject: subjectOf(question),
    evidence,
    detail: `No watch covers it: ${text}.`,
    fix: { text: FIXES[by], commands: by === "selector" ? [`kubectl get ${object} --show-labels`] : [] },
    // An informer that is refused its list is the cause, and says how to grant it.
    symptom: by === "rights" ? { type: "stall" } : undefined,
  };
}

function notHandled(question: ObjectInQuestion, run: Run): Draft | undefined {
  const candidates = candidatesFor(question, run);
  const [first] = candidates;
  if (!run.snapshot || !run.completion || run.lease?.state === "waiting" || !first?.inspected) return undefined;
  if (!candidates.every(hasNoHandler) || coverageOf(first, question, run).result !== "yes") return undefined;
  return {
    title: `${question.kind} is cached, but no handler gets its events`,
    severity: "warning",
    confidence: "confirmed",
    subject: subjectOf(question),
    evidence: [quotePlace(placeInSnapshot(run.snapshot, `${first.inspected.text}, no handlers`))],
    detail: "The program reads this Kind from its cache, but a change to one starts no work.",
    fix: "If it should react to this Kind, add a watch for it (Watches or Owns), or an event handler.",
  };
}

export const objectOutOfScope: Rule = {
  code: "object-out-of-scope",
  rank: 355,
  explains: [],
  judge: (run): Draft | undefined => run.question && (notWatched(run.question, run) ?? notHandled(run.question, run)),
  checks(run): (Check | undefined)[] {
    const { question, snapshot, identity } = run;
    if (!question) return [];
    const byRights = identity.user !== undefined && !snapshot ? watchRightCheck(question) : undefined;
    return [byRights, ...informersAsked(run).map((informer) => fieldCheck(informer, question))];
  },
};
