import type { ControllerReport, LeaseReport, RunReport, WaiterReport } from "../../model/report.js";
import { counted, duration, joined, someOf } from "../../util/words.js";
import { BEGAN, DONE, FAILED, type Mark, STOPPED, UNKNOWN, WAITING } from "../symbols.js";
import type { Foldable } from "./fold.js";
import { informerLabels } from "./informers.js";
import { type PictureRow, withoutPath } from "./row.js";

interface State {
  mark: Mark;
  words: string;
  interest: number;
}

const CONTROLLER_STATES: Record<ControllerReport["state"], State> = {
  failed: { mark: FAILED, words: "gave up", interest: 2 },
  waiting: { mark: WAITING, words: "waiting, no workers", interest: 1 },
  running: { mark: DONE, words: "running", interest: 0 },
  stopped: { mark: STOPPED, words: "stopped", interest: 0 },
  unknown: { mark: UNKNOWN, words: "workers not shown", interest: 0 },
};

const WAITER_STATES: Record<WaiterReport["state"], State> = {
  failed: { mark: FAILED, words: "gave up", interest: 2 },
  waiting: { mark: WAITING, words: "still waiting", interest: 1 },
  done: { mark: DONE, words: "synced", interest: 0 },
  canceled: { mark: STOPPED, words: "canceled", interest: 0 },
};

/** Some programs log the start of a wait and never its end. What they went on to do shows that it is over. */
const END_NOT_SHOWN: State = { mark: UNKNOWN, words: "end not shown", interest: 0 };

const SOURCE_FAULTS = { blocked: "blocked in Start", stopped: "stopped early" };
const MOST_SOURCES = 8;

export function controllerItems({ controllers, informers }: RunReport): Foldable[] {
  const labels = informerLabels(informers);
  return controllers.map(({ name, state, sources, workersMs, failedMs, evidence }) => {
    const { mark, words, interest } = CONTROLLER_STATES[state];
    const named = sources.map((source) => ({ ...source, label: labels[source.informer ?? -1] ?? source.description }));
    const starts = sources.flatMap(({ startedMs }) => startedMs ?? []);
    const beganMs = starts.length > 0 ? starts.reduce((a, b) => Math.min(a, b)) : undefined;
    const watched = named
      .filter((source) => !source.state)
      .map(({ label, informer }) =>
        informers[informer ?? -1]?.state === "failing" ? `${FAILED.symbol} ${label}` : label,
      );
    const row: PictureRow = {
      label: name,
      mark,
      status: words + after(beganMs, state === "failed" ? failedMs : state === "running" ? workersMs : undefined),
      moments: [
        { ms: beganMs, mark: BEGAN },
        { ms: workersMs, mark: DONE },
        { ms: failedMs, mark: FAILED },
      ],
      pending: state === "waiting",
      evidence,
      note: watched.length > 0 ? `watches ${someOf(failingFirst(watched), MOST_SOURCES)}` : "",
    };
    const faults = named.flatMap((source) => faultySourceRow(source.label, source) ?? []);
    return { rows: [row, ...faults], interest: faults.length > 0 ? 3 : interest, state: words };
  });
}

function failingFirst(labels: readonly string[]): string[] {
  const failing = (label: string): number => Number(label.startsWith(FAILED.symbol));
  return labels.toSorted((a, b) => failing(b) - failing(a));
}

function faultySourceRow(
  label: string,
  { state, startedMs }: ControllerReport["sources"][number],
): PictureRow | undefined {
  if (!state) return undefined;
  const moments = [{ ms: startedMs, mark: BEGAN }];
  return { label, mark: FAILED, status: SOURCE_FAULTS[state], moments, pending: state === "blocked", nested: true };
}

export function waiterItems({ waiters, verdict }: RunReport): Foldable[] {
  return waiters.map(({ name, state, beganMs, endedMs, evidence }) => {
    const isOutlived = state === "waiting" && verdict === "healthy";
    const { mark, words, interest } = isOutlived ? END_NOT_SHOWN : WAITER_STATES[state];
    const moments = [
      { ms: beganMs, mark: BEGAN },
      { ms: endedMs, mark },
    ];
    const row = {
      label: name,
      mark,
      status: words + after(beganMs, endedMs),
      moments,
      pending: mark === WAITING,
      evidence,
    };
    return { rows: [row], interest, state: words };
  });
}

/** An empty queue says nothing, so it has no row. */
export function queueItems({ queues = [] }: RunReport): Foldable[] {
  return queues
    .filter(({ depth, backingOff = 0, inProcess }) => depth + backingOff + inProcess.length > 0)
    .map(({ name = "unnamed queue", depth, backingOff = 0, freeWorkers, inProcess }) => {
      const isHeld = depth > 0 && freeWorkers === 0;
      const status = joined([
        inProcess.length > 0 && `${counted(inProcess.length, "key")} in process`,
        depth > 0 && `${counted(depth, "key")} waiting`,
        backingOff > 0 && `${counted(backingOff, "key")} backing off`,
        isHeld && "no free worker",
      ]);
      const [oldest] = inProcess;
      const note = joined(
        [
          oldest && `${oldest.key ?? "a key"} for ${duration(oldest.seconds * 1000)}`,
          oldest?.function && `in ${withoutPath(oldest.function)}`,
          oldest?.location && `(${oldest.location})`,
        ],
        " ",
      );
      const row = { label: name, mark: isHeld ? WAITING : BEGAN, status, moments: [], note };
      return {
        rows: [row],
        interest: isHeld ? 2 : Number(backingOff > 0),
        state: isHeld ? "no free worker" : "working",
      };
    });
}

export function leaseRows({ lease, otherLeases = [] }: RunReport): PictureRow[] {
  return lease ? [lease, ...otherLeases].map(leaseRow) : [];
}

function leaseRow(lease: LeaseReport): PictureRow {
  const mark = { held: DONE, waiting: WAITING, lost: FAILED }[lease.state];
  const status = { held: "acquired", waiting: "not acquired", lost: "lost" }[lease.state];
  const note = joined([lease.name, lease.holder && lease.state !== "held" && `held by ${lease.holder}`]);
  return {
    label: "lease",
    mark,
    status,
    moments: [{ ms: lease.acquiredMs, mark: DONE }],
    note,
    evidence: lease.evidence,
  };
}

function after(beganMs: number | undefined, endedMs: number | undefined): string {
  // Equal times mean a clock too coarse to tell.
  return beganMs !== undefined && endedMs !== undefined && endedMs > beganMs
    ? ` after ${duration(endedMs - beganMs)}`
    : "";
}
