import { readlinkSync } from "node:fs";
import { UserError } from "../../util/errors.js";
import type { Collection } from "../advisor.js";
import type { AskedObject } from "../cluster/why/object.js";
import { LocalMemory } from "../process/local-memory.js";
import { type Endpoint, PAGES } from "../url/pages.js";
import { Sampler } from "./sampler.js";
import { NotYetError } from "./until-healthy.js";

interface Options {
  endpoints: readonly Endpoint[];
  /** A process of this machine: the controller, or one that started it. */
  pid?: number;
  signal: AbortSignal;
  /** Whether a report is worth making even if nothing answers. */
  hasOtherEvidence: boolean;
  object?: AskedObject;
  /** Puts the diagnosis's open questions to a cluster, where the user has named one. */
  ask?(): Promise<void>;
}

/** Collects the debug pages and the memory of one process that is in no pod. Says so if it has ended. */
export async function collectWithoutPod(collection: Collection, options: Options): Promise<string | undefined> {
  const { sink, advisor, progress } = collection;
  const { endpoints, pid, signal, hasOtherEvidence, object, ask } = options;
  const pidName = pid === undefined ? undefined : `pid ${pid}`;
  const source = [pidName ?? [], ...endpoints.map(({ name }) => name)].flat().join(", ");
  // A log that names its one pod is about the same process as the samples.
  const [logged, ...others] = advisor.report().processes;
  const life = { process: others.length === 0 && logged?.pod ? logged.id : pidName };
  for (const observation of object?.observations ?? []) sink.observe({ ...life, source: "cluster" }, observation);
  using memory = pid === undefined ? undefined : LocalMemory.below(pid, signal, object?.question);
  const pages = endpoints.length > 0 ? PAGES : [];
  const sampler = new Sampler(collection, { pages, endpoints: () => endpoints, memory, life: () => life, signal, ask });
  progress(`Reading ${source}`);
  await sampler.search();
  await sampler.settle();
  const gaps = [sampler.memoryGap ?? [], sampler.pageGaps("no --url was given")].flat();
  if (sampler.isEmpty && !hasOtherEvidence) {
    signal.throwIfAborted();
    if (pid === undefined) throw nothingServed(gaps.find((gap) => gap.remedy) ?? gaps[0]);
  }
  if (sampler.isEmpty && hasEnded(pid)) {
    const why = `there is no process ${pid} on this machine`;
    if (!hasOtherEvidence) throw new UserError(why);
    return why;
  }
  const interruption = { type: "gap", what: "the rest of the evidence", why: "interrupted" } as const;
  for (const gap of signal.aborted ? [interruption] : gaps) sink.observe({ ...life, source }, gap);
  return undefined;
}

/** One that has ended keeps its id until its parent notices, but not its program. */
export function hasEnded(pid: number | undefined): boolean {
  if (pid === undefined || process.platform !== "linux") return false;
  try {
    readlinkSync(`/proc/${pid}/exe`);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT";
  }
}

/** A program that is starting has yet to open its port, but a missing token or certificate stays missing. */
function nothingServed({ why, remedy }: { why?: string; remedy?: string } = {}): UserError {
  const message = `got no goroutines, metrics or health checks: ${why}`;
  return remedy ? new UserError(`${message}. ${remedy}`) : new NotYetError(message);
}
