import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { keywordTest, rawSpellings } from "../../src/parse/input/keywords.js";
import { MAX_JSON_DEPTH, MAX_LINE_BYTES, MAX_PROCESSES } from "../../src/parse/input/limits.js";
import { LiteralSearch } from "../../src/parse/input/prefilter/literal-search.js";
import { KEYWORDS } from "../../src/parse/keywords.js";
import { UserError } from "../../src/util/errors.js";
import { frame, texts } from "./support/framing.js";
import { LINE_WRAPPINGS, text, WRAPPINGS } from "./support/wrappings.js";

const SPARING = { keywords: ['Failed to watch "', "goroutine "] };
const noise = (from, count) =>
  Array.from({ length: count }, (_, n) => {
    const ts = new Date(Date.UTC(2026, 0, 15) + (from + n) * 1000).toISOString();
    return JSON.stringify({ level: "info", ts, msg: `sold item ${from + n} – café` });
  });
const FAULT = `E0115 00:20:00.000000       1 r.go:1] ${"padding ".repeat(4)}Failed to watch "pods": forbidden`;
const LOG = [...noise(0, 1200), FAULT, ...noise(1201, 1200)];
const warnings = (lines) => lines.map((line) => line.replace('"info"', '"warn"'));
const MATTERS = [...LOG.slice(0, 8), ...LOG.slice(1192, 1209), ...LOG.slice(-32)];

test("the literal search finds in each line what a plain search finds, and nothing else", () => {
  const word = fc.string({ unit: fc.constantFrom("a", "b", "é"), minLength: 1, maxLength: 14 });
  fc.assert(
    fc.property(
      fc.array(word, { minLength: 1, maxLength: 5 }),
      fc.array(word, { maxLength: 40 }),
      fc.nat(3),
      (literals, words, misalignment) => {
        const lines = words.map((start, index) => (index % 3 ? start : start + literals[index % literals.length]));
        const bytes = new Uint8Array(Buffer.from(" ".repeat(misalignment) + text(lines))).subarray(misalignment);
        const search = new LiteralSearch(literals, bytes).in(bytes);
        let start = 0;
        for (const [index, line] of lines.entries()) {
          const end = start + Buffer.byteLength(line);
          // The prefilter does not ask about every line.
          if (index % 7 !== 4)
            expect(new Set(search.hitsIn(start, end))).toEqual(new Set(literals.filter((it) => line.includes(it))));
          start = end + 1;
        }
      },
    ),
    { seed: 6, numRuns: 300 },
  );
});

