import { escapeRegExp } from "../../util/words.js";

export type KeywordTest = (text: string) => boolean;

export const JAVA_FRAME_MARK = ".java:";
/** Nearly every frame in Go, Java, Python, .NET and Node holds one, so a stack lies near a keyword throughout. */
export const FRAME_MARKS = ["+0x", JAVA_FRAME_MARK, ", line ", "    at "];

const QUOTED_BY_WRAPPERS = /["\\\t]/;
const QUOTES = ['"', '""', '\\"', '\\""', '\\\\\\"'];
const TABS = ["\t", "\\t", "\\\\t", "\\\\\\\\t", "\\u0009", "#011"];
const SHORTEST_RARE = 7;
const CODED_BY_SOME_WRAPPERS = [..."<>&'="];

/** Compiling a pattern of hundreds of keywords takes longer than looking for each in this many lines. */
const LINES_BEFORE_COMPILING = 100;

export function keywordTest(keywords: readonly string[]): KeywordTest {
  let lines = 0;
  let pattern: RegExp | undefined;
  return (text) => {
    if (lines++ < LINES_BEFORE_COMPILING) return keywords.some((keyword) => text.includes(keyword));
    pattern ??= new RegExp(keywords.map(escapeRegExp).join("|") || "(?!)");
    return pattern.test(text);
  };
}

/** What to search raw bytes for, so that the keywords are found inside JSON and CSV strings too. */
export function rawSpellings(keywords: readonly string[]): string[] {
  const holdsAnother = (keyword: string): boolean => keywords.some((it) => it !== keyword && keyword.includes(it));
  return keywords.filter((keyword) => !holdsAnother(keyword)).flatMap(spellingsOf);
}

function spellingsOf(keyword: string): string[] {
  const longest = keyword.split(QUOTED_BY_WRAPPERS).reduce((best, part) => (part.length > best.length ? part : best));
  // A short literal would be found too often, so it keeps its quotes and tabs, in each way that they are escaped.
  const [mark, escapes] = keyword.includes("\t") ? ["\t", TABS] : ['"', QUOTES];
  const keepsMarks = longest.length < SHORTEST_RARE && !QUOTED_BY_WRAPPERS.test(keyword.replaceAll(mark, ""));
  let spellings = keepsMarks ? escapes.map((escaped) => keyword.replaceAll(mark, escaped)) : [longest || keyword];
  for (const char of CODED_BY_SOME_WRAPPERS.filter((candidate) => longest.includes(candidate))) {
    const code = `u00${char.charCodeAt(0).toString(16)}`;
    const forms = [char, ...["\\", "\\\\", "\\\\\\\\"].map((slashes) => slashes + code)];
    spellings = spellings.flatMap((spelling) => forms.map((form) => spelling.replaceAll(char, form)));
  }
  return spellings;
}
