/**
 * Finds a key's value in any structured log: `k=v`, `k="v"`, `"k":"v"` and `"k"="v"`, at any depth of quoting. It
 * never parses the whole record, so clipped lines and one format nested in another read the same as clean ones.
 */

export interface FieldSpan {
  start: number;
  end: number;
}

const keyPatterns = new Map<string, RegExp>();

function keyPattern(key: string): RegExp {
  let pattern = keyPatterns.get(key);
  if (!pattern) {
    const name = key.replaceAll(".", "\\.");
    pattern = new RegExp(String.raw`"${name}\\{0,7}" ?[:=] ?|(?<![\w./?&-])${name}=`);
    keyPatterns.set(key, pattern);
  }
  return pattern;
}

const OPENING_QUOTE = /\\{0,7}"/y;
const BARE_VALUE = /[^\s,}"\\]*/y;
const AFTER_VALUE = /\s{0,8}(?:$|[,}]|\\{0,7}["n]|[\w.@-]{1,60}=)/y;

export function findField(text: string, key: string): FieldSpan | undefined {
  const match = keyPattern(key).exec(text);
  return match ? valueAt(text, match.index + match[0].length) : undefined;
}

const [QUOTE, EQUALS, SPACE, OPEN_BRACE, CLOSE_BRACE] = [...'"= {}'].map((char) => char.charCodeAt(0));
const AFTER_KEY = / ?[:=] ?/y;

/** The first of the record's own fields with one of these keys: none inside a quoted value or a nested object. */
export function findOwnField(text: string, from: number, keys: readonly string[]): FieldSpan | undefined {
  for (let at = from, word = from, depth = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      const start = at + 1;
      at = closingQuote(text, start);
      const separator = depth === 0 && isOneOf(keys, text, start, at) && matchAt(AFTER_KEY, text, at + 1);
      if (separator) return valueAt(text, at + 1 + separator.length);
    } else if (code === EQUALS && depth === 0 && isOneOf(keys, text, word, at)) return valueAt(text, at + 1);
    else if (code === SPACE) word = at + 1;
    else if (code === OPEN_BRACE || code === CLOSE_BRACE) depth += code === OPEN_BRACE ? 1 : -1;
  }
  return undefined;
}

function isOneOf(keys: readonly string[], text: string, start: number, end: number): boolean {
  for (const key of keys) if (key.length === end - start && text.startsWith(key, start)) return true;
  return false;
}

function closingQuote(text: string, start: number): number {
  for (let quote = text.indexOf('"', start); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    if (backslashesBefore(text, quote, start) % 2 === 0) return quote;
  }
  return text.length;
}

function backslashesBefore(text: string, at: number, start: number): number {
  let count = 0;
  while (at - count > start && text[at - count - 1] === "\\") count++;
  return count;
}

function valueAt(text: string, at: number): FieldSpan {
  const quote = matchAt(OPENING_QUOTE, text, at);
  if (quote !== undefined) return quotedSpan(text, at + quote.length, quote.length - 1);
  // klog opens a value of several lines with `=<`.
  if (text[at] === "<" && /^\s?$/.test(text.charAt(at + 1))) return { start: at + 1, end: text.length };
  return { start: at, end: at + (matchAt(BARE_VALUE, text, at)?.length ?? 0) };
}

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? text.slice(at, pattern.lastIndex) : undefined;
}

/** Pastes often lose their backslashes, so a quote closes the value only where another field or the end follows. */
export function quotedSpan(text: string, start: number, escapes: number): FieldSpan {
  let firstCloser: number | undefined;
  for (let quote = text.indexOf('"', start); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    if (backslashesBefore(text, quote, start) % (2 * (escapes + 1)) !== escapes) continue;
    if (matchAt(AFTER_VALUE, text, quote + 1) !== undefined) return { start, end: quote - escapes };
    firstCloser ??= quote - escapes;
  }
  return { start, end: firstCloser ?? text.length };
}

export function unescapeText(text: string): string {
  if (!text.includes("\\")) return text;
  return text.replace(/\\{1,15}(["*/_]|[nrt]|u00[2-7][0-9a-fA-F])/g, (_, escaped: string) => {
    if (escaped.length > 1) return String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    return "nrt".includes(escaped) ? " " : escaped;
  });
}
