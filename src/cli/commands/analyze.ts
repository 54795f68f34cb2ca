import { localInputs, NODE_HOST } from "../../collect/files/index.js";
import { diagnose } from "../../engine.js";
import { defineCommand, REPORT_FLAGS } from "../command.js";
import { interruptSignal } from "../interrupt.js";
import { printReport } from "../output.js";
import { type Progress, startProgress } from "../progress.js";

/** Progress is reported for each chunk. A paste is over before this many, and does not wait for node:v8 to load. */
const CHUNKS_PER_COLLECTION = 16;

export default defineCommand({
  name: "analyze",
  usage: "[FILE|DIR|-]...",
  summary: "Diagnose from logs, goroutine dumps, metrics, audit logs or a support bundle",
  examples: [
    ["manager.log goroutines.txt", "Diagnose one controller from its log and a goroutine dump"],
    ["analyze", "Paste a log at the prompt, or pipe one in"],
    ["analyze support-bundle.tar.gz", "Find the stuck controllers in a bundle"],
    ["analyze audit.log --client system:serviceaccount:shop:manager", "Pick one caller out of an audit log"],
  ],
  flags: {
    ...REPORT_FLAGS,
    client: {
      type: "string",
      describe: "Report only the pods, or an audit log's callers, whose name holds this text",
    },
    as: { type: "string", describe: "The account that the process acts as; -o rbac grants to no other" },
  },
  async run({ flags, operands, rest, command }): Promise<void> {
    const prompt = (text: string): void => void process.stderr.write(text);
    const inputs = localInputs([...operands, ...rest], { prompt, interrupt: interruptSignal });
    let chunks = 0;
    let spinner: Progress | undefined;
    // Started by the first bytes, so that no spinner runs over the paste prompt.
    const progress = (text: string): void => {
      spinner ??= startProgress(text);
      spinner.update(text);
      if (++chunks % CHUNKS_PER_COLLECTION === 0)
        void import("../../util/garbage.js").then((it) => it.freeUsedChunks());
    };
    const diagnosis = await diagnose(inputs, { ...NODE_HOST, progress }).finally(() => spinner?.stop());
    await printReport(
      diagnosis.report({ ignore: flags.ignore, client: flags.client, user: flags.as || undefined }),
      flags,
      command,
    );
  },
});
