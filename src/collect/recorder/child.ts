import { type ChildProcessByStdio, type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { describeError, UserError } from "../../util/errors.js";
import { createLineMasker } from "../../util/mask.js";
import { ProcessTree, type TreeMember } from "./process-tree.js";

const GRACE_MS = 5000;
const POLL_MS = 25;
const DETACHED_POLL_MS = 500;
/** What the command left running may keep its output open for ever. */
const LAST_OUTPUT_MS = 500;
const PROMPT_MS = 1000;
const NEWLINE = 0x0a;
/** A longer line is handed on in pieces. The API server stores no object above 1.5 MiB. */
const LONGEST_LINE_BYTES = 2 * 1024 * 1024;

/** `isPiece`: it is one piece of a line that has not ended, with a newline added. */
type OnLines = (lines: Buffer, isPiece: boolean) => void;

interface ChildOptions {
  env: NodeJS.ProcessEnv;
  onLines: OnLines;
  /** Asked when it exits with 0 and leaves processes behind: whether it only launched them, and lasts as they do. */
  isLauncher?(): boolean;
}

/** A command that `run` was given, with all that it starts. */
export class Child implements AsyncDisposable {
  /** As a shell gives it. Set once the command has exited and its last output has been passed on. */
  exitCode: number | undefined;
  /** It was a launcher, so `exitCode` does not say how the processes that it left ended. */
  hasDetached = false;
  private readonly exit = new AbortController();
  /** Aborts when `exitCode` is set. */
  readonly exited = this.exit.signal;
  private readonly outputs: WholeLines[];
  private readonly closed: Promise<unknown>;
  private running = true;

  private constructor(
    private readonly child: ChildProcessByStdio<null, Readable, Readable>,
    private readonly tree: ProcessTree,
    { onLines, isLauncher }: ChildOptions,
  ) {
    process.on("exit", this.kill);
    this.outputs = [child.stdout, child.stderr].map((stream) => new WholeLines(stream, masking(onLines)));
    for (const stream of [child.stdout, child.stderr]) stream.on("data", () => void this.keepPace(stream));
    this.closed = new Promise((resolve) => child.once("close", resolve));
    child.once("exit", async (code, signal) => {
      this.running = false;
      this.hasDetached = code === 0 && this.isAlive() && isLauncher?.() === true;
      while (this.hasDetached && this.isAlive()) await sleep(DETACHED_POLL_MS, undefined, { ref: false });
      await this.lastOutput();
      this.exitCode = code ?? 128 + constants.signals[signal as NodeJS.Signals];
      this.exit.abort();
    });
  }

  /** In a session of its own, so that Ctrl-C reaches only the doctor, who judges first and stops it after. */
  static async start([program = "", ...args]: readonly string[], options: ChildOptions): Promise<Child> {
    const tree = new ProcessTree();
    try {
      const stdio: StdioOptions = ["inherit", "pipe", "pipe", ...tree.descriptors];
      const child = spawn(program, args, { env: options.env, detached: process.platform !== "win32", stdio });
      if (child.pid === undefined) throw (await once(child, "error"))[0];
      tree.setRoot(child.pid);
      return new Child(child as ChildProcessByStdio<null, Readable, Readable>, tree, options);
    } catch (error) {
      tree[Symbol.dispose]();
      const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
      throw new UserError(`cannot run "${program}": ${missing ? "no such command" : describeError(error)}`);
    }
  }

  /** Its own process and those that it has started, as of the last `tick`. */
  get processes(): TreeMember[] {
    return this.tree.living;
  }

  /** Call it at least once a second. */
  tick(): void {
    for (const output of this.outputs) output.passPrompt();
    if (process.platform === "linux") this.tree.refresh();
  }

  /** Asks the command and all that it started to end, and kills what has not after a few seconds. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      if (!this.isAlive()) break;
      this.tree.signal(signal);
      // A stopped process acts on no SIGTERM until it runs again.
      if (signal === "SIGTERM") this.tree.signal("SIGCONT");
      const deadline = Date.now() + GRACE_MS;
      while (this.isAlive() && Date.now() < deadline) await sleep(POLL_MS);
    }
    await this.lastOutput();
    this.child.stdout.destroy();
    this.child.stderr.destroy();
    this.child.unref();
    process.off("exit", this.kill);
    this.tree[Symbol.dispose]();
  }

  /** For when the doctor itself must end at once, as on a second Ctrl-C. */
  private readonly kill = (): void => {
    if (this.isAlive()) this.tree.signal("SIGKILL");
  };

  /** Its output goes to our stderr, which would queue without limit for a slow reader. Its last words are not held up. */
  private async keepPace(stream: Readable): Promise<void> {
    const isBehind = (): boolean =>
      process.stderr.writableLength > LONGEST_LINE_BYTES &&
      (this.running || (this.hasDetached && this.processes.length > 0));
    if (!isBehind()) return;
    stream.pause();
    while (isBehind()) await sleep(POLL_MS);
    stream.resume();
  }

  private isAlive(): boolean {
    return this.tree.refresh() > 0 || this.running;
  }

  private async lastOutput(): Promise<void> {
    await Promise.race([this.closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
    for (const output of this.outputs) output.passRest();
  }
}

/** One for each stream, since a masker remembers an open block. Latin-1 keeps each byte that is not masked as it was. */
function masking(onLines: OnLines): OnLines {
  const mask = createLineMasker();
  return (lines, isPiece) => onLines(Buffer.from(lines.toString("latin1").replace(/[^\n]+/g, mask), "latin1"), isPiece);
}

/** Hands on a stream in whole lines, so that stdout and stderr do not cut into each other. */
class WholeLines {
  private rest: Buffer[] = [];
  private restBytes = 0;
  private restSince = 0;

  constructor(
    stream: Readable,
    private readonly onLines: OnLines,
  ) {
    stream.on("data", (chunk: Buffer) => {
      const end = chunk.lastIndexOf(NEWLINE) + 1;
      if (end > 0) this.pass(chunk.subarray(0, end), false);
      if (end === chunk.length) return;
      if (this.restBytes === 0) this.restSince = performance.now();
      this.rest.push(chunk.subarray(end));
      this.restBytes += chunk.length - end;
      if (this.restBytes >= LONGEST_LINE_BYTES) this.passRest();
    });
  }

  /** A line that stays unfinished is a prompt or a progress bar, which the user must see. */
  passPrompt(): void {
    if (performance.now() - this.restSince >= PROMPT_MS) this.passRest();
  }

  passRest(): void {
    if (this.restBytes > 0) this.pass(Buffer.of(NEWLINE), true);
  }

  private pass(ending: Buffer, isPiece: boolean): void {
    this.restBytes = 0;
    this.onLines(Buffer.concat([...this.rest.splice(0), ending]), isPiece);
  }
}
