import { join } from "node:path";
import { localInputs, NODE_HOST } from "../../../src/collect/files/index.js";
import { diagnose } from "../../../src/engine.js";
import { scratchDirectory } from "../../cli/scratch.js";

export const analyze = async (...paths) => (await diagnose(localInputs(paths), NODE_HOST)).report();

/** The file's name says nothing, since inputs are told apart by content. */
export const analyzeContent = (input) => analyze(join(scratchDirectory({ input }), "input"));

/** As from a pipe. */
export async function analyzeBytes(bytes) {
  const open = async function* () {
    yield bytes;
  };
  return (await diagnose([{ name: "input", open }], NODE_HOST)).report();
}
