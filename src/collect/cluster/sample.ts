import type { EvidenceSink, Observation } from "../../model/evidence.js";
import type { Report } from "../../model/report.js";
import { describeError } from "../../util/errors.js";
import { Sampler } from "../live/sampler.js";
import { Scratch } from "../live/scratch.js";
import { ContainerWatch } from "./container-watch.js";
import type { LogBounds } from "./instance-log.js";
import { Notes } from "./notes.js";
import { PodFeed, type PodFeedOptions } from "./pod-feed.js";
import type { PodMemory } from "./pod-memory.js";
import { type PodContainer, processOf } from "./pods.js";
import type { Session } from "./session.js";

const BOUNDS: LogBounds = { bytes: 1024 * 1024, lastLines: 2000 };

/** A quick look at a container: its status, and the start and the end of its logs. */
export interface Sample extends PodContainer {
  report: Report;
  isController: boolean;
  /** Why the log could not be read. */
  failure?: string;
  /** Why no port could be forwarded. */
  pagesRefused?: string;
  /** Adds the debug pages on the ports that the container or its log names. Those that are missing are no gap. */
  withPages(): Promise<Sample>;
  /** Adds what its memory shows, by a way that can look again. A failure is a gap. */
  withMemory(memory: PodMemory): Promise<Sample>;
  /** Hands the same evidence to another sink. */
  replay(sink: EvidenceSink): void;
}

/** `known` is what the cluster has said of the container already. */
export async function takeSample(
  session: Session,
  podContainer: PodContainer,
  known: readonly Observation[] = [],
): Promise<Sample> {
  const scratch = new Scratch(session.scratch());
  const notes = new Notes(session.api, scratch, processOf(podContainer));
  const watch = new ContainerWatch(session.api, notes, podContainer, BOUNDS);
  for (const observation of known) notes.observe("cluster", observation);
  await watch.poll({ trustStatus: true });
  watch.end();

  const own = { ...session, sink: scratch, advisor: scratch.advisor, history: undefined, progress(): void {} };
  let pagesRefused: string | undefined;

  function judged(): Sample {
    const report = scratch.advisor.report();
    return {
      ...watch.podContainer,
      report,
      isController: report.processes.some((process) => process.isController),
      failure: watch.logError ? describeError(watch.logError) : undefined,
      pagesRefused,
      withPages: () => sampled({}),
      withMemory: (podMemory) => sampled({ podMemory, pages: [] }),
      replay: (sink) => scratch.replay(sink),
    };
  }
  async function sampled(options: Partial<PodFeedOptions>): Promise<Sample> {
    const feed = new PodFeed(own, notes, watch, { ports: {}, direct: [], access: {}, ...options });
    const sampler = new Sampler(own, feed);
    await sampler.search();
    await sampler.settle({ patienceMs: 0 });
    if (sampler.memoryGap) notes.observe("cluster", sampler.memoryGap);
    pagesRefused ??= sampler.pages.allMisses.find(({ barred }) => barred)?.why;
    return judged();
  }
  return judged();
}
