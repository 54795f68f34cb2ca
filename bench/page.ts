import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { choose, launch, PAGE, paste } from "../test/page/browser.js";
import { nodeBuild } from "./builds.js";
import type { BenchCase, Figure } from "./case.js";
import { type Cost, describe, measure, median } from "./measure.js";
import { analyzing } from "./offline/figures.js";
import { smallPaste, writeNoisyLog } from "./offline/inputs.js";

const ROUNDS = 3;
const PASTES = 9;

/** CPU seconds of all the browser's processes, and the peak resident size of its largest tab. */
async function usageOf(browser: Browser): Promise<Omit<Cost, "seconds">> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  const peaks = processInfo
    .filter(({ type }) => type === "renderer")
    .map(({ id }) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]));
  const cpuSeconds = processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
  return { cpuSeconds, megabytes: (Math.max(...peaks) * 1024) / 1e6 };
}

/** A new tab, once its worker has loaded, as it has by the time a person pastes. Times run from the event to the report. */
async function costIn(browser: Browser, event: string, give: (page: Page) => Promise<unknown>): Promise<Cost> {
  const page = await browser.newPage({ permissions: ["clipboard-write"] });
  page.setDefaultTimeout(300_000);
  const [worker] = await Promise.all([page.waitForEvent("worker"), page.goto(PAGE.href)]);
  await worker.evaluate("0");
  await page.evaluate(`
    addEventListener("${event}", () => { window.began = performance.now(); }, true);
    new MutationObserver(() => { window.ended = performance.now(); }).observe(document.body, { attributes: true });`);
  const before = await usageOf(browser);
  await give(page);
  const { cpuSeconds, megabytes } = await usageOf(browser);
  if (!(await page.innerText("main")).includes("rbac-forbidden")) throw new Error("the page gave the wrong answer");
  const seconds = Number(await page.evaluate("ended - began")) / 1000;
  await page.close();
  return { seconds, cpuSeconds: cpuSeconds - before.cpuSeconds, megabytes };
}

/** Takes turns, and gives each one's medians. */
async function inTurns(rounds: number, contenders: (() => Promise<Cost>)[]): Promise<Cost[]> {
  const costs = contenders.map((): Cost[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, contender] of contenders.entries()) costs[at]?.push(await contender());
  }
  return costs.map((all) => ({
    seconds: median(all.map(({ seconds }) => seconds)),
    cpuSeconds: median(all.map(({ cpuSeconds }) => cpuSeconds)),
    megabytes: median(all.map(({ megabytes }) => megabytes)),
  }));
}

export default {
  title: "the web page in Chromium: a paste, and the 500 MB log",
  async run({ scratch }): Promise<Figure[]> {
    const largeLog = writeNoisyLog(join(scratch, "large.log"), 500);
    const smallLog = writeNoisyLog(join(scratch, "small.log"), 50);
    const browser = await launch();
    const [bare, pasted] = await inTurns(PASTES, [
      () => measure({ command: [process.execPath, "-e", "0"], wallOnly: true }),
      () => costIn(browser, "paste", (page) => paste(page, smallPaste())),
    ]);
    const [command, large, small] = await inTurns(ROUNDS, [
      () => measure(analyzing(nodeBuild(), largeLog, /rbac-forbidden/)),
      ...[largeLog, smallLog].map((log) => () => costIn(browser, "change", (page) => choose(page, log))),
    ]).finally(() => browser.close());
    return [
      {
        label: "a paste, time / that of node -e 0",
        value: pasted.seconds / bare.seconds,
        unit: "×",
        atMost: 10,
        detail: `${(pasted.seconds * 1000).toFixed(0)} ms; node -e 0 ${describe(bare)}`,
      },
      {
        label: "500 MB, time / the command's",
        value: large.seconds / command.seconds,
        unit: "×",
        atMost: 2,
        detail: `${describe(large)}; the command ${describe(command)}`,
      },
      {
        label: "the tab's memory at 500 MB / at 50 MB",
        value: large.megabytes / small.megabytes,
        unit: "×",
        atMost: 1.15,
        detail: `${large.megabytes.toFixed(0)} MB; ${small.megabytes.toFixed(0)} MB at 50 MB`,
      },
      { label: "the file", value: readFileSync(PAGE).length / 1000, unit: "kB", atMost: 1000 },
    ];
  },
} satisfies BenchCase;
