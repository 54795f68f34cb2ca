import { formatOf, Header, startsRecord } from "../../logs/formats/header.js";
import { MAX_LINE_BYTES } from "../limits.js";
import type { Row } from "../row.js";
import { isFrameLocation } from "../shapes.js";
import { Stage } from "../stage.js";

const OPENER = "=<";
/** After any other line of a stack, an exception begins a record of its own. Python names its exception last, under `    g()`. */
const AWAITS_EXCEPTION = /:$|^\s{1,16}(?!\s|at |\.\.\. \d)/;
const CLOSER = /^ ?>(?= |$)/;

/**
 * Keeps the further lines of a record inside it, escaped as in a quoted value, so that none is read as a record of its
 * own. klog's `key=<`, indented lines and ` >` become the quoted value that klog prints for a single line.
 */
export class Continuations extends Stage {
  private record: Row | undefined;
  private value: "none" | "empty" | "begun" = "none";
  /** The line that was last added to the record. */
  private added: string | undefined;
  private continuedBy: RegExp | undefined;
  /** The prefilter left out the record that the coming indented lines belong to. */
  private lacksRecord = false;

  push(row: Row): void {
    this.take(row);
    const frames = row.furtherFrames;
    if (!frames) return;
    if (this.record && this.added === row.text && this.value === "none") {
      if (this.record.text.length < MAX_LINE_BYTES) this.record.text += escapedFrames(frames);
    } else {
      for (const [index, text] of frames.split("\n").entries())
        if (index > 0) this.take({ text, raw: text, number: row.number + index });
    }
  }

  private take(row: Row): void {
    const { record } = this;
    const { text } = row;
    if (row.followsOmission || this.lacksRecord) this.lacksRecord = /^\s/.test(text);
    if (this.lacksRecord) return;
    if (record && this.value !== "none" && CLOSER.test(text)) this.extend(record, `"${text.replace(CLOSER, "")}`);
    else if (record && this.value === "none" && this.added !== undefined && text === "") return;
    else if (record && this.continues(record, text)) {
      const line = escaped(text.trimStart());
      if (record.text.length < MAX_LINE_BYTES) record.text += this.value === "empty" ? line : `\\n${line}`;
      if (this.value === "empty") this.value = "begun";
      this.added = text;
    } else {
      this.release(true);
      row.text = "";
      this.extend(row, text);
    }
  }

  protected override release(isEnd: boolean): void {
    const { record } = this;
    if (!record || (this.value !== "none" && !isEnd)) return;
    if (this.value !== "none") record.text += '"';
    this.record = undefined;
    this.next.push(record);
  }

  private continues(record: Row, text: string): boolean {
    if (this.value !== "none") return /^\s/.test(text);
    // The program may log between the two lines of a frame while it is dumped.
    const continuedBy = startsRecord(text) || isFrameLocation(text) ? undefined : this.continuationOf(record);
    if (!continuedBy || (this.added !== undefined && formatOf(text) && !AWAITS_EXCEPTION.test(this.added)))
      return false;
    // People paste other output under a log, so spaces count only after a lead-in, or before a forged header.
    const isLedIn = this.added !== undefined || /[:[{]$/.test(record.text.slice(-1));
    return continuedBy.test(text) || (text.startsWith("  ") && (isLedIn || Header.of(text) !== undefined));
  }

  /** It is looked up once, since reading a record that has grown would copy it for every line. */
  private continuationOf(record: Row): RegExp | undefined {
    if (this.added === undefined) this.continuedBy = formatOf(record.text)?.continuedBy;
    return this.continuedBy;
  }

  private extend(record: Row, ending: string): void {
    this.value = ending.endsWith(OPENER) ? "empty" : "none";
    record.text += this.value === "empty" ? `${ending.slice(0, -1)}"` : ending;
    this.record = record;
    this.added = undefined;
  }
}

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

function escapedFrames(frames: string): string {
  const isPlain = !frames.includes('"') && !frames.includes("\\");
  return isPlain ? frames.replaceAll("\n\t", "\\n") : escaped(frames.replaceAll("\n\t", "\n"));
}
