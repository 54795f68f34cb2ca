import { FRAME_MARKS, rawSpellings } from "../keywords.js";
import { LEVEL_MARKS } from "../routine.js";
import type { FramingOptions } from "../row.js";
import { LiteralSearch } from "./literal-search.js";

/** A keyword may be split behind these: a colour, or a line that the runtime cut. */
const DISGUISES = ["\x1b", " stdout P ", " stderr P "];

/** Making these takes longer than searching a small log, and a scan reads thousands. They hold nothing of any input. */
const spellings = new WeakMap<readonly string[], string[]>();
const searches = new WeakMap<readonly string[], { marks: FramingOptions["firstHitKeywords"]; search: LiteralSearch }>();

/** A search for every spelling of the keywords, and for the first-hit keywords as they are. */
export function generalSearch({ keywords, firstHitKeywords: marks }: FramingOptions): LiteralSearch {
  let known = searches.get(keywords);
  if (!known || known.marks !== marks) known = { marks, search: tunedSearch(keywords, marks ?? []) };
  searches.set(keywords, known);
  return known.search;
}

export function tunedSearch(keywords: readonly string[], marks: readonly string[], sample?: Uint8Array): LiteralSearch {
  const literals = spellings.get(keywords) ?? [...rawSpellings(keywords), ...FRAME_MARKS, ...LEVEL_MARKS, ...DISGUISES];
  spellings.set(keywords, literals);
  return new LiteralSearch([...literals, ...marks], sample);
}
