import type { KnownProgram } from "../../../model/program.js";
import type { Program } from "../row.js";
import { PROGRAMS } from "./table.js";

export { PROGRAMS };

/** Only the first word of the command counts, since an argument may name any program. */
export function programOf({ image, command }: { image?: string; command?: string[] }): KnownProgram | undefined {
  const repository = image?.split("@")[0]?.replace(/:[\w.-]{1,128}$/, "");
  const named = (name = ""): Program | undefined => PROGRAMS.find((program) => program.image.test(name));
  return (named(command?.[0]) ?? named(repository))?.traits;
}
