import type { Constants } from "../memory/constants.js";
import { expect, holds, type Memory, type Range, WORD, wordAt } from "../memory/memory.js";
import type { Module } from "./module.js";
import type { Layout } from "./releases.js";

// https://github.com/golang/go/blob/go1.26.0/src/internal/abi/type.go
export const Kind = {
  bool: 1,
  array: 17,
  channel: 18,
  function: 19,
  interface: 20,
  map: 21,
  pointer: 22,
  slice: 23,
  string: 24,
  struct: 25,
} as const;
const DESCRIPTOR_SIZE = 48;
const HAS_UNCOMMON = 1;
const HAS_EXTRA_STAR = 2;
const HAS_TAG = 2;
const JSON_TAG = /json:"(\w*)/;
const STRUCT_SIZE = 80;
const FIELD_SIZE = 3 * WORD;
const MOST_FIELDS = 1000;
const DEEPEST_NESTING = 50;
const LONGEST_TYPE_NAME = 1000;

export interface Field {
  type: GoType;
  offset: number;
  /** Its name in JSON, or "". */
  json: string;
}

/** The type descriptors. They name every field, so no library's layout has to be known beforehand. */
export class Types {
  private readonly known = new Map<number, GoType>();

  constructor(
    readonly constants: Constants,
    readonly range: Range,
    readonly layout: Layout,
  ) {}

  has(address: number): boolean {
    return holds(this.range, address, DESCRIPTOR_SIZE);
  }

  at(address: number): GoType {
    let type = this.known.get(address);
    if (!type) {
      expect(this.has(address));
      type = new GoType(this, address);
      this.known.set(address, type);
    }
    return type;
  }

  /** The name of the type with that descriptor: `*v1.Pod`. */
  nameOf(descriptor: number): string {
    const name = this.nameAt(this.range.start + this.constants.uint32(descriptor + 40));
    return this.constants.byte(descriptor + 20) & HAS_EXTRA_STAR ? name.slice(1) : name;
  }

  /** A name is a byte of flags, its length, and its text. */
  nameAt(address: number): string {
    return this.textAt(address + 1);
  }

  /** A field's tag follows its name, in the same form. */
  tagAt(address: number): string {
    if (!(this.constants.byte(address) & HAS_TAG)) return "";
    const cursor = this.constants.cursor(address + 1);
    return this.textAt(cursor.varint() + cursor.position);
  }

  private textAt(address: number): string {
    const cursor = this.constants.cursor(address);
    const length = Math.min(cursor.varint(), LONGEST_TYPE_NAME);
    return this.constants.bytes(cursor.position, length).toString("utf8");
  }
}

export class GoType {
  readonly size: number;
  readonly kind: number;
  readonly name: string;
  /** An interface holds such a value itself, and a pointer to any other. */
  readonly isPointerShaped: boolean;
  readonly hasPointers: boolean;
  /** Such an interface starts with an itab, where `any` starts with the type. */
  readonly hasMethods: boolean;
  private readonly flags: number;
  private readonly parts: (GoType | undefined)[] = [];
  private withPointers: Field[] | undefined;
  private fieldsByName: Map<string, Field> | undefined;

  constructor(
    private readonly types: Types,
    readonly address: number,
  ) {
    const descriptor = types.constants.bytes(address, DESCRIPTOR_SIZE);
    this.size = wordAt(descriptor, 0);
    this.isPointerShaped = this.size === WORD && wordAt(descriptor, WORD) === WORD;
    this.flags = descriptor.readUInt8(20);
    this.kind = descriptor.readUInt8(23) & 31;
    this.name = types.nameOf(address);
    this.hasPointers = wordAt(descriptor, WORD) > 0;
    this.hasMethods = this.kind === Kind.interface && this.word(64) > 0;
  }

  /** Of a pointer, slice or array; of a map, its key. */
  get element(): GoType {
    return this.part(0);
  }

  /** Of a map: its values, and the bucket or group that holds eight entries. */
  get mapParts(): { value: GoType; group: GoType } {
    return { value: this.part(1), group: this.part(2) };
  }

