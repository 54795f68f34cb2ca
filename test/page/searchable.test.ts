import fc from "fast-check";
import { expect, test } from "vitest";
import { SearchableBytes } from "../../src/page/searchable.js";

test("it finds what a plain Uint8Array finds, in any part of a buffer", () => {
  const byte = fc.oneof({ weight: 9, arbitrary: fc.constantFrom(1, 11, 127, 138) }, fc.constantFrom(0, 10, 128, 255));
  const place = fc.integer({ min: -3, max: 70 });
  fc.assert(
    fc.property(
      fc.array(byte, { maxLength: 64, size: "max" }),
      place,
      place,
      byte,
      place,
      (bytes, start, end, wanted, from) => {
        const found = (all) => all.subarray(start, end).indexOf(wanted, from);
        expect(found(new SearchableBytes(bytes))).toBe(found(new Uint8Array(bytes)));
      },
    ),
    { seed: 1, numRuns: 5000 },
  );
});
