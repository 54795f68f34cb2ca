// Takes the README's picture of the page:  npm run build && npx tsx test/page/write-picture.ts
import { fileURLToPath } from "node:url";
import { launch, PAGE, settled } from "./browser.js";

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1000, height: 1400 } });
await page.goto(PAGE.href);
await page.getByRole("button", { name: "An audit log" }).click();
await settled(page);
await page.mouse.move(0, 0);
await page.addStyleTag({ content: "body > header, .next, footer { display: none } body { padding: 1rem 1rem 1px }" });
await page.locator("body").screenshot({ path: fileURLToPath(new URL("../../docs/page.png", import.meta.url)) });
await browser.close();
