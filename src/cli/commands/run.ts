import { defineCommand } from "../command.js";
import { RUN_FLAGS } from "../run/flags.js";

export default defineCommand({
  name: "run",
  usage: "[FLAGS] -- COMMAND [ARG]...",
  summary: "Run a program on this machine, and see every informer in its API traffic and its memory",
  examples: [
    ["run -- go run ./cmd/manager", "Watch it start; Ctrl-C stops it and reports"],
    ["run --until-synced --timeout 1m -- bin/manager", "Check in CI that it starts"],
    ["run --expect informers.yaml --then 'make e2e' -- bin/manager", "Hold it to its informers, lazy ones too"],
    ["run --locate --until-synced -- bin/manager", "Name the line that requested an informer too late"],
    ["run --shake -- bin/manager", "Find a cache that it reads before it has synced"],
    ["run --as system:serviceaccount:shop:agent --timeout 15s -o rbac -- bin/manager", "Find the rights that it lacks"],
  ],
  flags: RUN_FLAGS,
  run: async (invocation) => (await import("../run/run-command.js")).runCommand(invocation),
});
