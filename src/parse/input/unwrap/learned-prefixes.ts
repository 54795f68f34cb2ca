import { Header } from "../../logs/formats/header.js";
import type { KeywordTest } from "../keywords.js";
import { MAX_PROCESSES } from "../limits.js";
import type { Unwrapped } from "../row.js";
import { startsEntry } from "../shapes.js";
import { isSternPrefix, processOfPrefix } from "./process-names.js";

/** A prefix ends in white space, or as grep's does in a colon or a dash. */
const TOKEN = / {0,200}[^\s:"{-]{0,300}(?:[\s:-]|$)/y;
const LONGEST_PREFIX = 400;
// orders-0 manager ...        [shop/orders-0] ...        web_1  | ...
const MAYBE_NAME = /^(?=[^"]{0,400}?(?:[-|]|[\da-f]{32}))[\w[][\w./:[\]-]{0,400}(?: |$)/;
/** A word that may be the name of a host, a pod or a file: `web1`, `orders-0`, `/var/log/a.log`. */
const PLACE_WORD = /(?<![\w./-])[A-Za-z/][A-Za-z]{0,60}[\d._/-][\w./-]{0,300}/g;

/**
 * Takes off a prefix of any form. It is learned, less its numbers, where it stands before the start of an entry, and
 * from then on is known before any other line too, such as those of a goroutine.
 */
export class LearnedPrefixes {
  private readonly shapes = new Set<string>();

  constructor(private readonly hasKeyword: KeywordTest) {}

  /** Any words could stand before an entry, so unless every line has a prefix here, only a process's name counts. */
  remove(text: string, isOnEveryLine: boolean): Unwrapped | undefined {
    if (text.startsWith("\t") || (!isOnEveryLine && !MAYBE_NAME.test(text)) || startsEntry(text)) return undefined;
    for (let end = 0, shape = ""; end < Math.min(text.length, LONGEST_PREFIX); ) {
      TOKEN.lastIndex = end;
      const token = TOKEN.exec(text)?.[0];
      if (!token) break;
      end += token.length;
      shape += token.trimStart().replace(/\d+/g, "0");
      const inner = this.cut(text, end, shape.trimEnd().replace(/0-$/, "0:"), isOnEveryLine);
      if (inner) return inner;
    }
    return undefined;
  }

  private cut(text: string, end: number, shape: string, isOnEveryLine: boolean): Unwrapped | undefined {
    const prefix = text.slice(0, end).trim();
    const rest = text.slice(end);
    const bare = rest.replace(/^ +/, "");
    const isKnown = this.shapes.has(shape);
    const isEntry = startsEntry(bare);
    const endsWord = text[end - 1] === " " || rest === "";
    if (!isKnown && !(isEntry && isSureStart(bare) && !this.hasKeyword(prefix)) && !(endsWord && isSternPrefix(prefix)))
      return undefined;
    const process = processOfPrefix(prefix);
    if (!process && !isOnEveryLine) return undefined;
    if (this.shapes.size <= MAX_PROCESSES) this.shapes.add(shape);
    return {
      text: isEntry ? bare : rest,
      process,
      place: process
        ? undefined
        : prefix
            .replace(/[:-]\d+[:-]$/, "")
            .match(PLACE_WORD)
            ?.join(" "),
    };
  }
}

/** A level alone may be part of the program's own header, and an object part of its message. */
function isSureStart(entry: string): boolean {
  const header = Header.atStart(entry);
  return !header || header.clock !== undefined || (/^(?:\{|level=)/.test(entry) && header.level !== undefined);
}