  /** Of a named struct. */
  get packagePath(): string {
    if (this.kind !== Kind.struct || !(this.flags & HAS_UNCOMMON)) return "";
    return this.types.nameAt(this.types.range.start + this.types.constants.uint32(this.address + STRUCT_SIZE));
  }

  get fields(): ReadonlyMap<string, Field> {
    this.fieldsByName ??= new Map(this.kind === Kind.struct ? this.readFields() : []);
    return this.fieldsByName;
  }

  /** The fields that are or hold pointers. */
  get pointerFields(): readonly Field[] {
    this.withPointers ??= [...this.fields.values()].filter(({ type }) => type.hasPointers);
    return this.withPointers;
  }

  field(name: string): Field {
    const field = this.fields.get(name);
    expect(field);
    return field;
  }

  /** Of any number of such values in a row. */
  mayHoldPointerAt(offset: number, depth = 0): boolean {
    expect(depth < DEEPEST_NESTING);
    if (this.kind === Kind.array) return this.element.mayHoldPointerAt(offset, depth + 1);
    if (this.kind !== Kind.struct) return this.kind >= Kind.channel;
    for (const { type, offset: start } of this.fields.values()) {
      const within = (offset % this.size) - start;
      if (within >= 0 && within < type.size) return type.mayHoldPointerAt(within, depth + 1);
    }
    return true;
  }

  private readFields(): [string, Field][] {
    const { types } = this;
    const [first, length] = [this.word(56), this.word(64)];
    expect(length <= MOST_FIELDS);
    return Array.from({ length }, (_, index) => {
      const field = types.constants.bytes(first + index * FIELD_SIZE, FIELD_SIZE);
      const offset = Math.floor(wordAt(field, 2 * WORD) / types.layout.fieldOffsetScale);
      const name = wordAt(field, 0);
      return [
        types.nameAt(name),
        { type: types.at(wordAt(field, WORD)), offset, json: JSON_TAG.exec(types.tagAt(name))?.[1] ?? "" },
      ];
    });
  }

  /** The types that it is made of follow its descriptor. */
  private part(index: number): GoType {
    this.parts[index] ??= this.types.at(this.word(DESCRIPTOR_SIZE + index * WORD));
    return this.parts[index];
  }

  private word(offset: number): number {
    return this.types.constants.word(this.address + offset);
  }
}

const POINTER_SIZE = DESCRIPTOR_SIZE + WORD;
const UNCOMMON_SIZE = 16;
const METHOD_SIZE = 16;
const TYPES_PER_TURN = 256;

/**
 * The structs whose names match, such as `cache.sharedIndexInformer`. The linker lists only unnamed types, so each is
 * found through the pointer to it. The list is sorted by name, which puts the pointers first.
 */
export async function findStructs(memory: Memory, types: Types, module: Module, names: RegExp): Promise<GoType[]> {
  const found: GoType[] = [];
  let seen = 0;
  for (const address of module.typelinks ? linked(types, module.typelinks) : packed(types, module.packedTypes)) {
    if (seen++ % TYPES_PER_TURN === 0) await memory.pace();
    const name = types.nameOf(address);
    if (!name.startsWith("*")) break;
    if (names.test(name.slice(1))) found.push(types.at(address).element);
  }
  return found.filter(({ kind }) => kind === Kind.struct);
}

function* linked({ constants, range }: Types, typelinks: Range): Generator<number> {
  for (let at = typelinks.start; at < typelinks.end; at += 4) yield range.start + constants.uint32(at);
}

/** From Go 1.27, a descriptor is followed by its methods, if it has any, and then by the next one. */
function* packed({ constants }: Types, { start, end }: Range): Generator<number> {
  for (let at = start; at < end; ) {
    yield at;
    expect((constants.byte(at + 23) & 31) === Kind.pointer);
    const hasMethods = constants.byte(at + 20) & HAS_UNCOMMON;
    at += POINTER_SIZE;
    if (hasMethods) at += UNCOMMON_SIZE + METHOD_SIZE * constants.bytes(at + 4, 2).readUInt16LE(0);
  }
}
