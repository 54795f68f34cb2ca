import type { ClientLibrary } from "../../model/client.js";
import { libraryOf, type Run, type TrackedFailure } from "../../startup/index.js";
import { distinct } from "../../util/known.js";
import { isOfInformer } from "./failures.js";
import { howToDump, step } from "./next-steps.js";
import { type Draft, toSteps } from "./rule.js";

/** Adds to a finding's advice what the program's client library calls for. Rules themselves know no library. */
export function inClientsTerms(draft: Draft, run: Run): Pick<Draft, "fix" | "confirm"> {
  const client = libraryOf(run);
  const { fix, confirm, evidence, symptom, severity = "error" } = draft;
  if (severity !== "error") return { fix, confirm };
  const quoted = run.failures.filter(({ seen: { first } }) =>
    evidence.some(({ source, line }) => source === first.source && line === first.line),
  );
  const ofInformers = quoted.filter(isOfInformer);
  const isUnexplained = symptom?.type === "stall" || ofInformers.some(({ failure }) => failure.cause === "other");
  const isDeadlock = quoted.some(({ during, failure }) => during === "lease" && failure.isFinal && !failure.denial);
  const more = distinct([
    ...ofInformers.map(({ failure }) => client.fixes?.[failure.cause]),
    isUnexplained ? client.catching : undefined,
    isDeadlock ? client.deadlock : undefined,
    restartAdvice(ofInformers, client, run),
  ]);
  return {
    fix: [...toSteps(fix), ...more.map((text) => step(text))],
    confirm: confirm && draft.hidesWithoutDump && client.dump !== "goroutines" ? howToDump(run) : confirm,
  };
}

function restartAdvice(failures: TrackedFailure[], { stops }: ClientLibrary, run: Run): string | undefined {
  if (!stops || failures.every(({ during }) => during === "setup")) return undefined;
  const hasStopped = failures.some(({ failure }) => failure.isFinal) || run.death !== undefined;
  return `Then restart it${hasStopped ? "" : ", unless it recovers by itself"}: ${stops}`;
}
