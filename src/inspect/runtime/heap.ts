import type { Image } from "../image/image.js";
import { type Field, type GoType, Kind } from "../image/types.js";
import { attempt, expect, isAddress, WORD, wordAt, wordsOf } from "../memory/memory.js";
import { ARENA, PAGE, type Span, type Spans } from "./spans.js";
import { Value } from "./value.js";

// https://github.com/golang/go/blob/go1.26.0/src/internal/runtime/gc/sizeclasses.go
const SIZE_CLASSES = [
  8, 16, 24, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 288, 320, 352, 384, 416, 448, 480,
  512, 576, 640, 704, 768, 896, 1024, 1152, 1280, 1408, 1536, 1792, 2048, 2304, 2688, 3072, 3200, 3456, 4096, 4864,
  5376, 6144, 6528, 6784, 6912, 8192, 9472, 9728, 10240, 10880, 12288, 13568, 14336, 16384, 18432, 19072, 20480, 21760,
  24576, 27264, 28672, 32768,
];
const LARGEST_SPAN = 64 * 1024;
const LONGEST_UNTYPED = 1024;
const MOST_INSTANCES = 100_000;
const MOST_ITABS = 10_000;
const NONE: readonly GoType[] = [];

/** The structs to look for in slots of one size that have an interface at one offset. Generic ones come in dozens. */
interface Probe {
  header: number;
  /** Of their first interface with methods, which must be set. Absent for those that have none. */
  offset?: number;
  /** By the address of that interface's type, or else by 0. */
  types: Map<number, GoType[]>;
}

/**
 * Finds structs on the heap. Objects carry no type, so one is known by its size and by its interfaces: each starts
 * with an itab, which names the very interface that the field is declared as.
 */
export class Heap {
  private readonly arenas = new Set<number>();
  private readonly interfaces = new Map<number, number>();
  private readonly scratch = Buffer.allocUnsafe(LARGEST_SPAN);

  constructor(
    private readonly image: Image,
    private readonly spans: Spans,
  ) {}

  /** To be called before `has` and `visit`. */
  async survey(): Promise<void> {
    await this.spans.visit(({ start, slots, slotSize }) => {
      this.arenas.add(Math.floor(start / ARENA)).add(Math.floor((start + slots * slotSize - 1) / ARENA));
    });
  }

  has(address: number): boolean {
    return this.arenas.has(Math.floor(address / ARENA));
  }

  /** What the allocator takes for an object of that size. */
  slotSizeFor(size: number, hasPointers: boolean): number {
    const needed = hasPointers && size > this.image.layout.headerAbove ? size + WORD : size;
    return SIZE_CLASSES.find((slotSize) => slotSize >= needed) ?? Math.ceil(size / PAGE) * PAGE;
  }

  /** The allocated instances of those types. Some may be garbage that has yet to be collected. */
  async visit(types: readonly GoType[], visitor: (instance: Value) => void): Promise<void> {
    const probes = this.probesFor(types);
    let found = 0;
    await this.spans.visit((span) => {
      const fitting = span.hasPointers ? probes.get(span.slotSize) : undefined;
      for (const instance of fitting ? this.instancesIn(span, fitting) : []) {
        expect(++found <= MOST_INSTANCES);
        visitor(instance);
      }
    });
  }

  /** The first of those addresses that holds one of those types, with at least one of its interfaces set. */
  firstAmong(addresses: readonly number[], types: readonly GoType[]): Value | undefined {
    for (const address of addresses) {
      for (const type of types) {
        const bytes = attempt(() => this.image.memory.fill(this.scratch.subarray(0, type.size), address));
        if (!bytes || !this.fits(type, bytes, 0)) continue;
        const anchors = anchorsOf(type);
        if (anchors.some(({ offset }) => wordAt(bytes, offset) !== 0)) return new Value(this.image, type, address);
      }
    }
    return undefined;
  }

  /** The words of the objects at those addresses, whose types are not known: a closure has none. */
  wordsIn(addresses: readonly number[]): { address: number; word: number }[] {
    const read = (inside: number): { address: number; word: number }[] => {
      const { start, slotSize, hasPointers } = this.spans.at(inside);
      const first = inside - ((inside - start) % slotSize);
      const bytes = this.image.memory.bytes(first, hasPointers ? Math.min(slotSize, LONGEST_UNTYPED) : 0);
      return wordsOf(bytes).map((word, index) => ({ address: first + index * WORD, word }));
    };
    return addresses.flatMap((address) => (this.has(address) && attempt(() => read(address))) || []);
  }

