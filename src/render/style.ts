import { Chalk } from "chalk";

const chalk = new Chalk({ level: 1 });

const TONES = {
  bad: chalk.red,
  warn: chalk.yellow,
  good: chalk.green,
  info: chalk.blue,
  dim: chalk.dim,
  strong: chalk.bold,
  command: chalk.cyan,
  plain: (text: string): string => text,
};

export type Tone = keyof typeof TONES;

/** Colour only repeats what a symbol or a word already says. */
export type Paint = (tone: Tone, text: string) => string;

export interface Style extends Omit<Page, "paint"> {
  color: boolean;
}

/** What every part of a text report needs to lay itself out. */
export interface Page {
  width: number;
  /** On a terminal: the rows that stay in sight once the prompt is back. */
  height?: number;
  /** A long command may be continued with a backslash, as on a terminal with a POSIX shell. */
  continuesCommands?: boolean;
  paint: Paint;
}

const NARROWEST = 40;
const WIDEST = 120;

export function pageOf({ width, color, ...rest }: Style): Page {
  return {
    width: Math.min(WIDEST, Math.max(NARROWEST, Math.floor(width) || 80)),
    ...rest,
    paint: (tone, text) => (color ? TONES[tone](text) : text),
  };
}
