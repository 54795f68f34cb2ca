import type { InformerReport, InformerState } from "../../model/report.js";
import { groupBy } from "../../util/group.js";
import { byteSize, counted, duration, joined } from "../../util/words.js";
import { BEGAN, DONE, FAILED, type Mark, STOPPED, UNKNOWN, WAITING } from "../symbols.js";
import { type Foldable, inMemory } from "./fold.js";
import { type PictureRow, withoutPath } from "./row.js";

const MOST_HANDLERS = 3;
const REQUESTED = "requested, not started";

const STATES: Record<InformerState, { mark: Mark; words: string; interest: number }> = {
  "never-started": { mark: FAILED, words: "never started", interest: 5 },
  failing: { mark: FAILED, words: "failing", interest: 4 },
  syncing: { mark: WAITING, words: "still syncing", interest: 3 },
  synced: { mark: DONE, words: "synced", interest: 0 },
  stopped: { mark: STOPPED, words: "stopped", interest: 0 },
  unknown: { mark: UNKNOWN, words: "sync not shown", interest: 0 },
};

/** Kinds, told apart by API group where two share a name. */
export function informerLabels(informers: readonly InformerReport[]): string[] {
  const byKind = groupBy(informers, ({ kind }) => kind);
  const ambiguous = new Set(
    [...byKind].flatMap(([kind, same]) => (same.some(({ group }) => group !== same[0].group) ? kind : [])),
  );
  return informers.map(({ kind, group }) => (ambiguous.has(kind) && group ? `${kind}.${group}` : kind));
}

export function informerItems(informers: readonly InformerReport[]): Foldable[] {
  const labels = informerLabels(informers);
  const pinned = [
    greatest(informers, ({ heapBytes, bytes }) => heapBytes ?? bytes ?? 0),
    informers.find(({ slowest }) => slowest) ??
      greatest(informers, ({ startedMs = Infinity, syncedMs = 0 }) => Math.round(syncedMs - startedMs)),
  ];
  return informers.map((informer, index) => {
    const { state, startedMs, syncedMs, errors, late, duplicate, heapBytes, requestedAt } = informer;
    const { mark, words, interest } = STATES[state];
    const row = {
      label: labels[index] ?? informer.kind,
      mark,
      status: statusOf(informer),
      moments: [
        { ms: startedMs, mark: BEGAN },
        ...(errors?.atMs ?? []).map((ms) => ({ ms, mark: FAILED })),
        { ms: syncedMs, mark: DONE },
      ],
      pending: state === "failing" || state === "syncing",
      note: scopeOf(informer),
      origin: requestedAt && `requested at ${requestedAt.location} (${withoutPath(requestedAt.function)})`,
      evidence: informer.evidence,
    };
    const handlers = handlerRows(informer);
    const remarkable = handlers.length > 0 ? 2 : Number(Boolean(late || duplicate || errors));
    const alike = (state === "failing" && errors?.cause) || (informer.requested ? REQUESTED : words);
    return {
      rows: [row, ...handlers],
      interest: interest || remarkable,
      state: alike,
      isPinned: pinned.includes(informer),
      heapBytes,
    };
  });
}

/** Undefined where none stands out. */
function greatest(
  informers: readonly InformerReport[],
  measure: (it: InformerReport) => number,
): InformerReport | undefined {
  const [first, second] = informers.toSorted((a, b) => measure(b) - measure(a));
  return first && measure(first) > Math.max(0, second ? measure(second) : 0) ? first : undefined;
}

/** A handler that keeps up is no part of the start. */
function handlerRows({ handlers = [] }: InformerReport): PictureRow[] {
  return handlers
    .filter(({ backlog }) => backlog > 0)
    .toSorted((a, b) => b.backlog - a.backlog)
    .slice(0, MOST_HANDLERS)
    .map((handler) => ({
      label: withoutPath(handler.function ?? "a handler"),
      mark: WAITING,
      status: `backlog of ${counted(handler.backlog, "event")}`,
      moments: [],
      nested: true,
    }));
}

function statusOf(informer: InformerReport): string {
  const { objects, bytes, heapBytes } = informer;
  return joined([
    progressOf(informer),
    informer.slowest && "slowest",
    informer.late && "started late",
    informer.duplicate && "duplicate",
    objects !== undefined && counted(objects, "object"),
    heapBytes ? inMemory(heapBytes) : bytes !== undefined && byteSize(bytes),
  ]);
}

function progressOf({ state, startedMs, syncedMs, errors, requested }: InformerReport): string {
  if (requested) return REQUESTED;
  const trouble = errors && joined([errors.cause, errors.count > 1 && `×${errors.count}`], " ");
  if (state === "failing" && trouble) return syncedMs === undefined ? trouble : `synced, but ${trouble}`;
  const took = state === "synced" && startedMs !== undefined && syncedMs !== undefined;
  const words = took ? `synced in ${duration(syncedMs - startedMs)}` : STATES[state].words;
  if (trouble) return `${words}, ${state === "synced" ? "after" : "was"} ${trouble}`;
  return state === "unknown" ? `no errors, ${words}` : words;
}

function scopeOf({ namespace, labelSelector, fieldSelector, metadataOnly }: InformerReport): string {
  return joined([
    namespace && `in ${namespace}`,
    labelSelector && `labels ${labelSelector}`,
    fieldSelector && `fields ${fieldSelector}`,
    metadataOnly && "metadata only",
  ]);
}
