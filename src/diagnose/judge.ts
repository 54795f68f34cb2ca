import type { Check } from "../model/evidence.js";
import type { Evidence, Severity } from "../model/report.js";
import { RULES } from "../rules/index.js";
import { blamesHeldList } from "../rules/support/held-lists.js";
import type { Draft, Rule, Symptom } from "../rules/support/rule.js";
import { effectsOnWaits } from "../rules/support/waits.js";
import { checkKey, type Run } from "../startup/index.js";

export interface Judged extends Draft {
  rule: Rule;
  severity: Severity;
  effects: string[];
}

const SEVERITIES: Severity[] = ["error", "warning", "note"];

/** Root cause first, and a guess after what is known. */
export function byRank(a: Judged, b: Judged): number {
  const isGuess = ({ confidence }: Judged): number => Number(confidence === "possible");
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    isGuess(a) - isGuess(b) ||
    a.rule.rank - b.rule.rank
  );
}

/** Asks every rule, folds symptoms under their cause, and ranks what is left. */
export function judge(run: Run): Judged[] {
  const drafts = RULES.flatMap((rule): Judged[] => {
    const draft = rule.judge(run);
    return draft ? [{ ...draft, rule, severity: draft.severity ?? "error", effects: [...(draft.effects ?? [])] }] : [];
  }).sort(byRank);

  const standing = new Set(drafts);
  // A symptom that is folded hands on what it had to quote for its own symptoms.
  const inherited = new Map<Judged, Evidence[]>();
  for (const draft of drafts.toSorted((a, b) => b.rule.rank - a.rule.rank)) {
    const cause = [...standing].find((other) => explains(other, draft));
    if (!cause) continue;
    standing.delete(draft);
    if (draft.symptom?.effect) cause.effects.push(draft.symptom.effect);
    const quotes = [...(draft.symptom?.evidence ?? []), ...(inherited.get(draft) ?? [])];
    inherited.set(cause, [...(inherited.get(cause) ?? []), ...quotes]);
    cause.evidence = withQuotes(cause.evidence, quotes);
  }
  const findings = [...standing].filter((finding) => !blamesHeldList(finding, run));
  const blocker = findings.find((finding) => canCause(finding, "stall"));
  blocker?.effects.unshift(...effectsOnWaits(run, blocker.culprits ?? []));
  return findings;
}

/** After the first quote, since a short report shows only a few. */
function withQuotes(evidence: Evidence[], quotes: Evidence[]): Evidence[] {
  const isNew = (quote: Evidence): boolean =>
    !evidence.slice(0, 3).some((it) => it.source === quote.source && it.line === quote.line);
  const added = quotes.filter(isNew);
  const rest = evidence
    .slice(1)
    .filter((it) => !added.some(({ source, line }) => it.source === source && it.line === line));
  return [...evidence.slice(0, 1), ...added, ...rest];
}

function canCause({ severity, rule, explains = rule.explains, cannotKill }: Judged, symptom: Symptom): boolean {
  return severity === "error" && (symptom === "death" ? !cannotKill : explains.includes(symptom));
}

function explains(cause: Judged, { symptom, rule, confidence }: Judged): boolean {
  // A guess says more than "it stalled", but must not hide what is known.
  if (cause.confidence === "possible" && confidence !== "possible" && (!rule.isFallback || symptom?.type === "death"))
    return false;
  return symptom !== undefined && cause.rule.rank < rule.rank && canCause(cause, symptom.type);
}

/** What the rules would like to ask the cluster about these runs, and have no answer to yet. */
export function openChecks(runs: Run[]): Check[] {
  const answered = new Set(runs.flatMap(({ answers }) => answers.map(({ check }) => checkKey(check))));
  const wanted = runs.flatMap((run) => RULES.flatMap((rule) => rule.checks?.(run) ?? []));
  const byKey = new Map(wanted.flatMap((check) => (check ? [[checkKey(check), check] as const] : [])));
  return [...byKey].flatMap(([key, check]) => (answered.has(key) ? [] : check));
}
