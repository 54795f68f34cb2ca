import type { Check, EvidenceSink } from "../model/evidence.js";
import type { Report } from "../model/report.js";
import type { MetricsHistory } from "./url/page-collector.js";

export interface LoggedPort {
  purpose: "metrics" | "pprof" | "probe" | "secure";
  address: string;
  secure?: boolean;
}

/** What the evidence so far says, and so what is worth collecting next. */
export interface Advisor {
  report(): Report;
  pendingChecks(): { process: string; check: Check }[];
  endpoints(process: string): LoggedPort[];
  wantsSecondSample(process: string): boolean;
  /** How long to wait until one more look at the memory would settle something. */
  nextLookMs(process: string): number | undefined;
}

/** What a collector of live evidence writes to, and whom it asks what is still missing. */
export interface Collection {
  sink: EvidenceSink;
  /** Knows all that went into `sink`. */
  advisor: Advisor;
  /** A diagnosis to try evidence on before deciding whether it belongs in the report. */
  scratch(): Advisor & EvidenceSink;
  /** Present where the same process has been looked at before. */
  history?: MetricsHistory;
  progress(text: string): void;
}
