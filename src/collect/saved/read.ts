import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { safeParse } from "valibot";
import { describeError } from "../../util/describe-error.js";
import { UserError } from "../../util/errors.js";
import { isObject, parseJson } from "../../util/json.js";
import { decodeText } from "../../util/text.js";
import { FORMAT, FORMAT_VERSION, JOURNAL_FILE, type JournalEntry, MANIFEST_FILE, type SavedInput } from "./format.js";
import { MANIFEST, parseEntry } from "./schema.js";

/** Whether `--save` wrote this directory, in any format version and even if it has been damaged since. */
export function isSavedEvidence(directory: string): boolean {
  if (!existsSync(join(directory, MANIFEST_FILE))) return false;
  if (existsSync(join(directory, JOURNAL_FILE))) return true;
  try {
    return readText(directory, MANIFEST_FILE).includes(`"${FORMAT}"`);
  } catch {
    return false;
  }
}

export function readManifest(directory: string): { formatVersion: number; inputs: SavedInput[] } {
  const manifest = parseJson(readText(directory, MANIFEST_FILE));
  const formatVersion = isObject(manifest) && manifest.formatVersion;
  if (typeof formatVersion === "number" && formatVersion > FORMAT_VERSION) {
    throw new UserError(
      `${directory} was saved in format ${formatVersion}, and this release reads up to format ${FORMAT_VERSION}; ` +
        "upgrade informer-doctor",
    );
  }
  const parsed = safeParse(MANIFEST, manifest);
  if (parsed.success) return parsed.output;
  const fault = manifest === undefined ? "incomplete or damaged" : "damaged";
  throw new UserError(`${join(directory, MANIFEST_FILE)} is ${fault}; the .txt files beside it can still be analyzed`);
}

/** Every entry is written with its line break, so half an entry at the very end is a cut, and elsewhere damage. */
export function readJournal(directory: string): { entries: JournalEntry[]; isCut: boolean } {
  const text = readText(directory, JOURNAL_FILE);
  const lines = text.split("\n");
  const isCut = !text.endsWith("\n") && parseJson(lines.at(-1) ?? "") === undefined;
  const entries = (isCut ? lines.slice(0, -1) : lines).flatMap((line, index) => {
    try {
      return line.trim() === "" ? [] : (parseEntry(line) ?? []);
    } catch {
      throw new UserError(`${join(directory, JOURNAL_FILE)}:${index + 1} is damaged`);
    }
  });
  return { entries, isCut };
}

function readText(directory: string, file: string): string {
  return decodeText(readSaved(directory, file) ?? Buffer.alloc(0));
}

/** Undefined if the file is missing. */
export function readSaved(directory: string, file: string): Buffer | undefined {
  const path = join(directory, file);
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats && !stats.isFile()) throw new Error("it is not a regular file");
    return stats && readFileSync(path);
  } catch (error) {
    throw new UserError(`cannot read the saved evidence ${path}: ${describeError(error)}`);
  }
}
