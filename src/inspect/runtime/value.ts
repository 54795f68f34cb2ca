import type { Image } from "../image/image.js";
import { type Field, type GoType, Kind } from "../image/types.js";
import { expect, WORD, wordAt } from "../memory/memory.js";

const LONGEST_STRING = 4096;
const LARGEST_COUNT = 2 ** 40;
// https://github.com/golang/go/blob/go1.26.0/src/time/time.go
const SECONDS_FROM_1885 = 2_682_288_000;
const SECONDS_FROM_YEAR_1 = 62_135_596_800;

/** Bytes that were read in one go. */
export interface Copy {
  start: number;
  bytes: Buffer;
}

/** A variable in the process. It is read anew each time that it is asked about, unless it lies in a copy. */
export class Value {
  constructor(
    readonly image: Image,
    readonly type: GoType,
    readonly address: number,
    private readonly copy?: Copy,
  ) {}

  /** For a pointer, a map, a channel, a function or an interface. */
  get isNil(): boolean {
    return this.word === 0;
  }

  get word(): number {
    return this.wordAt(0);
  }

  get flag(): boolean {
    const byte = this.bytes(1).readUInt8(0);
    expect(this.type.kind === Kind.bool && byte <= 1);
    return byte === 1;
  }

  /** An integer that cannot be negative. */
  get count(): number {
    const count = unsignedAt(this.bytes(this.type.size), 0, this.type.size);
    expect(count < LARGEST_COUNT);
    return count;
  }

  /** Of a slice or a string. */
  get length(): number {
    const length = this.wordAt(1);
    expect((this.type.kind === Kind.slice || this.type.kind === Kind.string) && length < LARGEST_COUNT);
    return length;
  }

  /** Of a slice. */
  get capacity(): number {
    const capacity = this.wordAt(2);
    expect(capacity < LARGEST_COUNT);
    return capacity;
  }

  /** Of a struct: the fields that may point at something. Most of an API object's are nil. */
  get fieldsInUse(): Field[] {
    return this.type.pointerFields.filter(
      ({ type, offset }) => type.kind === Kind.struct || this.wordAt(offset / WORD) !== 0,
    );
  }

  /** Of a `time.Duration`. */
  get milliseconds(): number {
    const milliseconds = Math.floor(this.word / 1e6);
    expect(milliseconds < LARGEST_COUNT);
    return milliseconds;
  }

  /** Of a `time.Time`, by the wall clock. Undefined for the zero time. */
  get ageMs(): number | undefined {
    const bytes = this.bytes(2 * WORD);
    const [low, high, ext] = [bytes.readUInt32LE(0), bytes.readUInt32LE(4), wordAt(bytes, WORD)];
    if (low === 0 && high === 0 && ext === 0) return undefined;
    const hasMonotonic = high >= 2 ** 31;
    const seconds = hasMonotonic ? (high - 2 ** 31) * 4 + (low >>> 30) - SECONDS_FROM_1885 : ext - SECONDS_FROM_YEAR_1;
    expect(seconds > 0);
    return Math.max(0, Math.floor(Date.now() - seconds * 1000 - (low % 2 ** 30) / 1e6));
  }

  /** What is behind any pointers and interfaces. */
  get target(): Value {
    let value: Value = this;
    for (let hops = 0; value.type.kind === Kind.pointer || value.type.kind === Kind.interface; hops++) {
      value = value.type.kind === Kind.pointer ? value.at(value.type.element, value.word) : value.concrete;
      expect(hops < 4 && value.address !== 0);
    }
    return value;
  }

  /** What an interface holds. */
  get concrete(): Value {
    const { memory, constants, types } = this.image;
    expect(this.type.kind === Kind.interface);
    const copy = this.copy ?? this.copyOf(this.address, 2 * WORD);
    const offset = this.address - copy.start;
    let descriptor = wordAt(copy.bytes, offset);
    if (this.type.hasMethods) {
      // An itab is among the constants, unless it was made at run time.
      const itabs = constants.has(descriptor, 2 * WORD) ? constants : memory;
      expect(itabs.word(descriptor) === this.type.address);
      descriptor = itabs.word(descriptor + WORD);
    }
    const type = types.at(descriptor);
    return type.isPointerShaped
      ? this.at(type, this.address + WORD, copy)
      : this.at(type, wordAt(copy.bytes, offset + WORD));
  }

