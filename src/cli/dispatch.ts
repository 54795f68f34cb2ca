import packageJson from "../../package.json" with { type: "json" };
import { UserError } from "../util/errors.js";
import { shellQuote } from "../util/words.js";
import { type Arguments, dashed, parseArguments } from "./arguments.js";
import { COMMANDS, findCommand, flagsOf } from "./catalog.js";
import type { Command } from "./command.js";
import { type Flag, type Flags, PROGRAM } from "./command.js";
import { flagValues } from "./flag-values.js";
import { printText } from "./output.js";
import { impliedCommand } from "./route.js";

/** The hidden command behind kubectl_complete-informer_doctor. */
export const COMPLETE = "__complete";

/** Works out which command the arguments mean, and runs it. */
export async function dispatch(args: readonly string[]): Promise<void> {
  if (args[0] === COMPLETE) return printText(await (await import("./completion/index.js")).complete(args.slice(1)));
  const { operands, rest, given } = parseArguments(args, flagsOf(undefined));
  const [first, second] = operands;
  const isSet = (name: string): boolean => given.get(name)?.at(-1) === "true";
  const named = findCommand(first);
  if (isSet("no-color")) process.env.NO_COLOR = "1";
  if (first === "help") return printHelp(second === undefined ? undefined : commandCalled(second));
  if (isSet("help")) return printHelp(named);
  if (first === "version" || isSet("version")) return printText(packageJson.version);
  const command = named ?? commandCalled(await impliedCommand(first ?? rest?.[0]));
  const own = parseArguments(args, flagsOf(command));
  return command.run({
    flags: flagValues(command, own),
    operands: own.operands.slice(named ? 1 : 0),
    rest: own.rest ?? [],
    command: repeatable(own, flagsOf(command)),
  });
}

function commandCalled(name: string): Command {
  const command = findCommand(name);
  if (command) return command;
  throw new UserError(`unknown command "${name}"; choose from ${COMMANDS.map((known) => known.name).join(", ")}`);
}

/** yargs' tables bring string-width, which takes longer to load than Node takes to start. */
async function printHelp(command: Command | undefined): Promise<void> {
  printText(await (await import("./help.js")).helpText(command));
}

/** A hint brings its own format, must come to an end, and must write nothing: not over a saved folder, nor to a cluster. */
const NOT_REPEATED = /^(?:output|no-color|follow|save|force|inspect-\w+)$/;
const URL_USERINFO = /(?<=:\/\/)[^/?#]*@/;

/** The invocation as a hint repeats it. */
export function repeatable({ operands, given, rest }: Arguments, flags: Flags): string {
  // Under `run`, --inspect is a switch that adds nothing to a cluster.
  const addsReader = (name: string): boolean => name === "inspect" && flags[name]?.type === "string";
  const kept = [...given].filter(([name]) => !NOT_REPEATED.test(name) && !addsReader(name));
  const words = [...operands, ...kept.flatMap(([name, all]) => all.flatMap((one) => spelled(name, one, flags[name])))];
  const own = words.map((word) => word.replace(URL_USERINFO, "USER:PASSWORD@"));
  return [PROGRAM, ...[...own, ...(rest ? ["--", ...rest] : [])].map(shellQuote)].join(" ");
}

function spelled(name: string, value: string, flag: Flag | undefined): string[] {
  const spelling = dashed(flag?.alias ?? name);
  if (name.endsWith("token")) return [spelling, "TOKEN"];
  const bare = flag?.type === "boolean" ? "true" : flag?.bare;
  if (bare) return [value === bare ? spelling : `${spelling}=${value}`];
  return value.startsWith("-") ? [`${spelling}=${value}`] : [spelling, value];
}
