import type { Report } from "../../model/report.js";
import { UserError } from "../../util/errors.js";
import { pause } from "../../util/pause.js";
import { duration } from "../../util/words.js";
import type { Collection } from "../advisor.js";
import { MetricsHistory } from "../url/page-collector.js";
import { Scratch } from "./scratch.js";
import { watch } from "./watch.js";

/** There is nothing to look at now, but there may be soon: a workload with no pods, a port that is closed. */
export class NotYetError extends UserError {}

/**
 * Collects everything about the controller, once. An abort ends it with what it has. It gives the reason why its
 * evidence may be out of date, if there is one.
 */
export type Collector = (collection: Collection, signal: AbortSignal) => Promise<string | undefined>;

export interface Waiting {
  look: Collector;
  /** Taken when the wait has ended, in place of its last look, for what must be done no more than once. */
  closingLook?: Collector;
  /** Whether no later look can differ. */
  isOver?(): boolean;
  /** 0 waits for ever. */
  timeoutMs: number;
  interrupt: AbortSignal;
  /** Gets each look's report, and what keeps it from the present. */
  show(report: Report | undefined, obstacle: string | undefined): void;
}

const SHORTEST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 10_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const ORIGIN = { source: "--until-healthy" };

export async function lookOnce(
  look: Collector,
  collection: Collection,
  signal: AbortSignal,
): Promise<string | undefined> {
  const obstacle = await look(collection, signal);
  if (obstacle) noteOutOfDate(collection, obstacle);
  return obstacle;
}

/**
 * Looks again and again until one look is healthy. Each look is judged by itself, so that a pod that was replaced, an
 * answer that has changed or a page that was missing leaves nothing behind. Only the last one goes into the report.
 */
export async function untilHealthy(collection: Collection, waiting: Waiting): Promise<void> {
  const { closingLook, timeoutMs, interrupt } = waiting;
  const history = new MetricsHistory();
  const expiry = new AbortController();
  const timer = setTimeout(() => expiry.abort("--timeout"), Math.min(timeoutMs || LONGEST_TIMER_MS, LONGEST_TIMER_MS));
  const stop = AbortSignal.any([interrupt, expiry.signal]);
  const looks = new Looks({ ...collection, history }, waiting.look, stop);
  await watch({
    gather: () => looks.take(),
    until: ({ verdict }) => verdict === "healthy",
    show: (report) => stop.aborted || waiting.show(report, looks.failure ?? looks.obstacle),
    isOver: () => stop.aborted || waiting.isOver?.() === true,
    wait: (elapsedMs) => pause(Math.min(SHORTEST_PAUSE_MS + elapsedMs / 10, LONGEST_PAUSE_MS), stop).catch(() => {}),
  }).finally(() => clearTimeout(timer));
  const { latest, failure } = looks;
  const ending = interrupt.aborted ? "Interrupted" : `Gave up after ${duration(timeoutMs)}`;
  if (!latest) throw new UserError(`${ending.toLowerCase()}: ${failure ?? "nothing could be read in that time"}`);
  if (closingLook && !failure && !interrupt.aborted) await lookOnce(closingLook, { ...collection, history }, interrupt);
  else latest.replay(collection.sink);
  if (failure) noteOutOfDate(collection, failure);
  if (stop.aborted)
    collection.sink.observe(ORIGIN, { type: "remark", text: `${ending} while waiting for it to be healthy.` });
}

function noteOutOfDate({ sink }: Collection, why: string): void {
  sink.observe(ORIGIN, { type: "gap", what: "the present state", why });
}

class Looks {
  /** The last look that brought evidence. */
  latest: Scratch | undefined;
  /** Why that evidence may be out of date. */
  obstacle: string | undefined;
  /** Why the looks after it brought none. */
  failure: string | undefined;

  constructor(
    private readonly collection: Collection,
    private readonly look: Collector,
    private readonly stop: AbortSignal,
  ) {}

  async take(): Promise<Report | undefined> {
    const { collection, stop } = this;
    const scratch = new Scratch(collection.scratch());
    const own = { ...collection, sink: scratch, advisor: scratch.advisor };
    try {
      // A signal of its own takes the look's listeners with it.
      const obstacle = await lookOnce(this.look, own, AbortSignal.any([stop]));
      // One that was cut short is better only than none.
      if (stop.aborted && this.latest) return undefined;
      [this.latest, this.obstacle, this.failure] = [scratch, obstacle, undefined];
      return scratch.advisor.report();
    } catch (error) {
      if (stop.aborted) return undefined;
      // A wrong name or a missing right shows at the first look, and waiting does not fix it.
      const isTransient = error instanceof NotYetError || (error instanceof UserError && (this.latest || this.failure));
      if (!isTransient) throw error;
      this.failure = error.message;
      return undefined;
    }
  }
}
