/** These messages give the cause alone; the name of the input is put before it where that is known. */

import { UserError } from "../../util/errors.js";

/** The input is neither text nor an archive, such as a picture. */
export class BinaryError extends UserError {}

/** The input ends early or is corrupt; what came before is good. */
export class DamageError extends UserError {}

/** Ends the whole run, where any other fault in a bundle's member is only a gap. */
export class LimitError extends UserError {}
