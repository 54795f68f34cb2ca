import type { Observation } from "../../model/evidence.js";
import type { Report } from "../../model/report.js";
import type { Inspection } from "../../model/snapshot.js";
import { deliverInspection, findGoProcess, gapOf, Inspector } from "../process/index.js";
import type { CommandEvidence } from "./evidence.js";
import type { Probe } from "./sampler.js";

/** Takes snapshots of the Go controller that the command is, or has started. */
export class MemoryProbe implements Probe, Disposable {
  private latest: Inspection | undefined;
  private inspector: Inspector | undefined;
  /** What the searches have come to. A command can end before the first, and a Go program between two. */
  private found: "unsought" | "nothing" | "go" = "unsought";

  constructor(
    private readonly child: { pids: number[] },
    private readonly evidence: CommandEvidence,
  ) {}

  /** A build's tools come and go before the controller does, so the search goes on until a process has informers. */
  find(): number | undefined {
    const hasInformers = this.latest && "informers" in this.latest && this.latest.informers.length > 0;
    const pid = hasInformers ? this.inspector?.pid : this.child.pids.map((one) => findGoProcess(one)).find(Boolean);
    if (this.found !== "go") this.found = pid === undefined ? "nothing" : "go";
    if (pid !== this.inspector?.pid) {
      this.inspector?.close();
      this.inspector = pid === undefined ? undefined : new Inspector(pid);
    }
    return pid;
  }

  async take(exited: AbortSignal): Promise<boolean> {
    this.find();
    const inspection = await this.inspector?.settle(exited);
    if (!inspection || exited.aborted) return false;
    this.latest = inspection;
    if ("refused" in inspection) return false;
    deliverInspection(inspection, this.evidence.sink, this.evidence.nextOrigin("memory"));
    return true;
  }

  gap({ verdict, processes }: Report): Observation | undefined {
    const { latest } = this;
    if (latest) return "refused" in latest && latest.refused !== "no-process" ? gapOf(latest) : undefined;
    if (!processes.some(({ isController }) => isController)) return undefined;
    if (process.platform !== "linux")
      return { ...gapOf({ informerDoctorSnapshot: 1, refused: "unsupported-system" }), harmless: true };
    // A controller in another language has nothing to read, which matters only where the rest leaves a doubt.
    if (this.found !== "nothing" || verdict !== "inconclusive") return undefined;
    const why = "only a Go program can be read, and none was found among the command's processes";
    return { ...gapOf({ informerDoctorSnapshot: 1, refused: "not-go" }), why, harmless: true };
  }

  [Symbol.dispose](): void {
    this.inspector?.close();
  }
}
