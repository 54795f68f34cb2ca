import type { Micros, Observation } from "../../model/evidence.js";
import { mergeKnown } from "../../util/known.js";
import type { Observed, ProcessEvidence } from "../fold/processes.js";
import type { RunSightings } from "../fold/runs.js";
import type { Place } from "../sighting.js";
import type { Circumstances, ObservationOf } from "./types.js";

type ObservedOf<T extends Observation["type"]> = Observed & { observation: ObservationOf<T> };

export function observedOf<T extends Observation["type"]>(evidence: ProcessEvidence, type: T): ObservedOf<T>[] {
  return evidence.observed.filter((entry): entry is ObservedOf<T> => entry.observation.type === type);
}

export function nowOf(evidence: ProcessEvidence): Micros | undefined {
  return observedOf(evidence, "now").reduce<Micros | undefined>(
    (now, { observation }) => Math.max(now ?? 0, observation.time),
    undefined,
  );
}

function identityOf(evidence: ProcessEvidence): Circumstances["identity"] {
  const { type: _, ...stated } = mergeKnown(...observedOf(evidence, "identity").map(({ observation }) => observation));
  return mergeKnown<Circumstances["identity"]>({ user: evidence.client?.user }, stated);
}

function placeOf({ origin, place }: Observed, text: string, time?: Micros): Place {
  return place ?? { source: origin.source, line: 0, text, time };
}

function containerOf(entries: ObservedOf<"container">[]): Circumstances["container"] {
  const last = entries.at(-1);
  if (!last) return undefined;
  const facts = { ...last.observation, ...mergeKnown(...entries.map(({ observation }) => observation)) };
  const exit = facts.exitCode === undefined ? "" : `, exit code ${facts.exitCode}`;
  return {
    facts,
    place: placeOf(last, `${facts.reason ? `container ended: ${facts.reason}` : "the process ended"}${exit}`),
  };
}

/** The kubelet counts repeats in one event, whose time is that of the last. */
function probeKillOf(events: ObservedOf<"pod-event">[], startedAt: Micros, isRunning: boolean): Place | undefined {
  // Times are in whole seconds, so a kill in the second in which a running container began is its predecessor's.
  const isOwn = (time: Micros = startedAt): boolean => (isRunning ? time > startedAt : time >= startedAt);
  const kill = events.find(({ observation }) => isOwn(observation.time));
  return kill && placeOf(kill, `${kill.observation.reason}: ${kill.observation.message}`, kill.observation.time);
}

export interface Collected extends Circumstances {
  coverage: ObservationOf<"coverage">[];
}

export function circumstancesOf(evidence: ProcessEvidence, run: RunSightings, runs: RunSightings[]): Collected {
  const isLatest = run === runs.at(-1);
  const siblings = runs.filter(({ generation }) => generation === run.generation);
  const isOwn = ({ origin }: Observed): boolean =>
    origin.generation === undefined ? run.generation === runs.at(-1)?.generation : origin.generation === run.generation;
  const coverage = observedOf(evidence, "coverage")
    .filter(isOwn)
    .map(({ observation }) => observation);
  const container = run === siblings.at(-1) ? containerOf(observedOf(evidence, "container").filter(isOwn)) : undefined;
  const { startedAt, finishedAt } = container?.facts ?? {};
  const isRunning = coverage.length > 0 && finishedAt === undefined;
  return {
    identity: identityOf(evidence),
    container,
    probeKill:
      isRunning && startedAt === undefined
        ? undefined
        : probeKillOf(observedOf(evidence, "pod-event"), startedAt ?? 0, isRunning),
    standing: isLatest ? observedOf(evidence, "standing").at(-1)?.observation : undefined,
    program: evidence.observed.find(({ program }) => program)?.program,
    trial: isLatest ? mergeKnown(...observedOf(evidence, "trial").map(({ observation }) => observation)) : undefined,
    answers: observedOf(evidence, "answer").map(({ observation, afterLook }) => ({ ...observation, afterLook })),
    sourceLines: observedOf(evidence, "source-line").map(({ observation }) => observation),
    question: isLatest ? observedOf(evidence, "question").at(-1)?.observation : undefined,
    coverage,
    now: isLatest && finishedAt === undefined ? nowOf(evidence) : undefined,
  };
}
