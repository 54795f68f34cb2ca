import {
  Z_BUF_ERROR,
  Z_OK,
  Z_STREAM_END,
  Z_SYNC_FLUSH,
  ZStream,
  zlibInflate,
  zlibInflateInit2,
  zlibInflateReset,
} from "pako";
import type { Chunks } from "../engine.js";

const WINDOW_BITS = { gzip: 31, "deflate-raw": -15 };
const OUTPUT_BYTES = 64 * 1024;

/**
 * Drives a port of zlib as Node does, so that damaged data gives the command's report. A browser's own
 * DecompressionStream refuses a gzip file of several members, and drops its output on an error.
 */
export async function* inflate(format: keyof typeof WINDOW_BITS, chunks: Chunks): Chunks {
  const stream = new ZStream();
  let status: number = zlibInflateInit2(stream, WINDOW_BITS[format]);
  for await (const input of chunks) {
    Object.assign(stream, { input, next_in: 0, avail_in: input.length });
    while (stream.avail_in > 0 || (stream.avail_out === 0 && status === Z_OK)) {
      if (status === Z_STREAM_END) {
        // Zeros after a member are padding.
        if (format !== "gzip" || input[stream.next_in] === 0) return;
        zlibInflateReset(stream);
      }
      const output = new Uint8Array(OUTPUT_BYTES);
      Object.assign(stream, { output, next_out: 0, avail_out: output.length });
      status = zlibInflate(stream, Z_SYNC_FLUSH);
      if (status !== Z_OK && status !== Z_STREAM_END && status !== Z_BUF_ERROR) throw new Error(stream.msg);
      if (stream.next_out > 0) yield output.subarray(0, stream.next_out);
    }
  }
  if (status !== Z_STREAM_END) throw new Error("unexpected end of file");
}
