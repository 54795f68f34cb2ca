import type { ByteSink, EvidenceSink, Observation, Origin } from "../../model/evidence.js";
import type { Report } from "../../model/report.js";
import { now } from "./clock.js";
import { Recording } from "./recording.js";

const TRAFFIC = "API traffic";
const OUTPUT = "output";
const LONGEST_PIECE_BYTES = 16 * 1024;
const UNUSED_PROXY = {
  why: "the command never used the proxy",
  remedy:
    "Either it asked the API server nothing, or it does not take its cluster from $KUBECONFIG. " +
    "If it has a --kubeconfig flag of its own, pass it the proxy's:",
  commands: ["kubectl informer-doctor run -- COMMAND --kubeconfig '{kubeconfig}'"],
};

/** Hands on what one command gives away: its output, its traffic, and how it began and ended. */
export class CommandEvidence {
  readonly recording: Recording;
  /** The generation says that all of it is about one life of the command, which a log's coarse clock may not show. */
  readonly life: Omit<Origin, "source">;
  outputLines = 0;
  trafficLines = 0;
  private log: ByteSink | undefined;
  private startedAt = 0;
  private trafficCovered = false;

  constructor(
    readonly sink: EvidenceSink,
    readonly process: string,
  ) {
    this.life = { process, generation: 0 };
    this.log = sink.open(this.originOf(OUTPUT));
    const traffic = sink.open(this.originOf(TRAFFIC));
    const write = (line: Uint8Array): void => {
      this.trafficLines++;
      traffic.write(line);
    };
    this.recording = new Recording({ write, flush: () => traffic.flush(), end: () => traffic.end() });
  }

  get hasEnded(): boolean {
    return this.log === undefined;
  }

  begin(user: string | undefined): void {
    this.startedAt = now();
    if (user) this.observe({ type: "identity", user });
    this.observe({ type: "container", startedAt: this.startedAt });
    this.observe({ type: "coverage", of: "log", fromStart: true }, OUTPUT);
  }

  /** A piece of an unfinished line is no whole record, and the diagnosis holds many lines at once, so only its start is kept. */
  output(text: Buffer, isPiece: boolean): void {
    const isLong = isPiece && text.length > LONGEST_PIECE_BYTES;
    const lines = isLong ? Buffer.concat([text.subarray(0, LONGEST_PIECE_BYTES), Buffer.from("\n")]) : text;
    this.log?.write(lines);
    for (let at = lines.indexOf("\n"); at >= 0; at = lines.indexOf("\n", at + 1)) this.outputLines++;
  }

  /** Brings the evidence up to this moment. */
  async flush(): Promise<void> {
    await this.recording.tick();
    this.log?.flush();
    this.observeNow();
  }

  /** A command with no `exitCode` is about to be stopped, and what it does from then on is not evidence. */
  async end(exitCode: number | undefined): Promise<void> {
    if (exitCode !== undefined) {
      const reason = exitCode === 0 ? "Completed" : "Error";
      this.observe({ type: "container", startedAt: this.startedAt, finishedAt: now(), exitCode, reason });
    }
    await this.recording.seal(exitCode);
    this.log?.end();
    this.log = undefined;
    this.observeNow();
  }

  /** Says why there is no traffic, or not all of it. */
  explainMissingTraffic({ verdict, runs }: Report, turnedAway: number, linkFailure: Error | undefined): void {
    const isStuckBeforeAny = verdict === "broken" && runs.at(-1)?.dump?.informers === 0;
    const gap = { type: "gap", what: TRAFFIC } as const;
    if (linkFailure) {
      // The link has recovered, and the recording shows what became of the requests that were sent again.
      const why = `some did not get through, by no fault of the command's: ${linkFailure.message}`;
      this.observe({ ...gap, why, harmless: true });
    }
    if (turnedAway > 0) {
      this.observe({
        ...gap,
        why: `the proxy turned away ${turnedAway} of the command's requests, which did not carry this run's token`,
        remedy: "Let the command sign in as $KUBECONFIG says, and choose the account with --as.",
      });
    } else if (this.recording.requests === 0 && !isStuckBeforeAny) this.observe({ ...gap, ...UNUSED_PROXY });
  }

  observe(observation: Observation, source = "run"): void {
    this.sink.observe(this.originOf(source), observation);
  }

  private originOf(source: string): Origin {
    return { source, ...this.life };
  }

  private observeNow(): void {
    // A program that goes past the proxy may run any number of informers unseen.
    if (!this.trafficCovered && this.recording.requests > 0) {
      this.trafficCovered = true;
      this.observe({ type: "coverage", of: "traffic", fromStart: true }, TRAFFIC);
    }
    this.observe({ type: "now", time: now() });
  }
}
