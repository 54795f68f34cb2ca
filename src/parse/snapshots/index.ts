import { parseInspection, SNAPSHOT_MARKER } from "../../inspect/format.js";
import type { DumpSummary } from "../../model/dump.js";
import type { Statement } from "../../model/facts.js";
import type { Snapshot } from "../../model/snapshot.js";
import type { Frame } from "../dumps/goroutine.js";
import { Summariser } from "../dumps/summary.js";
import type { EmitFact, Line } from "../line.js";
import { inspectedInformer } from "./informers.js";

export const SNAPSHOT_KEYWORDS = [SNAPSHOT_MARKER];

/** Says whether the line was a snapshot of a process's memory. */
export function readSnapshot({ text, number, order }: Line, emit: EmitFact): boolean {
  if (!text.startsWith(`{${SNAPSHOT_MARKER}`)) return false;
  const inspection = parseInspection(text);
  const place = { line: number, order, kind: "snapshot" } as const;
  if (!inspection || "refused" in inspection) {
    const why = inspection ? `none was taken (${inspection.refused})` : "it is damaged, or from a later release";
    emit({ ...place, text: "", statement: gap("a snapshot of the process's memory", why) });
    return true;
  }
  const quote = `read from the process's memory (${inspection.goVersion})`;
  for (const statement of statementsOf(inspection, number)) {
    emit({ ...place, statement, text: quote, time: inspection.time });
  }
  return true;
}

function* statementsOf(snapshot: Snapshot, line: number): Generator<Statement> {
  const { libraries, informers, controllers, incomplete } = snapshot;
  if (libraries.clientGo) yield { type: "version", library: "client-go", version: libraries.clientGo };
  if (libraries.controllerRuntime) {
    yield { type: "version", library: "controller-runtime", version: libraries.controllerRuntime };
  }
  const summary = summarise(snapshot, line);
  if (summary) yield { type: "dump", summary };
  const whole = !incomplete.includes("informers") && !incomplete.includes("controllers");
  yield { type: "snapshot", informers: informers.map(inspectedInformer), controllers, whole };
  const why = "its memory changed while it was read, or there was too much of it";
  // Any live process changes while it is read. What a part of it shows is still so, and absence is not counted.
  for (const part of incomplete) yield gap(`all of the process's ${part}`, why, part !== "informers");
}

function summarise({ goroutines, frames, incomplete }: Snapshot, line: number): DumpSummary | undefined {
  const frameAt = (index: number | undefined): Frame | undefined => {
    const frame = frames[index ?? -1];
    return frame && { name: frame.function, location: `${frame.file}:${frame.line}`, line };
  };
  const summariser = new Summariser();
  for (const { id, count, state, minutes, stack, creator } of goroutines) {
    const calls = stack.flatMap((index) => frameAt(index) ?? []);
    summariser.add({ id, count, state, minutes, frames: calls, creator: frameAt(creator) });
  }
  // A goroutine that was on a processor shows no stack, and could be any that seems to be missing.
  const isCut = incomplete.includes("goroutines") || goroutines.some(({ stack }) => stack.length === 0);
  return summariser.finish(isCut, undefined);
}

function gap(what: string, why: string, harmless = false): Statement {
  return { type: "observation", observation: { type: "gap", what, why, harmless } };
}
