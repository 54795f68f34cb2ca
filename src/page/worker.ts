/** The engine's host in the page. It runs off the main thread, and reads the browser's files a piece at a time. */

import { type Chunks, diagnose, type Host, type Input, type InputFile, render } from "../engine.js";
import type { Report } from "../model/report.js";
import { isGrantable, withFlags } from "../render/command.js";
import { safeLine } from "../render/sanitize.js";
import { UserError } from "../util/errors.js";
import { shellQuote } from "../util/words.js";
import { inflate } from "./inflate.js";
import { linesAround } from "./lines.js";
import type { NamedFile, Outputs, Picked, TaskReply, TaskRequest, Tasks } from "./messages.js";
import { SearchableBytes } from "./searchable.js";

/** Each read has a fixed cost, which doubles the time of smaller pieces. */
const CHUNK_BYTES = 4 * 1024 * 1024;
const PROGRESS_MS = 100;
const HOST: Host = { inflate };

let last: { diagnosis: Awaited<ReturnType<typeof diagnose>>; command: string } | undefined;
let progress = { bytesRead: 0, toldAt: 0 };

const TASKS: Tasks = {
  async diagnose(inputs, command): Promise<Outputs> {
    last = { diagnosis: await diagnose(inputs.map(inputOf), HOST), command };
    return outputsOf(last.diagnosis.report(), command);
  },
  async narrow(client): Promise<Outputs> {
    if (!last) throw new Error("nothing has been read");
    return outputsOf(last.diagnosis.report({ client }), withFlags(last.command, `--client ${shellQuote(client)}`));
  },
  linesAround: (inputs, source, line) => linesAround(inputs.map(inputOf), HOST, source, line),
};

async function outputsOf(report: Report, command: string): Promise<Outputs> {
  const options = { command, width: 100, color: false };
  return {
    html: await render(report, "html", options),
    markdown: await render(report, "markdown", options),
    json: await render(report, "json", options),
    rbac: report.findings.some(isGrantable) ? await render(report, "rbac", options) : undefined,
  };
}

function inputOf(picked: Picked): Input {
  return "files" in picked ? { name: picked.name, files: picked.files.map(fileOf) } : fileOf(picked);
}

function fileOf({ name, blob }: NamedFile): InputFile {
  return { name, size: blob.size, open: () => chunksOf(blob), slice: (from, to) => chunksOf(blob.slice(from, to)) };
}

async function* chunksOf(blob: Blob): Chunks {
  const read = (at: number): Promise<ArrayBuffer | undefined> =>
    blob
      .slice(at, at + CHUNK_BYTES)
      .arrayBuffer()
      .catch(() => undefined);
  for (let at = 0, next = read(0); at < blob.size; at += CHUNK_BYTES) {
    const bytes = await next;
    if (!bytes) throw new UserError("it was changed or removed after it was chosen; choose it again");
    // The browser reads the next piece while the engine works on this one.
    next = read(at + CHUNK_BYTES);
    count(bytes.byteLength);
    yield new SearchableBytes(bytes);
  }
}

function count(bytes: number): void {
  progress.bytesRead += bytes;
  if (performance.now() - progress.toldAt < PROGRESS_MS) return;
  progress.toldAt = performance.now();
  reply({ bytesRead: progress.bytesRead });
}

function reply(message: TaskReply): void {
  postMessage(message);
}

addEventListener("message", async ({ data: { task, args } }: MessageEvent<TaskRequest>) => {
  progress = { bytesRead: 0, toldAt: performance.now() };
  try {
    reply({ result: await Reflect.apply(TASKS[task], undefined, args) });
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    reply({ error: safeLine(error instanceof UserError ? message : `unexpected failure: ${message}`) });
  }
});
