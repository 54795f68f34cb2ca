/** The engine's host in the command: files on disk, stdin and zlib. */

import type { EvidenceSink } from "../../model/evidence.js";
import { readInputs } from "../inputs/index.js";
import type { Chunks, Host, Input } from "../inputs/input.js";
import { inputAt } from "./disk.js";
import { type StdinOptions, stdinChunks } from "./stdin.js";

const QUIET: StdinOptions = { prompt() {}, interrupt: () => new AbortController().signal };

export const NODE_HOST: Host = {
  // Loading zlib would slow the start for every paste.
  async *inflate(format, chunks): Chunks {
    yield* (await import("./inflate.js")).zlibInflate(format, chunks);
  },
};

/** No name, or `-`, means stdin. A file that is named twice counts once. */
export function localInputs(names: readonly string[], stdin: StdinOptions = QUIET): Input[] {
  const seen = new Set<string>();
  return (names.length > 0 ? names : ["-"])
    .map((name): Input => (name === "-" ? { name: "stdin", open: () => stdinChunks(stdin) } : inputAt(name)))
    .filter((input) => {
      const identity = ("files" in input ? input.location : input.identity) ?? input.name;
      return !seen.has(identity) && seen.add(identity);
    });
}

/** For files that are given beside live evidence. */
export function collectFiles(
  names: readonly string[],
  sink: EvidenceSink,
  options: StdinOptions & Pick<Host, "progress"> = QUIET,
): Promise<void> {
  return readInputs(localInputs(names, options), sink, { ...NODE_HOST, progress: options.progress });
}
