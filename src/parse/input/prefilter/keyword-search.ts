import { FRAME_MARKS, rawSpellings } from "../keywords.js";
import { LiteralSearch } from "./literal-search.js";

/** A keyword may be split behind these: a colour, or a line that the runtime cut. */
const DISGUISES = ["\x1b", " stdout P ", " stderr P "];

let latest: { keywords: readonly string[]; literals: string[]; marks: string; search: LiteralSearch } | undefined;

/**
 * A search for every spelling of the keywords, and for the marks as they are. Making one takes longer than searching
 * a small log, and a sweep reads thousands of those, so the latest is used again unless the input is worth tuning to.
 */
export function keywordSearch(
  keywords: readonly string[],
  marks: readonly string[],
  sample: Uint8Array,
  isWorthTuning: boolean,
): LiteralSearch {
  const known = latest?.keywords === keywords ? latest : undefined;
  if (known?.marks === marks.join("\n") && !isWorthTuning) return known.search;
  const literals = known?.literals ?? [...rawSpellings(keywords), ...FRAME_MARKS, ...DISGUISES];
  latest = { keywords, literals, marks: marks.join("\n"), search: new LiteralSearch([...literals, ...marks], sample) };
  return latest.search;
}
