import { findGoProcess } from "../../inspect/find.js";
import { Inspector } from "../../inspect/inspector.js";
import type { Observation } from "../../model/evidence.js";
import type { Inspection, Question, Snapshot } from "../../model/snapshot.js";
import type { MemorySource } from "../live/sampler.js";
import { gapOf } from "./gaps.js";
import { sourceLinesOf } from "./source-lines.js";

/** The memory of a controller on this machine. */
export class LocalMemory implements MemorySource, Disposable {
  readonly name = "memory";
  readonly repeats = true;
  latest: Inspection | undefined;
  private readonly quoted = new Set<string>();
  private inspector: Inspector | undefined;

  constructor(
    /** Gives the controller's process id, where there is one yet. */
    private readonly search: () => number | undefined,
    private readonly signal: AbortSignal,
    private readonly question?: Question,
  ) {}

  /** That process, or the Go controller that it has started. */
  static below(pid: number, signal: AbortSignal, question?: Question): LocalMemory {
    return new LocalMemory(() => findGoProcess(pid) ?? pid, signal, question);
  }

  /** A build's tools come and go before the controller does, so the search goes on until a process has informers. */
  find(): number | undefined {
    const hasInformers = this.latest && "informers" in this.latest && this.latest.informers.length > 0;
    const pid = hasInformers ? this.inspector?.pid : this.search();
    if (pid !== this.inspector?.pid) {
      this.inspector?.close();
      this.inspector = pid === undefined ? undefined : new Inspector(pid, { question: this.question });
    }
    return pid;
  }

  async read(): ReturnType<MemorySource["read"]> {
    this.find();
    const inspection = await this.inspector?.settle(this.signal);
    if (!inspection) return { snapshots: [] };
    this.latest = inspection;
    if (!("refused" in inspection)) return { snapshots: [inspection], observations: this.newSourceLines(inspection) };
    // A program in another language has nothing to read, but the kernel still says whether it is stopped.
    const gap = { ...gapOf(inspection), harmless: inspection.refused === "not-go" };
    return { snapshots: inspection.stopped ? [inspection] : [], gap };
  }

  [Symbol.dispose](): void {
    this.inspector?.close();
  }

  private newSourceLines(snapshot: Snapshot): Observation[] {
    const lines = sourceLinesOf(snapshot, process.cwd()).filter((line) => !this.quoted.has(JSON.stringify(line)));
    for (const line of lines) this.quoted.add(JSON.stringify(line));
    return lines;
  }
}
