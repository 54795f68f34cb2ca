import { EventEmitter } from "node:events";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readPaste } from "../../src/collect/files/stdin.js";
import { MAX_DECOMPRESSED_BYTES, MAX_NESTING, Meter, MIB } from "../../src/collect/inputs/limits.js";
import { MAX_LINE_BYTES } from "../../src/parse/input/limits.js";
import { runCli } from "../cli/run-cli.js";
import { scratchDirectory } from "../cli/scratch.js";
import { zip } from "./support/archives.js";
import { analyze, analyzeContent } from "./support/collect.js";
import { conclusions, diagnose, fixture, linesOf } from "./support/diagnose.js";
import { WRAPPINGS } from "./support/wrappings.js";

const LOG = fixture("recorded/manager-list-forbidden-cr0.17/controller.log");
const CLEAN = conclusions(diagnose({ log: LOG }));

test.each([
  ["a file", ["input"], undefined],
  ["a file named twice", ["input", "./input"], undefined],
  ["a pipe", [], LOG],
  ["a dash", ["-"], LOG],
  ["a pipe of gzip", [], gzipSync(LOG)],
])("the command reads %s", async (_, operands, stdin) => {
  const cwd = scratchDirectory({ input: LOG });
  const { code, stdout, stderr } = await runCli(["analyze", "-o", "json", ...operands], { cwd, stdin });
  expect([code, stderr]).toEqual([1, ""]);
  expect(conclusions(JSON.parse(stdout))).toEqual(CLEAN);
});

test.each([
  ["gzip in several members", Buffer.concat([gzipSync(LOG.slice(0, 999)), gzipSync(LOG.slice(999))])],
  ["gzip of UTF-16", gzipSync(WRAPPINGS["UTF-16 from PowerShell"](linesOf(LOG)))],
  ["a log that was truncated in place", "\0".repeat(20_000) + LOG],
  ["a log that is not UTF-8", Buffer.from(`démarrage terminé\n${LOG}`, "latin1")],
])("%s is read", async (_, content) => {
  expect(conclusions(await analyzeContent(content))).toEqual(CLEAN);
});

test("one paste may mix a log, a dump and metrics", async () => {
  const parts = ["controller.log", "goroutines.txt", "metrics.txt"].map((name) => [
    name,
    fixture(`recorded/lazy-informer-forbidden-cr0.17/${name}`),
  ]);
  const pasted = parts.map(([name, content]) => `$ cat ${name}\n${content}\n`).join("");
  expect(conclusions(await analyzeContent(pasted))).toEqual(conclusions(diagnose(Object.fromEntries(parts))));
});

describe("bad input", () => {
  const EMPTY =
    "it is empty; after a restart use kubectl logs --previous, and for a program that logs nothing, attach TYPE/NAME --inspect";
  const NOT_TEXT = "it is binary, or UTF-16 without a byte order mark; save a log as UTF-8";
  const noise = Buffer.from(Array.from({ length: 5000 }, (_, index) => (index * 7919) % 251));

  test.each([
    ["", EMPTY],
    [" \r\n\n", EMPTY],
    [gzipSync(""), EMPTY],
    [noise, NOT_TEXT],
    [Buffer.from(LOG, "utf16le"), NOT_TEXT],
    [Buffer.alloc(100), NOT_TEXT],
    [Buffer.from("\x89PNG\r\n", "latin1"), "it is a picture, not text"],
    [Buffer.from("28b52ffd00", "hex"), "it is compressed with zstd; pipe it through zstd -dc"],
    [Buffer.concat([Buffer.from("1f8b0800", "hex"), noise]), "its gzip data is corrupt"],
    [
      gzipSync(`\n\x04\b\x01\x10\x02${"\x12\x03\b\x01".repeat(9)}goroutine runtime.gopark`),
      "it is a binary profile; fetch /debug/pprof/goroutine?debug=2 instead",
    ],
  ])("gets one line that names the cause (%#)", async (input, cause) => {
    const result = await runCli(["analyze", "input"], { cwd: scratchDirectory({ input }) });
    expect(result).toEqual({ code: 2, stdout: "", stderr: `error: cannot read input: ${cause}\n` });
  });

  test.each([
    [[], `stdin: ${EMPTY}`],
    [["missing.log"], "missing.log: no such file or directory"],
    [["input/log"], "input/log: not a directory"],
  ])("%j is refused", async (operands, message) => {
    const result = await runCli(["analyze", ...operands], { cwd: scratchDirectory({ input: LOG }) });
    expect(result).toEqual({ code: 2, stdout: "", stderr: `error: cannot read ${message}\n` });
  });

  test("an empty file beside a good one is a gap", async () => {
    const directory = scratchDirectory({ log: LOG, dump: "" });
    const report = await analyze(join(directory, "log"), join(directory, "dump"));
    expect([conclusions(report), report.gaps]).toMatchObject([CLEAN, [{ why: "it is empty" }]]);
  });

  test("gzip with words after it is read whole", async () => {
    const report = await analyzeContent(Buffer.concat([gzipSync(LOG), Buffer.from('pod "logs" deleted\r\n')]));
    expect([conclusions(report), report.gaps]).toMatchObject([CLEAN, [{ why: "its gzip data is corrupt" }]]);
  });

  test("gzip that ends early is read as far as it goes", async () => {
    const report = await analyzeContent(gzipSync(LOG).subarray(0, -8));
    expect([conclusions(report), report.gaps]).toMatchObject([CLEAN, [{ why: "its gzip data ends early" }]]);
  });

  test("gcloud's YAML gets advice", async () => {
    const { gaps } = await analyzeContent("---\ninsertId: a1\ntextPayload: started\n");
    expect(gaps).toMatchObject([{ remedy: "export it with --format=json" }]);
  });
});

