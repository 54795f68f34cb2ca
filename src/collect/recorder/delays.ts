import { setTimeout as sleep } from "node:timers/promises";
import { stem } from "../../kube/kinds.js";
import { isOpening } from "../../kube/paths.js";
import type { ApiCall, ResourceRef } from "../../model/traffic.js";
import type { HeldList } from "../../model/trial.js";
import { duration } from "../../util/words.js";
import { now } from "./clock.js";
import type { CommandEvidence } from "./evidence.js";

const STEP_MS = 250;
/** Longer than a lease that its holder has left takes to expire. */
const LONGEST_STANDBY_MS = 60_000;

/** One `--delay`. */
export interface Delay {
  verb: "list" | "get";
  /** A resource or a Kind, with or without its group. */
  name: string;
  ms: number;
}

/** What to wait for before a request is passed on, and before its answer is. */
export interface Hold {
  request?(): Promise<void>;
  answer?(): Promise<void>;
}

/** Holds back first lists and the answers to GETs, so that a race at the start is lost every time. */
export class Delays {
  /** A replica that stands by does no work, so that time would test nothing, and does not count. */
  isStandingBy = false;
  private readonly lists: HeldList[] = [];
  private readonly heldOnce = new Set<string>();
  private readonly applied = new Set<Delay>();

  constructor(
    private readonly delays: readonly Delay[],
    private readonly evidence: CommandEvidence,
  ) {}

  /** The lists that are being held back now. */
  get held(): HeldList[] {
    return this.lists.filter(({ released }) => !released);
  }

  holdFor(call: ApiCall): Hold | undefined {
    const { ref, options } = call;
    const verb = options?.streaming ? "list" : call.verb;
    const delay = ref && this.delays.find((it) => it.verb === verb && isNamed(it.name, ref));
    if (!delay) return undefined;
    this.applied.add(delay);
    if (verb === "get") return { answer: () => sleep(delay.ms, undefined, { ref: false }) };
    // A plain read of the resource must not use up the delay that is meant for its informer.
    const key = [call.path, options?.labelSelector, options?.fieldSelector, isOpening(call)].join();
    if (this.heldOnce.has(key)) return undefined;
    this.heldOnce.add(key);
    return { request: () => this.holdList({ group: ref.group, resource: ref.resource, ms: delay.ms }) };
  }

  remarks(): string[] {
    return this.delays.map((delay) => {
      const what = delay.verb === "get" ? `each answer to a GET of ${delay.name}` : `the first list of ${delay.name}`;
      return this.applied.has(delay)
        ? `On purpose, ${what} was held back for ${duration(delay.ms)}.`
        : `Nothing was held back, since the command made no ${delay.verb} request for ${delay.name}.`;
    });
  }

  private async holdList(list: HeldList): Promise<void> {
    const tell = (): void => this.evidence.observe({ type: "trial", heldLists: structuredClone(this.lists) });
    this.lists.push(list);
    tell();
    for (let left = list.ms, spare = LONGEST_STANDBY_MS; left > 0; ) {
      const step = Math.min(STEP_MS, left);
      await sleep(step, undefined, { ref: false });
      if (this.isStandingBy && spare > 0) spare -= step;
      else left -= step;
    }
    if (this.evidence.hasEnded) return;
    list.released = { time: now(), outputLines: this.evidence.outputLines };
    tell();
  }
}

function isNamed(name: string, { resource, group }: ResourceRef): boolean {
  const [word = "", ...rest] = name.split(".");
  return stem(word) === stem(resource) && (rest.length === 0 || rest.join(".") === group);
}
