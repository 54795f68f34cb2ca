import type { DumpSummary, GoroutineSummary } from "../../model/dump.js";
import type { CodeLine } from "../../model/memory.js";
import type { GoroutineGroup, Snapshot } from "../../model/snapshot.js";
import { type DumpedGoroutine, type Frame, shortName } from "../dumps/goroutine.js";
import { describeGoroutine, Summariser } from "../dumps/summary.js";

/** A snapshot's stacks, read as those of a goroutine dump are. */
export class Stacks {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly line: number,
  ) {}

  summary(): DumpSummary | undefined {
    const { goroutines, incomplete } = this.snapshot;
    const summariser = new Summariser();
    for (const group of goroutines) summariser.add(this.goroutineOf(group));
    // A goroutine that was on a processor shows no stack, and could be any that seems to be missing.
    const isCut = incomplete.includes("goroutines") || goroutines.some(({ stack }) => stack.length === 0);
    return summariser.finish(isCut, undefined);
  }

  worker(index: number | undefined): GoroutineSummary | undefined {
    const group = this.snapshot.goroutines[index ?? -1];
    return group?.stack.length ? describeGoroutine(this.goroutineOf(group), "busy-worker") : undefined;
  }

  /** The innermost of these frames. */
  codeLine(stack: number[] | undefined): CodeLine | undefined {
    const frame = this.frameAt(stack?.[0]);
    return frame && { function: shortName(frame), location: frame.location };
  }

  private goroutineOf({ stack, creator, ...group }: GoroutineGroup): DumpedGoroutine {
    return { ...group, frames: stack.flatMap((index) => this.frameAt(index) ?? []), creator: this.frameAt(creator) };
  }

  private frameAt(index: number | undefined): Required<Frame> | undefined {
    const frame = this.snapshot.frames[index ?? -1];
    return frame && { name: frame.function, location: `${frame.file}:${frame.line}`, line: this.line };
  }
}
