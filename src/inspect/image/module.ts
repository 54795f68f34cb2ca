import type { Constants } from "../memory/constants.js";
import { expect, type Memory, type Range, search, WORD, wordAt } from "../memory/memory.js";
import type { Layout } from "./releases.js";
import type { Segments } from "./segments.js";

const WORDS_READ = 48;

/** Where the linker put the tables that the runtime needs, and that stripping therefore leaves. */
export interface Module {
  address: number;
  functionNames: Range;
  units: number;
  fileNames: Range;
  valueTables: number;
  functionRecords: number;
  functionIndex: { address: number; count: number };
  functionData: number;
  text: Range;
  data: Range;
  bss: Range;
  types: Range;
  /** Offsets from `types.start`, of four bytes each. */
  typelinks?: Range;
  packedTypes: Range;
}

export function readModule(memory: Memory, constants: Constants, segments: Segments, layout: Layout): Module {
  const address = search(memory, segments.writable, 2 * WORD, (bytes, at) => {
    const [header, names] = [wordAt(bytes, at), wordAt(bytes, at + WORD)];
    if (names <= header || names > header + 256 || !constants.has(header, 5 * WORD)) return false;
    return constants.uint32(header) === layout.tableMagic && names === header + constants.word(header + 4 * WORD);
  });
  expect(address);
  const words = memory.bytes(address, WORDS_READ * WORD);
  const word = (index: number): number => wordAt(words, index * WORD);
  const between = (start: number, end: number): Range => ({ start: word(start), end: word(end) });
  const slice = (index: number, size = 1): Range => ({ start: word(index), end: word(index) + word(index + 1) * size });
  const { types, typesEnd, functionData, typelinks } = layout.module;
  return {
    address,
    functionNames: slice(1),
    units: word(4),
    fileNames: slice(7),
    valueTables: word(10),
    functionRecords: word(13),
    // The last entry only marks the end of the last function.
    functionIndex: { address: word(16), count: word(17) - 1 },
    functionData: word(functionData),
    text: between(22, 21),
    data: between(26, 27),
    bss: between(28, 29),
    types: between(types, typesEnd),
    typelinks: typelinks === undefined ? undefined : slice(typelinks, 4),
    packedTypes: { start: word(types) + WORD, end: word(types) + word(types + 1) },
  };
}