  wordAt(index: number): number {
    const { copy } = this;
    const address = this.address + index * WORD;
    return copy ? wordAt(copy.bytes, address - copy.start) : this.image.memory.word(address);
  }

  has(field: string): boolean {
    return this.type.fields.has(field);
  }

  /** Follows field names, through any pointers and interfaces on the way. */
  get(...path: string[]): Value {
    let value: Value = this;
    for (const name of path) {
      const { target } = value;
      value = target.part(target.type.field(name));
    }
    return value;
  }

  /** Of a struct: one of its type's fields. */
  part({ type, offset }: Field): Value {
    return this.at(type, this.address + offset, this.copy);
  }

  /** The first of those fields that it has, since libraries rename them. */
  either(...names: string[]): Value {
    const { target } = this;
    return target.get(names.find((name) => target.has(name)) ?? "");
  }

  /**
   * The only way for text to leave the heap. A pattern cannot recognise a secret, so the string is also read twice
   * through its owner: memory that was freed and used again in between gives nothing.
   */
  text(pattern: RegExp): string {
    const text = this.unchecked();
    expect(pattern.test(text) && this.at(this.type, this.address).unchecked() === text);
    return text;
  }

  /** Whether a string is that text. */
  is(text: string): boolean {
    return this.length === Buffer.byteLength(text) && this.unchecked() === text;
  }

  /** A string's text, to compare and never to pass on. */
  unchecked(): string {
    const header = this.bytes(2 * WORD);
    const length = wordAt(header, WORD);
    expect(this.type.kind === Kind.string && length <= LONGEST_STRING);
    return length === 0 ? "" : this.image.memory.bytes(wordAt(header, 0), length).toString("utf8");
  }

  /** Of a slice. */
  elements(most: number): Value[] {
    const header = this.bytes(2 * WORD);
    const [first, length] = [wordAt(header, 0), wordAt(header, WORD)];
    expect(this.type.kind === Kind.slice && length <= most);
    const { element } = this.type;
    const copy = length * element.size > 0 ? this.copyOf(first, length * element.size) : undefined;
    return Array.from({ length }, (_, index) => this.at(element, first + index * element.size, copy));
  }

  /** A function value points at a closure, which starts with the address of the code. */
  get functionName(): string {
    const { memory, functions } = this.image;
    expect(this.type.kind === Kind.function);
    return functions.name(functions.at(memory.word(this.word)));
  }

  at(type: GoType, address: number, copy?: Copy): Value {
    return new Value(this.image, type, address, copy);
  }

  /** The same variable, read in one go. */
  copied(): Value {
    const { type, address, copy } = this;
    return copy || type.size === 0 ? this : this.at(type, address, this.copyOf(address, type.size));
  }

  copyOf(start: number, length: number): Copy {
    return { start, bytes: this.image.memory.bytes(start, length) };
  }

  private bytes(length: number): Buffer {
    const { copy, address } = this;
    if (!copy) return this.image.memory.bytes(address, length);
    return copy.bytes.subarray(address - copy.start, address - copy.start + length);
  }
}

function unsignedAt(bytes: Buffer, offset: number, size: number): number {
  return size === WORD ? wordAt(bytes, offset) : bytes.readUIntLE(offset, size);
}

/** Reads one number out of a copy of a struct. The runtime's fields move, and change width, between releases. */
export function numberIn(type: GoType, ...path: string[]): (struct: Buffer) => number {
  let [offset, inner] = [0, type];
  for (const name of path) {
    const field = inner.field(name);
    offset += field.offset;
    inner = field.type;
  }
  const { size } = inner;
  return (struct) => unsignedAt(struct, offset, size);
}
