import { fstatSync } from "node:fs";
import type { Chunks } from "../inputs/input.js";
import { fileChunks } from "./disk.js";

const STDIN = 0;
const [CTRL_C, CTRL_D, CTRL_Z, BACKSPACE, DELETE, CR, LF] = [3, 4, 26, 8, 127, 13, 10];
const END_KEYS = process.platform === "win32" ? [CTRL_D, CTRL_Z] : [CTRL_D];
const INVITATION = "Paste a log, a goroutine dump or metrics, then press Ctrl-D. The text is not shown.\n";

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

type Terminal = Pick<NodeJS.ReadStream, "setRawMode" | "on" | "off" | "pause">;

/** What has been pasted or typed so far. A terminal sends a newline as a return. */
class Paste {
  lines = 0;
  private readonly bytes: number[] = [];
  private afterReturn = false;

  add(byte: number): void {
    const repeatsEnding = byte === LF && this.afterReturn;
    this.afterReturn = byte === CR;
    if (byte === BACKSPACE || byte === DELETE) this.erase();
    else if (byte !== CR && byte !== LF) this.bytes.push(byte);
    else if (!repeatsEnding) {
      this.bytes.push(LF);
      this.lines++;
    }
  }

  get content(): Buffer {
    return Buffer.from(this.bytes);
  }

  get summary(): string {
    const count = this.lines + (this.bytes.length > 0 && this.bytes.at(-1) !== LF ? 1 : 0);
    return `${count} ${count === 1 ? "line" : "lines"} received`;
  }

  private erase(): void {
    if (this.bytes.at(-1) !== LF) this.bytes.pop();
  }
}

/** Reads in raw mode, since a terminal in line mode drops the rest of a line after 4 KB, or 1 KB on macOS. */
export function readPaste(terminal: Terminal, prompt: (text: string) => void): Promise<Buffer> {
  const paste = new Paste();
  return new Promise((resolve) => {
    function restore(): void {
      terminal.off("data", take).off("end", finish).setRawMode(false).pause();
      prompt("\n");
    }
    function finish(): void {
      restore();
      resolve(paste.content);
    }
    function take(chunk: Buffer): void {
      const stop = chunk.findIndex((byte) => byte === CTRL_C || END_KEYS.includes(byte));
      for (const byte of stop < 0 ? chunk : chunk.subarray(0, stop)) paste.add(byte);
      prompt(`\r${paste.summary} `);
      if (chunk[stop] === CTRL_C) {
        // Raw mode turned the signal into a byte.
        restore();
        process.kill(process.pid, "SIGINT");
      } else if (stop >= 0) finish();
    }
    terminal.setRawMode(true).on("data", take).on("end", finish);
    prompt(INVITATION);
  });
}
