import type { Image } from "../image/image.js";
import type { GoType } from "../image/types.js";
import { attempt, expect, search, WORD, wordAt } from "../memory/memory.js";
import { GOROUTINE_STATE } from "../names.js";
import { Goroutines } from "./goroutines.js";
import { Spans } from "./spans.js";

export const RUNTIME_STRUCTS = /^runtime\.(?:g|mspan|hchan)$/;

/** The ways into the Go runtime's own state. They stay where they are for the life of the process. */
export interface Runtime {
  image: Image;
  goroutines: Goroutines;
  spans: Spans;
  waitReasons: (string | undefined)[];
  channelType: GoType;
}

export function findRuntime(image: Image, structs: readonly GoType[]): Runtime {
  const struct = (name: string): GoType => {
    const type = structs.find((candidate) => candidate.name === `runtime.${name}`);
    expect(type);
    return type;
  };
  return {
    image,
    goroutines: new Goroutines(image, struct("g")),
    spans: new Spans(image, struct("mspan")),
    waitReasons: readWaitReasons(image),
    channelType: struct("hchan"),
  };
}

const STRING_SIZE = 2 * WORD;
// https://github.com/golang/go/blob/go1.26.0/src/runtime/runtime2.go (`waitReasonStrings`)
const FIRST_REASONS = ["", "GC assist marking", "IO wait"];
const MOST_REASONS = 64;
const LONGEST_REASON = 60;

/** The runtime's own words for why a goroutine waits, by number. The numbers change between releases. */
function readWaitReasons({ memory, constants, module }: Image): (string | undefined)[] {
  const textAt = (bytes: Buffer, at: number): string | undefined =>
    attempt(() => {
      const length = wordAt(bytes, at + WORD);
      expect(length <= LONGEST_REASON);
      return length === 0 ? "" : constants.bytes(wordAt(bytes, at), length).toString("latin1");
    });
  const table = search(
    memory,
    [module.data],
    FIRST_REASONS.length * STRING_SIZE,
    (bytes, at) =>
      FIRST_REASONS.every(({ length }, index) => wordAt(bytes, at + index * STRING_SIZE + WORD) === length) &&
      FIRST_REASONS.every((reason, index) => textAt(bytes, at + index * STRING_SIZE) === reason),
  );
  if (table === undefined) return [];
  const strings = memory.bytes(table, MOST_REASONS * STRING_SIZE);
  return Array.from({ length: MOST_REASONS }, (_, index) => {
    const reason = textAt(strings, index * STRING_SIZE) ?? "";
    return GOROUTINE_STATE.test(reason) ? reason : undefined;
  });
}
