import fc from "fast-check";
import { expect, test } from "vitest";
import { axisOf } from "../../src/render/html/axis.js";
import { BEGAN, DONE, FAILED } from "../../src/render/symbols.js";

const row = (mark, ...times) => ({ label: "", mark, status: "", moments: times.map((ms) => ({ ms, mark })) });
const labels = (axis) => axis.ticks.map(({ label }) => label);

test("a start of 90 ms takes half of the axis before a wait of 20 s, whatever the retries in it", () => {
  const axis = axisOf([row(BEGAN, 0, 12), row(DONE, 40, 90), row(FAILED, 5, 900, 2800, 7000)], 20_000);
  expect(axis.place(90)).toBeCloseTo(50);
  expect(axis.place(45)).toBeCloseTo(25);
  expect(labels(axis)).toEqual(expect.arrayContaining(["0", "90ms", "20s"]));
});

test("a start after a long wait for the lease is magnified too", () => {
  const axis = axisOf([row(BEGAN, 0, 15_000, 15_010), row(DONE, 15_090)], 15_090);
  expect(axis.place(15_090) - axis.place(15_000)).toBeCloseTo(50);
  expect(labels(axis).slice(-2)).toEqual(["15s", "+90ms"]);
});

test("an even start keeps one scale, with round times", () => {
  const axis = axisOf([row(BEGAN, 0, 200, 400), row(DONE, 600, 800, 1000)], 1000);
  expect(axis.stretches).toHaveLength(1);
  expect(labels(axis)).toEqual(["0", "200ms", "400ms", "600ms", "800ms", "1s"]);
});

test("any times keep their order, and stay on the axis", () => {
  const time = fc.tuple(fc.constantFrom(0, 1, 300, 20_000, 9e7), fc.nat(200)).map(([at, after]) => at + after / 2);
  fc.assert(
    fc.property(fc.array(time, { minLength: 1 }), fc.nat(60_000), (times, waitMs) => {
      const axis = axisOf([row(DONE, ...times)], Math.max(1, ...times) + waitMs);
      const places = times.toSorted((a, b) => a - b).map(axis.place);
      for (const [at, place] of [...places, 100].entries()) expect(place + 1e-9).toBeGreaterThan(places[at - 1] ?? 0);
    }),
    { seed: 1, numRuns: 500 },
  );
});
