import {
  accessSync,
  appendFileSync,
  constants,
  existsSync,
  mkdirSync,
  readdirSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { StringDecoder } from "node:string_decoder";
import type { ByteSink, EvidenceSink, Observation, Origin } from "../../model/evidence.js";
import { describeError, UserError } from "../../util/errors.js";
import { createLineMasker, maskSecrets } from "../../util/mask.js";
import { asUtf8 } from "../../util/text.js";
import {
  type Arrival,
  FORMAT,
  FORMAT_VERSION,
  JOURNAL_FILE,
  type JournalEntry,
  MANIFEST_FILE,
  type Manifest,
} from "./format.js";

const OWNER_ONLY = { file: 0o600, directory: 0o700 };
/** A line that never ends is passed on in pieces of about this many characters. */
const LONGEST_LINE = 16 * 1024 * 1024;

/**
 * Keeps everything on its way to another sink in a new or empty directory. The other sink gets the masked text too, so
 * a replay shows it exactly what it saw live. The directory is whole after every call, and needs no closing.
 */
export class SavingSink implements EvidenceSink {
  /** Set when a write fails, as on a full disk. Saving stops and the diagnosis goes on: throw it after the report. */
  failure: UserError | undefined;
  private readonly savedAt = new Date().toISOString();
  private readonly inputs: Manifest["inputs"] = [];
  private readonly created = new Set<string>();

  constructor(
    private readonly directory: string,
    private readonly sink: EvidenceSink,
  ) {
    claimDirectory(directory);
  }

  open(rawOrigin: Origin): ByteSink {
    const origin = masked(rawOrigin);
    const file = fileName(this.inputs.length + 1, origin.source);
    this.inputs.push({ file, origin });
    this.store(file, "");
    this.storeManifest();
    this.journal({ file, lines: 0 });
    return asUtf8(this.tee(file, this.sink.open(origin)));
  }

  observe(origin: Origin, observation: Observation): void {
    const entry = masked({ origin, observation });
    if (this.created.size === 0) this.storeManifest();
    this.journal(entry);
    this.sink.observe(entry.origin, entry.observation);
  }

  private tee(file: string, input: ByteSink): ByteSink {
    const lines = new MaskedLines();
    let flushed = true;
    const pass = (text: string, arrival: Omit<Arrival, "file">): void => {
      this.store(file, text);
      this.journal({ file, ...arrival });
      if (text !== "") input.write(Buffer.from(text));
      if (arrival.next) input[arrival.next]();
      flushed = arrival.next !== undefined;
    };
    return {
      write(chunk: Uint8Array): void {
        const whole = lines.push(chunk);
        if (whole.length > 0) pass(`${whole.join("\n")}\n`, { lines: whole.length });
      },
      flush(): void {
        if (!flushed) pass("", { lines: 0, next: "flush" });
      },
      end: () => pass(lines.rest(), { lines: 0, next: "end" }),
    };
  }

  private journal(entry: JournalEntry): void {
    this.store(JOURNAL_FILE, `${JSON.stringify(entry)}\n`);
  }

  private storeManifest(): void {
    const { savedAt, inputs } = this;
    const manifest: Manifest = { format: FORMAT, formatVersion: FORMAT_VERSION, savedAt, inputs };
    this.store(MANIFEST_FILE, `${JSON.stringify(manifest, null, 2)}\n`, writeFileSync);
  }

  private store(file: string, text: string, update: (path: string, text: string) => void = appendFileSync): void {
    if (this.failure) return;
    const path = join(this.directory, file);
    try {
      if (this.created.has(file)) update(path, text);
      else writeFileSync(path, text, { flag: "wx", mode: OWNER_ONLY.file });
      this.created.add(file);
    } catch (error) {
      this.failure = new UserError(
        `the evidence in ${this.directory} is incomplete: it cannot be written (${describeError(error)})`,
      );
    }
  }
}

/** Turns a stream of UTF-8 into whole lines with their secrets masked. */
class MaskedLines {
  private readonly mask = createLineMasker();
  private readonly decoder = new StringDecoder();
  private unfinished = "";

  push(chunk: Uint8Array): string[] {
    const lines = this.decoder.write(chunk).split("\n");
    lines[0] = this.unfinished + lines[0];
    this.unfinished = (lines.at(-1)?.length ?? 0) > LONGEST_LINE ? "" : (lines.pop() ?? "");
    return lines.map((line) => this.mask(line));
  }

  /** What follows the last line break. */
  rest(): string {
    return this.mask(this.unfinished + this.decoder.end());
  }
}

function claimDirectory(directory: string): void {
  if (directory === "") throw new UserError("--save needs the name of a directory");
  let present: string[];
  try {
    makeDirectory(resolve(directory));
    if (!statSync(directory).isDirectory()) throw new Error("it is a file");
    accessSync(directory, constants.W_OK);
    present = readdirSync(directory);
  } catch (error) {
    throw new UserError(`cannot save to ${directory}: it cannot be written (${describeError(error)})`);
  }
  if (present.length > 0) throw new UserError(`cannot save to ${directory}: it is not empty; name a new directory`);
}

/** With `recursive`, Node retries for ever where a file system answers "no such file" to every new name. */
function makeDirectory(path: string): void {
  if (existsSync(path)) return;
  if (dirname(path) !== path) makeDirectory(dirname(path));
  mkdirSync(path, { mode: OWNER_ONLY.directory });
}

function fileName(position: number, source: string): string {
  return `${String(position).padStart(2, "0")}-${source.replace(/[^\w.]+/g, "-").slice(-100)}.txt`;
}

function masked<T>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_key, field) => (typeof field === "string" ? maskSecrets(field) : field)));
}
