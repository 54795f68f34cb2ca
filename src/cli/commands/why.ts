import { ATTACH_FLAGS } from "../attach/flags.js";
import { defineCommand, type Flags } from "../command.js";

export const WHY_FLAGS = {
  controller: {
    type: "string",
    defaultDescription: "the one workload that may watch the object",
    describe: "The controller that should act on the object, as [NAMESPACE/]TYPE/NAME",
  },
  ...ATTACH_FLAGS,
  selector: {
    ...ATTACH_FLAGS.selector,
    describe: "Choose the controller among the pods that match this label selector",
  },
  namespace: { ...ATTACH_FLAGS.namespace, describe: "Namespace of the object; by default the context's" },
} as const satisfies Flags;

export default defineCommand({
  name: "why",
  usage: "TYPE/NAME [--controller [NAMESPACE/]TYPE/NAME | --pid PID [FILE]...]",
  summary: "Say where one object is lost on its way to a controller's worker",
  examples: [
    ["why certificate/web -n shop --inspect", "I created this, and nothing happens"],
    ["why cert/web -n shop --controller cert-manager/deploy/cert-manager --inspect", "Name the controller"],
    ["why configmap/app -n shop --pid 4242", "Ask a controller on this machine"],
  ],
  flags: WHY_FLAGS,
  run: async (invocation) => (await import("../attach/run-why.js")).runWhy(invocation),
});
