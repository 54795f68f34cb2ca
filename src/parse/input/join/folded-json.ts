import { parseJson } from "../../../util/json.js";
import type { Hints, Row } from "../row.js";
import { startsAlike } from "../shapes.js";
import { Stage } from "../stage.js";

const NARROWEST = 40;
const MOST_CHARS = 256 * 1024;
/** A tool that counts bytes or columns leaves a row with wide characters shorter by a few. */
const SLACK = 8;

/**
 * Joins a JSON record that `fold` or a screen broke into rows of one length. A row may then look like anything, so this
 * comes before the stages that go by looks. The rows are joined only if the result parses.
 */
export class FoldedJson extends Stage {
  private rows: Row[] = [];
  private text = "";

  constructor(private readonly hints: Hints) {
    super();
  }

  push(row: Row): void {
    const [first] = this.rows;
    if (first && !this.mayContinue(first, row)) this.release();
    if (this.rows.length > 0) this.add(row);
    else if (mayBeFirstRow(row)) {
      this.hints.openDocuments++;
      this.add(row);
    } else this.next.push(row);
  }

  protected override release(): void {
    if (this.rows.length === 0) return;
    this.hints.openDocuments--;
    this.text = "";
    for (const row of this.rows.splice(0)) this.next.push(row);
  }

  private mayContinue(first: Row, { text, raw, piece }: Row): boolean {
    const fits = raw.length <= first.raw.length + SLACK && this.text.length < MOST_CHARS;
    return fits && !piece && !startsAlike(first.text, text);
  }

  private add(row: Row): void {
    const [first = row] = this.rows;
    this.rows.push(row);
    this.text += row.text;
    // Editors drop a space at the end of a row.
    if (row.text.length === first.text.length - 1) this.text += " ";
    if (row !== first && row.text.endsWith("}") && parseJson(this.text) !== undefined) {
      // A keyword may be split between two rows.
      this.hints.needsEveryLine = true;
      this.rows = [{ ...first, text: this.text, raw: this.text, fillsBox: false, isJoined: true }];
      this.release();
    } else if (row.raw.length < first.raw.length - SLACK) this.release();
  }
}

function mayBeFirstRow({ text, wrapping }: Row): boolean {
  return !wrapping && text.startsWith('{"') && !text.endsWith("}") && text.length >= NARROWEST;
}
