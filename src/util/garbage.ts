import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

declare const Bun: { gc(now: boolean): void } | undefined;

type Collector = (options?: { type: "minor" }) => void;

const LARGE_HEAP_BYTES = 32 * 1024 * 1024;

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
  // It would also let the heap grow to four times what is alive. For a small heap, that is cheaper than collecting it.
  if (getHeapStatistics().used_heap_size > LARGE_HEAP_BYTES) setFlagsFromString("--heap-growing-percent=50");
}

function nodeCollector(): Collector {
  if (!collector) setFlagsFromString("--expose-gc");
  collector ??= runInNewContext("gc") as Collector;
  return collector;
}
