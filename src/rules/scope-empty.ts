import type { Check, CheckOf } from "../model/evidence.js";
import type { Target } from "../model/facts.js";
import {
  answerTo,
  type Informer,
  isBuiltInGroup,
  isSameCluster,
  isSameKind,
  kindOf,
  type Run,
} from "../startup/index.js";
import { distinct } from "../util/known.js";
import { joined, listed } from "../util/words.js";
import { step } from "./support/next-steps.js";
import { argument, kindsOf, qualified, subjectOf, titled } from "./support/phrases.js";
import { quoteAnswer, quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

function isEmpty({ inspected, objects }: Informer): boolean {
  return (inspected?.state === "synced" ? (inspected.items ?? objects) : objects) === 0;
}

/** A list in a namespace that does not exist succeeds, and is empty. */
function namespaceCheck(informer: Informer): CheckOf<"object"> | undefined {
  const { namespace } = informer.target;
  return namespace && isEmpty(informer)
    ? { type: "object", group: "", resource: "namespaces", name: namespace }
    : undefined;
}

/** A watch on one name often waits for that object to be made, and Secrets are never read. */
function selectorCheck(informer: Informer): CheckOf<"any-object"> | undefined {
  const { target } = informer;
  const { group = "", version, resource, namespace = "", fieldSelector } = target;
  const isOrdinary = resource === "secrets" || fieldSelector?.includes("metadata.name=");
  return isEmpty(informer) && version && resource && picksSome(selectorOf(target)) && !isOrdinary
    ? { type: "any-object", group, version, resource, namespace }
    : undefined;
}

/** controller-runtime names a controller after the Kind that it reconciles, and not after others that it watches. */
function isReconciled(informer: Informer, { controllers }: Run): boolean {
  const logged = controllers.filter(({ sources }) => sources.some((it) => it.informer === informer));
  const users = [...logged.map(({ name }) => name), ...(informer.inspected?.handlers ?? []).map((it) => it.controller)];
  return users.some(
    (name) =>
      name === undefined ||
      name
        .replace(/[^a-z0-9]/gi, "")
        .toLowerCase()
        .includes(kindOf(informer.target).toLowerCase()),
  );
}

/** An empty cache has no UIDs to show its cluster by. */
function certainty(informers: Informer[], run: Run): Pick<Draft, "confidence" | "confirm"> {
  const isShown = informers.every((informer) => !informer.inspected || isSameCluster(informer, run));
  return isShown
    ? { confidence: "confirmed" }
    : { confidence: "likely", confirm: "See that the program watches the cluster that was asked." };
}

/** For a custom resource that it reconciles, and that is in none of the namespaces that it watches. */
function elsewhereCheck(informer: Informer, run: Run): CheckOf<"any-object"> | undefined {
  const { group, version, resource } = informer.target;
  if (!group || isBuiltInGroup(group) || !version || !resource) return undefined;
  const isNowhere = run.informers
    .filter(({ target }) => isSameKind(target, informer.target))
    .every((it) => it.target.namespace && !selectorOf(it.target) && isEmpty(it));
  return isReconciled(informer, run) && isNowhere
    ? { type: "any-object", group, version, resource, namespace: "" }
    : undefined;
}

/** A selector that only leaves things out, as kube-scheduler's does finished pods, has no value to mistype. */
function picksSome(selector: string): boolean {
  const terms = selector.replace(/\([^()]*\)/g, "").split(",");
  return terms.some((term) => term !== "" && !/!|\snotin\b/.test(term));
}

function selectorOf({ labelSelector, fieldSelector }: Target): string {
  return joined([labelSelector, fieldSelector], ",");
}

function missingNamespace(run: Run): Draft | undefined {
  const informers = run.informers.filter((informer) => answerTo(run, namespaceCheck(informer))?.exists === false);
  const [first] = informers;
  if (!first) return undefined;
  const namespaces = distinct(informers.map(({ target }) => target.namespace));
  const names = listed(namespaces.map((name) => `"${name}"`));
  return {
    title:
      namespaces.length > 1 ? `Watched namespaces ${names} do not exist` : `Watched namespace ${names} does not exist`,
    severity: "warning",
    ...certainty(informers, run),
    subject: subjectOf(informers.map(({ target }) => target)),
    evidence: [quotePlace(first.synced ?? first.firstSeen), quoteAnswer(`there is no namespace ${names}`)],
    detail: "The server answers such a list as it does any empty one, so the program syncs and has nothing to do.",
    fix: step(
      "Correct the namespace in the program's settings, or create it:",
      `kubectl create namespace ${argument(namespaces[0], "NAMESPACE")}`,
    ),
  };
}

function unmatchedSelector(run: Run): Draft | undefined {
  const informers = run.informers.filter((informer) => answerTo(run, selectorCheck(informer))?.exists);
  const targets = informers.map(({ target }) => target);
  const [first] = targets;
  if (!first) return undefined;
  const kinds = listed(kindsOf(targets));
  const resource = argument(joined([first.resource, first.group], "."), "RESOURCE");
  const scope = first.namespace ? `-n ${argument(first.namespace, "NAMESPACE")}` : "-A";
  return {
    title: `${kinds} selector ${informers.every(({ inspected }) => inspected) ? "matches no object" : "matched no object at the start"}`,
    severity: "note",
    ...certainty(informers, run),
    subject: subjectOf(targets),
    evidence: [
      ...informers.map(({ synced, firstSeen }) => quotePlace(synced ?? firstSeen)),
      quoteAnswer(`without the selector, there are ${listed(distinct(targets.map(({ resource }) => resource)))}`),
    ],
    detail:
      "The cache leaves out all that the selector does not match. That is as it should be if none is the program's yet.",
    fix: step(
      `If it should see some of these, compare them with ${listed(distinct(targets.map(selectorOf)))}:`,
      `kubectl get ${resource} ${scope} --show-labels`,
    ),
  };
}

function onlyElsewhere(run: Run): Draft | undefined {
  const informers = run.informers.filter((informer) => answerTo(run, elsewhereCheck(informer, run))?.exists);
  const targets = informers.map(({ target }) => target);
  const [first] = targets;
  if (!first) return undefined;
  const namespaces = listed(distinct(targets.map(({ namespace }) => namespace)), 3);
  return {
    title: titled(kindsOf(targets), "objects exist only in namespaces that it does not watch"),
    severity: "note",
    ...certainty(informers, run),
    subject: subjectOf(targets),
    evidence: [
      ...informers.map(({ synced, firstSeen }) => quotePlace(synced ?? firstSeen)),
      quoteAnswer(`other namespaces have ${listed(distinct(targets.map(({ resource }) => resource)))}`),
    ],
    detail: `It watches only ${namespaces}, where there is none. That is as it should be if the others are another instance's.`,
    fix: step(
      "If it should handle these, add their namespaces to its settings:",
      `kubectl get ${argument(qualified(first), "RESOURCE")} -A`,
    ),
  };
}

export const scopeEmpty: Rule = {
  code: "scope-empty",
  rank: 445,
  explains: [],
  judge: (run): Draft | undefined => missingNamespace(run) ?? onlyElsewhere(run) ?? unmatchedSelector(run),
  checks: (run): (Check | undefined)[] =>
    run.informers.flatMap((it) => [namespaceCheck(it), selectorCheck(it), elsewhereCheck(it, run)]),
};
