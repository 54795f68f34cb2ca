import type { HeldKey, InspectedQueue } from "../../model/memory.js";
import type { KeyInProcess, QueueSnapshot } from "../../model/snapshot.js";
import { distinct } from "../../util/known.js";
import type { Stacks } from "./goroutines.js";

export function inspectedQueue(queue: QueueSnapshot, stacks: Stacks): InspectedQueue {
  const { name, controller, depth, backingOff, inProcess, busyWorkers, lookup } = queue;
  // Where all busy workers have one stack, it does not matter which has which key.
  const [only, ...others] = distinct(busyWorkers ?? []);
  const heldKey = ({
    key,
    ageMs,
    seenForMs,
    goroutine = others.length === 0 ? only : undefined,
  }: KeyInProcess): HeldKey => {
    const worker = stacks.worker(goroutine);
    const seconds = ageMs === undefined ? Math.max(seenForMs / 1000, 60 * (worker?.minutes ?? 0)) : ageMs / 1000;
    return { key, seconds, isTimed: ageMs !== undefined, worker };
  };
  const { inProcess: asked, ...place } = lookup ?? { waiting: false };
  return {
    name: controller ?? name,
    depth,
    backingOff,
    freeWorkers: freeWorkersOf(queue),
    held: inProcess.map(heldKey).sort((a, b) => b.seconds - a.seconds),
    lookup: lookup && { ...place, held: asked && heldKey(asked) },
  };
}

function freeWorkersOf({ idleWorkers, maxWorkers, inProcess }: QueueSnapshot): number | undefined {
  return idleWorkers ?? (maxWorkers === undefined ? undefined : Math.max(0, maxWorkers - inProcess.length));
}
