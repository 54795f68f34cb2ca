export type KeywordTest = (text: string) => boolean;

export const JAVA_FRAME_MARK = ".java:";
/** Nearly every frame in Go, Java, Python, .NET and Node holds one, so a stack lies near a keyword throughout. */
export const FRAME_MARKS = ["+0x", JAVA_FRAME_MARK, ", line ", "    at "];

const QUOTED_BY_WRAPPERS = /["\\\t]/;
const QUOTES = ['"', '""', '\\"', '\\""', '\\\\\\"'];
const TABS = ["\t", "\\t", "\\\\t", "\\\\\\\\t", "\\u0009", "#011"];
const SHORTEST_RARE = 7;
const CODED_BY_SOME_WRAPPERS = [..."<>&'="];

/** So few keywords are faster to look for one by one. */
const FEW_KEYWORDS = 48;
const KEY_CHARS = 5;
const KEY_BITS = 3;
const KEY_MASK = (1 << (KEY_CHARS * KEY_BITS)) - 1;

const tests = new WeakMap<readonly string[], KeywordTest>();

/** A regular expression of hundreds of keywords is slow to compile and to run, so they are found by a rolling hash. */
export function keywordTest(keywords: readonly string[]): KeywordTest {
  if (keywords.length <= FEW_KEYWORDS) return (text) => keywords.some((keyword) => text.includes(keyword));
  const test = tests.get(keywords) ?? hashedTest(keywords);
  tests.set(keywords, test);
  return test;
}

function hashedTest(keywords: readonly string[]): KeywordTest {
  const short = keywords.filter(({ length }) => length < KEY_CHARS);
  // By the hash of their first characters: where in `groups` the keywords are, or 0.
  const slots = new Uint16Array(KEY_MASK + 1);
  const groups: string[][] = [[]];
  for (const keyword of keywords.filter(({ length }) => length >= KEY_CHARS)) {
    let key = 0;
    for (let at = 0; at < KEY_CHARS; at++) key = rolled(key, keyword.charCodeAt(at));
    slots[key] ||= groups.push([]) - 1;
    groups[slots[key] as number]?.push(keyword);
  }
  return (text) => {
    for (let at = 0, key = 0; at < text.length; at++) {
      key = rolled(key, text.charCodeAt(at));
      if (slots[key] === 0) continue;
      for (const keyword of groups[slots[key] as number] as string[])
        if (text.startsWith(keyword, at + 1 - KEY_CHARS)) return true;
    }
    return short.some((keyword) => text.includes(keyword));
  };
}

/** A character is shifted out of the key after `KEY_CHARS` more. */
function rolled(key: number, code: number): number {
  return ((key << KEY_BITS) ^ code) & KEY_MASK;
}

/** What to search raw bytes for, so that the keywords are found inside JSON and CSV strings too. */
export function rawSpellings(keywords: readonly string[]): string[] {
  const hasKeyword = keywordTest(keywords);
  const holdsAnother = (keyword: string): boolean => hasKeyword(keyword.slice(1)) || hasKeyword(keyword.slice(0, -1));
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
