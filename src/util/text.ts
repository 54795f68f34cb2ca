import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type { ByteSink } from "../model/evidence.js";
import { concatBytes, toUtf8 } from "./bytes.js";

const LONGEST_MARK_BYTES = 3;

/** Bytes are UTF-8 unless a byte order mark says otherwise: https://encoding.spec.whatwg.org/#decode */
export function decodeText(bytes: Uint8Array): string {
  return decoderFor(bytes).decode(bytes);
}

function decoderFor(start: Uint8Array): InstanceType<typeof TextDecoder> {
  return new TextDecoder(getBOMEncoding(start) ?? "utf-8");
}

/** As `decodeText`, for a stream. It hands on UTF-8 without a mark, and leaves plain UTF-8 as it is, undecoded. */
export function asUtf8(next: ByteSink): ByteSink {
  let start: Uint8Array | undefined = new Uint8Array();
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  return {
    write(chunk: Uint8Array): void {
      const bytes = start?.length ? concatBytes([start, chunk]) : chunk;
      if (start && bytes.length < LONGEST_MARK_BYTES) {
        start = Uint8Array.from(bytes);
        return;
      }
      if (start && getBOMEncoding(bytes)) decoder = decoderFor(bytes);
      start = undefined;
      next.write(decoder ? toUtf8(decoder.decode(bytes, { stream: true })) : bytes);
    },
    flush: (): void => next.flush(),
    end(): void {
      if (start) next.write(toUtf8(decodeText(start)));
      next.end();
    },
  };
}
