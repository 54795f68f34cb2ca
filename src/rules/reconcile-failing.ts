import type { Evidence } from "../model/report.js";
import { comparePlaces, isWrite, kindOf, metricsNamed, queuesAsked, type Run, secondsSince } from "../startup/index.js";
import { distinct } from "../util/known.js";
import { listed } from "../util/words.js";
import { canI, inReconciles } from "./support/failures.js";
import { step, whyCommand } from "./support/next-steps.js";
import { aboutCacheScope, fromPersistentErrors, persistentErrors } from "./support/persistent-errors.js";
import { argument, qualified, resourceArgument, shared, titled } from "./support/phrases.js";
import { quoteAll, quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

const FEWEST_ERRORS = 3;

function fromErrors(run: Run): Draft | undefined {
  const errors = inReconciles(run).filter(
    ({ failure, seen }) =>
      failure.denial ||
      failure.isFinal ||
      failure.cause === "admission" ||
      failure.reason === "recovered-panic" ||
      seen.count >= FEWEST_ERRORS,
  );
  const { refusedWrites } = run.signs;
  const all = [...errors.map(({ seen }) => seen), ...refusedWrites];
  if (all.length === 0) return undefined;
  const controllers = distinct(errors.map(({ controller }) => controller || undefined));
  const denials = [...errors, ...refusedWrites.map(({ statement }) => statement)].flatMap(
    (it) => it.failure.denial ?? [],
  );
  const miss = run.signs.listerMisses.find(({ last }) =>
    all.some((it) => comparePlaces(it.last, last) === 0),
  )?.statement;
  const refused = distinct(denials.map((denial) => `${denial.verb} on ${qualified(denial) ?? "that resource"}`));
  const scope = errors.map(({ failure }) => aboutCacheScope(failure)).find(Boolean);
  // A log can repeat a stranger's text, so only the wire confirms a refusal in a reconcile.
  const isUnproven = denials.length > 0 && !all.some(({ last }) => last.kind === "traffic");
  return {
    title: titled(controllers, errors.length > 0 ? "reconciles keep failing" : "writes are refused"),
    severity: "warning",
    confidence: miss || scope || isUnproven ? "likely" : "confirmed",
    subject: {
      controller: shared(controllers),
      resource: shared(denials.map(({ resource }) => resource)),
      user: shared(denials.map(({ user }) => user)),
    },
    evidence: quoteAll(all),
    // -o rbac grants none of these, and says so.
    denials: denials.filter(isWrite),
    detail: miss
      ? `A lister does not find the ${kindOf(miss.target)} "${miss.name}". Either it does not exist, or its informer was never started.`
      : (scope?.detail ??
        "This is no fault of the informers: the controller gets its events, and fails to act on them."),
    confirm: miss
      ? step(
          "If this finds it, the informer is at fault. Then see whether any watch covers it:",
          `kubectl get ${resourceArgument(miss.target)} ${argument(miss.name, "NAME")} -n ${argument(miss.target.namespace, "NAMESPACE")}`,
          whyCommand({
            type: qualified(miss.target) ?? miss.target.kind,
            name: miss.name,
            namespace: miss.target.namespace,
          }),
        )
      : (scope?.confirm ?? (isUnproven ? canI(denials[0]) : undefined)),
    symptom: miss && { type: "stall", effect: "Reconciles keep failing." },
    fix:
      refused.length > 0
        ? `Grant ${listed(refused, 3)}, if the controller should do that.`
        : errors.every(({ failure }) => failure.isFinal)
          ? "Fix what the error names. The retries are used up, so the object waits for its next change."
          : "Fix what the error names. Each object is retried, ever more slowly.",
  };
}

function fromMetrics(run: Run): Draft | undefined {
  const working = metricsNamed(run, "reconcile-successes").flatMap(({ of, value }) => (value > 0 ? of : []));
  const failing = metricsNamed(run, "reconcile-errors").find(
    (it) => it.value >= FEWEST_ERRORS && !working.includes(it.of),
  );
  if (!failing) return undefined;
  return {
    title: titled([failing.of], "reconciles keep failing"),
    severity: "warning",
    confidence: "likely",
    subject: { controller: failing.of },
    evidence: [quotePlace(failing.place)],
    fix: "Fix what the reconciler's errors name.",
    confirm: 'Look for "Reconciler error" in the log.',
  };
}

/** Some key is backing off in most healthy controllers, so this counts only for the object of `why`. */
function fromQueue(run: Run): Draft | undefined {
  const { queues, areItsOwn } = queuesAsked(run);
  const queue = queues.find(({ lookup }) => (lookup?.failures ?? 0) >= FEWEST_ERRORS);
  const [place] = queue?.places ?? [];
  if (!queue || !place || !areItsOwn) return undefined;
  return {
    title: `Reconciles of "${run.question?.name}" keep failing`,
    severity: "warning",
    confidence: "likely",
    subject: { controller: queue.name, name: run.question?.name },
    evidence: [quotePlace({ ...place, text: `${place.text}; this key has ${queue.lookup?.failures} failures` })],
    detail:
      "The queue counts each retry since the key last succeeded. A reconcile that asks to be requeued counts too.",
    fix: "Fix what the reconciler's errors name. The object is retried, ever more slowly.",
    confirm: "Look for the object's name in the log, and in its events and status.",
  };
}

/** One error is a controller's ordinary way to retry. But where it is all that shows a start, silence would mislead. */
function fromLastError(run: Run): Draft | undefined {
  if (run.controllers.some(({ workers }) => workers) || run.death) return undefined;
  const errors = inReconciles(run).filter(({ seen }) => seen.last.kind === "log" && secondsSince(run, seen.last) === 0);
  if (errors.length === 0 || !run.completion) return undefined;
  const controllers = distinct(errors.map(({ controller }) => controller || undefined));
  return {
    title: titled(controllers, "last reconcile failed"),
    severity: "warning",
    confidence: "possible",
    subject: { controller: shared(controllers) },
    evidence: quoteAll(errors.map(({ seen }) => seen)),
    detail: "The evidence ends with this error, so it does not show whether a retry succeeded.",
    fix: "Fix what the error names. Each object is retried, ever more slowly.",
    confirm: "Look for the same error later in the log.",
  };
}

export const reconcileFailing: Rule = {
  code: "reconcile-failing",
  rank: 440,
  explains: [],
  judge(run): Draft | undefined {
    const draft = fromErrors(run) ?? fromQueue(run);
    if (!draft) return fromPersistentErrors(run) ?? fromMetrics(run) ?? fromLastError(run);
    const isNew = ({ source, line }: Evidence): boolean =>
      !draft.evidence.some((it) => it.source === source && it.line === line);
    const others = quoteAll(persistentErrors(run)).filter(isNew);
    // A cause that explains this draft would take the other errors out of sight with it.
    return {
      ...draft,
      evidence: [...draft.evidence, ...others],
      symptom: others.length > 0 ? undefined : draft.symptom,
    };
  },
};
