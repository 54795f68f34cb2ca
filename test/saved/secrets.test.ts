import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SavingSink } from "../../src/collect/saved/save.js";
import { FORMATS } from "../../src/render/render.js";
import { spySink, tempDir } from "../attach/support.js";
import { reportQuoting, show } from "../render/reports.js";
import { SECRET_FORMS } from "../render/secret-forms.js";

/** Shorter parts of a secret turn up in any text. */
const HIDDEN = [...new Set(SECRET_FORMS.flatMap(({ hidden }) => hidden))].filter((part) => part.length > 6);

test("no form of a secret is saved, from a log or an observation", () => {
  const directory = tempDir();
  const saving = new SavingSink(directory, spySink().sink);
  const log = saving.open({ source: "log" });
  for (const { text } of SECRET_FORMS) {
    log.write(Buffer.from(`${text}\nnext\n`));
    saving.observe({ source: "log" }, { type: "remark", text });
  }
  log.end();
  const saved = readdirSync(directory)
    .map((file) => readFileSync(join(directory, file), "utf8"))
    .join("");
  expect(saved.split("[masked]").length).toBeGreaterThan(2 * SECRET_FORMS.length);
  expect(HIDDEN.filter((part) => saved.includes(part))).toEqual([]);
});

test.for(FORMATS)("no form of a secret is shown in %s", async (format) => {
  const output = await show(reportQuoting(SECRET_FORMS.map(({ text }) => `${text}\nnext`).join("\n")), format);
  expect(HIDDEN.filter((part) => output.includes(part))).toEqual([]);
});
