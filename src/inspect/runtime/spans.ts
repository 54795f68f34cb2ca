import type { Image } from "../image/image.js";
import type { GoType } from "../image/types.js";
import { attempt, expect, holds, isAddress, OutOfBudget, search, WORD, wordAt, wordsOf } from "../memory/memory.js";
import { numberIn } from "./value.js";

// https://github.com/golang/go/blob/go1.26.0/src/runtime/mheap.go
export const PAGE = 8192;
/** The heap takes address space in aligned blocks of this size, which hold nothing else. */
export const ARENA = 2 ** 26;
const IN_USE = 1;
const NO_POINTERS = 1;
const SMALLEST_CAPACITY = 8192;
const LARGEST_CAPACITY = 2 ** 26;
const RECORDS_PER_READ = 25;
const POINTERS_PER_READ = 128;
const SAMPLES = 64;
const WORDS_TO_ARENAS = 32;

/** A run of heap pages, cut into slots of one size. */
export interface Span {
  start: number;
  slotSize: number;
  slots: number;
  hasPointers: boolean;
  /** The slots below this one are taken; from here on, only those with a bit at `allocBits`. */
  freeIndex: number;
  allocBits: number;
  /** The type of an object that has the span to itself, or 0. */
  largeType: number;
  /** The first of its records of finalizers and profiles, or 0. */
  specials: number;
}

/** The runtime's list of all spans, `mheap_.allspans`. */
export class Spans {
  private readonly list: number;
  private readonly fields;
  private readonly arenaRecords = new Map<number, number>();

  constructor(
    private readonly image: Image,
    private readonly mspan: GoType,
  ) {
    this.fields = {
      state: numberIn(mspan, "state"),
      start: numberIn(mspan, "startAddr"),
      pages: numberIn(mspan, "npages"),
      slotSize: numberIn(mspan, "elemsize"),
      slots: numberIn(mspan, "nelems"),
      spanClass: numberIn(mspan, "spanclass"),
      freeIndex: numberIn(mspan, "freeindex"),
      allocBits: numberIn(mspan, "allocBits"),
      specials: numberIn(mspan, "specials"),
      largeType: mspan.fields.has("largeType") ? numberIn(mspan, "largeType") : () => 0,
    };
    const list = search(image.memory, [image.module.bss], 3 * WORD, (bytes, at) => this.isList(bytes, at));
    expect(list);
    this.list = list;
  }

  get specialType(): GoType {
    return this.mspan.field("specials").type.element;
  }

  /** Visits those that are in use. */
  async visit(visitor: (span: Span) => void): Promise<void> {
    const { memory } = this.image;
    const { size } = this.mspan;
    // Records that follow each other in the list mostly do so in memory.
    const window = { start: 0, end: 0, bytes: memory.bytes(this.list, 0) };
    const recordAt = (address: number): Buffer => {
      if (!holds(window, address, size)) {
        window.bytes = attempt(() => memory.bytes(address, RECORDS_PER_READ * size)) ?? memory.bytes(address, size);
        Object.assign(window, { start: address, end: address + window.bytes.length });
      }
      return window.bytes.subarray(address - window.start);
    };
    for (let done = 0; ; done += POINTERS_PER_READ) {
      await memory.pace();
      // The list moves when it grows.
      const header = memory.bytes(this.list, 2 * WORD);
      const count = Math.min(POINTERS_PER_READ, wordAt(header, WORD) - done);
      if (count <= 0) return;
      const pointers = memory.bytes(wordAt(header, 0) + done * WORD, count * WORD);
      for (let at = 0; at < pointers.length; at += WORD) {
        const span = wordAt(pointers, at) === 0 ? undefined : this.spanOf(recordAt(wordAt(pointers, at)));
        if (span) visitor(span);
      }
    }
  }

  /** The span that holds an address on the heap. */
  at(address: number): Span {
    return this.inArena(this.arenaRecord(address), address);
  }

