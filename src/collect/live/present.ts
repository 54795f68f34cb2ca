import type { Origin } from "../../model/evidence.js";
import type { Collection } from "../advisor.js";

export const THE_PRESENT = "the present state";

/** Notes that the evidence may be out of date. That takes a good verdict away, and leaves a fault as certain as it is. */
export function notePresentUnknown({ sink }: Collection, origin: Origin, why: string): void {
  sink.observe(origin, { type: "gap", what: THE_PRESENT, why });
}
