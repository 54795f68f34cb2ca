import { createReadStream, readdirSync, type Stats, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { describeError, UserError } from "../../util/errors.js";
import { isIgnoredFolder } from "../bundles/layouts.js";
import type { Chunks, Input, InputFile } from "../inputs/input.js";

const CHUNK_BYTES = 512 * 1024;

/** The file or the folder at a path. */
export function inputAt(path: string): Input {
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) return fileAt(path, path, stats);
    return { name: path, location: resolve(path).split(sep).join("/"), files: [...walk(path, "")] };
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${describeError(error)}`);
  }
}

/** `file` is a path or an open descriptor. */
export async function* fileChunks(file: string | number, start?: number, end = Infinity): Chunks {
  if (start !== undefined && start >= end) return;
  const fd = typeof file === "number" ? file : undefined;
  try {
    yield* createReadStream(String(file), { fd, start, end: end - 1, highWaterMark: CHUNK_BYTES });
  } catch (error) {
    throw new UserError(describeError(error));
  }
}

function fileAt(path: string, name: string, stats: Stats): InputFile {
  const open = (): Chunks => fileChunks(path);
  if (!stats.isFile()) return { name, open };
  const identity = stats.ino > 0 ? `${stats.dev} ${stats.ino}` : undefined;
  return { name, open, size: stats.size, slice: (start, end) => fileChunks(path, start, end), identity };
}

/** Links to folders are not followed, so the walk neither loops nor wanders off. */
function* walk(root: string, folder: string): Iterable<InputFile> {
  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const name = folder + entry.name;
    const [path, isSymbolicLink] = [join(root, name), entry.isSymbolicLink()];
    try {
      if (!entry.isDirectory()) {
        const stats = statSync(path);
        if (stats.isFile()) yield { ...fileAt(path, name, stats), isSymbolicLink };
      } else if (!isIgnoredFolder(entry.name)) yield* walk(root, `${name}/`);
    } catch (error) {
      const open = (): never => {
        throw new UserError(describeError(error));
      };
      if (!isSymbolicLink) yield { name, open };
    }
  }
}
