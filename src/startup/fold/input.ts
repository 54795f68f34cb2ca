import type { Origin } from "../../model/evidence.js";
import type { Fact } from "../../model/facts.js";
import { SECOND } from "../../util/time.js";
import { ClockAligner } from "./clock.js";
import { identityOf } from "./key.js";
import { Segment } from "./segment.js";

/** Of a long crash loop, the first run and the latest ones are kept. */
const KEPT_RUNS = 8;
// One program can start two managers, but a restart takes longer than that.
const QUICKEST_RESTART = 2 * SECOND;
const INTERLEAVED_WITHIN = 20 * SECOND;

function opensAStart({ statement, kind }: Fact): boolean {
  switch (statement.type) {
    case "lifecycle":
      return statement.event === "boot";
    case "controller":
      return statement.event === "source";
    case "wait":
      return statement.event === "began";
    case "informer":
      return statement.event === "started" && kind === "log";
    default:
      return false;
  }
}

function isGone(ending: Fact | undefined): boolean {
  return ending?.statement.type === "death" && ["panic", "fatal", "exit-status"].includes(ending.statement.how);
}

/** False also where the two cannot be compared. */
function isWithin(a: Fact, b: Fact, micros: number): boolean {
  if (a.time === undefined || b.time === undefined || !a.floating !== !b.floating) return false;
  return Math.abs(a.time - b.time) < micros;
}

/** The facts of one process in one input, cut into segments wherever the process restarted. */
export class FoldedInput {
  readonly segments: Segment[] = [];
  readonly clock = new ClockAligner();
  omittedRuns = 0;
  private current: Segment;
  private markers = new Map<string, Fact>();
  private ending: Fact | undefined;
  private lastWithPid: Fact | undefined;
  private lastOfFormerPid: Fact | undefined;
  private pidsInterleave = false;

  constructor(readonly origin: Origin) {
    this.current = new Segment(origin.source, false);
    this.segments.push(this.current);
  }

  add(fact: Fact): void {
    const { statement } = fact;
    this.clock.observe(fact);
    // A dump is handed over only once lines after it have shown its end, and those may be the next run's.
    const previous = this.segments.at(-2);
    if (statement.type === "dump" && previous && (fact.order ?? fact.line) < this.current.firstTurn) {
      previous.add({ ...fact, time: undefined }, identityOf(statement));
      return;
    }
    if (this.changesPid(fact) || this.beginsAgain(fact)) this.restart(fact);
    this.current.add(fact, identityOf(statement));
    this.current.pid ??= fact.pid;
    if (statement.type === "death" && statement.how !== "observed-panic" && !isGone(this.ending)) this.ending = fact;
    if (statement.type !== "lifecycle") return;
    if (statement.event === "boot") this.markers.set(statement.marker ?? "", fact);
    if (statement.event === "quit" || (statement.event === "shutdown" && !isGone(this.ending))) this.ending = fact;
  }

  /** A program that runs helpers, or several programs in one log, show ids that come back. */
  private changesPid(fact: Fact): boolean {
    if (fact.pid === undefined || this.pidsInterleave) return false;
    const last = this.lastWithPid;
    this.lastWithPid = fact;
    if (!last || last.pid === fact.pid) return false;
    const former = this.lastOfFormerPid;
    this.lastOfFormerPid = last;
    this.pidsInterleave = former?.pid === fact.pid && isWithin(former, fact, INTERLEAVED_WITHIN);
    return !this.pidsInterleave && this.current.pid !== undefined;
  }

  private beginsAgain(fact: Fact): boolean {
    const { statement } = fact;
    if (statement.type === "lifecycle" && statement.event === "restart") return true;
    const { ending } = this;
    // Whatever is logged later than a moment after the process was gone is another's.
    if (
      ending &&
      isGone(ending) &&
      fact.kind !== "dump" &&
      isWithin(ending, fact, Infinity) &&
      !isWithin(ending, fact, SECOND)
    )
      return true;
    if (!opensAStart(fact)) return false;
    // Goroutines that were already starting still log just after a shutdown begins.
    if (ending && (isGone(ending) || !isWithin(ending, fact, SECOND))) return true;
    const earlier = statement.type === "lifecycle" ? this.markers.get(statement.marker ?? "") : undefined;
    return earlier !== undefined && !isWithin(earlier, fact, QUICKEST_RESTART);
  }

  private restart(first: Fact): void {
    this.current = new Segment(this.origin.source, true, first.order ?? first.line);
    this.markers = new Map();
    this.ending = undefined;
    this.segments.push(this.current);
    if (this.segments.length > KEPT_RUNS) {
      this.segments.splice(1, 1);
      this.omittedRuns++;
    }
  }
}
