import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

declare const Bun: { gc(now: boolean): void } | undefined;

let collect: (() => void) | undefined;

/** On a machine with much memory, both runtimes let garbage grow to several times what is alive before they free it. */
export function collectGarbage(): void {
  collect ??= typeof Bun === "undefined" ? nodeCollector() : (): void => Bun.gc(true);
  collect();
}

/** V8 would let the heap grow to four times what is alive between two collections. */
export function limitHeapGrowth(): void {
  if (typeof Bun === "undefined") setFlagsFromString("--heap-growing-percent=50");
}

function nodeCollector(): () => void {
  setFlagsFromString("--expose-gc");
  return runInNewContext("gc");
}
