import type { ByteSink, EvidenceSink, Observation } from "../../model/evidence.js";
import { LF } from "../../util/bytes.js";
import { counted } from "../../util/words.js";
import type { InputFolder } from "../inputs/input.js";
import { type Arrival, fromFormat1, type SavedInput } from "./format.js";
import { readJournal, readManifest, readSaved } from "./read.js";

/** Hands a saved folder to the sink in the order in which it was collected, and says what is missing from it. */
export async function replaySaved(folder: InputFolder, sink: EvidenceSink): Promise<void> {
  const { inputs: saved, formatVersion } = await readManifest(folder);
  const inputs = new Map(saved.map((input) => [input.file, new Replay(folder, input, sink)]));
  const { entries, isCut } = await readJournal(folder);
  for (const entry of entries) {
    if ("file" in entry) await inputs.get(entry.file)?.advance(entry);
    else sink.observe(entry.origin, formatVersion === 1 ? fromFormat1(entry.observation) : entry.observation);
  }
  const unfinished = [...inputs.values()].filter(({ ended }) => !ended);
  for (const input of unfinished) await input.advance({ lines: 0, next: "end" });
  const affected = isCut ? saved : unfinished.map((input) => input.saved);
  const gap = incomplete(folder, "its record stops early, so the saving or the copying was cut short", true);
  for (const { origin } of affected) sink.observe(origin, gap);
  if (isCut && saved.length === 0) sink.observe({ source: folder.name }, gap);
}

function incomplete(folder: InputFolder, why: string, undermines: boolean): Observation {
  return {
    type: "gap",
    what: `part of ${folder.name}`,
    why: `the saved evidence is incomplete: ${why}`,
    undermines,
  };
}

class Replay {
  ended = false;
  private input: ByteSink | undefined;
  private unread: Uint8Array = new Uint8Array();
  private missingLines = 0;
  /** Lines may be taken out by hand before the folder is shared. That leaves whole lines, and a cut does not. */
  private looksCut = false;

  constructor(
    private readonly folder: InputFolder,
    readonly saved: SavedInput,
    private readonly sink: EvidenceSink,
  ) {}

  async advance({ lines, next }: Omit<Arrival, "file">): Promise<void> {
    if (this.ended) return;
    this.input ??= await this.open();
    this.ended = next === "end";
    const whole = this.lengthOfLines(lines);
    const length = this.ended ? this.unread.length : whole;
    if (length > 0) this.input.write(this.unread.subarray(0, length));
    this.unread = this.ended ? new Uint8Array() : this.unread.subarray(length);
    if (next) this.input[next]();
    if (!this.ended || this.missingLines === 0) return;
    const why = `${this.saved.file} lacks ${counted(this.missingLines, "line")}`;
    this.sink.observe(this.saved.origin, incomplete(this.folder, why, this.looksCut));
  }

  private async open(): Promise<ByteSink> {
    this.unread = await readSaved(this.folder, this.saved.file);
    this.looksCut = this.unread.at(-1) !== LF;
    return this.sink.open(this.saved.origin);
  }

  private lengthOfLines(lines: number): number {
    let length = 0;
    let found = 0;
    for (; found < lines && this.unread.includes(LF, length); found++) {
      length = this.unread.indexOf(LF, length) + 1;
    }
    this.missingLines += lines - found;
    return length;
  }
}
