import { fstatSync } from "node:fs";
import type { Chunks } from "../inputs/input.js";
import { fileChunks } from "./disk.js";
import { readPaste } from "./paste.js";

const STDIN = 0;

export interface StdinOptions {
  /** Writes the paste prompt, and rewrites its last line. */
  prompt(text: string): void;
  /** Called only for a pipe, which Ctrl-C then ends, so that `kubectl logs -f` gets its report. */
  interrupt(): AbortSignal;
}

export async function* stdinChunks({ prompt, interrupt }: StdinOptions): Chunks {
  const stats = fstatSync(STDIN);
  if (stats.isFile() || stats.isDirectory()) yield* fileChunks(STDIN);
  else if (process.stdin.isTTY) yield await readPaste(process.stdin, prompt);
  else yield* untilAborted(process.stdin, interrupt());
}

async function* untilAborted(stream: NodeJS.ReadStream, signal: AbortSignal): Chunks {
  signal.addEventListener("abort", () => stream.destroy());
  try {
    yield* stream;
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
