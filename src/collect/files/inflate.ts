import { pipeline, Readable } from "node:stream";
import { createGunzip, createInflateRaw } from "node:zlib";
import type { Chunks } from "../inputs/input.js";

/** zlib passes stream options on, and must not take in much more than it has used. */
const OPTIONS = { chunkSize: 128 * 1024, writableHighWaterMark: 1 };

export function zlibInflate(format: "gzip" | "deflate-raw", chunks: Chunks): Chunks {
  const inflater = format === "gzip" ? createGunzip(OPTIONS) : createInflateRaw(OPTIONS);
  return pipeline(Readable.from(chunks, { highWaterMark: 1 }), inflater, () => {});
}
