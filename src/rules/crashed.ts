import type { Death, Run } from "../startup/index.js";
import { distinct } from "../util/known.js";
import { joined } from "../util/words.js";
import { step } from "./support/next-steps.js";
import { quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

const TITLE_LENGTH = 90;
const BARE_LOOP: Partial<Draft> = {
  title: "In a crash loop (CrashLoopBackOff)",
  fix: step("Analyze the log of the run that died:", "kubectl logs POD -n NAMESPACE --previous"),
  confirm: "See that the status is this container's, and not a sidecar's.",
};

/** All that is known is that the kubelet keeps restarting it. */
function isBareLoop({ how, status }: Death): boolean {
  return how === "exit-code" && status !== undefined && status.facts.exitCode === undefined;
}

function titleOf({ how, message = "", status }: Death): string {
  const said =
    message.length > TITLE_LENGTH ? `${message.slice(0, message.lastIndexOf(" ", TITLE_LENGTH) + 1)}…` : message;
  const titles: Record<Death["how"], string> = {
    panic: `Panic: ${said}`,
    error: `Ended by an error: ${said}`,
    "exit-code": joined(["Exited with a failure", status && `(code ${status.facts.exitCode})`], " "),
    "out-of-memory": "OOM-killed",
    probe: "Killed by a probe",
  };
  return titles[how];
}

function fixOf({ how, stack, lastWords, status }: Death, { shows }: Run): string {
  const limit = status?.facts.memoryLimit;
  const fixes: Record<Death["how"], string> = {
    panic: stack
      ? `Start at ${stack.statement.function}, the program's own first frame.`
      : "Start at the program's own first frame in the stack after that line.",
    error: "Fix what its last words name.",
    "exit-code": lastWords
      ? "Fix what its last words name."
      : shows.has("first-line")
        ? "It logged nothing. Check its command, its arguments and its image."
        : "Its last words were not read. Get the log of the run that ended, and analyze that.",
    "out-of-memory": `Raise the memory limit${limit ? ` from ${limit}` : ""}, or find what grows.`,
    probe: "Find out why the probe failed: the pod's events have its answer.",
  };
  return fixes[how];
}

export const crashed: Rule = {
  code: "crashed",
  rank: 430,
  explains: ["stall", "lease"],
  isFallback: true,
  fitsAnyProgram: true,
  judge(run): Draft | undefined {
    const { death, probeKill } = run;
    if (!death) return undefined;
    const { how, lastWords, stack, status, isBug, isPresumed } = death;
    const places = [lastWords, stack?.last, status?.place, how === "probe" ? probeKill : undefined];
    const evidence = distinct(places).map(quotePlace);
    const draft: Draft = {
      title: titleOf(death),
      confidence: isPresumed ? "likely" : "confirmed",
      subject: { function: stack?.statement.function, location: stack?.statement.location },
      evidence,
      fix: fixOf(death, run),
      confirm: isPresumed
        ? "See whether it was restarted then, and unasked. A few programs go on after such a line, or log it at any shutdown."
        : undefined,
      symptom: isBug ? undefined : { type: "death", effect: "The process then ended.", evidence: evidence.slice(0, 1) },
    };
    return isBareLoop(death) ? { ...draft, ...BARE_LOOP } : draft;
  },
};
