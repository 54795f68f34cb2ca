import stripAnsi from "strip-ansi";
import type { Report } from "../model/report.js";
import { maskSecrets } from "../util/mask.js";

/** Fields in the tool's own words. Only these keep their line breaks. */
const PROSE_FIELDS = new Set("detail effects fix confirm summary unseen next why remedy remarks".split(" "));
/** Controls, bidi and other invisible marks, line separators, lone surrogates and non-characters. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\u2028\u2029\ufffe\uffff]/gu;

/** A copy of the report in which every string is masked and printable. Every format starts from it. */
export function sanitize(report: Report): Report {
  // The processes of a bundle share most of their strings.
  const [prose, line] = [remembering(safeLines), remembering(safeLine)];
  const visit = (value: unknown, field: string): unknown => {
    if (typeof value === "string") return PROSE_FIELDS.has(field) ? prose(value) : line(value);
    if (Array.isArray(value)) return value.map((item) => visit(item, field));
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, visit(item, key)]));
  };
  return visit(report, "") as Report;
}

function remembering(clean: (text: string) => string): (text: string) => string {
  const cleaned = new Map<string, string>();
  return (text) => {
    const result = cleaned.get(text) ?? clean(text);
    cleaned.set(text, result);
    return result;
  };
}

export function safeLine(text: string): string {
  const lines = safeLines(text);
  return lines.includes("\n") ? maskSecrets(lines.replaceAll("\n", " ")) : lines;
}

/** Masks last, so that a colour code in the middle of a secret cannot hide it. */
export function safeLines(text: string): string {
  return maskSecrets(text.split(/\r?\n/).map(printable).join("\n"));
}

/** Makes a line safe for a terminal: no escape sequences, and every other control written out. */
function printable(line: string): string {
  return stripAnsi(line)
    .replace(/[\t\r]/g, " ")
    .replace(UNPRINTABLE, visibleEscape);
}

function visibleEscape(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return code <= 0xff ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u{${code.toString(16)}}`;
}