  /** The table of arenas lies soon after the list, and is known by leading to the span that holds `address`. */
  arenaRecord(address: number): number {
    const { memory, processor } = this.image;
    const index = Math.floor((address + (processor === "amd64" ? 2 ** 47 : 0)) / ARENA);
    const find = (): number | undefined =>
      wordsOf(memory.bytes(this.list, WORDS_TO_ARENAS * WORD))
        .flatMap((table) => attempt(() => memory.word(table + index * WORD)) ?? [])
        .find((candidate) => attempt(() => this.inArena(candidate, address)));
    const record = this.arenaRecords.get(index) ?? find();
    expect(record);
    this.arenaRecords.set(index, record);
    return record;
  }

  private inArena(record: number, address: number): Span {
    const { memory, layout } = this.image;
    const entry = (layout.arenaBitmap?.spans ?? 0) + Math.floor((address % ARENA) / PAGE) * WORD;
    const span = this.spanOf(memory.bytes(memory.word(record + entry), this.mspan.size));
    expect(span && holds({ start: span.start, end: span.start + span.slots * span.slotSize }, address));
    return span;
  }

  private spanOf(record: Buffer): Span | undefined {
    const { fields } = this;
    if (fields.state(record) !== IN_USE) return undefined;
    const [start, slotSize, slots] = [fields.start(record), fields.slotSize(record), fields.slots(record)];
    const isSound = isAddress(start) && start % PAGE === 0 && slots * slotSize <= fields.pages(record) * PAGE;
    if (!isSound || slotSize < WORD || slots === 0 || slots > PAGE / WORD) return undefined;
    const hasPointers = !(fields.spanClass(record) & NO_POINTERS);
    return {
      start,
      slotSize,
      slots,
      hasPointers,
      freeIndex: fields.freeIndex(record),
      allocBits: fields.allocBits(record),
      largeType: fields.largeType(record),
      specials: fields.specials(record),
    };
  }

  /** It is known by its shape. Any one record may be blank or free, so many are sampled. */
  private isList(bytes: Buffer, at: number): boolean {
    const { memory } = this.image;
    const first = wordAt(bytes, at);
    if (!isAddress(first)) return false;
    const [length, capacity] = [wordAt(bytes, at + WORD), wordAt(bytes, at + 2 * WORD)];
    if (first % 4096 !== 0 || length > capacity) return false;
    if (capacity < SMALLEST_CAPACITY || capacity > LARGEST_CAPACITY) return false;
    const samples = Math.min(length, SAMPLES);
    const spans = Array.from({ length: samples }, (_, index) => {
      const pointer = first + Math.floor((index * length) / samples) * WORD;
      return attempt(() => this.spanOf(memory.bytes(memory.word(pointer), this.mspan.size)));
    });
    return spans.some((span) => span !== undefined);
  }
}

const PAGES = ARENA / PAGE;
const MOST_ARENAS = 256;
// Each page has three numbers: how many pages lie before it in its span, the size of a slot, and how many there are.
const NUMBERS = 3;

export type Slots = Pick<Span, "start" | "slotSize" | "slots">;

/** From an address to its span, in under 2 MB for each GB of heap. */
export class SpanMap {
  private readonly arenas = new Map<number, Uint32Array>();

  add({ start, slotSize, slots }: Slots): void {
    for (let before = 0; before * PAGE < slots * slotSize; before++) {
      const page = start / PAGE + before;
      this.arena(Math.floor(page / PAGES)).set([before, slotSize, slots], (page % PAGES) * NUMBERS);
    }
  }

  at(address: number): Slots | undefined {
    const arena = this.arenas.get(Math.floor(address / ARENA));
    if (!arena) return undefined;
    const page = Math.floor(address / PAGE);
    const at = (page % PAGES) * NUMBERS;
    const span = { start: (page - (arena[at] ?? 0)) * PAGE, slotSize: arena[at + 1] ?? 0, slots: arena[at + 2] ?? 0 };
    return address < span.start + span.slots * span.slotSize ? span : undefined;
  }

  private arena(number: number): Uint32Array {
    let arena = this.arenas.get(number);
    if (!arena) {
      if (this.arenas.size >= MOST_ARENAS) throw new OutOfBudget();
      arena = new Uint32Array(PAGES * NUMBERS);
      this.arenas.set(number, arena);
    }
    return arena;
  }
}
