import { streamToAsyncIterable, TarTypeFlag, untar } from "multitars";
import { UserError } from "../../util/errors.js";
import { DamageError } from "../inputs/errors.js";
import type { Chunks, InputFile } from "../inputs/input.js";

const BLOCK_BYTES = 512;
const INCOMPLETE = "the archive is incomplete: its tar data ends early or is corrupt";

/** Links are left out: what they point at is a member of its own. */
export async function* tarMembers(chunks: Chunks): AsyncIterable<InputFile> {
  const source = new Source(chunks);
  try {
    do {
      for await (const entry of untar(source)) {
        if (entry.typeflag !== TarTypeFlag.FILE) continue;
        const content = streamToAsyncIterable(entry.stream())[Symbol.asyncIterator]();
        yield { name: entry.name, size: entry.size, open: () => rest(content) };
        for await (const _ of rest(content));
      }
      // A whole archive ends in a block of zeros. The library also accepts one that was cut between two members.
      if (source.isUsedUp) throw new DamageError(INCOMPLETE);
    } while (await source.skipZeros());
  } catch (error) {
    throw damage(error);
  }
}

/** The bytes of an archive, in pieces that stop wherever it may end, since another archive may follow it. */
class Source implements AsyncIterableIterator<Uint8Array> {
  isUsedUp = false;
  private readonly chunks: AsyncIterator<Uint8Array>;
  private unread: Uint8Array = new Uint8Array();
  private offset = 0;

  constructor(chunks: Chunks) {
    this.chunks = chunks[Symbol.asyncIterator]();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  async next(): Promise<IteratorResult<Uint8Array>> {
    if (!(await this.fill())) return { done: true, value: undefined };
    let end = BLOCK_BYTES - (this.offset % BLOCK_BYTES);
    while (end < this.unread.length && this.unread[end - 1] !== 0) end += BLOCK_BYTES;
    return { value: this.take(end) };
  }

  /** Returns whether anything else follows. */
  async skipZeros(): Promise<boolean> {
    while (await this.fill()) {
      const at = this.unread.findIndex((byte) => byte !== 0);
      this.take(at < 0 ? this.unread.length : at);
      if (at >= 0) return true;
    }
    return false;
  }

  private take(length: number): Uint8Array {
    const piece = this.unread.subarray(0, length);
    this.unread = this.unread.subarray(length);
    this.offset += piece.length;
    return piece;
  }

  private async fill(): Promise<boolean> {
    while (this.unread.length === 0 && !this.isUsedUp) {
      const { done, value } = await this.chunks.next();
      if (done) this.isUsedUp = true;
      else this.unread = value;
    }
    return !this.isUsedUp;
  }
}

/** Leaving this loop early keeps the member open, so that the rest of it is skipped in one place. */
async function* rest(content: AsyncIterator<Uint8Array>): Chunks {
  try {
    for (let next = await content.next(); !next.done; next = await content.next()) yield next.value;
  } catch (error) {
    throw damage(error);
  }
}

function damage(error: unknown): UserError {
  return error instanceof UserError ? error : new DamageError(INCOMPLETE);
}
