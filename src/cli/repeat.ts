import { shellQuote } from "../util/words.js";
import { type Arguments, dashed } from "./arguments.js";
import { type Flag, type Flags, PROGRAM } from "./command.js";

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
