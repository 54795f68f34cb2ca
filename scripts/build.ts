/** Builds dist/: the web page, and all that the npm package needs, since it installs no other package. */
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { bundleProgram, COMMONJS, ROOT } from "./bundle.js";
import { licenseNotices } from "./licenses.js";
import { buildPage } from "./page.js";

const DIST = join(ROOT, "dist");

// What is imported dynamically gets a file of its own, so that a paste does not read the cluster's client.
const { files: modules, inputs } = await bundleProgram({
  format: "esm",
  splitting: true,
  outExtension: { ".js": ".cjs" },
});
// esbuild splits only ES modules, but Node loads CommonJS faster by as long as it takes to start.
const main = modules.find(({ name }) => name === "main.cjs")?.code ?? "";
const files = modules.map(({ name, code }) => {
  // Shorter names start faster. The cluster's libraries keep theirs, since some read the names of their classes.
  const minifyIdentifiers = main.includes(`from"./${name}"`);
  return { name, code: transformSync(code, { ...COMMONJS, minifyWhitespace: true, minifyIdentifiers }).code };
});
const built = [
  ...files,
  { name: "THIRD_PARTY_LICENSES", code: licenseNotices(ROOT, inputs) },
  { name: "page/index.html", code: await buildPage(process.env.INFORMER_DOCTOR_REPOSITORY) },
];

mkdirSync(join(DIST, "page"), { recursive: true });
// Others may be running the program at this moment, so a file is replaced in one step.
for (const { name, code } of built) {
  writeFileSync(join(DIST, `${name}.${process.pid}.tmp`), code);
  renameSync(join(DIST, `${name}.${process.pid}.tmp`), join(DIST, name));
}
// What an earlier build left would be packed too.
for (const present of readdirSync(DIST)) {
  const isStale = !present.endsWith(".tmp") && !built.some(({ name }) => name.split("/")[0] === present);
  if (isStale) rmSync(join(DIST, present), { recursive: true, force: true });
}
