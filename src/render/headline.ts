import type { Finding, ObjectReport, Report, RunReport, Verdict } from "../model/report.js";
import { counted, joined } from "../util/words.js";
import { DONE, FAILED, type Mark, SEVERITY_MARKS, VERDICT_MARKS } from "./symbols.js";

interface Headline {
  mark: Mark;
  words: string;
}

/** The verdict on one process in words. It is "Healthy" only where the whole path of an event was seen to be sound. */
export function verdictHeadline({ verdict, findings, runs, processes }: Report): Headline {
  const mark = VERDICT_MARKS[verdict];
  if (verdict !== "healthy") return { mark, words: verdict.charAt(0).toUpperCase() + verdict.slice(1) };
  const { path = [], caveat } = processes[0] ?? {};
  const warning = findings.find(({ severity }) => severity === "warning");
  const but = warning
    ? inSentence(warning)
    : (faultInPicture(runs.at(-1)) ?? path.find(({ result }) => result === "no")?.text);
  if (but) return { mark: SEVERITY_MARKS.warning, words: `Started, but ${but}` };
  if (caveat) return { mark, words: `Started, but ${caveat}` };
  return { mark, words: path.length > 0 && path.every(({ result }) => result === "yes") ? "Healthy" : "Started" };
}

/** The answer of `why`, which leads with the step that fails. */
export function objectHeadline({ kind, namespace, name, summary, steps }: ObjectReport, verdict: Verdict): Headline {
  const isStopped = steps.some(({ result }) => result === "no");
  // A predicate, or a reconcile that has ended, can never be seen.
  const isSeen = steps.every(({ step, result }) => result === "yes" || step === "handler" || step === "worker");
  const mark =
    verdict === "broken" ? FAILED : isStopped ? SEVERITY_MARKS.warning : isSeen ? DONE : VERDICT_MARKS.inconclusive;
  return { mark, words: `${kind} ${joined([namespace, name], "/")}: ${summary}` };
}

/** A Kind or a controller that begins the title keeps its capital. */
function inSentence({ title, subject: { kinds = [], controller } }: Finding): string {
  const [first] = /^[A-Z][a-z]*(?= )/.exec(title) ?? [];
  const isName = first === undefined || first === controller || kinds.includes(first);
  return isName ? title : title.charAt(0).toLowerCase() + title.slice(1);
}

function faultInPicture(run: RunReport | undefined): string | undefined {
  const failing = run?.informers.filter(({ state }) => state === "failing").length || run?.dump?.retrying;
  const idle = run?.controllers.filter(({ state }) => state === "waiting" || state === "failed").length;
  if (failing) return counted(failing, "informer is retrying", "informers are retrying");
  return idle ? counted(idle, "controller has no workers", "controllers have no workers") : undefined;
}
