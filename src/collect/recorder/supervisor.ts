import { setTimeout as sleep } from "node:timers/promises";
import type { Report } from "../../model/report.js";
import type { Advisor } from "../advisor.js";
import { hasConfirmedFault, watch } from "../live/watch.js";
import type { Child } from "./child.js";
import type { Delays } from "./delays.js";
import type { CommandEvidence } from "./evidence.js";
import type { FollowUp } from "./follow-up.js";
import type { CommandInspection } from "./inspection.js";
import { SyncWait } from "./progress.js";
import type { Link } from "./proxy/link.js";

const TICK_MS = 1000;
const SHORT_TICK_MS = 40;
/** A program may make requests for ever and start no informer. */
const MOST_SHORT_TICKS = 25;

export type StopReason = "exit" | "timeout" | "interrupt" | "done" | "failed-fast";

/** What ends a recording, beside the command's own end. */
export interface StopConditions {
  timeoutMs?: number;
  /** A standby may have `synced`, but is not `working`. */
  until?: "synced" | "working";
  failFast: boolean;
  /** Aborts on Ctrl-C. */
  interrupt: AbortSignal;
}

/** All that runs while a command is recorded. */
interface Parts {
  child: Child;
  evidence: CommandEvidence;
  link: Link;
  inspection: CommandInspection;
  delays: Delays;
  followUp?: FollowUp;
  advisor: Advisor;
  show(report: Report): void;
}

/** Has the command judged every second, until something ends the recording. */
export class Supervisor {
  private readonly startedAt = performance.now();
  private readonly syncWait: SyncWait;
  private shortTicks = 0;
  private trafficSeen = 0;

  constructor(
    private readonly parts: Parts,
    private readonly conditions: StopConditions,
  ) {
    this.syncWait = new SyncWait(conditions.until === "working");
  }

  async run(): Promise<StopReason> {
    const { followUp } = this.parts;
    let report = await this.watchUntilDone();
    if (followUp && report?.verdict === "healthy" && !this.cutShortBy) {
      await followUp.start();
      report = await this.watchUntilDone();
    }
    if (this.conditions.interrupt.aborted || !report) return this.cutShortBy ?? "done";
    return this.failsFast(report) ? "failed-fast" : "done";
  }

  private get msLeft(): number {
    const { timeoutMs = Number.POSITIVE_INFINITY } = this.conditions;
    return timeoutMs + (this.parts.followUp?.untimedMs ?? 0) - (performance.now() - this.startedAt);
  }

  private get cutShortBy(): StopReason | undefined {
    if (this.conditions.interrupt.aborted) return "interrupt";
    if (this.parts.child.exited.aborted) return "exit";
    return this.msLeft <= 0 ? "timeout" : undefined;
  }

  private failsFast(report: Report): boolean {
    return this.conditions.failFast && hasConfirmedFault(report);
  }

  private watchUntilDone(): Promise<Report | undefined> {
    const { evidence, inspection, followUp, advisor, show } = this.parts;
    const hasSynced = (report: Report): boolean =>
      this.conditions.until !== undefined && this.syncWait.isDone(report, performance.now());
    return watch({
      gather: () => this.gather(),
      // Only a look inside shows an informer that never started, or a wait that nothing logs.
      confirm: async (report) => {
        const patienceMs = this.failsFast(report) ? 0 : undefined;
        await inspection.settle({ patienceMs, interrupt: this.conditions.interrupt });
        await evidence.flush();
        return advisor.report();
      },
      until: (report) => this.failsFast(report) || (hasSynced(report) && followUp?.state !== "running"),
      show: (report) => report && show(report),
      isOver: () => this.cutShortBy !== undefined,
      wait: () => this.wait(),
    });
  }

  private async gather(): Promise<Report | undefined> {
    const { child, evidence, link, inspection, delays, followUp, advisor } = this.parts;
    child.tick();
    followUp?.tick();
    await evidence.flush();
    this.trafficSeen = evidence.trafficLines;
    // The program now logs our errors, which would show as its own.
    if (link.isDown) return undefined;
    const report = advisor.report();
    const run = report.runs.at(-1);
    delays.isStandingBy = run?.lease?.state === "waiting";
    inspection.tick(run);
    return report;
  }

  /** Until the caches have synced, a burst of traffic cuts the wait short, so that the first look is not late. */
  private async wait(): Promise<void> {
    const { evidence, inspection } = this.parts;
    const end = performance.now() + TICK_MS;
    for (let lines = -1; !this.cutShortBy && performance.now() < end; ) {
      const isEager = !inspection.schedule.hasSeenSync && this.shortTicks < MOST_SHORT_TICKS;
      const hasBurstEnded = lines > this.trafficSeen && lines === evidence.trafficLines;
      if (isEager && hasBurstEnded) return void this.shortTicks++;
      lines = evidence.trafficLines;
      await sleep(SHORT_TICK_MS);
    }
  }
}
