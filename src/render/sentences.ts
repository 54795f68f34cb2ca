import { wrap } from "./layout.js";
import type { Page, Paint } from "./style.js";

const NO_BREAK_SPACE = "\u00a0";
const CODE_SPAN = /`[^`]{1,2000}`/g;
const QUOTED_ARGUMENT = /\\.|'[^']{0,2000}'|"(?:[^"\\]|\\.){0,2000}"/g;

/** Wraps the tool's own words. A span in backticks stays whole, even if it runs over, so that it can be copied. */
export function wrapSentences(text: string, width: number, paint: Paint): string[] {
  return wrap(glued(text, CODE_SPAN), width, false)
    .flatMap((line) => (line.includes("`") ? line : wrap(line, width)))
    .map((line) => line.replaceAll(NO_BREAK_SPACE, " ").replace(CODE_SPAN, (span) => paint("command", span)));
}

/** A terminal would cut a long command in mid-word, so there it is continued as a shell reads it. Else it stays whole. */
export function commandLines(command: string, width: number, { continuesCommands, paint }: Page): string[] {
  const isContinued = continuesCommands && command.length > width;
  const lines = isContinued ? wrap(glued(command, QUOTED_ARGUMENT), width - 4, false) : [command];
  return lines
    .map((line, index) => `${index > 0 ? "  " : ""}${line}${index < lines.length - 1 ? " \\" : ""}`)
    .map((line) => paint("command", isContinued ? line.replaceAll(NO_BREAK_SPACE, " ") : line));
}

function glued(text: string, span: RegExp): string {
  return text.replace(span, (whole) => whole.replaceAll(" ", NO_BREAK_SPACE));
}
