import type { EvidenceSink } from "../../model/evidence.js";
import { UserError } from "../../util/errors.js";
import { decodeText } from "../../util/text.js";
import { metered, type Peeked, peek } from "./chunks.js";
import { DamageError, LimitError } from "./errors.js";
import type { Chunks, Host, InputFile } from "./input.js";
import { MAX_NESTING, type Meter } from "./limits.js";
import { fileFormatOf, HEAD_BYTES } from "./sniff.js";

/** Small parts show how much the inflater has used so far. */
const GZIP_PART_BYTES = 4 * 1024;
/** As zlib, fflate and browsers say it. */
const ENDS_EARLY = /unexpected (?:end|EOF)|truncated|incomplete/i;

/** Where an input goes, and how deep in archives it lies. */
export interface Reading {
  sink: EvidenceSink;
  host: Host;
  meter: Meter;
  nesting: number;
  /** It came out of an archive, so its bytes have been counted as read. */
  isPacked?: boolean;
  isDecompressed?: boolean;
}

/** What to do with a file once its compression is off. Each returns whether it found evidence. */
interface Handlers {
  text(head: string, chunks: Chunks): Promise<boolean>;
  archive(members: AsyncIterable<InputFile>, reading: Reading): Promise<boolean>;
}

/** Tells a file's format by its content, and returns whether it held evidence. */
export async function openFile(file: InputFile, reading: Reading, handlers: Handlers): Promise<boolean> {
  if (reading.nesting > MAX_NESTING) throw new LimitError(`its archives nest deeper than the limit of ${MAX_NESTING}`);
  const peeked = await peek(reading.isPacked ? file.open() : metered(file.open(), reading.meter.countRead), HEAD_BYTES);
  try {
    return await dispatch(file, peeked, reading, handlers);
  } finally {
    await peeked.close();
  }
}

async function dispatch(file: InputFile, peeked: Peeked, reading: Reading, handlers: Handlers): Promise<boolean> {
  const { host, meter } = reading;
  const { chunks } = peeked;
  const head = peeked.head.subarray(0, HEAD_BYTES);
  const deeper = { ...reading, nesting: reading.nesting + 1, isPacked: true };
  const inside = { ...deeper, isDecompressed: true };
  const countUsed = reading.isDecompressed ? (): void => {} : meter.countCompressed;
  // The libraries for archives are large, and loading them would slow the start for every paste.
  switch (fileFormatOf(head)) {
    case "empty":
      // Blank text may be all that came before a cut.
      for await (const _ of chunks);
      return false;
    case "text":
      return handlers.text(decodeText(head), chunks);
    case "gzip": {
      const plain = metered(gunzipped(metered(inSmallParts(chunks), countUsed), host), meter.countDecompressed);
      return openFile({ name: file.name, open: () => plain }, inside, handlers);
    }
    case "tar":
      return handlers.archive((await import("../bundles/tar.js")).tarMembers(chunks), deeper);
    case "zip": {
      const { zipMembers } = await import("../bundles/zip.js");
      return handlers.archive(zipMembers({ ...file, open: () => chunks }, host, meter, countUsed), inside);
    }
  }
}

async function* gunzipped(chunks: Chunks, host: Host): Chunks {
  try {
    yield* host.inflate("gzip", chunks);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new DamageError(`its gzip data ${ENDS_EARLY.test(String(error)) ? "ends early" : "is corrupt"}`);
  }
}

async function* inSmallParts(chunks: Chunks): Chunks {
  for await (const chunk of chunks) {
    // Tools append words such as `pod "x" deleted`, and zlib drops all that it made of a write in which it fails.
    const end = chunk.findLastIndex((byte) => !isText(byte)) + 1;
    for (let at = 0; at < end; at += GZIP_PART_BYTES) yield chunk.subarray(at, Math.min(end, at + GZIP_PART_BYTES));
    if (end < chunk.length) yield chunk.subarray(end);
  }
}

function isText(byte: number): boolean {
  return (byte >= 0x20 && byte < 0x7f) || byte === 0x0a || byte === 0x0d;
}
