import type { Api } from "../../kube/api.js";
import { hasStatus } from "../../kube/api-error.js";
import type { EvidenceSink, Observation } from "../../model/evidence.js";
import { describeError } from "../../util/errors.js";

/** Writes down what is learnt about one process. What is seen again, as while following, is written once. */
export class Notes {
  /** Everything has been read once, so an interrupt only ends the wait for more. */
  isComplete = false;
  private readonly written = new Set<string>();

  constructor(
    private readonly api: Api,
    readonly sink: EvidenceSink,
    readonly process: string,
  ) {}

  observe(source: string, observation: Observation, generation?: number): void {
    const key = JSON.stringify([source, generation, observation]);
    if (this.written.has(key)) return;
    this.written.add(key);
    this.sink.observe({ source, process: this.process, generation }, observation);
  }

  remark(text: string): void {
    this.observe("cluster", { type: "remark", text });
  }

  gap(what: string, why: string, remedy?: string): void {
    this.observe("cluster", { type: "gap", what, why, remedy });
  }

  /** For evidence that nobody asked for, or that cannot hide a fault. */
  harmlessGap(what: string, why: string, remedy?: string): void {
    this.observe("cluster", { type: "gap", what, why, remedy, harmless: true });
  }

  /** A request failed. `right` is what it takes, such as `get on pods/log`. */
  failed(what: string, error: unknown, right: string, { harmless = false } = {}): void {
    if (this.isComplete && this.api.interrupt.aborted) return;
    const remedy = hasStatus(error, 403) ? `Ask for ${right}.` : undefined;
    // An interrupt or a silent server fails everything that is left, which is one gap.
    if (error === this.api.signal.reason) this.gap("the rest of the evidence", describeError(error));
    else this.observe("cluster", { type: "gap", what, why: describeError(error), remedy, harmless });
  }
}
