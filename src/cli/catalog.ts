import type { Command, Flags } from "./command.js";
import analyze from "./commands/analyze.js";
import attach from "./commands/attach.js";
import explain from "./commands/explain.js";
import run from "./commands/run.js";
import scan from "./commands/scan.js";
import why from "./commands/why.js";

export const COMMANDS: readonly Command[] = [analyze, attach, why, run, scan, explain];

export const GLOBAL_FLAGS = {
  "no-color": { type: "boolean", describe: "Print no colours, as NO_COLOR does" },
  help: { alias: "h", type: "boolean", describe: "Show help" },
  // Accepted so that wrappers and aliases written for kubectl work; there is no log to make verbose.
  v: { type: "number", hidden: true },
  version: { type: "boolean", describe: "Show the version" },
} as const satisfies Flags;

export function findCommand(name: string | undefined): Command | undefined {
  return COMMANDS.find((command) => command.name === name);
}

/** The flags of a command; while that is not yet known, those of every command. */
export function flagsOf(command: Command | undefined): Flags {
  return Object.assign({}, ...(command ? [command] : COMMANDS).map(({ flags }) => flags), GLOBAL_FLAGS);
}
