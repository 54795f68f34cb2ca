import type { ResponseSummary } from "../../../model/traffic.js";

/** Reads a response's body as it passes, and keeps only what it learns. */
export interface Scanner {
  write(chunk: Buffer): void;
  result(): ResponseSummary;
}

/** The little that the recorder reads of an object or a Status. */
export interface Summary {
  kind?: string;
  namespace?: string;
  name?: string;
  finalizers?: string[];
  holder?: string;
  status?: number;
  reason?: string;
}

/** One of the encodings in which the API sends objects. */
export interface Encoding {
  scanList(): Scanner;
  summarize(object: Buffer): Summary;
  /** The bytes by which an object's name shows in a list. */
  nameBytes(name: string): Buffer;
  /** Where the watch event that begins at `start` ends, or -1 if it goes on past the buffer. */
  eventEnd(buffer: Buffer, start: number): number;
  /** Where in `chunk` the event ends that began in `earlier` chunks, of `bytes` in all; -1 if it goes on. */
  restEnd(chunk: Buffer, earlier: readonly Buffer[], bytes: number): number;
  /** Tells the commonest event by its first bytes, with no decoding. */
  isAdded(buffer: Buffer, start: number): boolean;
  readEvent(event: Buffer): { type: string; object: Summary };
}

/** Shapes that a client can ask for in place of the objects, and that do not name their Kind. */
const VIEWS = new Set(["PartialObjectMetadata", "Table", "Status", ""]);

export function kindOfObjects(kind: string | undefined): string | undefined {
  return kind === undefined || VIEWS.has(kind) ? undefined : kind;
}

export function hasBytesAt(buffer: Buffer, start: number, bytes: Buffer): boolean {
  for (let i = 0; i < bytes.length; i++) if (buffer[start + i] !== bytes[i]) return false;
  return true;
}

/** Says whether some bytes occur in a stream, wherever its chunks happen to be cut. */
export class Finder {
  found = false;
  private tail: Buffer = Buffer.alloc(0);

  constructor(private readonly bytes: Buffer) {}

  write(chunk: Buffer): void {
    if (this.found) return;
    const { length } = this.bytes;
    const seam = Buffer.concat([this.tail, chunk.subarray(0, length)]);
    this.found = seam.includes(this.bytes) || chunk.includes(this.bytes);
    this.tail = Buffer.from((chunk.length < length ? seam : chunk).subarray(-length));
  }
}
