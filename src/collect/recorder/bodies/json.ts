import type { ResponseSummary } from "../../../model/traffic.js";
import { numberOf, objectOf, parseJson, textOf, textsOf } from "../../../util/json.js";
import { type Encoding, hasBytesAt, kindOfObjects, type Scanner, type Summary } from "./scanner.js";

const NEWLINE = 0x0a;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const ADDED = Buffer.from('{"type":"ADDED"');
const LARGEST_OUTLINE = 64 * 1024;

export const json: Encoding = {
  scanList: () => new ListScanner(),
  summarize: (object) => summarize(parseJson(object.toString())),
  nameBytes: (name) => Buffer.from(JSON.stringify(name)),
  eventEnd: lineEnd,
  restEnd: (chunk) => lineEnd(chunk, 0),
  isAdded: (buffer, start) => hasBytesAt(buffer, start, ADDED),
  readEvent(event) {
    const { type, object } = objectOf(parseJson(event.toString()));
    return { type: textOf(type) ?? "", object: summarize(object) };
  },
};

function lineEnd(buffer: Buffer, start: number): number {
  const end = buffer.indexOf(NEWLINE, start);
  return end < 0 ? -1 : end + 1;
}

function summarize(value: unknown): Summary {
  const object = objectOf(value);
  const metadata = objectOf(object.metadata);
  return {
    kind: textOf(object.kind),
    namespace: textOf(metadata.namespace),
    name: textOf(metadata.name),
    finalizers: textsOf(metadata.finalizers),
    holder: textOf(objectOf(object.spec).holderIdentity),
    status: numberOf(object.code),
    reason: textOf(object.message),
  };
}

/** Counts the objects in a list's array, and keeps the outline around it: `{"kind":"PodList","items":[]}`. */
class ListScanner implements Scanner {
  private readonly outline: number[] = [];
  private objects = 0;
  private inArray = false;
  /** Of objects, within the array. */
  private depth = 0;
  private inString = false;
  private escaped = false;

  write(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) at = this.inArray ? this.skipArray(chunk, at) : this.keepOutline(chunk, at);
  }

  result(): ResponseSummary {
    const { kind, metadata } = objectOf(parseJson(Buffer.from(this.outline).toString()));
    return {
      kind: kindOfObjects(textOf(kind)?.replace(/List$/, "")),
      objects: this.objects,
      more: textOf(objectOf(metadata).continue) ? true : undefined,
    };
  }

  private keepOutline(chunk: Buffer, at: number): number {
    const byte = chunk[at] as number;
    if (this.outline.length < LARGEST_OUTLINE) this.outline.push(byte);
    if (this.escaped) this.escaped = false;
    else if (byte === QUOTE) this.inString = !this.inString;
    else if (this.inString) this.escaped = byte === BACKSLASH;
    else if (byte === OPEN_ARRAY) {
      this.inArray = true;
      // A table lists its columns first.
      this.objects = 0;
    }
    return at + 1;
  }

  /** Nearly every byte passes through here, so the state is held in locals. */
  private skipArray(chunk: Buffer, start: number): number {
    let { depth, inString } = this;
    let at = this.escaped ? start + 1 : start;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (inString) {
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) at++;
      } else if (byte === QUOTE) inString = true;
      else if (byte === OPEN_OBJECT) depth++;
      else if (byte === CLOSE_OBJECT) {
        if (--depth === 0) this.objects++;
      } else if (byte === CLOSE_ARRAY && depth === 0) {
        this.inArray = false;
        break;
      }
    }
    this.depth = depth;
    this.inString = inString;
    this.escaped = at > chunk.length;
    return at;
  }
}
