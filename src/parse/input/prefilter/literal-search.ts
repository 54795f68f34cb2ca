// This file has no imports, since the bundler inlines constants only in such a file, which `skip` needs.

const GRAM = 4;
/** Wherever a literal of this length lies, it covers at least three bytes of an aligned word. */
const MIN_LONG_BYTES = 5;
const HASH_BITS = 17;
const SAMPLE_BYTES = 8 * 1024;
const EVERY_BYTE = Array.from({ length: 256 }, (_, byte) => byte);

/** A place in a literal from which the rest of it is confirmed. */
interface Anchor {
  literal: string;
  bytes: Uint8Array;
  offset: number;
}

/** How often each hash of a word, and each byte, is in a sample. */
interface Census {
  slots: Map<number, number>;
  bytes: Uint32Array;
}

/** The short literals that are looked for from one byte. */
interface Pass {
  byte: number;
  anchors: Anchor[];
}

/**
 * Finds many literals in one pass over aligned 32-bit words. For each of the four ways in which a literal can lie across
 * words, it enters one of those words into a table. It enters the one that is rarest in a sample of the input, which
 * changes the speed but never the result.
 */
export class LiteralSearch {
  /** By the hash of a word: where in `long` the anchors are that are found from it, or 0. */
  private readonly slots = new Uint16Array(1 << HASH_BITS);
  private readonly long: Anchor[][] = [[]];
  /** These are looked for from their rarest byte, and each such byte costs a pass of its own. */
  private readonly short: Pass[] = [];

  constructor(literals: readonly string[], sample: Uint8Array = new Uint8Array()) {
    const encoder = new TextEncoder();
    const seen = census(sample.subarray(0, SAMPLE_BYTES));
    for (const literal of new Set(literals)) {
      const bytes = encoder.encode(literal);
      if (bytes.length >= MIN_LONG_BYTES) this.enterLong(literal, bytes, seen);
      else this.enterShort(literal, bytes, seen);
    }
  }

  /** `block` is whole lines. */
  in(block: Uint8Array): BlockSearch {
    return new BlockSearch(this.slots, this.long, this.short, block);
  }

  private enterLong(literal: string, bytes: Uint8Array, seen: Census): void {
    // The first and the last gram reach one byte beyond the literal, where any byte may stand.
    const reach = bytes.length < 2 * GRAM - 1 ? 1 : 0;
    const costOf = (slots: number[]): number =>
      slots.reduce((sum, slot) => sum + 1 + (seen.slots.get(slot) ?? 0) * 256, 0);
    for (let phase = 0 - reach; phase < GRAM - reach; phase++) {
      const choices: number[][] = [];
      for (let at = phase; at + GRAM <= bytes.length + reach; at += GRAM) choices.push(slotsAt(bytes, at));
      const choice = cheapest(choices.map(costOf));
      const anchor = { literal, bytes, offset: phase + choice * GRAM };
      for (const slot of choices[choice] ?? []) {
        this.slots[slot] ||= this.long.push([]) - 1;
        this.long[this.slots[slot]]?.push(anchor);
      }
    }
  }

  private enterShort(literal: string, bytes: Uint8Array, seen: Census): void {
    const passOf = (byte: number | undefined): Anchor[] | undefined =>
      this.short.find((it) => it.byte === byte)?.anchors;
    const offset = cheapest([...bytes].map((byte) => (seen.bytes[byte] ?? 0) + (passOf(byte) ? 0 : 1)));
    if (!passOf(bytes[offset])) this.short.push({ byte: bytes[offset] as number, anchors: [] });
    passOf(bytes[offset])?.push({ literal, bytes, offset });
  }
}

/** A search on its way through one block. */
export class BlockSearch {
  /** The block as a plain array, which is faster to read than a mix of plain arrays and the host's own kind. */
  private readonly bytes: Uint8Array;
  private readonly words: Int32Array;
  /** How many bytes of the first word lie before the block. */
  private readonly lead: number;
  /** The next word that may be a hit. */
  private index = -1;
  /** The next byte of each pass, and the nearest of them. */
  private readonly places: number[];
  private nearest = -1;
  private readonly hits: string[] = [];

