import { parseInspection, SNAPSHOT_MARKER } from "../../inspect/format.js";
import type { Statement } from "../../model/facts.js";
import type { Snapshot, SnapshotPart } from "../../model/snapshot.js";
import type { EmitFact, Line } from "../line.js";
import { Stacks } from "./goroutines.js";
import { inspectedInformers } from "./informers.js";
import { inspectedQueue } from "./queues.js";

export const SNAPSHOT_KEYWORDS = [SNAPSHOT_MARKER];

const PARTS: SnapshotPart[] = ["goroutines", "informers", "controllers", "watches", "queues", "electors"];
const WHAT = "a snapshot of the process's memory";

/** Says whether the line was a snapshot of a process's memory. */
export function readSnapshot({ text, number, order }: Line, emit: EmitFact): boolean {
  if (!text.startsWith(`{${SNAPSHOT_MARKER}`)) return false;
  const inspection = parseInspection(text);
  const time = inspection && "time" in inspection ? inspection.time : undefined;
  const say = (statement: Statement, text = ""): void =>
    emit({ statement, text, time, line: number, order, kind: "snapshot" });
  if (!inspection) {
    say(gap(WHAT, "it is damaged, or from a later release"));
    return true;
  }
  const { stopped, residentBytes, memoryLimitBytes } = inspection;
  say({ type: "process-state", stopped, residentBytes, memoryLimitBytes });
  if ("refused" in inspection) {
    // One that tells of a stopped process is handed on for that alone, and its collector has told the gap.
    if (!stopped) say(gap(WHAT, `none was taken (${inspection.refused})`));
    return true;
  }
  for (const statement of statementsOf(inspection, new Stacks(inspection, number))) {
    say(statement, `read from the process's memory (${inspection.goVersion})`);
  }
  return true;
}

function* statementsOf(snapshot: Snapshot, stacks: Stacks): Generator<Statement> {
  const { time, libraries, controllers, queues = [], electors = [], memoryProfile, incomplete } = snapshot;
  if (libraries.clientGo) yield { type: "version", library: "client-go", version: libraries.clientGo };
  if (libraries.controllerRuntime) {
    yield { type: "version", library: "controller-runtime", version: libraries.controllerRuntime };
  }
  const summary = stacks.summary();
  if (summary) yield { type: "dump", summary };
  yield {
    type: "snapshot",
    time,
    informers: inspectedInformers(snapshot, stacks),
    controllers,
    queues: queues.map((queue) => inspectedQueue(queue, stacks)),
    electors,
    memoryProfile,
    incomplete,
    whole: PARTS.filter((part) => snapshot[part] !== undefined && !incomplete.includes(part)),
  };
}

function gap(what: string, why: string): Statement {
  return { type: "observation", observation: { type: "gap", what, why } };
}
