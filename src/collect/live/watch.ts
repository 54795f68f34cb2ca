import type { Report } from "../../model/report.js";

/** What `--follow`, `--until-healthy` and `run` each give the loop. */
export interface Watch {
  /** Brings the evidence up to date, and judges it. There is no report while nothing can be judged. */
  gather(): Promise<Report | undefined>;
  /** Asks the cluster, looks inside the process and judges again, so that no watch ends on old evidence. */
  confirm?(report: Report): Promise<Report>;
  until(report: Report): boolean;
  show(report: Report | undefined): void;
  /** Whether to give up: the time has run out, or there is nothing left to watch. */
  isOver(): boolean;
  wait(elapsedMs: number): Promise<void>;
}

/** Gathers, judges, asks and waits, until the condition holds. Gives the report for which it did. */
export async function watch({ gather, confirm, until, show, isOver, wait }: Watch): Promise<Report | undefined> {
  const began = performance.now();
  do {
    let report = await gather();
    if (report && confirm && until(report)) report = await confirm(report);
    show(report);
    if (report && until(report)) return report;
    if (!isOver()) await wait(performance.now() - began);
  } while (!isOver());
  return undefined;
}

export function hasConfirmedFault({ findings }: Report): boolean {
  return findings.some(({ severity, confidence }) => severity === "error" && confidence === "confirmed");
}
