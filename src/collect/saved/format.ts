import type { Observation, Origin } from "../../model/evidence.js";
import { decodeText } from "../../util/text.js";
import { peek } from "../inputs/chunks.js";
import type { InputFolder } from "../inputs/input.js";

export const FORMAT = "informer-doctor-evidence";
export const FORMAT_VERSION = 2;
export const MANIFEST_FILE = "manifest.json";
export const JOURNAL_FILE = "observations.jsonl";
/** The name of any file that `--save` writes. */
export const SAVED_FILE = /^(?:\d{2,}-.*\.txt|manifest\.json|observations\.jsonl)$/;
const MANIFEST_HEAD_BYTES = 64 * 1024;

export interface Manifest {
  format: typeof FORMAT;
  formatVersion: number;
  savedAt: string;
  inputs: SavedInput[];
}

export interface SavedInput {
  file: string;
  origin: Origin;
}

/** The next `lines` lines of an input arrived at this point, so a replay meets everything in the same order. */
export interface Arrival {
  file: string;
  lines: number;
  next?: "flush" | "end";
}

export type JournalEntry = { origin: Origin; observation: Observation } | Arrival;

/** Whether `--save` wrote this folder, in any format version and even if it has been damaged since. */
export async function isSavedEvidence({ files }: InputFolder): Promise<boolean> {
  const manifest = files.find(({ name }) => name === MANIFEST_FILE);
  if (!manifest) return false;
  if (files.some(({ name }) => name === JOURNAL_FILE)) return true;
  try {
    const { head, close } = await peek(manifest.open(), MANIFEST_HEAD_BYTES);
    await close();
    return decodeText(head).includes(`"${FORMAT}"`);
  } catch {
    return false;
  }
}

/** Format 1 did not say which gaps are harmless. These are the ones that were asked for, in its words. */
const ASKED_FOR_IN_FORMAT_1 =
  /^(?:the process's memory|the logs?\b|the (?:middle|rest) of|(?:the command's )?API traffic)/;
const UNREADABLE_BY_NATURE_IN_FORMAT_1 = /^(?:it can be read only on Linux|only a Go program can be read)/;

export function fromFormat1(observation: Observation): Observation {
  if (observation.type !== "gap" || observation.undermines) return observation;
  const { what, why } = observation;
  return { ...observation, harmless: !ASKED_FOR_IN_FORMAT_1.test(what) || UNREADABLE_BY_NATURE_IN_FORMAT_1.test(why) };
}
