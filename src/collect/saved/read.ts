import { safeParse } from "valibot";
import { describeError, UserError } from "../../util/errors.js";
import { isObject, parseJson } from "../../util/json.js";
import { decodeText } from "../../util/text.js";
import { allBytes } from "../inputs/chunks.js";
import { type InputFolder, pathIn } from "../inputs/input.js";
import { FORMAT_VERSION, JOURNAL_FILE, type JournalEntry, MANIFEST_FILE, type SavedInput } from "./format.js";
import { MANIFEST, parseEntry } from "./schema.js";

export async function readManifest(folder: InputFolder): Promise<{ formatVersion: number; inputs: SavedInput[] }> {
  const manifest = parseJson(decodeText(await readSaved(folder, MANIFEST_FILE)));
  const formatVersion = isObject(manifest) && manifest.formatVersion;
  if (typeof formatVersion === "number" && formatVersion > FORMAT_VERSION) {
    throw new UserError(
      `${folder.name} was saved in format ${formatVersion}, and this release reads up to format ${FORMAT_VERSION}; ` +
        "upgrade informer-doctor",
    );
  }
  const parsed = safeParse(MANIFEST, manifest);
  if (parsed.success) return parsed.output;
  const fault = manifest === undefined ? "incomplete or damaged" : "damaged";
  throw new UserError(`${pathIn(folder, MANIFEST_FILE)} is ${fault}; the .txt files beside it can still be analyzed`);
}

/** Every entry is written with its line break, so half an entry at the very end is a cut, and elsewhere damage. */
export async function readJournal(folder: InputFolder): Promise<{ entries: JournalEntry[]; isCut: boolean }> {
  const text = decodeText(await readSaved(folder, JOURNAL_FILE));
  const lines = text.split("\n");
  const isCut = !text.endsWith("\n") && parseJson(lines.at(-1) ?? "") === undefined;
  const entries = (isCut ? lines.slice(0, -1) : lines).flatMap((line, index) => {
    try {
      return line.trim() === "" ? [] : parseEntry(line);
    } catch {
      throw new UserError(`${pathIn(folder, JOURNAL_FILE)}:${index + 1} is damaged`);
    }
  });
  return { entries, isCut };
}

/** A file that is missing is empty. */
export async function readSaved(folder: InputFolder, name: string): Promise<Uint8Array> {
  const file = folder.files.find((it) => it.name === name);
  try {
    if (file?.isSymbolicLink) throw new Error("it is not a regular file");
    return file ? await allBytes(file.open()) : new Uint8Array();
  } catch (error) {
    throw new UserError(`cannot read the saved evidence ${pathIn(folder, name)}: ${describeError(error)}`);
  }
}
