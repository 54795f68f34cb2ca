import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { type Browser, chromium, type Page } from "playwright-core";

export const PAGE = new URL("../../dist/page/index.html", import.meta.url);
export const EXAMPLES = fileURLToPath(new URL("../../examples", import.meta.url));

/** The tests of the page are skipped without it. .ci/run installs it. */
export const CHROMIUM = (process.env.PATH ?? "")
  .split(delimiter)
  .map((directory) => join(directory, "chromium"))
  .find((path) => existsSync(path));

/** A headless Chromium that can resolve no name. */
export function launch(): Promise<Browser> {
  return chromium.launch({
    executablePath: CHROMIUM,
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--no-proxy-server"],
      ...["--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    ],
  });
}

/** Waits for the page to finish what it was just given, and returns "done" or "failed". */
export function settled(page: Page): Promise<string | null> {
  return page.locator("body[data-state=done], body[data-state=failed]").getAttribute("data-state");
}

export async function choose(page: Page, files, kind = "files"): Promise<string | null> {
  await page.setInputFiles(`#${kind}-dialog`, files);
  return settled(page);
}

export async function paste(page: Page, text: string): Promise<string | null> {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press("ControlOrMeta+V");
  return settled(page);
}

export async function download(page: Page, name: string): Promise<string> {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: `Download ${name}` }).click(),
  ]);
  return readFileSync(await file.path(), "utf8");
}

/** What axe finds serious or critical. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}
