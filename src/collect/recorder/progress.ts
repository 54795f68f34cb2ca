/** Reads from the reports of a command how far its start has got, and so when to look inside and when to stop. */
import type { InformerReport, Report, RunReport } from "../../model/report.js";

/** Controllers start their informers in waves, and a lease or a first reconcile may lie between two. */
const QUIET_MS = 3000;
/** A little less than the time between two reports. */
const STANDSTILL_MS = 900;
const LONGEST_PAUSE_MS = 60_000;

/**
 * Says when to look inside the command: at once when its caches have first synced, since it may soon exit; then when
 * its start has stood still for a second, and ever more seldom. So a stall is named while it lasts, and a command that
 * gives up has been seen before it does.
 */
export class LookSchedule {
  hasSeenSync = false;
  private progress = "";
  private dueAt = Number.POSITIVE_INFINITY;
  private pauseMs = STANDSTILL_MS;

  /** `pid` is the process that a look would now be at. */
  note(run: RunReport | undefined, pid: number | undefined, nowMs: number): void {
    const progress = JSON.stringify([run && progressOf(run), pid]);
    if (progress === this.progress) return;
    const isFirstSync = !this.hasSeenSync && haveSynced(run);
    this.hasSeenSync ||= isFirstSync;
    this.progress = progress;
    this.pauseMs = STANDSTILL_MS;
    this.dueAt = isFirstSync ? nowMs : nowMs + STANDSTILL_MS;
  }

  /** Says yes once for each look. */
  isDue(nowMs: number): boolean {
    if (nowMs < this.dueAt) return false;
    this.pauseMs = Math.min(2 * this.pauseMs, LONGEST_PAUSE_MS);
    this.dueAt = nowMs + this.pauseMs;
    return true;
  }
}

/** Says when the start has been over for a few seconds, in which no new informer has begun. */
export class SyncWait {
  private informers = 0;
  private quietSince = 0;

  constructor(private readonly waitsOutStandby = false) {}

  isDone(report: Report, nowMs: number): boolean {
    const run = report.runs.at(-1);
    const informers = startedIn(run).length;
    const isTransient = !run || mayStillChange(run) || (this.waitsOutStandby && run.verdict === "standby");
    if (informers !== this.informers || !haveSynced(run) || isTransient) {
      this.informers = informers;
      this.quietSince = nowMs;
    }
    return nowMs - this.quietSince >= QUIET_MS;
  }
}

/** Leaves out errors and retries, which can go on for ever. */
function progressOf(run: RunReport): unknown {
  const started = run.informers.filter(({ startedMs }) => startedMs !== undefined);
  return [
    started.map(({ syncedMs }) => syncedMs),
    run.controllers.map(({ sources, workersMs }) => [sources.length, workersMs]),
    run.waiters.map(({ beganMs, endedMs }) => [beganMs, endedMs]),
    run.lease?.state,
  ];
}

function startedIn(run: RunReport | undefined): InformerReport[] {
  return (run?.informers ?? []).filter(({ state }) => state !== "never-started");
}

function haveSynced(run: RunReport | undefined): boolean {
  const informers = startedIn(run);
  return informers.length > 0 && !informers.some(isPending);
}

/** One whose watch alone is refused has synced, and the report says what is wrong with it. */
function isPending({ state, syncedMs }: InformerReport): boolean {
  return syncedMs === undefined && (state === "syncing" || state === "failing");
}

/** A wait that is open may yet end, and so may whatever it is blamed on. */
function mayStillChange({ verdict, waiters, controllers }: RunReport): boolean {
  if (verdict !== "broken") return verdict === "inconclusive";
  return [...waiters, ...controllers].some(({ state }) => state === "waiting");
}
