import type { ResponseSummary } from "../../../model/traffic.js";
import { type Encoding, hasBytesAt, kindOfObjects, type Scanner, type Summary } from "./scanner.js";

/** Field numbers, from the generated.proto files of apimachinery and of the coordination API. */
const ENVELOPE = { typeMeta: 1, raw: 2 };
const TYPE_META = { kind: 2 };
const OBJECT = { metadata: 1, spec: 2 };
const OBJECT_META = { name: 1, namespace: 3, finalizers: 14 };
const LIST = { metadata: 1, items: 2 };
const LIST_META = { continue: 3 };
const LEASE_SPEC = { holderIdentity: 1 };
const STATUS = { message: 3, code: 6 };
const WATCH_EVENT = { type: 1, object: 2 };
const RAW_EXTENSION = { raw: 1 };

/** An envelope begins with "k8s\0", and a watch event with its length. */
const PREFIX = 4;
const LENGTH_DELIMITED = 2;
const ADDED = Buffer.from("\n\x05ADDED");
const NOTHING: Buffer = Buffer.alloc(0);
const LARGEST_HEADER = 64 * 1024;

export const protobuf: Encoding = {
  scanList: () => new ListScanner(),
  summarize,
  nameBytes(name) {
    const bytes = Buffer.from(name);
    const length = bytes.length < 0x80 ? [bytes.length] : [bytes.length | 0x80, bytes.length >> 7];
    return Buffer.from([(OBJECT_META.name << 3) | LENGTH_DELIMITED, ...length, ...bytes]);
  },
  eventEnd(buffer, start) {
    if (start + PREFIX > buffer.length) return -1;
    const end = start + PREFIX + buffer.readUInt32BE(start);
    return end > buffer.length ? -1 : end;
  },
  restEnd(chunk, earlier, bytes) {
    if (bytes + chunk.length < PREFIX) return -1;
    const [first = NOTHING] = earlier;
    const prefix = first.length >= PREFIX ? first : Buffer.concat([...earlier, chunk], PREFIX);
    const end = PREFIX + prefix.readUInt32BE(0) - bytes;
    return end > chunk.length ? -1 : end;
  },
  isAdded: (buffer, start) => hasBytesAt(buffer, start + PREFIX, ADDED),
  readEvent(event) {
    const message = event.subarray(PREFIX);
    const object = child(message, WATCH_EVENT.object, RAW_EXTENSION.raw);
    return { type: text(message, WATCH_EVENT.type) ?? "", object: summarize(object) };
  },
};

function summarize(object: Buffer): Summary {
  const envelope = object.subarray(PREFIX);
  const kind = text(envelope, ENVELOPE.typeMeta, TYPE_META.kind);
  const raw = child(envelope, ENVELOPE.raw);
  if (kind === "Status") {
    return { kind, status: fields(raw, STATUS.code)[0]?.value, reason: text(raw, STATUS.message) };
  }
  const metadata = child(raw, OBJECT.metadata);
  return {
    kind,
    namespace: text(metadata, OBJECT_META.namespace),
    name: text(metadata, OBJECT_META.name),
    finalizers: fields(metadata, OBJECT_META.finalizers).map(({ start, end }) => metadata.toString("utf8", start, end)),
    holder: kind === "Lease" ? text(raw, OBJECT.spec, LEASE_SPEC.holderIdentity) : undefined,
  };
}

/** Steps from one item's header to the next, without looking inside. */
class ListScanner implements Scanner {
  private readonly outcome: ResponseSummary & { objects: number } = { objects: 0 };
  private skip = PREFIX;
  private held = NOTHING;
  private inList = false;

  write(chunk: Buffer): void {
    const buffer = this.held.length > 0 ? Buffer.concat([this.held, chunk]) : chunk;
    let at = this.skip;
    for (let next = this.step(buffer, at); next !== undefined; next = this.step(buffer, at)) at = next;
    this.skip = Math.max(0, at - buffer.length);
    this.held = buffer.length - at > LARGEST_HEADER ? NOTHING : Buffer.from(buffer.subarray(at));
  }

  result(): ResponseSummary {
    return this.outcome;
  }

  /** Where the next field begins; undefined if this one needs more bytes. */
  private step(buffer: Buffer, at: number): number | undefined {
    const field = readField(buffer, at);
    if (!field) return undefined;
    if (!this.inList && field.number === ENVELOPE.raw) {
      this.inList = true;
      return field.start;
    }
    if (field.number === LIST.items) this.outcome.objects++;
    else if (field.number === (this.inList ? LIST.metadata : ENVELOPE.typeMeta)) {
      if (field.end > buffer.length) return undefined;
      const message = buffer.subarray(field.start, field.end);
      if (this.inList) this.outcome.more = text(message, LIST_META.continue) ? true : undefined;
      else this.outcome.kind = kindOfObjects(text(message, TYPE_META.kind)?.replace(/List$/, ""));
    }
    return field.end;
  }
}

/** The API's messages hold only varints, whose `value` this gives, and runs of bytes from `start` to `end`. */
interface Field {
  number: number;
  value: number;
  start: number;
  end: number;
}

function readField(buffer: Buffer, at: number): Field | undefined {
  const tag = readVarint(buffer, at);
  const second = tag && readVarint(buffer, tag.end);
  if (!tag || !second) return undefined;
  const length = tag.value % 8 === LENGTH_DELIMITED ? second.value : 0;
  return { number: Math.floor(tag.value / 8), value: second.value, start: second.end, end: second.end + length };
}

function readVarint(buffer: Buffer, start: number): { value: number; end: number } | undefined {
  let value = 0;
  for (let at = start, scale = 1; at < buffer.length && at < start + 10; at++, scale *= 0x80) {
    const byte = buffer[at] as number;
    value += (byte & 0x7f) * scale;
    if (byte < 0x80) return { value, end: at + 1 };
  }
  return undefined;
}

function fields(message: Buffer, number: number): Field[] {
  const found: Field[] = [];
  for (let field = readField(message, 0); field; field = readField(message, field.end)) {
    if (field.number === number) found.push(field);
  }
  return found;
}

function child(message: Buffer, ...path: number[]): Buffer {
  return path.reduce((parent, number) => {
    const [field] = fields(parent, number);
    return field ? parent.subarray(field.start, field.end) : NOTHING;
  }, message);
}

function text(message: Buffer, ...path: number[]): string | undefined {
  return child(message, ...path).toString() || undefined;
}
