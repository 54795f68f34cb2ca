import type { Check } from "../model/evidence.js";
import { isFilled, latest, type Place, type Run } from "../startup/index.js";
import { ranking, rankingChecks } from "./support/cached-resources.js";
import { podArguments } from "./support/phrases.js";
import { quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

function unfinishedStep(run: Run): Place | undefined {
  return latest([
    ...run.waiters.map(({ state, began }) => (state === "done" ? undefined : began)),
    ...run.controllers.map(({ working, began }) => (working ? undefined : began)),
    ...run.informers.map((informer) => (isFilled(informer, run) ? undefined : informer.started)),
  ]);
}

function diedUnsynced(run: Run): boolean {
  return !run.completion && run.lease?.state !== "waiting";
}

export const killedDuringSync: Rule = {
  code: "killed-during-sync",
  rank: 405,
  explains: ["stall"],
  judge(run): Draft | undefined {
    const outOfMemory = run.container?.facts.reason === "OOMKilled" ? run.container : undefined;
    const kill = outOfMemory?.place ?? run.probeKill;
    const step = unfinishedStep(run);
    const sign = step ?? run.managerStart;
    if (!kill || !sign || !diedUnsynced(run)) return undefined;
    const cached = outOfMemory && ranking(run);
    const limit = outOfMemory?.facts.memoryLimit;
    return {
      title: outOfMemory ? "OOM-killed before the caches synced" : "Killed by a probe before the caches synced",
      confidence: step && run.shows.has("silence") ? "confirmed" : "likely",
      subject: { name: run.identity.container },
      evidence: [quotePlace(kill), quotePlace(sign), ...(cached?.evidence ?? [])],
      detail: cached?.detail,
      fix: outOfMemory
        ? `Raise the memory limit${limit ? ` from ${limit}` : ""}, or cache less: some namespaces, a label selector, or metadata alone.`
        : "Add a startupProbe that allows the sync its time, and keep the liveness check independent of the caches.",
      confirm:
        step && run.shows.has("silence")
          ? undefined
          : {
              text: "Compare the time of the kill with the log:",
              commands: [`kubectl describe pod ${podArguments(run)}`],
            },
      symptom: {
        type: "stall",
        effect: `The container was ${outOfMemory ? "OOM-killed" : "killed by a probe"} while it waited.`,
      },
    };
  },
  checks: (run): (Check | undefined)[] =>
    run.container?.facts.reason === "OOMKilled" && diedUnsynced(run) ? rankingChecks(run) : [],
};
