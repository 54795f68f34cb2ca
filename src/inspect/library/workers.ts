import type { Image } from "../image/image.js";
import type { Goroutine } from "../runtime/goroutines.js";
import { heldIn, isIn } from "../runtime/roots.js";
import type { Group } from "../stacks.js";
import type { FoundQueue } from "./queues.js";

const AWAITS_KEY = /\/(?:workqueue\.\(\*Typed?\S*\)\.Get|priorityqueue\.\(\*priorityqueue\S*\)\.GetWithPriority)$/;
const TIMES_DELAYS = /\/workqueue\.\(\*delayingType\S*\)\.waitingLoop$/;
const ANYWHERE = /^/;
const MOST_KEPT_OF_A_GROUP = 100;
const MOST_KEPT_BYTES = 4 * 1024 * 1024;

/** Ties goroutines to queues, which have no link to their workers, by what the goroutines' stacks hold. */
export class Workers {
  private readonly idle: number[][] = [];
  private readonly timers: number[][] = [];
  private readonly others: { goroutine: Goroutine; group: Group }[] = [];
  private keptBytes = 0;

  constructor(private readonly image: Image) {}

  note(goroutine: Goroutine, group: Group): void {
    if (isIn(goroutine, AWAITS_KEY)) this.idle.push(heldIn(this.image, goroutine, AWAITS_KEY));
    else if (isIn(goroutine, TIMES_DELAYS)) this.timers.push(heldIn(this.image, goroutine, TIMES_DELAYS));
    else if (goroutine.stack && group.count <= MOST_KEPT_OF_A_GROUP && this.keptBytes < MOST_KEPT_BYTES) {
      this.keptBytes += goroutine.stack.bytes.length;
      this.others.push({ goroutine, group });
    }
  }

  idleOn({ core }: FoundQueue): number {
    return this.idle.filter((held) => held.includes(core.address)).length;
  }

  /** What the goroutine that times the queue's delays holds. */
  delaysOf({ layers }: FoundQueue): number[] | undefined {
    return this.timers.find((held) => held.some((word) => layers.has(word)));
  }

  /**
   * The worker that has a key in process holds that key's own pointers, and mostly the queue too, for its deferred
   * `Done`. Where none holds both, it is the only goroutine that holds the key and no other queue.
   */
  holderOf(pointers: number[], queue: FoundQueue, queues: readonly FoundQueue[]): Group | undefined {
    const [first] = pointers;
    if (first === undefined) return undefined;
    const needle = Buffer.from(BigUint64Array.of(BigInt(first)).buffer);
    const holders = this.others
      .filter(({ goroutine }) => goroutine.stack?.bytes.includes(needle))
      .map(({ goroutine, group }) => ({ id: goroutine.id, group, held: heldIn(this.image, goroutine, ANYWHERE) }))
      .filter(({ held }) => pointers.every((pointer) => held.includes(pointer)))
      // A worker is older than the goroutines that it starts.
      .sort((a, b) => a.id - b.id);
    const holds = (held: number[], { layers }: FoundQueue): boolean => held.some((word) => layers.has(word));
    const free = holders.filter(({ held }) => !queues.some((other) => holds(held, other)));
    return (holders.find(({ held }) => holds(held, queue)) ?? (free.length === 1 ? free[0] : undefined))?.group;
  }
}
