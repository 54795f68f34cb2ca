import { type GoType, Kind } from "../image/types.js";
import { expect, type Range, WORD, wordAt, wordsOf } from "../memory/memory.js";
import type { Value } from "./value.js";

const SLOTS = 8;
const LONGEST_MAP = 2 ** 32;
const MOST_ENTRIES = 10_000;
const MOST_GROUPS = 2 ** 24;
const GROUPS_PER_READ = 128;
const HEADER_SIZE = 6 * WORD;
// From Go 1.24: https://github.com/golang/go/blob/go1.26.0/src/internal/runtime/maps/map.go
const TABLE_SIZE = 4 * WORD;
const LOWEST_EMPTY_CONTROL = 128;
// Before: https://github.com/golang/go/blob/go1.23.0/src/runtime/map.go
const LOWEST_FULL_TAG = 5;
const SAME_SIZE_GROWTH = 8;

export interface Entry {
  key: Value;
  value: Value;
}

/** Where a map keeps its entries: arrays of groups of eight, which the older design calls buckets. */
interface Storage {
  arrays: Range[];
  /** The sizes of what it allocates besides. */
  overhead: number[];
}

export function mapLength(map: Value): number {
  expect(map.type.kind === Kind.map);
  const length = map.isNil ? 0 : map.image.memory.word(map.word);
  expect(length < LONGEST_MAP);
  return length;
}

/** All of a small map. Throws where the entries are not as many as the map says, as when it changed meanwhile. */
export function mapEntries(map: Value): Entry[] {
  const length = mapLength(map);
  expect(length <= MOST_ENTRIES);
  const entries = firstEntries(map, length + 1);
  expect(entries.length === length);
  return entries;
}

/** A map's order is that of its hashes, so these are a random sample. */
export function firstEntries(map: Value, most: number): Entry[] {
  const entries: Entry[] = [];
  for (const entry of walkMap(map)) if (entries.push(entry) >= most) break;
  return entries;
}

/** Of a small map whose keys are strings. */
export function mapValue(map: Value, name: string): Value {
  const entry = mapEntries(map).find(({ key }) => key.is(name));
  expect(entry);
  return entry.value;
}

/** Yields each entry that is there from the start to the end of the walk. Throws where the map has moved meanwhile. */
export function* walkMap(map: Value, { arrays } = storageOf(map)): Generator<Entry> {
  if (arrays.length === 0) return;
  const { group } = map.type.mapParts;
  const isSwiss = group.fields.has("ctrl");
  const keys = slotsOf(group, "key");
  const values = slotsOf(group, "elem");
  const pending = [...arrays];
  for (const { start, end } of pending) {
    for (let from = start; from < end; from += GROUPS_PER_READ * group.size) {
      const copy = map.copyOf(from, Math.min(end - from, GROUPS_PER_READ * group.size));
      for (let offset = 0; offset < copy.bytes.length; offset += group.size) {
        for (let slot = 0; slot < SLOTS; slot++) {
          const tag = copy.bytes.readUInt8(offset + slot);
          if (isSwiss ? tag >= LOWEST_EMPTY_CONTROL : tag < LOWEST_FULL_TAG) continue;
          yield {
            key: map.at(keys.type, from + offset + keys.offset + slot * keys.step, copy),
            value: map.at(values.type, from + offset + values.offset + slot * values.step, copy),
          };
        }
        const overflow = isSwiss ? 0 : wordAt(copy.bytes, offset + group.size - WORD);
        if (overflow !== 0)
          expect(pending.push({ start: overflow, end: overflow + group.size }) <= MOST_ENTRIES * SLOTS);
      }
    }
  }
  // The older design empties each bucket that it moves.
  expect(isSwiss || storageOf(map).arrays.at(-1)?.start === arrays.at(-1)?.start);
}

export function storageOf(map: Value): Storage {
  expect(map.type.kind === Kind.map);
  if (map.isNil) return { arrays: [], overhead: [] };
  const { memory } = map.image;
  const { group } = map.type.mapParts;
  const header = memory.bytes(map.word, HEADER_SIZE);
  const array = (start: number, groups: number): Range[] => {
    expect(groups <= MOST_GROUPS && group.size > 0);
    return start === 0 ? [] : [{ start, end: start + groups * group.size }];
  };
  const [first, second] = [wordAt(header, 16), wordAt(header, 24)];
  if (!group.fields.has("ctrl")) {
    const count = 2 ** header.readUInt8(9);
    // While the map grows, entries move from the old buckets to the new ones, so the old ones are read first.
    const oldCount = header.readUInt8(8) & SAME_SIZE_GROWTH ? count : count / 2;
    return { arrays: [...array(second, oldCount), ...array(first, count)], overhead: [HEADER_SIZE] };
  }
  if (second === 0) return { arrays: array(first, 1), overhead: [HEADER_SIZE] };
  expect(second * GROUPS_PER_READ <= MOST_GROUPS);
  const tables = [...new Set(wordsOf(memory.bytes(first, second * WORD)))].map((at) => memory.bytes(at, TABLE_SIZE));
  return {
    arrays: tables.flatMap((table) => array(wordAt(table, 16), wordAt(table, 24) + 1)),
    overhead: [HEADER_SIZE, second * WORD, ...tables.map(() => TABLE_SIZE)],
  };
}

/** A group has eight pairs, or else eight keys and then eight values. */
function slotsOf(group: GoType, part: "key" | "elem"): { type: GoType; offset: number; step: number } {
  const array = group.fields.get("slots") ?? group.field(`${part}s`);
  const { element } = array.type;
  const { type, offset } = group.fields.has("slots") ? element.field(part) : { type: element, offset: 0 };
  return { type, offset: array.offset + offset, step: element.size };
}
