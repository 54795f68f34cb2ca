import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const NOTICE_SEPARATOR = `\n${"-".repeat(78)}\n\n`;

const PACKAGE = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/;
const COMMENT = /^[ \t]*\/\*[\s\S]*?\*\//gm;
const IS_NOTICE = /@license|copyright (?:\(c\)|©|\d{4})/i;

/**
 * The notices for bundled files, which are given relative to `root`: of each package, of the packages that were
 * compiled into it, and in the files' own comments. Throws if any of that code has no licence text.
 */
export function licenseNotices(root: string, files: readonly string[]): string {
  const comments = new Map<string, string[]>();
  for (const file of new Set(files)) {
    const [home] = PACKAGE.exec(file) ?? [];
    if (!home) continue;
    const [directory, path] = [join(root, home), join(root, file)];
    const own = (readFileSync(path, "utf8").match(COMMENT) ?? []).filter((comment) => IS_NOTICE.test(comment));
    comments.set(directory, [...(comments.get(directory) ?? []), ...own]);
    for (const other of compiledInto(path, directory)) comments.set(other, comments.get(other) ?? []);
  }
  const notices = [...comments].map(([directory, own]) => `${[noticeOf(directory), ...new Set(own)].join("\n\n")}\n`);
  return [...new Set(notices)].sort().join(NOTICE_SEPARATOR);
}

function manifestIn(directory: string): { name: string; version: string; license?: unknown; dependencies?: object } {
  return JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
}

function licenseFilesIn(directory: string): string[] {
  return readdirSync(directory).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
}

function noticeOf(directory: string): string {
  const { name, version, license } = manifestIn(directory);
  const texts = licenseFilesIn(directory).map((file) => readFileSync(join(directory, file), "utf8").trim());
  if (texts.length === 0) throw new Error(`${name} holds no licence text, so it cannot be bundled`);
  return [`${name} ${version}${typeof license === "string" ? ` (${license})` : ""}`, ...texts].join("\n\n");
}

/** A published file may be a bundle itself. Its source map names the packages in it; with none, any dependency may be. */
function compiledInto(path: string, directory: string): string[] {
  const { name, dependencies = {} } = manifestIn(directory);
  if (!existsSync(`${path}.map`)) {
    return Object.keys(dependencies)
      .flatMap((other) => (other.startsWith("@types/") ? [] : (installed(other, directory) ?? [])))
      .filter((other) => licenseFilesIn(other).length > 0);
  }
  const { sources = [] }: { sources?: string[] } = JSON.parse(readFileSync(`${path}.map`, "utf8"));
  return sources
    .flatMap((source) => PACKAGE.exec(source)?.[1] ?? [])
    .map((other) => {
      const found = installed(other, directory);
      if (!found) throw new Error(`${name} holds the code of ${other} without its licence, so it cannot be bundled`);
      return found;
    });
}

function installed(name: string, from: string): string | undefined {
  const directory = join(from, "node_modules", name);
  if (existsSync(directory)) return directory;
  return dirname(from) === from ? undefined : installed(name, dirname(from));
}
