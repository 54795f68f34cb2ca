/**
 * The one way from bytes to a rendered report, for the command and for the web page:
 *
 *     const diagnosis = await diagnose([{ name: "manager.log", open: () => chunks }], host);
 *     const text = await render(diagnosis.report(), "markdown", options);
 *
 * Nothing that it imports uses Node. What only the host can do, such as opening a file or inflating, is passed in.
 */

import { readInputs } from "./collect/inputs/index.js";
import type { Host, Input } from "./collect/inputs/input.js";
import { Diagnosis } from "./diagnose/diagnosis.js";

export type { Chunks, Host, Input, InputFile, InputFolder } from "./collect/inputs/input.js";
export { render } from "./render/render.js";
export { readInputs };

/** Throws a `UserError`, whose message is for the user, where the inputs hold nothing that can be read. */
export async function diagnose(inputs: readonly Input[], host: Host): Promise<Diagnosis> {
  const diagnosis = new Diagnosis();
  await readInputs(inputs, diagnosis, host);
  return diagnosis;
}
