import * as v from "valibot";
import { CHECKS, OBSERVATIONS, type Observation, ORIGIN } from "../../model/evidence.js";
import { FORMAT, FORMAT_VERSION, type JournalEntry } from "./format.js";

/** Only a plain name: a directory from somebody else must not reach the files around it. */
const INPUT = v.object({ file: v.pipe(v.string(), v.regex(/^\w[\w.-]*$/)), origin: ORIGIN });

export const MANIFEST = v.object({
  format: v.literal(FORMAT),
  formatVersion: v.picklist([1, FORMAT_VERSION]),
  inputs: v.array(INPUT),
});

const ARRIVAL = v.object({ file: v.string(), lines: v.number(), next: v.optional(v.picklist(["flush", "end"])) });

const TYPED = { type: v.string() };
const OBSERVED = v.object({
  origin: ORIGIN,
  observation: v.looseObject({ ...TYPED, check: v.optional(v.looseObject(TYPED)) }),
});

/** Throws if the line is damaged. A type that a later release added within the format becomes a gap. */
export function parseEntry(line: string): JournalEntry {
  // JSON has `null` where a number was not finite, or where the cluster sent it.
  const value: unknown = JSON.parse(line, (_key, field) => field ?? undefined);
  const arrival = v.safeParse(ARRIVAL, value);
  if (arrival.success) return arrival.output;
  const { origin, observation } = v.parse(OBSERVED, value);
  const fields = fieldsOf(observation.type, observation.check?.type);
  if (!fields) return { origin, observation: unknownType(observation.check?.type ?? observation.type) };
  return { origin, observation: v.parse(v.object({ ...TYPED, ...fields }), observation) as Observation };
}

function unknownType(type: string): Observation {
  const what = `saved evidence of the type "${type}"`;
  return { type: "gap", what, why: "a later release wrote it", remedy: "Upgrade informer-doctor." };
}

function fieldsOf(type: string, checkType = ""): v.ObjectEntries | undefined {
  if (type !== "answer") return new Map(Object.entries(OBSERVATIONS)).get(type)?.entries;
  const { check, result } = new Map(Object.entries(CHECKS)).get(checkType) ?? {};
  return check && result && { check: v.object({ ...TYPED, ...check.entries }), result, time: v.optional(v.number()) };
}
