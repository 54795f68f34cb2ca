import type { Cause, Target } from "../model/facts.js";
import type { InspectedInformer } from "../model/memory.js";
import type { InformerReport } from "../model/report.js";
import {
  comparePlaces,
  type Informer,
  informerState,
  isFilled,
  isMetadataOnly,
  isSameKind,
  kindOf,
  provenInformers,
  type Run,
  requestedInformers,
  secondsBetween,
  startOf,
  type TrackedFailure,
  targetKey,
} from "../startup/index.js";
import { groupBy } from "../util/group.js";
import { SECOND } from "../util/time.js";
import { offsetMs } from "./time.js";

const SAMPLED_ERRORS = 24;
const CAUSE_WORDS: Partial<Record<Cause, string>> = {
  tls: "TLS error",
  "not-served": "not served",
  scheme: "not in scheme",
  "conversion-webhook": "webhook failed",
  decode: "undecodable",
  slow: "timed out",
  deadline: "timed out",
  "cache-behind": "cache behind",
  other: "error",
};

export function causeInWords(cause: Cause): string {
  return CAUSE_WORDS[cause] ?? cause;
}

function describe(target: Target): Omit<InformerReport, "state"> {
  const { group, version, resource, namespace, labelSelector, fieldSelector } = target;
  return {
    kind: kindOf(target),
    group,
    version,
    resource,
    namespace,
    labelSelector,
    fieldSelector,
    metadataOnly: isMetadataOnly(target) || undefined,
  };
}

function contentsOf(informer: InspectedInformer): Partial<InformerReport> {
  const { items, resourceVersion, handlers, weight, requestedAt } = informer;
  return {
    ...(items === undefined ? {} : { objects: items }),
    resourceVersion,
    handlers: handlers.flatMap(({ backlog, queue: _, ...handler }) =>
      backlog === undefined ? [] : { ...handler, backlog },
    ),
    heapBytes: weight?.heapBytes,
    requestedAt,
  };
}

function errorsOf(failures: TrackedFailure[], run: Run): InformerReport["errors"] {
  const newest = failures.toSorted((a, b) => comparePlaces(a.seen.last, b.seen.last)).at(-1);
  if (!newest) return undefined;
  const times = failures
    .flatMap(({ seen }) => [...seen.times, seen.last.time])
    .flatMap((time) => offsetMs(run, time) ?? []);
  const sorted = [...new Set(times)].sort((a, b) => a - b);
  return {
    cause: causeInWords(newest.failure.cause),
    count: failures.reduce((sum, { seen }) => sum + seen.count, 0),
    atMs: sorted.length > SAMPLED_ERRORS ? [...sorted.slice(0, SAMPLED_ERRORS - 1), ...sorted.slice(-1)] : sorted,
  };
}

function slowestOf(run: Run, onTime: Informer[]): Informer | undefined {
  const took = ({ started, synced }: Informer): number | undefined => secondsBetween(started?.time, synced?.time);
  const timed = onTime.filter((informer) => took(informer) !== undefined);
  if (timed.length < 2 || !onTime.every((informer) => isFilled(informer, run))) return undefined;
  return timed.reduce((a, b) => ((took(b) ?? 0) > (took(a) ?? 0) ? b : a));
}

/** In start order, and then those that should have started. */
export function reportInformers(run: Run, neverStarted: Target[]): InformerReport[] {
  const failures = groupBy(run.failures, ({ informer }) => informer);
  const proven = provenInformers(run);
  const completed =
    run.completion?.by === "workers" || run.completion?.by === "waits" ? run.completion.place : undefined;
  // zap cuts its times to whole seconds, so the start may have completed at any moment of that second.
  const slack = completed?.time !== undefined && completed.time % SECOND === 0 ? 1 : 0;
  const isLate = ({ started }: Informer): boolean => (secondsBetween(completed?.time, started?.time) ?? 0) > slack;
  const late = new Set(run.informers.filter((informer) => isLate(informer) && !proven.has(informer)));
  const slowest = slowestOf(
    run,
    run.informers.filter((informer) => !late.has(informer)),
  );
  const twins = groupBy(
    run.informers.filter(({ firstRequest }) => firstRequest),
    ({ target }) => targetKey(target),
  );
  const requested = requestedInformers(run);
  const isAtFault = (target: Target): boolean => neverStarted.some((other) => isSameKind(other, target));
  // A snapshot tells one that runs from another of its Kind that never started.
  const isIdle = ({ target, inspected }: Informer): boolean => !inspected && isAtFault(target);

  const seen = run.informers.map((informer): InformerReport => {
    const own = failures.get(informer) ?? [];
    const { target, synced, streaming, objects, bytes, instance } = informer;
    return {
      ...describe(target),
      state: isIdle(informer) ? "never-started" : informerState(informer, own, run),
      startedMs: isIdle(informer) ? undefined : offsetMs(run, startOf(informer).time),
      syncedMs: offsetMs(run, synced?.time),
      streaming,
      objects,
      bytes,
      ...(informer.inspected && contentsOf(informer.inspected)),
      errors: errorsOf(own, run),
      slowest: informer === slowest || undefined,
      late: late.has(informer) || undefined,
      duplicate: instance > 0 || (twins.get(targetKey(target))?.indexOf(informer) ?? 0) > 0 || undefined,
    };
  });
  // The metrics show one that is only requested too.
  const onlyInMemory = requested.filter(
    ({ target }) => !run.informers.some((it) => it.created && !it.inspected && isSameKind(it.target, target)),
  );
  const unseen = neverStarted.filter(
    (target) => ![...run.informers, ...requested].some((informer) => isSameKind(informer.target, target)),
  );
  const byKind = new Map(unseen.map((target) => [kindOf(target), target]));
  return [
    ...seen,
    ...onlyInMemory.map((informer): InformerReport => {
      const state = isAtFault(informer.target) ? "never-started" : "unknown";
      return {
        ...describe(informer.target),
        state,
        requested: state === "unknown" || undefined,
        ...contentsOf(informer),
      };
    }),
    ...[...byKind.values()].map((target): InformerReport => ({ ...describe(target), state: "never-started" })),
  ];
}
