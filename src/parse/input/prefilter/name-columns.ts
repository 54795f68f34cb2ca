import { LF } from "../../../util/bytes.js";
import type { Columns, ProcessName } from "../row.js";

const SPACE = 0x20;
const MOST_WORDS = 6;

/** Where a raw line shows the name that unwrapping found. Undefined where that is not in a prefix. */
export function columnsOfName(raw: string, { pod, container, name }: ProcessName): Columns | undefined {
  const words = /^\s*[{"]/.test(raw) ? [] : raw.split(/ +/, MOST_WORDS);
  const [head = "", tail = head] = pod ? [pod, container] : (name ?? "").split("/");
  const first = words.findIndex((word) => word.includes(head));
  const last = words.findIndex(
    (word, index) => index >= first && word.replace(tail === head ? "" : head, "").includes(tail),
  );
  // Only a time, which begins with a digit or a capital, is no part of the name: stern puts the namespace first.
  return first < 0 || last < 0 ? undefined : { first: /^[\dA-Z]/.test(raw) ? first : 0, last };
}

/** Two processes whose names share a hash share their context lines, and are still told apart when unwrapped. */
export function hashOfColumns(block: Uint8Array, start: number, { first, last }: Columns): number {
  let hash = 0;
  for (let at = start, word = 0; word <= last && block[at] !== LF; at++) {
    const byte = block[at] as number;
    if (byte === SPACE) word += block[at + 1] === SPACE ? 0 : 1;
    else if (word >= first) hash = (Math.imul(hash, 0x01000193) + byte) | 0;
  }
  // Small integers are the fastest keys.
  return hash >> 1;
}

/** What follows the name in a raw line, and the bar that Compose draws. */
export function afterColumns(raw: string, { last }: Columns): string {
  let at = 0;
  for (let word = 0; word <= last; word++) {
    at = raw.indexOf(" ", at) + 1;
    while (raw[at] === " " || raw[at] === "|") at++;
  }
  return raw.slice(at);
}
