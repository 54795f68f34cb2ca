import type { ControllerReport, LeaseReport, RunReport } from "../model/report.js";
import type { Draft } from "../rules/support/rule.js";
import { countInDump, type Lease, queuesOf, type Run, WAITER_ROLES } from "../startup/index.js";
import { reportInformers } from "./informers.js";
import type { JudgedRun } from "./process.js";
import { offsetMs, startedAt } from "./time.js";

function hasEnded({ container, death }: Run): boolean {
  return death !== undefined || container?.facts.finishedAt !== undefined;
}

function reportControllers(run: Run, faults: NonNullable<Draft["faultySources"]>): ControllerReport[] {
  const indexes = new Map(run.informers.map((informer, index) => [informer, index]));
  return run.controllers.map(({ name, state, sources, workers, timeouts }) => ({
    name: name || "(unnamed)",
    state: (state === "waiting" && hasEnded(run)) || (state === "running" && run.death) ? "stopped" : state,
    sources: sources.map((source) => ({
      description: source.description,
      informer: source.informer && indexes.get(source.informer),
      startedMs: offsetMs(run, source.place.time),
      state: faults.find((fault) => fault.source === source)?.state,
    })),
    workersMs: offsetMs(run, workers?.time),
    failedMs: state === "failed" ? offsetMs(run, timeouts[0]?.first.time) : undefined,
  }));
}

function reportDump(run: Run): RunReport["dump"] {
  const { summary, place } = run.dumps.at(-1) ?? {};
  return (
    summary && {
      informers: summary.informers,
      watching: countInDump(run, "watching"),
      listing: countInDump(run, "listing", "streaming"),
      retrying: countInDump(run, "retrying"),
      waiting: countInDump(run, ...WAITER_ROLES, "cached-read"),
      whole: summary.whole,
      fromMemory: place?.kind === "snapshot" || undefined,
    }
  );
}

function reportLease({ state, name, holder, since }: Lease, run: Run): LeaseReport {
  return { state, name, holder, acquiredMs: state === "waiting" ? undefined : offsetMs(run, since?.time) };
}

export function reportRun(process: string, { run, findings, verdict }: JudgedRun): RunReport {
  const { lease, otherLeases } = run;
  return {
    process,
    verdict,
    startedAt: startedAt(run),
    durationMs: offsetMs(run, run.end === undefined ? undefined : Math.max(run.end, run.lastSeen ?? 0)),
    completedMs: offsetMs(run, run.completion?.by === "dump" ? undefined : run.completion?.place.time),
    versions: run.versions,
    informers: reportInformers(
      run,
      findings.flatMap(({ neverStarted }) => neverStarted ?? []),
    ),
    controllers: reportControllers(
      run,
      findings.flatMap(({ faultySources }) => faultySources ?? []),
    ),
    waiters: run.waiters.map(({ name, state, began, ended }) => ({
      name: name || "caches",
      state: state === "waiting" && hasEnded(run) ? "canceled" : state,
      beganMs: offsetMs(run, began?.time),
      endedMs: offsetMs(run, ended?.time),
    })),
    queues: queuesOf(run)?.map(({ name, depth, backingOff, freeWorkers, held }) => ({
      name,
      depth,
      backingOff,
      freeWorkers,
      inProcess: held.map(({ key, seconds, worker }) => ({
        key,
        seconds,
        function: worker?.function,
        location: worker?.location,
      })),
    })),
    lease: lease && reportLease(lease, run),
    otherLeases: otherLeases.length > 0 ? otherLeases.map((other) => reportLease(other, run)) : undefined,
    dump: reportDump(run),
  };
}