  constructor(
    private readonly slots: Uint16Array,
    private readonly long: Anchor[][],
    private readonly short: Pass[],
    private readonly block: Uint8Array,
  ) {
    // A word at either end may reach beyond the block, though not beyond its buffer.
    const fits = ((block.byteOffset + block.length + GRAM - 1) & -GRAM) <= block.buffer.byteLength;
    const { buffer, byteOffset } = fits ? block : padded(block);
    this.lead = byteOffset & (GRAM - 1);
    this.bytes = new Uint8Array(buffer, byteOffset, block.length);
    this.words = new Int32Array(buffer, byteOffset - this.lead, (this.lead + block.length + GRAM - 1) >> 2);
    this.places = short.map(() => -1);
  }

  /** The literals in the line from `start` to `end`, if there are any. Lines are asked for in order. */
  hitsIn(start: number, end: number): string[] | undefined {
    const { slots, words, lead, hits } = this;
    let { index } = this;
    if (index < (start + lead) >> 2) index = skip(slots, words, (start + lead) >> 2);
    // A literal of this line covers at least three bytes of its word.
    for (; index * GRAM - lead < end - 2; index = skip(slots, words, index + 1)) {
      const at = index * GRAM - lead;
      const slot = slots[hash(words[index] as number)] as number;
      if (at >= start - 1) confirm(this.long[slot] as Anchor[], this.bytes, at, hits);
    }
    this.index = index;
    if (this.nearest < end) this.findShort(start, end);
    return hits.length > 0 ? hits.splice(0) : undefined;
  }

  private findShort(start: number, end: number): void {
    const { block, places } = this;
    this.nearest = block.length;
    for (let pass = 0; pass < places.length; pass++) {
      const { byte, anchors } = this.short[pass] as Pass;
      let at = places[pass] as number;
      if (at < start) at = find(block, byte, start);
      for (; at < end; at = find(block, byte, at + 1)) confirm(anchors, this.bytes, at, this.hits);
      places[pass] = at;
      this.nearest = Math.min(this.nearest, at);
    }
  }
}

/** The index of the next word that may be entered. Nearly all the time of a large input is spent here. */
function skip(slots: Uint16Array, words: Int32Array, from: number): number {
  let index = from;
  for (const last = words.length - 4; index <= last; index += 4) {
    const any =
      (slots[hash(words[index] as number)] as number) |
      (slots[hash(words[index + 1] as number)] as number) |
      (slots[hash(words[index + 2] as number)] as number) |
      (slots[hash(words[index + 3] as number)] as number);
    if (any !== 0) break;
  }
  while (index < words.length && slots[hash(words[index] as number)] === 0) index++;
  return index;
}

function find(block: Uint8Array, byte: number, from: number): number {
  const at = block.indexOf(byte, from);
  return at < 0 ? block.length : at;
}

/** Adds to `hits` the literals that do lie at this place. */
function confirm(anchors: Anchor[], block: Uint8Array, at: number, hits: string[]): void {
  for (let index = 0; index < anchors.length; index++) {
    const { literal, bytes, offset } = anchors[index] as Anchor;
    const start = at - offset;
    if (start < 0 || start + bytes.length > block.length) continue;
    let same = 0;
    while (same < bytes.length && block[start + same] === bytes[same]) same++;
    if (same === bytes.length) hits.push(literal);
  }
}

function padded(block: Uint8Array): Uint8Array {
  const copy = new Uint8Array(block.length + GRAM);
  copy.set(block);
  return copy;
}

function hash(word: number): number {
  return Math.imul(word, 0x9e3779b1) >>> (32 - HASH_BITS);
}

/** The hashes of the words that may lie at this place, as an `Int32Array` reads them on every supported machine. */
function slotsAt(bytes: Uint8Array, at: number): number[] {
  const word =
    (bytes[at] ?? 0) | ((bytes[at + 1] ?? 0) << 8) | ((bytes[at + 2] ?? 0) << 16) | ((bytes[at + 3] ?? 0) << 24);
  if (at >= 0 && at + GRAM <= bytes.length) return [hash(word)];
  return EVERY_BYTE.map((byte) => hash(word | (at < 0 ? byte : byte << 24)));
}

function census(sample: Uint8Array): Census {
  const seen: Census = { slots: new Map(), bytes: new Uint32Array(256) };
  const view = new DataView(sample.buffer, sample.byteOffset, sample.length);
  for (let at = 0; at + GRAM <= sample.length; at++) {
    const slot = hash(view.getInt32(at, true));
    seen.slots.set(slot, (seen.slots.get(slot) ?? 0) + 1);
    (seen.bytes[sample[at] as number] as number)++;
  }
  return seen;
}

function cheapest(costs: number[]): number {
  return costs.indexOf(Math.min(...costs));
}
