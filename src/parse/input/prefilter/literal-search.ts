import { toUtf8 } from "../../../util/bytes.js";

const GRAM = 4;
/** Wherever a literal of this length lies, it covers a whole aligned word. */
const MIN_SAMPLED_BYTES = 2 * GRAM - 1;
const HASH_BITS = 16;
const SAMPLE_BYTES = 16 * 1024;

/** A place in a literal from which the rest of it is confirmed. */
interface Anchor {
  literal: string;
  bytes: Uint8Array;
  offset: number;
}

export interface Hit {
  /** A place within the occurrence. */
  at: number;
  literal: string;
}

/** Gives the first hit at or after `from`, which must never go back. */
export type NextHit = (from: number) => Hit;

/** Beyond any block, yet a small integer: with Infinity, every position would be boxed. */
const NONE: Hit = { at: 2 ** 29, literal: "" };

/**
 * Finds many literals in one pass over aligned 32-bit words. Each literal enters four consecutive 4-grams into a table,
 * so wherever it lies, one of them is a word. It enters those that are rarest in a sample of the input, which changes
 * the speed but never the result.
 */
export class LiteralSearch {
  private readonly entered = new Uint8Array(1 << HASH_BITS);
  /** By the hash of the word that they are found from. */
  private readonly anchors = new Map<number, Anchor[]>();
  /** These are looked for one by one, each from its rarest byte. */
  private readonly tooShort: Anchor[] = [];

  constructor(literals: readonly string[], sample: Uint8Array) {
    const seen = census(sample.subarray(0, SAMPLE_BYTES));
    for (const literal of new Set(literals)) {
      const bytes = toUtf8(literal);
      if (bytes.length >= MIN_SAMPLED_BYTES) this.enter(literal, bytes, seen.grams);
      else
        this.tooShort.push({ literal, bytes, offset: cheapest(startsOf(bytes).map((byte) => seen.bytes[byte] ?? 0)) });
    }
  }

  /** `block` is whole lines. */
  in(block: Uint8Array): NextHit {
    const lead = Math.min(-block.byteOffset & (GRAM - 1), block.length);
    const count = (block.length - lead) >> 2;
    const words = count > 0 ? new Int32Array(block.buffer, block.byteOffset + lead, count) : new Int32Array(0);
    const finders: NextHit[] = [
      (from) => this.nextSampled(block, words, lead, from),
      ...this.tooShort.map((anchor) => (from: number) => nextShort(block, anchor, from)),
    ];
    const ahead = finders.map(() => ({ at: -1, literal: "" }));
    let first = ahead[0] as Hit;
    return (from) => {
      if (first.at >= from) return first;
      first = NONE;
      for (let index = 0; index < finders.length; index++) {
        let hit = ahead[index] as Hit;
        if (hit.at < from) hit = ahead[index] = (finders[index] as NextHit)(from);
        if (hit.at < first.at) first = hit;
      }
      return first;
    };
  }

  private nextSampled(block: Uint8Array, words: Int32Array, lead: number, from: number): Hit {
    const first = (from - lead + GRAM - 1) >> 2;
    for (
      let index = skip(this.entered, words, first);
      index < words.length;
      index = skip(this.entered, words, index + 1)
    ) {
      const at = lead + index * GRAM;
      const anchors = this.anchors.get(hash(words[index] as number)) as Anchor[];
      for (const anchor of anchors) if (liesAt(block, at, anchor)) return { at, literal: anchor.literal };
    }
    return NONE;
  }

  private enter(literal: string, bytes: Uint8Array, counts: Uint32Array): void {
    const grams = Array.from({ length: bytes.length - GRAM + 1 }, (_, at) => gramAt(bytes, at));
    const cost = (sum: number, gram: number): number => sum + (counts[hash(gram)] ?? 0);
    const start = cheapest(grams.slice(GRAM - 1).map((_, at) => grams.slice(at, at + GRAM).reduce(cost, 0)));
    for (const [index, gram] of grams.slice(start, start + GRAM).entries()) {
      this.entered[hash(gram)] = 1;
      this.anchors.set(hash(gram), [
        ...(this.anchors.get(hash(gram)) ?? []),
        { literal, bytes, offset: start + index },
      ]);
    }
  }
}

/** The index of the next word that may be entered. Nearly all the time of a large input is spent here. */
function skip(entered: Uint8Array, words: Int32Array, from: number): number {
  let index = from;
  for (const last = words.length - 4; index <= last; index += 4) {
    const any =
      (entered[hash(words[index] as number)] as number) |
      (entered[hash(words[index + 1] as number)] as number) |
      (entered[hash(words[index + 2] as number)] as number) |
      (entered[hash(words[index + 3] as number)] as number);
    if (any !== 0) break;
  }
  while (index < words.length && entered[hash(words[index] as number)] === 0) index++;
  return index;
}

/** A search for the last byte alone would stop too often. */
function startsOf(literal: Uint8Array): number[] {
  return [...literal.subarray(0, Math.max(1, literal.length - 1))];
}

function nextShort(block: Uint8Array, anchor: Anchor, from: number): Hit {
  const tail = anchor.bytes[anchor.offset] as number;
  for (let at = block.indexOf(tail, from); at >= 0; at = block.indexOf(tail, at + 1)) {
    if (liesAt(block, at, anchor)) return { at, literal: anchor.literal };
  }
  return NONE;
}

function hash(gram: number): number {
  return Math.imul(gram, 0x9e3779b1) >>> (32 - HASH_BITS);
}

/** As an `Int32Array` reads it on every supported machine. */
function gramAt(bytes: Uint8Array, at: number): number {
  return (
    (bytes[at] as number) |
    ((bytes[at + 1] as number) << 8) |
    ((bytes[at + 2] as number) << 16) |
    ((bytes[at + 3] as number) << 24)
  );
}

function liesAt(block: Uint8Array, at: number, { bytes, offset }: Anchor): boolean {
  const start = at - offset;
  if (start < 0 || start + bytes.length > block.length) return false;
  for (let index = 0; index < bytes.length; index++) {
    if (block[start + index] !== bytes[index]) return false;
  }
  return true;
}

function census(sample: Uint8Array): { grams: Uint32Array; bytes: Uint32Array } {
  const [grams, bytes] = [new Uint32Array(1 << HASH_BITS), new Uint32Array(256)];
  for (let at = 0; at + GRAM <= sample.length; at++) {
    const [slot, byte] = [hash(gramAt(sample, at)), sample[at] ?? 0];
    grams[slot] = (grams[slot] ?? 0) + 1;
    bytes[byte] = (bytes[byte] ?? 0) + 1;
  }
  return { grams, bytes };
}

function cheapest(costs: number[]): number {
  return costs.indexOf(Math.min(...costs));
}
