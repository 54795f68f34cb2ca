import type { Stopped } from "../model/snapshot.js";
import { quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

const WAYS: Record<Stopped, { title: string; state: string; fix: string }> = {
  signal: {
    title: "Process stopped by a signal",
    state: "its state is T (stopped)",
    fix: "Resume it with SIGCONT, or with fg in the shell that suspended it. Then find out what sent SIGSTOP or SIGTSTP.",
  },
  debugger: {
    title: "Process stopped by a debugger",
    state: "its state is t (tracing stop)",
    fix: "Let the debugger continue, or detach it.",
  },
  frozen: {
    title: "Process frozen",
    state: "its cgroup is frozen",
    fix: "Unpause its container, or thaw its cgroup.",
  },
};

export const processStopped: Rule = {
  code: "process-stopped",
  rank: 90,
  explains: ["stall", "lease", "slowness"],
  judge({ process, death }): Draft | undefined {
    if (!process?.stopped || death) return undefined;
    const { title, state, fix } = WAYS[process.stopped];
    return {
      title,
      confidence: "confirmed",
      subject: {},
      evidence: [quotePlace({ ...process.place, text: state })],
      detail: "None of its code runs, so it handles no event, renews no lease and logs nothing.",
      fix,
    };
  },
};
