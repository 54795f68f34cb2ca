import type { HeldKey } from "../../model/memory.js";
import { joined } from "../../util/words.js";
import { codeAt, inSeconds } from "./phrases.js";

/** "in main.fetchSources (fetch.go:88) for 4m" */
export function whereHeld({ worker, seconds, isTimed }: HeldKey): string {
  const where = worker?.function ? `in ${codeAt(worker)}` : "busy";
  return joined([where, "for", !isTimed && "at least", inSeconds(seconds)], " ");
}
