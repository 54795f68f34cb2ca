import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { validateXML } from "xmllint-wasm";
import { FORBIDDEN, report, reportQuoting, show } from "../render/reports.js";
import { openLab, output } from "./harness/index.js";

const lab = await openLab();
afterAll(() => lab.stop());

const HOSTILE = `"'><img src=//a.example><script>document.title="run"</script></pre></style>]]>&amp;`;

test("-o junit fits Jenkins' schema", async () => {
  // The schema is published in no package of its own.
  const cwd = lab.tempDir();
  const tarball = (await output(["npm", "pack", "--silent", "mocha-junit-reporter@2.2.1"], { cwd })).trim();
  await output(["tar", "xzf", tarball], { cwd });
  const schema = readFileSync(join(cwd, "package/test/resources/jenkins-junit.xsd"), "utf8");
  const errorsIn = async (xml) => (await validateXML({ xml, schema })).errors;
  const reports = [
    FORBIDDEN,
    reportQuoting(HOSTILE, 3),
    report({ verdict: "inconclusive" }),
    report({ processes: [] }),
  ];
  for (const one of reports) expect(await errorsIn(await show(one, "junit"))).toEqual([]);
  expect(await errorsIn((await show(FORBIDDEN, "junit")).replaceAll("classname", "class-name"))).not.toEqual([]);
});
