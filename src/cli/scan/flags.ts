import { UserError } from "../../util/errors.js";
import { INSPECT_FLAGS } from "../attach/flags.js";
import { type Flags, REPORT_FLAGS } from "../command.js";
import { KUBECTL_FLAGS, SAVE_FLAG } from "../kubectl-flags.js";

function parseInspectMode(word: string): "node" {
  if (word === "node") return word;
  throw new UserError("scan takes only --inspect=node, since an ephemeral container would stay in each pod");
}

export const SCAN_FLAGS = {
  ...REPORT_FLAGS,
  "all-namespaces": { alias: "A", type: "boolean", describe: "Scan every namespace" },
  selector: { alias: "l", type: "string", describe: "Scan only the pods that match this label selector" },
  ...SAVE_FLAG,
  inspect: {
    ...INSPECT_FLAGS.inspect,
    describe: "--inspect=node reads those that are not judged, from a short-lived hostPID pod on each node",
    coerce: parseInspectMode,
  },
  "inspect-namespace": INSPECT_FLAGS["inspect-namespace"],
  "inspect-image": INSPECT_FLAGS["inspect-image"],
  ...KUBECTL_FLAGS,
} as const satisfies Flags;
