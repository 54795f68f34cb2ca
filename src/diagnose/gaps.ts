/** Decides what each gap in the evidence does to the verdict. */

import type { Observation } from "../model/evidence.js";
import type { Report } from "../model/report.js";
import { type ProcessEvidence, type Run, secondsBetween } from "../startup/index.js";

/** Without a `process`, it is about an input that names none. */
export type ProcessGap = Omit<Extract<Observation, { type: "gap" }>, "type"> & { process?: string };

/** `incomplete` rules out a good verdict. `undermined` also keeps every finding below `confirmed`. */
export type Completeness = "complete" | "incomplete" | "undermined";

/** Clocks and buffers disagree by a little. */
const SLACK_SECONDS = 5;

export function completenessOf(gaps: ProcessGap[]): Completeness {
  if (gaps.some(({ undermines }) => undermines)) return "undermined";
  return gaps.every(({ harmless }) => harmless) ? "complete" : "incomplete";
}

/** Each once, and those that count first. */
export function reportGaps(gaps: ProcessGap[]): Report["gaps"] {
  const told = gaps.map(({ process, what, why, remedy, commands, harmless = false }) => {
    return { process, what, why, remedy, commands, harmless };
  });
  const once = [...new Map(told.map((gap) => [JSON.stringify(gap), gap])).values()];
  return once.sort((a, b) => Number(a.harmless) - Number(b.harmless));
}

/** The gaps that show only once the evidence has been folded. */
export function gapsIn(evidence: ProcessEvidence, runs: Run[]): ProcessGap[] {
  return [...droppedLines(evidence), ...mixedProcesses(evidence, runs), ...unreadMemory(evidence, runs)];
}

/** Only the last look counts. A lack of informers may hide one that never started; any other leaves a step unknown. */
function unreadMemory({ id: process }: ProcessEvidence, runs: Run[]): ProcessGap[] {
  const why = "its memory changed while it was read, or there was too much of it";
  const parts = runs.at(-1)?.snapshot?.incomplete ?? [];
  return parts.map((part) => ({ process, what: `all of the process's ${part}`, why, harmless: part !== "informers" }));
}

function droppedLines({ id: process, inputs }: ProcessEvidence): ProcessGap[] {
  return inputs.flatMap(({ origin, segments }) => {
    const dropped = segments.reduce((sum, segment) => sum + segment.dropped, 0);
    const why = "they are further variants of messages that were already counted hundreds of times";
    return dropped > 0 ? { process, what: `${dropped} lines of ${origin.source}`, why, harmless: true } : [];
  });
}

/** `kubectl logs -l` prints one pod's log after another's, with no names. One process has no two runs at once. */
function mixedProcesses({ id: process, inputs }: ProcessEvidence, runs: Run[]): ProcessGap[] {
  // A collector that numbers the runs, and an audit log, know whose lines they have.
  const mayMix = inputs.some(
    ({ origin, segments }) => segments.length > 1 && origin.generation === undefined && !origin.client,
  );
  const outlasts = (run: Run, next: Run | undefined): boolean =>
    next !== undefined && run.dated === next.dated && (secondsBetween(next.start, run.lastSeen) ?? 0) > SLACK_SECONDS;
  if (!mayMix || !runs.some((run, index) => outlasts(run, runs[index + 1]))) return [];
  const why = "two starts in it ran at the same time, so it mixes several processes";
  return [
    {
      process,
      what: `whose lines are whose in ${process}`,
      why,
      remedy: "Analyze each pod's log by itself, or fetch them with kubectl logs --prefix.",
      undermines: true,
    },
  ];
}
