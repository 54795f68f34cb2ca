import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import yargs from "yargs";
import packageJson from "../package.json" with { type: "json" };
import { bundleProgram, COMMONJS, ROOT } from "../scripts/bundle.js";
import { licenseNotices, NOTICE_SEPARATOR } from "../scripts/licenses.js";
import { writeArchive } from "./archive.js";
import { bunNotice } from "./bun-notice.js";
import { compile, installRuntimes } from "./compile.js";
import { manifestOf, type Release } from "./manifest.js";
import { archiveName, executableName, PLATFORMS, type Platform, platformName } from "./platforms.js";

/** A reserved name that never resolves: such a manifest installs only with krew's --archive. */
const UNPUBLISHED = "https://example.invalid/informer-doctor";

const options = yargs(process.argv.slice(2))
  .scriptName("npm run build:krew --")
  .options({
    "base-url": { default: UNPUBLISHED, coerce: webAddress, describe: "Where the archives will be downloaded from" },
    homepage: { default: UNPUBLISHED, coerce: webAddress, describe: "The manifest's home page" },
    platform: { type: "string", array: true, choices: PLATFORMS.map(platformName), describe: "Build only these" },
    out: { type: "string", default: join(ROOT, "release"), defaultDescription: "release", describe: "Where to write" },
  })
  .version(false)
  .strict()
  .parseSync();

function webAddress(address: string): string {
  if (/^https?:/.test(address) && URL.canParse(address)) return address;
  throw new Error(`"${address}" is not an http or https address`);
}

async function buildArchive(platform: Platform, script: string, notices: string): Promise<Release["archives"][number]> {
  const executable = resolve(options.out, platformName(platform), executableName(platform));
  const archive = resolve(options.out, archiveName(platform));
  compile(script, platform, executable);
  const sha256 = await writeArchive(archive, [
    { name: executableName(platform), content: readFileSync(executable), executable: true },
    { name: "LICENSE", content: readFileSync(join(ROOT, "LICENSE")) },
    { name: "THIRD_PARTY_LICENSES", content: notices },
  ]);
  console.log(`${sha256}  ${archive}`);
  return { platform, sha256 };
}

async function buildRelease(scratch: string): Promise<void> {
  const platforms = PLATFORMS.filter((platform) => options.platform?.includes(platformName(platform)) ?? true);
  installRuntimes();
  // Bun compiles only CommonJS to bytecode.
  const program = await bundleProgram(COMMONJS);
  const script = join(scratch, "kubectl-informer_doctor.cjs");
  writeFileSync(script, program.files.map(({ code }) => code).join(""));
  const notices = [bunNotice(), licenseNotices(ROOT, program.inputs)].join(NOTICE_SEPARATOR);

  mkdirSync(options.out, { recursive: true });
  const archives = await Promise.all(platforms.map((platform) => buildArchive(platform, script, notices)));
  const manifest = resolve(options.out, "informer-doctor.yaml");
  const { homepage, baseUrl } = options;
  writeFileSync(manifest, manifestOf({ version: packageJson.version, homepage, baseUrl, archives }));
  console.log(baseUrl === UNPUBLISHED ? `${manifest} (no --base-url: install it with --archive)` : manifest);
}

const scratch = mkdtempSync(join(tmpdir(), "informer-doctor-build-"));
try {
  await buildRelease(scratch);
} finally {
  rmSync(scratch, { recursive: true });
}
