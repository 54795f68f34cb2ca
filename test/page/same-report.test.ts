import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { localInputs, NODE_HOST } from "../../src/collect/files/index.js";
import { diagnose, render } from "../../src/engine.js";
import { runCli } from "../cli/run-cli.js";
import { scratchDirectory } from "../cli/scratch.js";
import { tar, zip } from "../inputs/support/archives.js";
import { cases } from "../support/cases.js";
import { CHROMIUM, choose, download, EXAMPLES, launch, PAGE } from "./browser.js";

const FIXTURES = fileURLToPath(new URL("../fixtures", import.meta.url));
const LOG = readFileSync(join(EXAMPLES, "manager.log"));
const HALF = LOG.indexOf("\n", LOG.length / 2) + 1;
const BUNDLE = {
  "b/cluster-resources/pods/logs/shop/orders-0/manager.log": LOG,
  "b/cluster-resources/pods/logs/shop/drain-0/manager.log": readFileSync(join(EXAMPLES, "late-lister.log")),
};
const PACKED = gzipSync(LOG);

describe.skipIf(!CHROMIUM)("the page and the command", () => {
  let browser: Browser;
  let page: Page;
  beforeAll(async () => {
    browser = await launch();
    page = await browser.newPage();
    await page.goto(PAGE.href);
  });
  afterAll(() => browser.close());

  /** A click on Clear, a choice of files and a click on Download JSON, in one call, since there are hundreds. */
  async function jsonFor(paths: string[], isFolder: boolean): Promise<string> {
    await page.evaluate(() => document.getElementById("clear").click());
    await page.setInputFiles(isFolder ? "#folder-dialog" : "#files-dialog", paths);
    return page.evaluate(async () => {
      while (document.body.dataset.state === "reading") await new Promise((resolve) => setTimeout(resolve));
      if (document.body.dataset.state !== "done") return document.getElementById("error").textContent;
      const [create, click] = [URL.createObjectURL, HTMLAnchorElement.prototype.click];
      let saved: Blob;
      URL.createObjectURL = (blob) => {
        saved = blob;
        return "";
      };
      HTMLAnchorElement.prototype.click = () => {};
      [...document.querySelectorAll("button")].find((it) => it.textContent === "Download JSON").click();
      [URL.createObjectURL, HTMLAnchorElement.prototype.click] = [create, click];
      return saved.text();
    });
  }

  // The command's own host runs in this process: a start of the program for each fixture would take minutes.
  test.for(cases)("give the same JSON for $dir: $inputs", async ({ dir, inputs }) => {
    const paths = inputs.map((name) => join(FIXTURES, dir, name));
    const local = localInputs(paths).map((input) => ({ ...input, name: basename(input.name) }));
    const report = (await diagnose(local, NODE_HOST)).report();
    const expected = await render(report, "json", { command: "", width: 80, color: false });
    const isFolder = local.some((input) => "files" in input);
    expect(await jsonFor(paths, isFolder)).toBe(expected);
  });

  async function expectSame(cwd: string, name: string, kind = "files"): Promise<string> {
    const command = await runCli(["analyze", name, "-o", "json"], { cwd });
    await page.goto(PAGE.href);
    const state = await choose(page, join(cwd, name), kind);
    if (state === "done") expect(await download(page, "JSON")).toBe(command.stdout);
    else expect(`${await page.getByRole("alert").textContent()}\n`).toBe(command.stderr.replace("error", "Error"));
    return state;
  }

  test.for(readdirSync(join(FIXTURES, "saved-format-1")))(
    "give the same JSON for the saved folder %s",
    async (name) => {
      expect(await expectSame(join(FIXTURES, "saved-format-1"), name, "folder")).toBe("done");
    },
  );

  test.for([
    ["gzip of two members", () => Buffer.concat([gzipSync(LOG.subarray(0, HALF)), gzipSync(LOG.subarray(HALF))])],
    ["gzip that is cut", () => PACKED.subarray(0, PACKED.length * 0.8)],
    ["gzip with words after it", () => Buffer.concat([PACKED, Buffer.from('pod "x" deleted\n')])],
    ["tar.gz", async () => gzipSync(await tar(BUNDLE))],
    ["zip", () => zip(BUNDLE)],
    ["UTF-16", () => Buffer.from(`\ufeff${LOG}`, "utf16le")],
    ["text of no known kind", () => "Dear team,\nit hangs.\n"],
  ])("give the same JSON for %s", async ([, content]) => {
    expect(await expectSame(scratchDirectory({ input: await content() }), "input")).toBe("done");
  });

  test.for([
    ["an empty file", () => ""],
    ["a picture", () => Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.alloc(5000)])],
    ["a compression bomb", () => gzipSync("the same line again\n".repeat(3e6))],
    ["gzip with a wrong checksum", () => Buffer.concat([PACKED.subarray(0, -8), Buffer.alloc(8, 0xff)])],
    ["an archive with no log", () => zip({ "a/picture.png": Buffer.alloc(100) })],
  ])("give the same error for %s", async ([, content]) => {
    expect(await expectSame(scratchDirectory({ input: await content() }), "input")).toBe("failed");
  });
});