describe("limits", () => {
  test("an over-long line is counted in the report, and the rest is diagnosed", async () => {
    const report = await analyzeContent(`${"x".repeat(MAX_LINE_BYTES + 1)}\n${LOG}`);
    expect([conclusions(report), report.gaps]).toMatchObject([CLEAN, [{ why: "longer than the limit of 4 MiB" }]]);
  });

  test("a compression bomb is refused long before its end", async () => {
    const terabyte = Buffer.concat(
      Array(1024).fill(gzipSync(Buffer.concat(Array(64).fill(gzipSync("x".repeat(16 * MIB)))))),
    );
    await expect(analyzeContent(terabyte)).rejects.toThrow(/more than the limit of 300 times its size/);
  });

  test.each([
    ["gzip", (content) => gzipSync(content, { level: 9 })],
    ["zip", (content) => zip({ "a.log": content })],
  ])("%s of one short line over and over is refused", async (_, pack) => {
    await expect(analyzeContent(pack(Buffer.alloc(48 * MIB, "a line of a log\n")))).rejects.toThrow(
      /300 times its size; if you trust it/,
    );
  });

  test("longer lines, which shrink less, are refused a little later, and a real log's ratio never", () => {
    const meter = new Meter(() => {});
    meter.countCompressed(MIB / 2);
    meter.countDecompressed(128 * MIB);
    expect(() => meter.countDecompressed(1)).toThrow("limit of 150 times");
    meter.countCompressed(100 * MIB);
    expect(() => meter.countDecompressed(10_000 * MIB)).not.toThrow();
  });

  test("decompressed data has a ceiling, however little it was compressed", () => {
    const meter = new Meter(() => {});
    meter.countCompressed(MAX_DECOMPRESSED_BYTES);
    meter.countDecompressed(MAX_DECOMPRESSED_BYTES);
    expect(() => meter.countDecompressed(1)).toThrow("it decompresses to more than the limit of 100 GiB");
  });

  test("compression nests up to a limit", async () => {
    const nested = (depth) => (depth === 0 ? LOG : gzipSync(nested(depth - 1)));
    expect((await analyzeContent(nested(MAX_NESTING))).verdict).toBe("broken");
    await expect(analyzeContent(nested(MAX_NESTING + 1))).rejects.toThrow(/nest deeper than the limit of 6$/);
  });
});

describe("a paste", () => {
  async function paste(...chunks) {
    const modes = [];
    const terminal = Object.assign(new EventEmitter(), {
      setRawMode: (raw) => modes.push(raw) && terminal,
      pause: () => terminal,
    });
    let shown = "";
    const reading = readPaste(terminal, (prompt) => {
      shown += prompt;
    });
    for (const chunk of chunks) terminal.emit("data", Buffer.from(chunk));
    return { content: (await reading).toString(), shown, modes };
  }

  test("is read raw up to Ctrl-D, so that a long line arrives whole", async () => {
    const long = JSON.stringify({ msg: "é".repeat(10_000) });
    const { content, shown, modes } = await paste(
      long.slice(0, 4000),
      `${long.slice(4000)}\r`,
      "\nsecond\r\x04ignored",
    );
    expect(content).toBe(`${long}\nsecond\n`);
    expect(shown).toMatch(/Ctrl-D[\s\S]*2 lines received/);
    expect(modes).toEqual([true, false]);
  });

  test("can be corrected within its last line", async () => {
    expect((await paste("one\r\x7ftwp\x7fo\x04")).content).toBe("one\ntwo");
  });
});
