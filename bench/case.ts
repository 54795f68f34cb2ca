/** One way of running the program: `command` is followed by the program's own arguments. */
export interface Build {
  name: "node" | "compiled";
  command: readonly string[];
}

export interface Bench {
  builds: readonly Build[];
  /** An empty directory, removed after the case. */
  scratch: string;
}

/** One printed row. With `atMost` or `atLeast` it has a target. Its label is its key in recorded.json. */
export interface Figure {
  label: string;
  value: number;
  unit: string;
  atMost?: number;
  atLeast?: number;
  /** What the value was worked out from. */
  detail?: string;
}

/** The default export of each case's file. A case throws if a command gives the wrong answer. */
export interface BenchCase {
  title: string;
  run(bench: Bench): Promise<Figure[]>;
}

export type Outcome = "met" | "missed, as recorded" | "WORSE";

/** A ratio moves by about a tenth from run to run. */
const NOISE = 1.2;

/** A figure that misses its target fails the run, unless it is no worse than the recorded one. */
export function outcomeOf({ value, atMost = Infinity, atLeast = -Infinity }: Figure, recorded = Number.NaN): Outcome {
  if (value <= atMost && value >= atLeast) return "met";
  const isAsRecorded = value > atMost ? value <= recorded * NOISE : value >= recorded / NOISE;
  return isAsRecorded ? "missed, as recorded" : "WORSE";
}
