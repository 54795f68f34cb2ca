import type { Micros, Origin } from "../model/evidence.js";
import type { Fact } from "../model/facts.js";

/** One record as the program wrote it: decoded, with any wrapping taken off and any broken rows joined. */
export interface Line {
  text: string;
  /** 1-based, of the record's first line in the input. */
  number: number;
  /** Rises from one record to the next, which `number` does not in a newest-first export. */
  order?: number;
  /** The time that the wrapping gave it. */
  time?: Micros;
}

/** Reads the lines of one process in one input, oldest first. */
export interface LineReader {
  read(line: Line): void;
  /** For live streams: hands on what is complete so far. */
  flush(): void;
  end(): void;
}

/** `origin` adds to that of the input, for inputs that hold several processes. */
export type EmitFact = (fact: Fact, origin?: Partial<Origin>) => void;
