import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createContext, runInContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { beforeAll, expect, test } from "vitest";
import { render } from "../../src/engine.js";
import { FORMATS } from "../../src/render/render.js";
import { scratchDirectory } from "../cli/scratch.js";
import { tar, zip } from "./support/archives.js";
import { analyze } from "./support/collect.js";
import { FIXTURES, fixture, linesOf } from "./support/diagnose.js";
import { WRAPPINGS } from "./support/wrappings.js";

/** A host as a web page would write it. `files` is `{ PATH: Blob }`. */
const PAGE = `
import { diagnose, render } from "./src/engine.js";
const host = {
  inflate: (format, chunks) => ReadableStream.from(chunks).pipeThrough(new DecompressionStream(format)),
};
globalThis.run = async (name, blobs, format, options) => {
  const files = Object.entries(blobs).map(([name, blob]) => ({
    name,
    size: blob.size,
    open: () => blob.stream(),
    slice: (start, end) => blob.slice(start, end).stream(),
  }));
  const diagnosis = await diagnose(name ? [{ name, files }] : files, host);
  return render(diagnosis.report(), format, options);
};`;
const WEB_GLOBALS = `TextEncoder TextDecoder ReadableStream WritableStream TransformStream DecompressionStream Blob File
  URL URLSearchParams atob btoa structuredClone crypto navigator setTimeout clearTimeout`.split(/\s+/);
const OPTIONS = { command: "doctor", width: 80, color: false };
const LOG = fixture("recorded/manager-list-forbidden-cr0.17/controller.log");
const AUDIT = fixture("audit/watch-forbidden-cr0.17/audit.log");
const BUNDLE = { "cluster-resources/pods/logs/shop/orders-0/manager.log": LOG };

const page = createContext({
  ...Object.fromEntries(WEB_GLOBALS.map((name) => [name, globalThis[name]])),
  navigator: {},
});

beforeAll(async () => {
  const stdin = { contents: PAGE, resolveDir: fileURLToPath(new URL("../..", import.meta.url)) };
  const { outputFiles } = await build({ stdin, bundle: true, platform: "browser", write: false, logLevel: "silent" });
  runInContext(outputFiles[0].text, page);
});

test("the sandbox has none of Node's globals", () => {
  expect(runInContext("[typeof Buffer, typeof process, typeof require].join()", page)).toMatch(/^(undefined,?){3}$/);
});

async function expectSameAsCommand(content, format) {
  const path = join(scratchDirectory({ input: content }), "input");
  const report = await analyze(path);
  expect(report.findings[0].code).toBe("rbac-forbidden");
  expect(await page.run("", { [path]: new Blob([content]) }, format, OPTIONS)).toBe(
    await render(report, format, OPTIONS),
  );
}

test.each(FORMATS)("without Node, it renders %s as the command does", (format) =>
  expectSameAsCommand(format === "role" ? AUDIT : LOG, format),
);

test.each([
  ["gzip", async () => gzipSync(LOG)],
  ["a tar.gz", async () => gzipSync(await tar(BUNDLE))],
  ["a zip", async () => zip(BUNDLE)],
  ["a long log", async () => `${"a line of no interest\n".repeat(5000)}${LOG}`],
  ...Object.entries(WRAPPINGS).map(([name, wrap]) => [name, async () => wrap(linesOf(LOG))]),
])("without Node, it reads %s", async (_, content) => expectSameAsCommand(await content(), "json"));

test("without Node, it replays a saved folder", async () => {
  const folder = join(FIXTURES, "saved-format-1/late-lister");
  const blobs = Object.fromEntries(
    readdirSync(folder).map((file) => [file, new Blob([readFileSync(join(folder, file))])]),
  );
  const printed = await page.run(folder, blobs, "json", OPTIONS);
  expect(printed).toContain("informer-never-started");
  expect(printed).toBe(await render(await analyze(folder), "json", OPTIONS));
});
