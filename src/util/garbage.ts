import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

declare const Bun: { gc(now: boolean): void } | undefined;

type Collector = (options?: { type: "minor" }) => void;

/** How much the heap may grow between two full collections. */
const HEAP_ROOM_BYTES = 32 * 1024 * 1024;

let collector: Collector | undefined;

/** On a machine with much memory, both runtimes let garbage grow to several times what is alive before they free it. */
export function collectGarbage(): void {
  if (typeof Bun === "undefined") nodeCollector()();
  else Bun.gc(true);
}

/**
 * To be called every few megabytes of a large input. V8 would wait for 32 MB of used chunks and then collect the whole
 * heap, where a minor collection frees them in under a millisecond.
 */
export function freeUsedChunks(): void {
  if (typeof Bun !== "undefined") return;
  nodeCollector()({ type: "minor" });
  // Its own choice lets a large heap grow to four times what is alive, and collects a small one all the time.
  const percent = Math.max(50, Math.round((100 * HEAP_ROOM_BYTES) / getHeapStatistics().used_heap_size));
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

function nodeCollector(): Collector {
  if (!collector) setFlagsFromString("--expose-gc");
  collector ??= runInNewContext("gc") as Collector;
  return collector;
}
