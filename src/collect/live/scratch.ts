import type { ByteSink, EvidenceSink, Observation, Origin } from "../../model/evidence.js";
import type { Advisor } from "../advisor.js";

/** Evidence that is judged by itself first, and kept in case it belongs in the report. */
export class Scratch implements EvidenceSink {
  private readonly steps: ((sink: EvidenceSink, inputs: ByteSink[]) => void)[] = [];
  private readonly inputs: ByteSink[] = [];

  constructor(readonly advisor: Advisor & EvidenceSink) {}

  open(origin: Origin): ByteSink {
    const index = this.inputs.length;
    this.take((sink, inputs) => inputs.push(sink.open(origin)));
    return {
      write: (chunk) => {
        // The writer may use its buffer again.
        const copy = Buffer.from(chunk);
        this.take((_, inputs) => inputs[index]?.write(copy));
      },
      flush: () => this.take((_, inputs) => inputs[index]?.flush()),
      end: () => this.take((_, inputs) => inputs[index]?.end()),
    };
  }

  observe(origin: Origin, observation: Observation): void {
    this.take((sink) => sink.observe(origin, observation));
  }

  /** Hands the same evidence to another sink. */
  replay(sink: EvidenceSink): void {
    const inputs: ByteSink[] = [];
    for (const step of this.steps) step(sink, inputs);
  }

  private take(step: Scratch["steps"][number]): void {
    this.steps.push(step);
    step(this.advisor, this.inputs);
  }
}
