import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { runCli } from "../cli/run-cli.js";
import { scratchDirectory } from "../cli/scratch.js";
import { tar } from "../inputs/support/archives.js";
import { FORBIDDEN, reportQuoting, run, show, syncedInformers } from "../render/reports.js";
import { accessibilityFaults, CHROMIUM, choose, download, EXAMPLES, launch, PAGE, paste, settled } from "./browser.js";

const LOG = readFileSync(join(EXAMPLES, "manager.log"), "utf8");
const LATE = readFileSync(join(EXAMPLES, "late-lister.log"), "utf8");
const HOSTILE = `"'><img src=//a.example><script>document.title="run"</script></pre></style>]]>&amp;`;
const PHONE = { width: 360, height: 740 };

const file = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });
const bundle = async () => {
  const logs = "b/cluster-resources/pods/logs/shop";
  return file("bundle.tgz", gzipSync(await tar({ [`${logs}/orders-0/a.log`]: LOG, [`${logs}/drain-0/a.log`]: LATE })));
};

/** Serves the page on loopback. */
async function host() {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.writeHead(200, { "content-type": "text/html" }).end(readFileSync(PAGE));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}/`;
  return { url, asked };
}

test("the page is one file of less than 1 MB", () => {
  expect(statSync(PAGE).size).toBeLessThan(1_000_000);
});

describe.skipIf(!CHROMIUM)("in Chromium", () => {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launch();
  });
  afterAll(() => browser.close());

  /** Every test also fails on a script error, or on any request but for the page itself. */
  async function visit(options = {}, url = PAGE.href) {
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    const faults: string[] = [];
    context.on("request", (request) => /^(?:blob|data):/.test(request.url()) || faults.push(request.url()));
    context.on("weberror", (error) => faults.push(error.error().message));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([url]);
    });
    const page = await context.newPage();
    page.setDefaultTimeout(20_000);
    await page.goto(url);
    return page;
  }
  const titles = (page) => page.locator(".finding h2").allInnerTexts();
  const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
  const fitsWidth = (page) => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);

  test("a paste gets its report with no click, and the keyboard alone leads to the line and the code's page", async () => {
    const page = await visit();
    expect(await paste(page, LOG)).toBe("done");
    expect(await page.getByRole("status").textContent()).toMatch(/^Broken: .*forbidden/);
    const tabTo = async (name: RegExp) => {
      for (let presses = 0; !name.test(await page.evaluate(() => document.activeElement.textContent)); presses++) {
        expect(presses).toBeLessThan(30);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
    };
    await tabTo(/^paste:\d+/);
    const number = Number(await page.locator("figure").first().getAttribute("data-line"));
    expect(await page.locator(".lines [aria-current] samp").textContent()).toBe(
      LOG.split("\n")[number - 1].replaceAll("\t", " "),
    );
    expect(await page.locator(".lines span").allTextContents()).toContain(String(number + 5));
    await tabTo(/^Copy$/);
    expect(await clipboard(page)).toBe("kubectl informer-doctor analyze -o rbac > fix.yaml");
    await tabTo(/^More about rbac-forbidden$/);
    expect(await page.getByRole("heading", { name: "When it can be wrong" }).isVisible()).toBe(true);
  });

  test("what is copied and downloaded is the command's output, with secrets masked", async () => {
    const cwd = scratchDirectory({
      "a.log": LOG.replaceAll("Failed to watch\t{", 'Failed to watch\t{"note": "password=opensesame", '),
    });
    const command = async (format) => (await runCli(["a.log", "-o", format], { cwd })).stdout;
    const page = await visit();
    await choose(page, join(cwd, "a.log"));
    await page.getByRole("button", { name: "Copy as Markdown" }).click();
    expect(await clipboard(page)).toBe(await command("markdown"));
    for (const format of ["json", "html", "rbac"]) expect(await download(page, format)).toBe(await command(format));
    expect(await download(page, "JSON")).toContain("password=[masked]");
    await page.locator("figure", { hasText: "password=" }).first().getByRole("button").click();
    expect(await page.locator(".lines [aria-current]").innerText()).toContain("password=[masked]");
  });

  test("each example gives a finding, and leaves what was pasted", async () => {
    const page = await visit();
    await page.fill("#text", "my own words");
    const found = [];
    for (const example of await page.locator("#examples button").all()) {
      await example.click();
      await settled(page);
      found.push(await page.locator(".finding code").first().textContent());
    }
    expect(found).toEqual(["rbac-forbidden", "informer-never-started", "rbac-forbidden", "informer-never-started"]);
    await page
      .getByRole("button", { name: /^memory/ })
      .first()
      .click();
    expect(await page.locator(".lines [aria-current]").innerText()).toContain("informerDoctorSnapshot");
    expect(await page.inputValue("#text")).toBe("my own words");
  });

  test("a bundle's row opens its process, and a quote its line in the archive", async () => {
    const page = await visit();
    await choose(page, await bundle());
    expect(await titles(page)).toHaveLength(2);
    await page.getByRole("table").getByRole("button", { name: /drain/ }).click();
    await page.getByRole("button", { name: "All processes" }).waitFor();
    expect(await titles(page)).toEqual([expect.stringContaining("lister never started")]);
    expect(JSON.parse(await download(page, "JSON")).processes).toHaveLength(1);
    await page.locator("figure button").first().click();
    expect(LATE.split("\n")).toContain(await page.locator(".lines [aria-current] samp").textContent());
    await page.getByRole("button", { name: "All processes" }).click();
    expect(await titles(page)).toHaveLength(2);
  });

  test.for(["handles", "entries"])("dropped files and folders are read together, as %s", async (api) => {
    const page = await visit({}, api === "entries" ? (await host()).url : PAGE.href);
    // As in Firefox and Safari.
    if (api === "entries") await page.evaluate("delete DataTransferItem.prototype.getAsFileSystemHandle");
    const session = await page.context().newCDPSession(page);
    const data = {
      items: [],
      files: ["never-started", "manager.log"].map((it) => join(EXAMPLES, it)),
      dragOperationsMask: 1,
    };
    for (const type of ["dragEnter", "dragOver", "drop"])
      await session.send("Input.dispatchDragEvent", { type, x: 20, y: 20, data });
    await settled(page);
    const { stdout } = await runCli(["never-started", "manager.log", "-o", "json"], { cwd: EXAMPLES });
    expect(await download(page, "JSON")).toBe(stdout);
  });

  test("after an error, what was pasted is still there and is read again", async () => {
    const page = await visit();
    await paste(page, LOG);
    expect(await choose(page, file("a.png", Buffer.alloc(5000)))).toBe("failed");
    expect(await page.inputValue("#text")).toBe(LOG);
    await page.getByRole("button", { name: "Remove a.png" }).click();
    expect(await settled(page)).toBe("done");
  });

  test("a paste too long for a text area is kept as a file", async () => {
    const page = await visit();
    expect(await paste(page, `${LOG}${"a line of no interest\n".repeat(20_000)}`)).toBe("done");
    expect(await page.locator("#files b").allTextContents()).toEqual(["paste-1"]);
    expect((await titles(page))[0]).toContain("forbidden");
  });

  test("a long read shows its progress, and can be canceled", async () => {
    const page = await visit();
    await page.evaluate((log) => {
      // One piece, many times: it takes no memory, and far longer to read than this test lasts.
      const piece = new Blob([log.repeat(100)]);
      const dialog = document.getElementById("files-dialog");
      const transfer = new DataTransfer();
      transfer.items.add(new File(Array(5000).fill(piece), "huge.log"));
      dialog.files = transfer.files;
      dialog.dispatchEvent(new Event("change"));
    }, LOG);
    await page.getByText(/^Reading: [\d.]+ MB of/).waitFor();
    await page.getByRole("button", { name: "Cancel" }).click();
    await page.getByText("Reading was canceled").waitFor();
    await page.locator("#examples button").first().click();
    expect(await settled(page)).toBe("done");
  });

  test("markup in a log, a file's name or a Kind stays text", async () => {
    const page = await visit();
    const name = HOSTILE.replaceAll("/", "");
    const memory = ["03-memory.txt", "04-memory-2.txt"].map((it) =>
      file(it, readFileSync(join(EXAMPLES, "never-started", it), "utf8").replaceAll("DaemonSet", "<img src=x>")),
    );
    const injected = page.locator("main img, main script, main style");
    await choose(
      page,
      file(name, LOG.replaceAll("Failed to watch\t{", `Failed to watch\t{"a": ${JSON.stringify(HOSTILE)}, `)),
    );
    await page.locator("figure button").first().click();
    expect(await page.locator(".lines [aria-current]").textContent()).toContain(JSON.stringify(HOSTILE));
    expect(await page.locator("figure pre").first().textContent()).toContain("<img src=//a.example>");
    expect(await page.locator("#files b").textContent()).toBe(name);
    expect(await page.locator("figcaption").first().textContent()).toContain(`${name}:`);
    expect(await injected.count()).toBe(0);
    await page.getByRole("button", { name: "Clear" }).click();
    await choose(page, memory);
    expect(await page.locator(".label").allTextContents()).toContain("<img src=x>");
    expect(await injected.count()).toBe(0);
  });

  test("from a static host it works, stores nothing, and neither it nor its worker can reach the host again", async () => {
    const { url, asked } = await host();
    const page = await visit({}, url);
    expect(await paste(page, LOG)).toBe("done");
    const tryFetch = (url) =>
      fetch(`${url}again`).then(
        () => "sent",
        () => "refused",
      );
    for (const scope of [page, page.workers()[0]]) expect(await scope.evaluate(tryFetch, url)).toBe("refused");
    expect(asked).toEqual(["/"]);
    expect(await page.context().storageState({ indexedDB: true })).toEqual({ cookies: [], origins: [] });
    expect(await page.evaluate(() => sessionStorage.length)).toBe(0);
  });

  test.for([
    { colorScheme: "light", viewport: PHONE },
    { colorScheme: "dark", viewport: { width: 1200, height: 800 } },
  ])("axe finds no serious fault, and nothing is too wide: $colorScheme, $viewport.width", async (options) => {
    const page = await visit(options);
    const check = async () => {
      expect(await accessibilityFaults(page)).toEqual([]);
      expect(await fitsWidth(page)).toBe(true);
    };
    await check();
    await paste(page, LOG);
    await page.locator("figure button").first().click();
    await page.locator(".explain summary").first().click();
    await page.locator(".lines [aria-current]").waitFor();
    await check();
    await page.getByRole("button", { name: "Clear" }).click();
    await choose(page, await bundle());
    await check();
  });

  describe("-o html", () => {
    async function open(report, options = {}) {
      const path = join(scratchDirectory(), "report.html");
      writeFileSync(path, await show(report, "html"));
      return visit(options, pathToFileURL(path).href);
    }

    test.for([
      { colorScheme: "light", viewport: { width: 1200, height: 800 } },
      { colorScheme: "dark", viewport: PHONE },
    ])("58 rows are legible, no two marks overlap, and a row opens its evidence: $colorScheme", async (options) => {
      const evidence = [{ source: "log", line: 4, text: "Caches populated" }];
      const informers = [...syncedInformers(55).map((one) => ({ ...one, evidence })), ...FORBIDDEN.runs[0].informers];
      const page = await open({ ...FORBIDDEN, runs: [run({ informers, durationMs: 30_000 })] }, options);
      expect(await page.locator("summary").count()).toBe(58);
      expect(await fitsWidth(page)).toBe(true);
      expect(await accessibilityFaults(page)).toEqual([]);
      const gaps = await page.locator(".track, .ruler").evaluateAll((tracks) =>
        tracks.flatMap((track) => {
          const boxes = [...track.querySelectorAll(".mark, span")].map((mark) => mark.getBoundingClientRect());
          return boxes.sort((a, b) => a.left - b.left).flatMap((box, at) => (at ? box.left - boxes[at - 1].right : []));
        }),
      );
      expect(gaps.length).toBeGreaterThan(55);
      expect(Math.min(...gaps)).toBeGreaterThanOrEqual(0);
      expect(await page.innerText("body")).not.toContain("Caches populated");
      await page.locator("summary").first().click();
      expect(await page.innerText("body")).toContain("Caches populated");
    });

    test("it shows the path of an object, the queues, and each informer's weight and line", async () => {
      const steps = [
        { step: "watch", result: "yes", text: "watched in all namespaces" },
        { step: "queue", result: "no", text: `queued behind ${HOSTILE}` },
        { step: "worker", result: "unknown", text: "not seen" },
      ];
      const object = { kind: "Order", namespace: "shop", name: "a", summary: "queued", steps, nextSteps: [] };
      const requestedAt = { function: "example.com/app/list.New", location: "listers.go:86" };
      const informers = [{ kind: "Secret", state: "synced", heapBytes: 40e6, requestedAt }];
      const queues = [{ name: "order", depth: 3, inProcess: [] }];
      const page = await open({ ...FORBIDDEN, object, runs: [run({ informers, queues })] });
      expect(await page.innerText("h1")).toContain("Order shop/a: queued");
      expect(
        await page.locator("li", { has: page.getByRole("img", { name: "no", exact: true }) }).innerText(),
      ).toContain(HOSTILE);
      const text = await page.innerText(".timeline");
      for (const words of ["40 MB in memory", "requested at listers.go:86 (list.New)", "3 keys waiting"])
        expect(text).toContain(words);
      expect(await accessibilityFaults(page)).toEqual([]);
    });

    test("outside text stays text", async () => {
      const page = await open(reportQuoting(HOSTILE, 2));
      expect(await page.locator("img, script").count()).toBe(0);
      expect(await page.locator("h2").first().innerText()).toContain(HOSTILE);
    });
  });
});
