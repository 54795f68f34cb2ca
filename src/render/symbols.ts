import type { PathStep, Severity, Verdict } from "../model/report.js";
import type { Tone } from "./style.js";

export interface Mark {
  symbol: string;
  tone: Tone;
}

export const FAILED: Mark = { symbol: "✖", tone: "bad" };
export const DONE: Mark = { symbol: "✔", tone: "good" };
export const BEGAN: Mark = { symbol: "●", tone: "plain" };
export const WAITING: Mark = { symbol: "○", tone: "warn" };
export const UNKNOWN: Mark = { symbol: "?", tone: "dim" };
export const STOPPED: Mark = { symbol: "■", tone: "dim" };

export const VERDICT_MARKS: Record<Verdict, Mark> = {
  broken: FAILED,
  healthy: DONE,
  standby: { ...WAITING, tone: "info" },
  inconclusive: { ...UNKNOWN, tone: "warn" },
};

export const SEVERITY_MARKS: Record<Severity, Mark> = {
  error: FAILED,
  warning: { symbol: "▲", tone: "warn" },
  note: { symbol: "•", tone: "info" },
};

export const STEP_MARKS: Record<PathStep["result"], Mark> = { yes: DONE, no: FAILED, unknown: UNKNOWN };
