/** Builds the web page: one file that holds its script, its worker, the examples and the codes' pages. */
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { transformSync } from "esbuild";
import MarkdownIt from "markdown-it";
import packageJson from "../package.json" with { type: "json" };
import type { Embedded, Example } from "../src/page/messages.js";
import { commandBlock } from "../src/render/html/parts.js";
import { STYLESHEET } from "../src/render/html/stylesheet.js";
import { markup } from "../src/render/markup.js";
import { CODES } from "../src/rules/index.js";
import { bundle, ROOT } from "./bundle.js";
import { licenseNotices } from "./licenses.js";

/** Real recordings, by their path in the repository. */
const EXAMPLES: Record<string, string> = {
  "List refused by RBAC": "examples/manager.log",
  "Lister never started": "examples/late-lister.log",
  "An audit log": "test/fixtures/audit/watch-forbidden-cr0.24/audit.log",
  "A saved run": "examples/never-started",
};

const read = (path: string): string => readFileSync(join(ROOT, path), "utf8");

/** `repository` is the project's web address, where that is known. */
export async function buildPage(repository: string | undefined): Promise<string> {
  const forBrowser = (entry: string): ReturnType<typeof bundle> =>
    bundle({ entryPoints: [entry], platform: "browser", target: "es2023", format: "iife", minifyIdentifiers: true });
  const [main, worker] = await Promise.all([forBrowser("src/page/main.ts"), forBrowser("src/page/worker.ts")]);
  const script = main.files[0]?.code ?? "";
  const embedded: Embedded = {
    packedWorker: gzipSync(worker.files[0]?.code ?? "").toString("base64"),
    examples: Object.entries(EXAMPLES).map(([title, path]) => exampleOf(title, path)),
    codePages: Object.fromEntries(CODES.map((code) => [code, codePage(code)])),
  };
  const { words, commands } = installation(repository);
  const style = transformSync(STYLESHEET.source + read("src/page/page.css"), { loader: "css", minify: true }).code;
  // Only these two could end the script element, or hide its end.
  const json = JSON.stringify(embedded).replace(/<(?=\/script|!--)/gi, "\\u003c");
  const parts: Record<string, string> = {
    policy: policyFor(script),
    icon: encodeURIComponent(read("src/page/logo.svg")),
    logo: read("src/page/logo.svg"),
    style: `<style>${style}</style>`,
    install: markup`${words}`.source,
    installCommands: commandBlock(commands.join("\n")).source,
    version: packageJson.version,
    licenses: markup`${licenseNotices(ROOT, [...main.inputs, ...worker.inputs])}`.source,
    scripts: `<script type="application/json" id="embedded">${json}</script>\n<script>${script}</script>`,
  };
  return read("src/page/index.html").replace(/(?:<!-- )?\{\{(\w+)\}\}(?: -->)?/g, (_all, name) => parts[name] ?? "");
}

/** Nothing may be fetched, and the worker inherits that. Only the page's own script runs. */
function policyFor(script: string): string {
  return [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

function exampleOf(title: string, path: string): Example {
  const content = statSync(join(ROOT, path)).isDirectory()
    ? Object.fromEntries(readdirSync(join(ROOT, path)).map((name) => [name, read(`${path}/${name}`)]))
    : read(path);
  return { title, inputs: { [basename(path)]: content } };
}

/** It opens under a finding's title, so its own title goes and its headings move down. */
function codePage(code: string): string {
  const text = read(`docs/codes/${code}.md`).replace(/^# .*/, "").replace(/^## /gm, "### ");
  const markdown = new MarkdownIt();
  markdown.renderer.rules.fence = (tokens, at) => commandBlock(tokens[at]?.content.trimEnd() ?? "").source;
  return markdown.render(text);
}

function installation(repository: string | undefined): { words: string; commands: string[] } {
  if (!repository) {
    const commands = ['npm ci && npm install -g "./$(npm pack --silent)"'];
    return { words: "Install it from a clone of its repository, with Node 20.19 or later:", commands };
  }
  return {
    words: "Install it with krew:",
    commands: [`kubectl krew index add doctor ${repository}.git`, "kubectl krew install doctor/informer-doctor"],
  };
}
