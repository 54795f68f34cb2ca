import { Kind } from "../image/types.js";
import { expect } from "../memory/memory.js";
import type { Heap } from "./heap.js";
import { storageOf, walkMap } from "./maps.js";
import type { Value } from "./value.js";

const DEEPEST_NESTING = 200;
const LONGEST_SLICE = 100_000;
/** Smaller objects without pointers share blocks of this size. */
const TINY = 16;

/** Weighs what values point at, by their types. It counts each allocation once, however many values share it. */
export class Scale {
  private readonly seen = new Set<number>();

  constructor(private readonly heap: Heap) {}

  /** A measure of the work done. */
  get allocations(): number {
    return this.seen.size;
  }

  /** The bytes that a value keeps on the heap, not counting its own. */
  behind(value: Value, depth = 0): number {
    const { type } = value;
    if (!type.hasPointers) return 0;
    expect(depth < DEEPEST_NESTING);
    if (type.kind === Kind.struct)
      return this.behindAll(
        value.fieldsInUse.map((field) => value.part(field)),
        depth,
      );
    if (value.isNil) return 0;
    switch (type.kind) {
      case Kind.string:
        return this.isNew(value.word) ? this.slot(value.length, false) : 0;
      case Kind.pointer:
        return this.object(value.at(type.element, value.word), depth);
      case Kind.interface: {
        const { concrete } = value;
        return concrete.type.isPointerShaped ? this.behind(concrete, depth + 1) : this.object(concrete, depth);
      }
      case Kind.slice: {
        const { size, hasPointers } = type.element;
        if (!this.isNew(value.word)) return 0;
        return (
          this.slot(value.capacity * size, hasPointers) +
          (hasPointers ? this.behindAll(value.elements(LONGEST_SLICE), depth) : 0)
        );
      }
      case Kind.map: {
        if (!this.isNew(value.word)) return 0;
        const storage = storageOf(value);
        let bytes = this.table(value, storage);
        for (const entry of walkMap(value, storage)) bytes += this.behindAll([entry.key, entry.value], depth);
        return bytes;
      }
      default:
        return 0;
    }
  }

  /** What a map takes, without what its entries point at. */
  table(map: Value, { arrays, overhead } = storageOf(map)): number {
    const sizes = [...overhead, ...arrays.map(({ start, end }) => end - start)];
    return sizes.reduce((bytes, size) => bytes + this.slot(size, true), 0);
  }

  private behindAll(values: Value[], depth: number): number {
    let bytes = 0;
    for (const value of values) bytes += this.behind(value, depth + 1);
    return bytes;
  }

  private object(value: Value, depth: number): number {
    const { size, hasPointers } = value.type;
    if (!this.isNew(value.address)) return 0;
    return this.slot(size, hasPointers) + (hasPointers ? this.behind(value.copied(), depth + 1) : 0);
  }

  slot(size: number, hasPointers: boolean): number {
    return size < TINY && !hasPointers ? size : this.heap.slotSizeFor(size, hasPointers);
  }

  private isNew(address: number): boolean {
    return this.heap.has(address) && this.seen.size < this.seen.add(address).size;
  }
}
