import { readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import type { Observation } from "../../model/evidence.js";
import type { Snapshot } from "../../model/snapshot.js";

const LARGEST_FILE_BYTES = 8 * 1024 * 1024;
const LONGEST_QUOTE = 300;

/** The lines of source that requested an informer or started its factory, where they lie under `directory`. */
export function sourceLinesOf({ informers, frames }: Snapshot, directory: string): Observation[] {
  const indexes = new Set(informers.flatMap(({ requestedAt, startedAt }) => [requestedAt?.[0], startedAt?.[0]]));
  return [...indexes].flatMap((index) => {
    const frame = index === undefined ? undefined : frames[index];
    const source = frame && readSource(frame.file, directory);
    const text = frame && source?.text.split("\n")[frame.line - 1]?.trim().slice(0, LONGEST_QUOTE);
    return frame && source && text
      ? { type: "source-line", file: frame.file, line: frame.line, path: source.path, text }
      : [];
  });
}

/** The name comes from the process, so it is trusted only as far as it leads to Go source inside the directory. */
function readSource(file: string, directory: string): { path: string; text: string } | undefined {
  try {
    const root = realpathSync(directory);
    const real = realpathSync(isAbsolute(file) ? file : join(root, withinModule(file, root)));
    const path = relative(root, real);
    if (path.startsWith(`..${sep}`) || !path.endsWith(".go")) return undefined;
    const stats = statSync(real);
    return stats.isFile() && stats.size <= LARGEST_FILE_BYTES ? { path, text: readFileSync(real, "utf8") } : undefined;
  } catch {
    return undefined;
  }
}

/** With -trimpath, a file is named by its module: `example.com/shop/cmd/main.go`. One of another module may be vendored. */
function withinModule(file: string, root: string): string {
  if (file.startsWith("./")) return file;
  const module = /^module[ \t]{1,20}"?([^\s"]{1,500})/m.exec(readFileSync(join(root, "go.mod"), "utf8"))?.[1];
  return file.startsWith(`${module}/`) ? file.slice(`${module}/`.length) : join("vendor", file.replace(/@[^/]+/, ""));
}
