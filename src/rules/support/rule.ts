import type { Check } from "../../model/evidence.js";
import type { Target } from "../../model/facts.js";
import type { Evidence, Finding, Severity, Step } from "../../model/report.js";
import type { Run, Source } from "../../startup/index.js";

/** What goes wrong further down when something else is the cause. */
export type Symptom = "stall" | "lease" | "slowness" | "death";

type Told = "title" | "confidence" | "subject" | "evidence" | "detail" | "denials" | "sharedCause";

/** One step, which may be only its text, or several. */
export type Steps = string | Step | Step[];

/** A finding as its rule sees it, before symptoms are folded under their cause. */
export interface Draft extends Pick<Finding, Told> {
  /** Default: error. */
  severity?: Severity;
  effects?: string[];
  fix: Steps;
  /** What would settle a finding that is not confirmed. */
  confirm?: Steps;
  /** The informers at fault, where they are known. A time-out that names another names an innocent one. */
  culprits?: Target[];
  /** Replaces the rule's `explains` for this finding. */
  explains?: Symptom[];
  /** If a cause explains this symptom, the draft becomes that cause's effect. */
  symptom?: { type: Symptom; effect?: string; evidence?: Evidence[] };
  /** It leaves a process running, so a death is not its effect. */
  cannotKill?: boolean;
  /** For the picture of the start. */
  neverStarted?: Target[];
  faultySources?: { source: Source; state: "blocked" | "stopped" }[];
  /** Like the rule's flag, for this finding alone. */
  fitsAnyProgram?: true;
  /** A later run that looks healthy may have it too, since only a dump shows it. */
  hidesWithoutDump?: boolean;
}

export interface Rule {
  code: string;
  /**
   * Causes come before the symptoms that they can produce: the first keep the program from running or setting itself up, 200s fail its
   * requests, 300s are faults in its code, and 400s are what is left to say where no cause shows.
   */
  rank: number;
  /** The symptoms that its errors explain. Any error that can kill explains a death that is no bug. */
  explains: Symptom[];
  /** It says only that something is wrong, so even a guess at the cause says more. */
  isFallback?: true;
  /** It fits any program, so it is no reason to blame one that is not known to be a controller. */
  fitsAnyProgram?: true;
  /** All that fails for this one reason is one finding. */
  judge(run: Run): Draft | undefined;
  /** What the cluster could say for or against it. */
  checks?(run: Run): (Check | undefined)[];
}

export function toSteps(steps: Steps): Step[] {
  return typeof steps === "string" ? [{ text: steps }] : [steps].flat();
}
