import type { ByteSink } from "../../model/evidence.js";
import { concatBytes } from "../../util/bytes.js";
import type { Chunks } from "./input.js";

export async function* metered(chunks: Chunks, count: (bytes: number) => void): Chunks {
  for await (const chunk of chunks) {
    count(chunk.length);
    yield chunk;
  }
}

export async function* chunksOf(bytes: Uint8Array): Chunks {
  yield bytes;
}

export interface Peeked {
  /** At least as many bytes as were asked for, unless there are fewer. */
  head: Uint8Array;
  /** The input ended there, without a failure. */
  isWhole: boolean;
  /** All of the input, from its start. */
  chunks: Chunks;
  /** Lets go of the source, however much of it was read. */
  close(): Promise<void>;
}

/** Looks at the first `length` bytes. A failure after the first byte is raised only once `chunks` gets that far. */
export async function peek(source: Chunks, length: number): Promise<Peeked> {
  const iterator = source[Symbol.asyncIterator]();
  const parts: Uint8Array[] = [];
  let [read, isWhole] = [0, false];
  let failure: unknown;
  try {
    while (read < length && !isWhole) {
      const { done = false, value } = await iterator.next();
      isWhole = done;
      if (!done) parts.push(value);
      read += value?.length ?? 0;
    }
  } catch (error) {
    if (read === 0) throw error;
    failure = error;
  }
  const head = concatBytes(parts.splice(0));
  async function* chunks(): Chunks {
    yield head;
    if (failure) throw failure;
    yield* { [Symbol.asyncIterator]: () => iterator };
  }
  return { head, isWhole, chunks: chunks(), close: async () => void (await iterator.return?.()) };
}

export async function allBytes(chunks: Chunks): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(chunk);
  return concatBytes(parts);
}

/** What came before a failure still counts. */
export async function pour(chunks: Chunks, bytes: ByteSink): Promise<void> {
  try {
    for await (const chunk of chunks) bytes.write(chunk);
  } finally {
    bytes.end();
  }
}