  /** An interface of that name that a closure has captured, itself or inside a struct. */
  capturedBy(closure: Value, name: string): Value | undefined {
    const own = this.wordsIn([closure.word]);
    for (const { address, word } of [...own, ...this.wordsIn(own.map(({ word }) => word))]) {
      const declared = this.interfaceOf(word);
      const type = declared === 0 ? undefined : attempt(() => this.image.types.at(declared));
      if (type?.name === name) return closure.at(type, address);
    }
    return undefined;
  }

  private instancesIn(span: Span, probes: Probe[]): Value[] {
    const bytes = this.image.memory.fill(this.scratch.subarray(0, span.slots * span.slotSize), span.start);
    const instances: Value[] = [];
    for (const { header, offset, types } of probes) {
      for (let slot = 0; slot < span.slots; slot++) {
        const start = slot * span.slotSize + header;
        const declared = offset === undefined ? 0 : this.interfaceOf(wordAt(bytes, start + offset));
        for (const type of types.get(declared) ?? NONE) {
          if (!this.fits(type, bytes, start) || (declared === 0 && !this.hasMaps(type, bytes, start))) continue;
          if (this.isAllocated(span, slot)) instances.push(new Value(this.image, type, span.start + start));
        }
      }
    }
    return instances;
  }

  private fits(type: GoType, bytes: Buffer, start: number): boolean {
    for (const { type: part, offset } of type.fields.values()) {
      if (part.kind === Kind.bool && bytes.readUInt8(start + offset) > 1) return false;
      if (part.kind < Kind.channel || part.kind === Kind.struct) continue;
      const word = wordAt(bytes, start + offset);
      if (word !== 0 && (part.hasMethods ? this.interfaceOf(word) !== part.address : !isAddress(word))) return false;
    }
    return true;
  }

  /** A struct with no interface, such as Istio's factory, is known by its maps, and by having no pointer elsewhere. */
  private hasMaps(type: GoType, bytes: Buffer, start: number): boolean {
    for (let offset = 0; offset < type.size; offset += WORD) {
      if (this.has(wordAt(bytes, start + offset)) && !type.mayHoldPointerAt(offset)) return false;
    }
    return [...type.fields.values()].every(({ type: part, offset }) => {
      const word = part.kind === Kind.map ? wordAt(bytes, start + offset) : undefined;
      return word === undefined || (this.has(word) && attempt(() => this.image.memory.word(word) < MOST_INSTANCES));
    });
  }

  /** A freed object still looks whole. */
  private isAllocated({ freeIndex, allocBits }: Span, slot: number): boolean {
    if (slot < freeIndex) return true;
    return (this.image.memory.bytes(allocBits + (slot >> 3), 1).readUInt8(0) & (1 << (slot & 7))) !== 0;
  }

  /** The first word of an itab. One that was made at run time is not among the constants, but never on the heap. */
  private interfaceOf(itab: number): number {
    if (!isAddress(itab) || itab % WORD !== 0 || this.has(itab)) return 0;
    let declared = this.interfaces.get(itab);
    if (declared === undefined) {
      declared = attempt(() => this.image.memory.word(itab)) ?? 0;
      if (this.interfaces.size < MOST_ITABS) this.interfaces.set(itab, declared);
    }
    return declared;
  }

  /** By the size of a slot. */
  private probesFor(types: readonly GoType[]): Map<number, Probe[]> {
    const bySize = new Map<number, Probe[]>();
    for (const type of types) {
      const [anchor] = anchorsOf(type);
      const header = type.size > this.image.layout.headerAbove ? WORD : 0;
      const slotSize = this.slotSizeFor(type.size, true);
      const probes = bySize.get(slotSize) ?? [];
      const probe = probes.find(({ offset }) => offset === anchor?.offset) ?? {
        header,
        offset: anchor?.offset,
        types: new Map(),
      };
      const declared = anchor?.type.address ?? 0;
      probe.types.set(declared, [...(probe.types.get(declared) ?? []), type]);
      bySize.set(slotSize, [...new Set([...probes, probe])]);
    }
    return bySize;
  }
}

function anchorsOf(type: GoType): Field[] {
  return [...type.fields.values()].filter((field) => field.type.hasMethods);
}
