import type { Image } from "../image/image.js";
import { attempt, expect, type Memory, type Range, WORD, wordsOf } from "../memory/memory.js";
import { ARENA, PAGE, type Slots, type Span, type Spans } from "./spans.js";

// https://github.com/golang/go/blob/go1.26.0/src/runtime/mbitmap.go
const MODULE_WORDS = 80;
const PAGE_BITMAP = PAGE / WORD / 8;
const LARGEST_SHARED_SLOT = 32 * 1024;

/** Whether the word at `address` is a pointer. `header` is the first word of the object that it is in. */
export type PointerMap = (address: number, header: number) => boolean;

/**
 * The collector's own record of which words are pointers. A number can equal an address: the end of a stack, for one,
 * is the start of whatever lies next, and would keep it alive.
 */
export class PointerMaps {
  private readonly largeTypes = new Map<number, number>();
  /** What follows the slots in a span of small objects: its bitmap, and in some builds the collector's marks. */
  private trailer = 0;

  constructor(
    private readonly image: Image,
    private readonly spans: Spans,
  ) {}

  /** To be told of each span with pointers, before any is asked about. */
  add({ start, slotSize, slots, largeType }: Span): void {
    if (slotSize > LARGEST_SHARED_SLOT - WORD) this.largeTypes.set(start, largeType);
    // Slots of this size leave nothing over.
    if (slotSize === 2 * WORD) this.trailer = PAGE - slots * slotSize;
  }

  /** The two masks move within `moduledata` from release to release, and are known by their lengths. */
  ofGlobals(): [Range, PointerMap][] {
    const { memory, module } = this.image;
    const sections = [module.data, module.bss];
    const words = wordsOf(memory.bytes(module.address, MODULE_WORDS * WORD));
    const first = words.findIndex((_, at) =>
      sections.every(({ start, end }, index) => words[at + 2 * index] === Math.floor((end - start) / WORD)),
    );
    expect(first >= 0);
    return sections.map((section, index) => {
      const [mask, bitAt] = [words[first + 2 * index + 1] ?? 0, bitReader(memory)];
      return [section, (address) => bitAt(mask, (address - section.start) / WORD)];
    });
  }

  /** Good for one pass, since the process goes on allocating. */
  ofSpan({ start, slotSize }: Slots): PointerMap {
    const { memory, layout } = this.image;
    const bitAt = bitReader(memory);
    if (slotSize === WORD) return () => true;
    if (layout.arenaBitmap) {
      const { wordsPerByte } = layout.arenaBitmap;
      return (address) => bitAt(this.spans.arenaRecord(address), (address % ARENA) / WORD, wordsPerByte);
    }
    if (slotSize <= layout.headerAbove) {
      expect(this.trailer >= PAGE_BITMAP);
      return (address) => bitAt(start + PAGE - this.trailer, (address - start) / WORD);
    }
    const largeType = this.largeTypes.get(start);
    if (largeType) return (address) => this.isPointerIn(largeType, address - start);
    return (address, header) => this.isPointerIn(header, ((address - start) % slotSize) - WORD);
  }

  /** A type that was made at run time is not in the binary, and any of its words may be a pointer. */
  private isPointerIn(type: number, offset: number): boolean {
    const { types } = this.image;
    return !types.has(type) || (attempt(() => types.at(type).mayHoldPointerAt(offset)) ?? true);
  }
}

/** Reads bitmaps a block at a time, and keeps the last block. */
function bitReader(memory: Memory): (bitmap: number, index: number, bitsPerByte?: number) => boolean {
  let last: { start: number; bytes: Buffer } | undefined;
  return (bitmap, index, bitsPerByte = 8) => {
    const address = bitmap + Math.floor(index / bitsPerByte);
    const start = address - (address % PAGE_BITMAP);
    if (last?.start !== start) last = { start, bytes: memory.bytes(start, PAGE_BITMAP) };
    return (last.bytes.readUInt8(address - start) & (1 << (index % bitsPerByte))) !== 0;
  };
}
