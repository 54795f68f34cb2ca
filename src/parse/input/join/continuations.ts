import { formatOf, Header, startsRecord } from "../../logs/formats/header.js";
import { MAX_LINE_BYTES } from "../limits.js";
import type { Row } from "../row.js";
import { isFrameLocation } from "../shapes.js";
import { Step } from "../step.js";

const OPENER = "=<";
/** After any other line of a stack, an exception begins a record of its own. Python names its exception last, under `    g()`. */
const AWAITS_EXCEPTION = /:$|^\s{1,16}(?!\s|at |\.\.\. \d)/;
const CLOSER = /^ ?>(?= |$)/;

/**
 * Keeps the further lines of a record inside it, escaped as in a quoted value, so that none is read as a record of its
 * own. klog's `key=<`, indented lines and ` >` become the quoted value that klog prints for a single line.
 */
export class Continuations extends Step {
  private record: Row | undefined;
  private value: "none" | "empty" | "begun" = "none";
  /** The line that was last added to the record. */
  private added: string | undefined;
  /** The prefilter left out the record that the coming indented lines belong to. */
  private lacksRecord = false;

  push(row: Row): void {
    const { record } = this;
    const { text } = row;
    if (row.followsOmission || this.lacksRecord) this.lacksRecord = /^\s/.test(text);
    if (this.lacksRecord) return;
    if (record && this.value !== "none" && CLOSER.test(text)) this.extend(record, `"${text.replace(CLOSER, "")}`);
    else if (record && this.value === "none" && this.added !== undefined && text === "") return;
    else if (record && this.continues(record, text)) {
      const line = JSON.stringify(text.trimStart()).slice(1, -1);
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
    const continuedBy = startsRecord(text) || isFrameLocation(text) ? undefined : formatOf(record.text)?.continuedBy;
    if (!continuedBy || (this.added !== undefined && formatOf(text) && !AWAITS_EXCEPTION.test(this.added)))
      return false;
    // People paste other output under a log, so spaces count only after a lead-in, or before a forged header.
    const isLedIn = this.added !== undefined || /[:[{]$/.test(record.text.slice(-1));
    return continuedBy.test(text) || (text.startsWith("  ") && (isLedIn || Header.of(text) !== undefined));
  }

  private extend(record: Row, ending: string): void {
    this.value = ending.endsWith(OPENER) ? "empty" : "none";
    record.text += this.value === "empty" ? `${ending.slice(0, -1)}"` : ending;
    this.record = record;
    this.added = undefined;
  }
}
