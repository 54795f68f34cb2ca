/** Without a keyword, an info or a debug record shows only that its process was alive. */

import { Header } from "../logs/formats/header.js";
import type { Level } from "../logs/formats/table.js";

export function levelOf(text: string): Level | undefined {
  const header = Header.atStart(text);
  return (header?.nested ?? header)?.level;
}

export function isRoutine(level: Level | undefined): boolean {
  return level === "info" || level === "debug";
}

/** Literals by which a record may be an error or a warning, as JSON, logfmt and text layouts write the level. */
export const LEVEL_MARKS: readonly string[] = [
  ...['"error"', 'error\\"', '"warning"', ':"warn"', "level=error", "level=warn"],
  ...['"ERROR"', "=ERROR ", " ERROR ", "\tERROR\t", "[ERROR]", "ERROR: ", " WARNING ", " WARN "],
];

const [SPACE, OPENING_BRACE, ERROR, WARNING] = [0x20, 0x7b, 0x45, 0x57];
/** A pod's name, its container's and a time may come first. */
const MOST_PREFIXES = 3;

/** klog's level is one letter before the date, as in `E0314 `, which is too short to search for. */
export function mayBeKlogError(block: Uint8Array, start: number, end: number): boolean {
  for (let at = start, words = 0; words <= MOST_PREFIXES && at + 5 < end && block[at] !== OPENING_BRACE; words++) {
    const month = block[at + 1];
    if (block[at + 5] === SPACE && (month === 0x30 || month === 0x31))
      return block[at] === ERROR || block[at] === WARNING;
    at = block.indexOf(SPACE, at) + 1 || end;
  }
  return false;
}
