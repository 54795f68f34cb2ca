import { expect, test } from "vitest";
import { NODE_HOST } from "../../src/collect/files/index.js";
import { diagnose } from "../../src/engine.js";
import { linesAround } from "../../src/page/lines.js";
import { cases } from "../support/cases.js";

const file = (name, bytes, chunkBytes = 4099) => ({
  name,
  async *open() {
    for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
  },
});
const around = (bytes, line, chunkBytes = 3) => linesAround([file("a", bytes, chunkBytes)], NODE_HOST, "a", line);
const TEXT = Array.from({ length: 20 }, (_, at) => `größe ${at + 1}`).join("\r\n");

test.for(["utf8", "utf16le"])("a line comes with five before and after, in %s with CRLF", async (encoding) => {
  const bytes = Buffer.from(`\ufeff${TEXT}`, encoding);
  const numbered = (from, to) =>
    Array.from({ length: to - from + 1 }, (_, at) => ({ number: from + at, text: `größe ${from + at}` }));
  expect(await around(bytes, 9)).toEqual(numbered(4, 14));
  expect(await around(bytes, 1)).toEqual(numbered(1, 6));
  expect(await around(bytes, 20)).toEqual(numbered(15, 20));
  expect(await around(bytes, 21)).toEqual([]);
});

test("a Secret's data that began above the lines shown is masked in them", async () => {
  const lines = await around(Buffer.from(`stringData:\n${"  a: opensesame\n".repeat(50)}`), 40, 100);
  expect(new Set(lines.map(({ text }) => text))).toEqual(new Set(["  a: [masked]"]));
});

test("the first quote of a report leads to a line", async () => {
  for (const { dir, inputs, texts } of cases.filter((_, at) => at % 4 === 0)) {
    const files = texts().map((bytes, at) => file(inputs[at], bytes));
    const [quote] = (await diagnose(files, NODE_HOST)).report().findings[0]?.evidence ?? [];
    if (!quote?.line) continue;
    const lines = await linesAround(files, NODE_HOST, quote.source, quote.line);
    expect(lines.find(({ number }) => number === quote.line)?.text, dir).toMatch(/\S/);
  }
});
