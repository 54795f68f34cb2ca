import type { ByteSink, EvidenceSink, Observation } from "../../model/evidence.js";
import { counted } from "../../util/words.js";
import { type Arrival, fromFormat1, type SavedInput } from "./format.js";
import { readJournal, readManifest, readSaved } from "./read.js";

const NEWLINE = 0x0a;

/** Hands a saved directory to the sink in the order in which it was collected, and says what is missing from it. */
export function replaySaved(directory: string, sink: EvidenceSink): void {
  const { inputs: saved, formatVersion } = readManifest(directory);
  const inputs = new Map(saved.map((input) => [input.file, new Replay(directory, input, sink)]));
  const { entries, isCut } = readJournal(directory);
  for (const entry of entries) {
    if ("file" in entry) inputs.get(entry.file)?.advance(entry);
    else sink.observe(entry.origin, formatVersion === 1 ? fromFormat1(entry.observation) : entry.observation);
  }
  const unfinished = [...inputs.values()].filter(({ ended }) => !ended);
  for (const input of unfinished) input.advance({ lines: 0, next: "end" });
  const affected = isCut ? saved : unfinished.map((input) => input.saved);
  const gap = incomplete(directory, "its record stops early, so the saving or the copying was cut short", true);
  for (const { origin } of affected) sink.observe(origin, gap);
  if (isCut && saved.length === 0) sink.observe({ source: directory }, gap);
}

function incomplete(directory: string, why: string, undermines: boolean): Observation {
  return {
    type: "gap",
    what: `part of ${directory}`,
    why: `the saved evidence is incomplete: ${why}`,
    undermines,
    harmless: !undermines,
  };
}

class Replay {
  ended = false;
  private input: ByteSink | undefined;
  private unread: Buffer = Buffer.alloc(0);
  private missingLines = 0;
  /** Lines may be taken out by hand before the folder is shared. That leaves whole lines, and a cut does not. */
  private looksCut = false;

  constructor(
    private readonly directory: string,
    readonly saved: SavedInput,
    private readonly sink: EvidenceSink,
  ) {}

  advance({ lines, next }: Omit<Arrival, "file">): void {
    if (this.ended) return;
    this.input ??= this.open();
    this.ended = next === "end";
    const whole = this.lengthOfLines(lines);
    const length = this.ended ? this.unread.length : whole;
    if (length > 0) this.input.write(this.unread.subarray(0, length));
    this.unread = this.ended ? Buffer.alloc(0) : this.unread.subarray(length);
    if (next) this.input[next]();
    if (!this.ended || this.missingLines === 0) return;
    const why = `${this.saved.file} lacks ${counted(this.missingLines, "line")}`;
    this.sink.observe(this.saved.origin, incomplete(this.directory, why, this.looksCut));
  }

  private open(): ByteSink {
    this.unread = readSaved(this.directory, this.saved.file) ?? Buffer.alloc(0);
    this.looksCut = this.unread.at(-1) !== NEWLINE;
    return this.sink.open(this.saved.origin);
  }

  private lengthOfLines(lines: number): number {
    let length = 0;
    let found = 0;
    for (; found < lines && this.unread.includes(NEWLINE, length); found++) {
      length = this.unread.indexOf(NEWLINE, length) + 1;
    }
    this.missingLines += lines - found;
    return length;
  }
}
