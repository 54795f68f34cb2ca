import * as v from "valibot";
import type { Check, CheckOf, CheckResults, Observation, Origin, ServedResource } from "../../model/evidence.js";
import type { Binding, HeldLease } from "../../model/sweep.js";
import { type Arrival, FORMAT, FORMAT_VERSION, type JournalEntry, type SavedInput } from "./format.js";

/** Names every field of a type, optional ones too, so that a field added to the model must be added here. */
type Fields<T> = { [K in keyof Required<T> as Exclude<K, "type">]: v.GenericSchema<unknown, T[K]> };

/** JSON has `null` where a number was not finite, or where the cluster sent it. */
function optional<T>(schema: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T | undefined> {
  return v.pipe(
    v.nullish(schema),
    v.transform((value) => value ?? undefined),
  );
}

const [text, number, flag] = [v.string(), v.number(), v.boolean()];
const [maybeText, maybeNumber, maybeFlag] = [optional(text), optional(number), optional(flag)];

const ORIGIN = v.object({
  source: text,
  process: maybeText,
  generation: maybeNumber,
  firstLine: maybeNumber,
  client: optional(v.object({ user: text, agent: text })),
} satisfies Fields<Origin>);

const SERVED = { group: text, version: text, resource: text, kind: text, namespaced: flag };

const LEASE = { name: text, holder: text, renewedAt: maybeNumber, durationSeconds: maybeNumber };
const BINDING = v.object({ binding: text, role: text } satisfies Fields<Binding>);

const EXPECTED = { resource: text, namespace: maybeText, labelSelector: maybeText, fieldSelector: maybeText };
const RELEASE = v.object({ time: number, outputLines: number });

const ANSWERS: { [T in Check["type"]]: { check: Fields<CheckOf<T>>; result: Fields<CheckResults[T]> } } = {
  access: {
    check: { verb: text, group: text, resource: text, namespace: text, name: maybeText },
    result: { allowed: flag, user: text },
  },
  served: {
    check: { kind: maybeText, resource: maybeText, group: maybeText, version: maybeText },
    result: { matches: v.array(v.object(SERVED satisfies Fields<ServedResource>)) },
  },
  "api-service": {
    check: { group: text, version: text },
    result: { exists: flag, available: flag, local: maybeFlag, reason: maybeText, service: maybeText },
  },
  "conversion-webhook": {
    check: { group: text, kind: text },
    result: { configured: flag, service: maybeText, readyEndpoints: maybeNumber },
  },
  lease: {
    check: { namespace: text, name: text },
    result: {
      exists: flag,
      holder: maybeText,
      holderAlive: maybeFlag,
      renewedAt: maybeNumber,
      durationSeconds: maybeNumber,
    },
  },
  object: {
    check: { group: text, resource: text, name: text, namespace: maybeText },
    result: { exists: flag, namespace: maybeText, createdAt: maybeNumber },
  },
  "any-object": {
    check: { group: text, version: text, resource: text, namespace: text },
    result: { exists: flag },
  },
};

const OBSERVATIONS: { [O in Observation as Exclude<O["type"], "answer">]: Fields<O> } = {
  now: { time: number },
  coverage: { of: v.picklist(["log", "traffic"]), fromStart: flag },
  identity: {
    namespace: maybeText,
    pod: maybeText,
    container: maybeText,
    workload: maybeText,
    user: maybeText,
    image: maybeText,
    uid: maybeNumber,
    sharesProcesses: optional(v.literal(true)),
  },
  container: {
    startedAt: maybeNumber,
    finishedAt: maybeNumber,
    reason: maybeText,
    exitCode: maybeNumber,
    ready: maybeFlag,
    restarts: maybeNumber,
    memoryLimit: maybeText,
  },
  "pod-event": { reason: text, message: text, time: maybeNumber },
  standing: {
    time: number,
    program: maybeText,
    leases: optional(v.array(v.object(LEASE satisfies Fields<HeldLease>))),
    controllerReplica: maybeText,
    watchBinding: optional(BINDING),
    danglingBindings: optional(v.array(BINDING)),
    missingAccount: maybeText,
    notReadySince: maybeNumber,
  },
  trial: {
    expectation: optional(v.object({ file: text, informers: v.array(v.object({ ...EXPECTED, line: number })) })),
    heldLists: optional(v.array(v.object({ group: text, resource: text, ms: number, released: optional(RELEASE) }))),
    usualCacheUses: optional(v.array(text)),
  },
  gap: {
    what: text,
    why: text,
    remedy: maybeText,
    commands: optional(v.array(text)),
    harmless: maybeFlag,
    undermines: maybeFlag,
  },
  question: {
    group: text,
    version: text,
    resource: text,
    kind: text,
    time: number,
    namespace: text,
    name: text,
    uid: maybeText,
    resourceVersion: maybeText,
    labels: optional(v.record(text, text)),
  },
  remark: { text },
};

/** Only a plain name: a directory from somebody else must not reach the files around it. */
const INPUT = v.object({ file: v.pipe(text, v.regex(/^\w[\w.-]*$/)), origin: ORIGIN } satisfies Fields<SavedInput>);

export const MANIFEST = v.object({
  format: v.literal(FORMAT),
  formatVersion: v.picklist([1, FORMAT_VERSION]),
  inputs: v.array(INPUT),
});

const ARRIVAL = v.object({
  file: text,
  lines: number,
  next: optional(v.picklist(["flush", "end"])),
} satisfies Fields<Arrival>);

const OBSERVED = v.object({
  origin: ORIGIN,
  observation: v.looseObject({ type: text, check: optional(v.looseObject({ type: text })) }),
});

/** Throws if the entry is damaged. It is `undefined` for a type that a later release added within the format. */
export function parseEntry(value: unknown): JournalEntry | undefined {
  const arrival = v.safeParse(ARRIVAL, value);
  if (arrival.success) return arrival.output;
  const { origin, observation } = v.parse(OBSERVED, value);
  const fields = fieldsOf(observation.type, observation.check?.type);
  return fields && { origin, observation: v.parse(v.object({ type: text, ...fields }), observation) as Observation };
}

function fieldsOf(type: string, checkType: string | undefined): v.ObjectEntries | undefined {
  if (type !== "answer") return new Map(Object.entries(OBSERVATIONS)).get(type);
  const answer = new Map(Object.entries(ANSWERS)).get(checkType ?? "");
  return (
    answer && { check: v.object({ type: text, ...answer.check }), result: v.object(answer.result), time: maybeNumber }
  );
}
