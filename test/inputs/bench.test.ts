import { expect, test } from "vitest";
import { outcomeOf } from "../../bench/case.js";

test.each([
  [{ value: 3.9, atMost: 4 }, 3, "met"],
  [{ value: 4.1, atMost: 4 }, undefined, "WORSE"],
  [{ value: 8.5, atMost: 4 }, 8, "missed, as recorded"],
  [{ value: 10, atMost: 4 }, 8, "WORSE"],
  [{ value: 1, atMost: 0 }, 0, "WORSE"],
  [{ value: 45, atLeast: 100 }, 50, "missed, as recorded"],
  [{ value: 30, atLeast: 100 }, 50, "WORSE"],
  [{ value: Number.NaN, atMost: 4 }, 8, "WORSE"],
])("the benchmark's figure %j, recorded as %s, is %s", (figure, recorded, outcome) => {
  expect(outcomeOf(figure, recorded)).toBe(outcome);
});
