import { defineCommand } from "../command.js";
import { SCAN_FLAGS } from "../scan/flags.js";

export default defineCommand({
  name: "scan",
  usage: "[-n NAMESPACE | -A]",
  summary: "Find the stuck controllers in a namespace or a cluster",
  examples: [
    ["scan -A", "Which controller in this cluster is stuck?"],
    ["scan -A --inspect=node", "Also look inside those whose logs say too little"],
    ["scan -n operators -o json", "One namespace, for a script"],
  ],
  flags: SCAN_FLAGS,
  run: async (invocation) => (await import("../scan/run-scan.js")).runScan(invocation),
});