describe("in a long log", () => {
  test("a reader gets the lines around a keyword, and the first and last few", () => {
    const { lines } = frame(text(LOG), SPARING);
    expect(lines.map((line) => line.text)).toEqual(expect.arrayContaining(MATTERS));
    expect(lines.length).toBeLessThan(100);
    expect(lines.map((line) => line.text)).toEqual(lines.map(({ number }) => LOG[number - 1]));
  });

  test.each(["kubectl --prefix", "stern", "docker compose", "journalctl"])(
    "each process interleaved by %s keeps its own such lines",
    (name) => {
      const quiet = [...LOG.slice(0, 1300), ...noise(1300, 30_000)];
      const streams = [LOG, quiet].map((log, index) =>
        LINE_WRAPPINGS[name](log).map((line) => line.replace(/manager(?=-|\[)/, `m${index}`)),
      );
      const { lines } = frame(text(streams[1].flatMap((line, at) => [streams[0][at] ?? [], line].flat())), SPARING);
      const own = (index) => lines.filter(({ process }) => process?.includes(`m${index}`)).map((line) => line.text);
      expect(own(0)).toEqual(expect.arrayContaining(MATTERS));
      expect(own(1).slice(-32)).toEqual(quiet.slice(-32));
      expect(lines.length).toBeLessThan(200);
    },
  );

  test("one of many processes keeps its last line, and of its last info records only those with more lines", () => {
    const ending = [noise(3000, 1)[0], "  its second line", ...warnings(noise(3001, 1)), ...noise(3002, 9)];
    const lines = [...LOG, ...ending].flatMap((line) => [..."abcdefghij"].map((pod) => `[pod/${pod}/app] ${line}`));
    const own = frame(text(lines), SPARING).lines.filter(({ process }) => process === "a/app");
    expect(own.filter(({ number }) => number > 10 * 1300).map((line) => /item (\d+)/.exec(line.text)?.[1])).toEqual([
      "3000",
      undefined,
      "3001",
      "3010",
    ]);
  });

  test.each(["CRLF", "CRI"])("an error with no keyword is kept among the last 1,000 lines, through %s", (name) => {
    const [error] = warnings(noise(3000, 1));
    const lines = texts(WRAPPINGS[name]([...LOG, error, ...noise(3001, 1000)]), SPARING);
    expect([lines.includes(error), lines.length < 100]).toEqual([true, true]);
  });

  test.each(Object.keys(WRAPPINGS))("the same lines are found through %s, however it is chunked", (name) => {
    const input = WRAPPINGS[name](LOG);
    const whole = frame(input, SPARING);
    const message = (line) => /sold item \d+ – café/.exec(line)?.[0] ?? line;
    expect(whole.lines.map((line) => message(line.text))).toEqual(
      expect.arrayContaining([LOG[0], ...LOG.slice(1198, 1203), ...LOG.slice(-4)].map(message)),
    );
    expect(frame(input, { ...SPARING, sizes: [1, 2999, 64, 1500, 7] })).toEqual(whole);
  });

  test.each([
    ["a colour", [FAULT.replace("watch", "\x1b[31mwatch\x1b[0m")], FAULT],
    ["pretty-printing", ["{", '  "msg": "goroutine leak",', '  "n": 1', "}"], '{"msg":"goroutine leak","n":1}'],
  ])("one record broken by %s is still found", (_, rows, record) => {
    expect(texts(text([...noise(0, 1200), ...rows, ...noise(1201, 1200)]), SPARING)).toContain(record);
  });

  test.each(["CRI", "Docker json-file"])("the start of a multi-line value is found through %s", (name) => {
    const rows = ['E0115 00:20:00.000000 1 r.go:1] "Unhandled" err=<', "\tone", "\tgoroutine two", " >"];
    const input = WRAPPINGS[name]([...noise(0, 1200), ...rows, ...noise(1201, 1200)]);
    expect(texts(input, SPARING)).toContain('E0115 00:20:00.000000 1 r.go:1] "Unhandled" err="one\\ngoroutine two"');
  });

  test.each(["CRI", "Docker json-file", "CRLF"])("a dump is whole through %s", (name) => {
    const frames = ["main.inlined(...)", "\t/main.go:1", "main.main()", "\t/main.go:2 +0x1d"];
    const dump = ["goroutine 1 [select]:", ...Array(100).fill(frames).flat()];
    const found = texts(WRAPPINGS[name]([...noise(0, 1200), ...dump, ...noise(1201, 1200)]), SPARING);
    expect(found.filter((line) => !line.startsWith("{"))).toEqual(dump);
  });

  test("a keyword is found where a wrapper wrote one of its characters as a code", () => {
    const line = "I0115 00:20:00.000000 1 r.go:1] GET /pods?watch=true";
    const input = WRAPPINGS["Docker json-file"]([...noise(0, 1200), line, ...noise(1201, 1200)]).replace(
      "=",
      "\\u003d",
    );
    expect(texts(input, { ...SPARING, keywords: ["watch=true"] })).toContain(line);
  });

  test.each(["CRLF", "Docker json-file", "CloudWatch of Docker json-file"])(
    "a short keyword with quotes is found through %s",
    (name) => {
      const line = '{"level":"fatal","ts":"2026-01-15T00:20:00Z","msg":"no"}';
      const input = WRAPPINGS[name]([...noise(0, 1200), line, ...noise(1201, 1200)]);
      expect(texts(input, { keywords: ['":"fatal"'] })).toContain(line);
    },
  );

  test("a first-hit keyword brings only its first line", () => {
    const lines = texts(text(LOG), { ...SPARING, firstHitKeywords: ["sold item 15", "item 18"] });
    expect([1500, 1550, 1800, 1850].filter((index) => lines.includes(LOG[index]))).toEqual([1500, 1800]);
  });
});

describe("limits", () => {
  const tooLong = `${FAULT} ${"x".repeat(MAX_LINE_BYTES)}`;

  test("over-long lines are skipped and counted", () => {
    const { lines, observations } = frame(text([FAULT, tooLong, tooLong, FAULT]), { sizes: [65_537] });
    expect(lines.map(({ number }) => number)).toEqual([1, 4]);
    expect(observations).toEqual([
      { type: "gap", what: "2 lines, from line 2 on, of test.log", why: "longer than the limit of 4 MiB" },
    ]);
  });

  test("a line at the limit is read", () => {
    expect(texts(tooLong.slice(0, MAX_LINE_BYTES))[0]).toHaveLength(MAX_LINE_BYTES);
  });

  test("a list on one line is read at any length, less an over-long item", () => {
    const item = { auditID: "a", text: "é".repeat(1000) };
    const items = [...Array(3000).fill(item), { auditID: tooLong }, item];
    const { lines, observations } = frame(JSON.stringify({ kind: "EventList", items }), { sizes: [99_991] });
    expect(lines).toEqual(Array(3001).fill({ text: JSON.stringify(item), number: 1 }));
    expect(observations).toMatchObject([{ type: "gap", what: "line 1 of test.log" }]);
  });

  test.each([
    ["an array", `[{"a":${"[".repeat(MAX_JSON_DEPTH)}`],
    ["a payload", `{"jsonPayload":${'{"a":'.repeat(50_000)}1${"}".repeat(50_001)}`],
  ])("JSON nested too deep in %s is refused", (_, input) => {
    expect(() => frame(input)).toThrow(new UserError("its JSON nests deeper than the limit of 500"));
  });

  test("too many pods in one stream are refused", () => {
    const lines = Array.from({ length: MAX_PROCESSES + 1 }, (_, n) => `[pod/p-${n}/app] ${FAULT}`);
    expect(() => frame(text(lines))).toThrow(new UserError("it mixes more pods than the limit of 5000"));
  });
});

test("few keywords are so short that each costs a pass of its own", () => {
  expect(new Set(rawSpellings(KEYWORDS).filter(({ length }) => length < 5))).toEqual(new Set(["[+]", "[-]"]));
});

test("a short word between tabs is searched for however often it has been quoted", () => {
  for (let depth = 0, line = "10:00:05\tFATAL\tno luck"; depth < 4; depth++, line = JSON.stringify(line)) {
    expect(rawSpellings(["\tFATAL\t"]).filter((spelling) => line.includes(spelling))).toHaveLength(1);
  }
});

test.each([
  ["under a record", ["2026-01-15 09:00:01 ERROR Shop:1 - failed", "a.b.XException: no"]],
  ["in a thread dump", ['"main" #1 prio=5 tid=0x00007f', "   java.lang.Thread.State: WAITING"]],
])("Java frames %s are read in a long log as in a paste", (_, above) => {
  const trace = [...above, ...Array.from({ length: 40 }, (_, n) => `\tat a.b.C.run(C.java:${n})`), "", FAULT];
  const read = (before, sizes) =>
    frame([...before, ...trace].join("\r\n"), { keywords: ["Exception", "Thread.State"], sizes })
      .lines.map(({ text, number }) => [number - before.length, text])
      .filter(([number]) => number > 0);
  for (const sizes of [[1 << 20], [333]]) expect(read(noise(0, 400), sizes)).toEqual(read([], sizes));
});

test("the test for many keywords agrees with a plain search", () => {
  const hasKeyword = keywordTest(KEYWORDS);
  for (const keyword of KEYWORDS) {
    for (const line of [keyword, `é– ${keyword}`, `${keyword} x`, keyword.slice(1), keyword.slice(0, -1)])
      expect(hasKeyword(line), line).toBe(KEYWORDS.some((it) => line.includes(it)));
  }
});

test("many processes that are interleaved newest first are each turned round", () => {
  const pods = [..."abcdefghijkl"];
  const log = [...noise(0, 400), FAULT.replace("00:20:00", "00:06:40"), ...noise(401, 100)];
  const lines = log.flatMap((line) => pods.map((pod) => `[pod/${pod}/app] ${line}`)).reverse();
  const own = frame(text(lines), SPARING).lines.filter(({ process }) => process === "l/app");
  expect([own[0].text, own.at(-1).text]).toEqual([log[0], log.at(-1)]);
});
