import { WHY_FLAGS } from "../attach/flags.js";
import { defineCommand } from "../command.js";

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
