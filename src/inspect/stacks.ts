import type { GoroutineGroup, SnapshotFrame } from "../model/snapshot.js";
import type { Call } from "./image/sites.js";
import { attempt, OutOfBudget } from "./memory/memory.js";
import type { Goroutine } from "./runtime/goroutines.js";
import type { Runtime } from "./runtime/runtime.js";
import { isShown, shownCalls } from "./runtime/stack.js";

const MOST_CHARACTERS = 1_500_000;
const CHARACTERS_PER_RECORD = 100;
const MINUTE_NS = 60e9;
const LONGEST_UPTIME_NS = 1e18;
const RUNTIMES_OWN = /^runtime\.(?!main$|corostart$)/;

/** `since` is infinite where the runtime has not noted the wait. */
export type Group = Omit<GoroutineGroup, "minutes"> & { since: number };

/** The goroutines that pprof would show, with those that are alike counted together. */
export class StackGroups {
  readonly frames: SnapshotFrame[] = [];
  private readonly frameIndexes = new Map<string, number>();
  private readonly groupsByKey = new Map<string, Group>();
  private characters = 0;
  /** By the monotonic clock. Bun's starts at zero, and then the latest wait that the runtime noted stands in. */
  private now = Number(process.hrtime.bigint());

  constructor(private readonly runtime: Runtime) {}

  get groups(): GoroutineGroup[] {
    return this.sorted().map(({ since, ...group }) => ({
      ...group,
      minutes: Math.max(0, Math.floor((this.now - since) / MINUTE_NS)),
    }));
  }

  /** Its index in `groups`, once every goroutine has been added. */
  numberOf(group: Group): number {
    return this.sorted().indexOf(group);
  }

  /** Undefined for one of the runtime's own. */
  add(goroutine: Goroutine): Group | undefined {
    const { id, status, waitReason, waitSince, startPc } = goroutine;
    const isTimed = waitSince > 0 && waitSince < LONGEST_UPTIME_NS && (status === "waiting" || status === "syscall");
    if (isTimed) this.now = Math.max(this.now, waitSince);
    if (RUNTIMES_OWN.test(attempt(() => this.runtime.image.sites.at(startPc).name) ?? "")) return undefined;

    const since = isTimed ? waitSince : Number.POSITIVE_INFINITY;
    const state = (status === "waiting" && this.runtime.waitReasons[waitReason]) || status;
    const creator = attempt(() => this.creatorOf(goroutine));
    const stack = shownCalls(goroutine.stack?.frames ?? []).map((call) => this.indexOf(call));
    const key = `${state} ${creator} ${stack}`;
    const group = this.groupsByKey.get(key) ?? { id, count: 0, state, since, stack, creator };
    if (group.count === 0) this.spend(key);
    this.groupsByKey.set(key, group);
    group.count++;
    if (since < group.since || (since === group.since && id < group.id)) Object.assign(group, { id, since });
    return group;
  }

  private sorted(): Group[] {
    return [...this.groupsByKey.values()].sort((a, b) => a.id - b.id);
  }

  /** Go gives the line of the `go` statement, but names the function into which that was inlined. */
  private creatorOf({ id, creatorPc }: Goroutine): number | undefined {
    const { calls } = this.runtime.image.sites.at(creatorPc);
    const [innermost, outermost] = [calls[0], calls.at(-1)];
    if (id === 1 || !innermost || !outermost || !isShown(outermost.function)) return undefined;
    return this.indexOf({ ...innermost, function: outermost.function });
  }

  /** Its index in `frames`. */
  indexOf({ function: name, file, line }: Call): number {
    const key = `${name} ${file}:${line}`;
    let index = this.frameIndexes.get(key);
    if (index === undefined) {
      this.spend(key);
      index = this.frames.push({ function: name, file, line }) - 1;
      this.frameIndexes.set(key, index);
    }
    return index;
  }

  private spend(text: string): void {
    this.characters += text.length + CHARACTERS_PER_RECORD;
    if (this.characters > MOST_CHARACTERS) throw new OutOfBudget();
  }
}
