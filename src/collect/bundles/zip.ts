import { type FileEntry, type Reader, ZipReader } from "@zip.js/zip.js/lib/zip-core-reader.js";
import { UserError } from "../../util/errors.js";
import { allBytes, chunksOf, metered } from "../inputs/chunks.js";
import { DamageError } from "../inputs/errors.js";
import type { Chunks, Host, InputFile } from "../inputs/input.js";
import { MAX_HELD_ZIP_BYTES, type Meter, MIB } from "../inputs/limits.js";

const [STORED, DEFLATED] = [0, 8];
/** A member's data follows this header, a name and an extra field, whose lengths are the header's last two fields. */
const LOCAL_HEADER = { bytes: 30, signature: 0x04034b50 };

type Archive = Required<Pick<InputFile, "size" | "slice">>;

export async function* zipMembers(
  file: InputFile,
  host: Host,
  meter: Meter,
  countUsed: (bytes: number) => void,
): AsyncIterable<InputFile> {
  const { size, slice } = file;
  const archive = size !== undefined && slice ? { size, slice } : await held(file.open());
  for (const entry of await readIndex(archive)) {
    if (slice) meter.countRead(entry.compressedSize);
    yield {
      name: entry.filename.replaceAll("\\", "/"),
      size: entry.uncompressedSize,
      open(): Chunks {
        countUsed(entry.compressedSize);
        meter.countDecompressed(entry.uncompressedSize);
        return contentOf(archive, entry, host);
      },
    };
  }
}

async function held(chunks: Chunks): Promise<Archive> {
  let size = 0;
  const bytes = await allBytes(
    metered(chunks, (length) => {
      size += length;
      if (size <= MAX_HELD_ZIP_BYTES) return;
      throw new UserError(`a zip above ${MAX_HELD_ZIP_BYTES / MIB} MiB must be given as a file of its own`);
    }),
  );
  return { size, slice: (start, end) => chunksOf(bytes.subarray(start, end)) };
}

async function readIndex({ size, slice }: Archive): Promise<FileEntry[]> {
  const readUint8Array = (start: number, length: number): Promise<Uint8Array> => allBytes(slice(start, start + length));
  const zip = new ZipReader({ size, readUint8Array } as Reader<unknown>);
  // Names are only ever shown, so refusing an odd one would cost the whole archive for nothing.
  const entries = await zip.getEntries({ filenameValidation: "tolerant" }).catch((error) => {
    throw damage(error);
  });
  // Where the archive was cut just after a zip that is stored in it, the index that was found is that zip's.
  if (entries.length > 0 && !entries.some(({ offset }) => offset === 0)) throw damage();
  return entries.filter((entry): entry is FileEntry => !entry.directory && !entry.symlink);
}

/** It holds the member to the size that it declares. */
async function* contentOf({ slice }: Archive, entry: FileEntry, host: Host): Chunks {
  const { offset, compressedSize, compressionMethod: method } = entry;
  if (entry.encrypted) throw new UserError("it is encrypted");
  if (method !== STORED && method !== DEFLATED) throw new UserError("its compression is not deflate; unpack it first");
  let left = entry.uncompressedSize;
  try {
    const header = new DataView((await allBytes(slice(offset, offset + LOCAL_HEADER.bytes))).buffer);
    if (header.getUint32(0, true) !== LOCAL_HEADER.signature) throw damage();
    const start = offset + LOCAL_HEADER.bytes + header.getUint16(26, true) + header.getUint16(28, true);
    const packed = slice(start, start + compressedSize);
    for await (const chunk of method === STORED ? packed : host.inflate("deflate-raw", packed)) {
      left -= chunk.length;
      if (left < 0) break;
      yield chunk;
    }
  } catch (error) {
    throw damage(error);
  }
  if (left !== 0) throw damage();
}

function damage(error?: unknown): UserError {
  return error instanceof UserError ? error : new DamageError("its zip data ends early or is corrupt");
}
