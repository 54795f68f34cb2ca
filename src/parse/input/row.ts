import type { Micros, Observation, Origin } from "../../model/evidence.js";
import type { LineReader } from "../line.js";

export interface FramingOptions {
  origin: Origin;
  /** Case-sensitive literals; every line that matters holds one, or lies near one that does. */
  keywords: readonly string[];
  /** Literals of which only the first line in each process matters. None may hold a character that JSON escapes. */
  firstHitKeywords?: readonly string[];
  /** Called once for each process in the input. */
  reader(origin: Origin): LineReader;
  observe(origin: Origin, observation: Observation): void;
}

/** A pod's container, or under `name` anything else: a systemd unit, a Compose service, a log stream. */
export type ProcessName = Partial<Record<"namespace" | "pod" | "container" | "name", string>>;

/** What the wrappers around a line said about it. */
export interface Wrapping {
  time?: Micros;
  /** Orders lines whose time has no year. */
  floatingTime?: Micros;
  process?: ProcessName;
  /** Where no process is named: words that may tell one from another. */
  place?: string;
  /** How many wrappers were taken off. */
  depth?: number;
  /** The runtime split a long line here. Docker shows that only by a missing newline, which shippers also drop. */
  partial?: "yes" | "maybe";
  /** stdout or stderr, whose split lines may alternate. */
  channel?: string;
}

/** What was inside one wrapper, and what the wrapper said about it. */
export interface Unwrapped extends Wrapping {
  text: string;
}

/** A line on its way from the input to a reader. */
export interface Row {
  text: string;
  number: number;
  /** The line as the input has it, but for a box around it. */
  raw: string;
  /** The prefilter left out the lines of its process just before it. */
  followsOmission?: boolean;
  /** It reaches the edge of the box that it was drawn in. */
  fillsBox?: boolean;
  /** It is made of several rows of a screen. */
  isJoined?: boolean;
  wrapping?: Wrapping;
  /** Where it is a Java frame: the frames below it, each after its newline. They need none of the stages. */
  furtherFrames?: string;
  /** In place of `text`: part of a line that is too long to hold. */
  piece?: Uint8Array;
}

/** What the later stages have learned about an input, by which the prefilter decides what it may skip. */
export interface Hints {
  /** How many pretty-printed JSON documents are open. None of their lines may be skipped. */
  openDocuments: number;
  /** Raw lines do not show their keywords or their process, as in a folded log or a CSV table. */
  needsEveryLine: boolean;
  /** Which words of a raw line name its process, where several are interleaved. */
  nameColumns?: Columns;
}

/** The words of a line from `first` to `last`, counted from 0 and separated by spaces. */
export interface Columns {
  first: number;
  last: number;
}
