import * as v from "valibot";
import type { Inspection, Refusal, Snapshot } from "../model/snapshot.js";
import * as names from "./names.js";

/** An inspection is one line of JSON, of which this is the first key. */
export const SNAPSHOT_MARKER = '"informerDoctorSnapshot"';

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const text = (pattern: RegExp): v.GenericSchema<string> => v.pipe(v.string(), v.regex(pattern));
const name = text(names.NAME);

const flag = v.boolean();
const version = v.picklist([1, 2]);
const resourceVersion = v.optional(text(names.RESOURCE_VERSION));
const indexes = v.array(count);

const scope = v.strictObject({
  namespace: v.optional(text(names.NAMESPACE)),
  labelSelector: v.optional(text(names.SELECTOR)),
  fieldSelector: v.optional(text(names.SELECTOR)),
});

const watch = v.strictObject({
  group: text(names.API_GROUP),
  version: text(names.API_VERSION),
  resource: text(names.RESOURCE),
  scope,
  resourceVersion,
  verb: v.picklist(["list", "watch"]),
  answered: flag,
});

const keyInProcess = v.strictObject({
  key: v.optional(text(names.OBJECT_KEY)),
  ageMs: v.optional(count),
  seenForMs: count,
  goroutine: v.optional(count),
});

const queue = v.strictObject({
  name: v.optional(text(names.CONTROLLER_NAME)),
  controller: v.optional(text(names.CONTROLLER_NAME)),
  depth: count,
  backingOff: v.optional(count),
  inProcess: v.array(keyInProcess),
  maxWorkers: v.optional(count),
  idleWorkers: v.optional(count),
  busyWorkers: v.optional(indexes),
  lookup: v.optional(
    v.strictObject({
      waiting: flag,
      delayed: v.optional(flag),
      inProcess: v.optional(keyInProcess),
      failures: v.optional(count),
    }),
  ),
});

const elector = v.strictObject({
  namespace: v.optional(text(names.NAMESPACE)),
  name: v.optional(text(names.OBJECT_NAME)),
  holder: v.optional(text(names.HOLDER)),
  leads: flag,
  observedAgeMs: v.optional(count),
  leaseDurationMs: count,
  renewDeadlineMs: count,
});

const handler = v.strictObject({
  function: v.optional(name),
  backlog: v.optional(count),
  controller: v.optional(text(names.CONTROLLER_NAME)),
  queue: v.optional(count),
  predicates: v.optional(v.array(name)),
});

const processState = {
  stopped: v.optional(v.picklist(["signal", "debugger", "frozen"])),
  residentBytes: v.optional(count),
  memoryLimitBytes: v.optional(count),
};

const informer = v.strictObject({
  watched: v.strictObject({
    goType: v.optional(name),
    goPackage: v.optional(name),
    group: v.optional(text(names.API_GROUP)),
    version: v.optional(text(names.API_VERSION)),
    kind: v.optional(text(names.KIND)),
    resource: v.optional(text(names.RESOURCE)),
  }),
  owner: v.picklist(["factory", "manager", "none"]),
  state: v.picklist(["requested", "started", "syncing", "synced", "stopped"]),
  items: v.optional(count),
  resourceVersion,
  handlers: v.array(handler),
  unstarted: v.optional(
    v.strictObject({
      seenForMs: count,
      reachable: v.picklist(["yes", "unknown"]),
      late: flag,
      listerOnly: flag,
    }),
  ),
  form: v.optional(v.picklist(["controller", "reflector"])),
  scope: v.optional(scope),
  watch: v.optional(count),
  metadataOnly: v.optional(flag),
  lastEventAgeMs: v.optional(count),
  sampleUids: v.optional(v.array(text(names.UID))),
  weight: v.optional(
    v.strictObject({
      heapBytes: count,
      fields: v.array(v.strictObject({ path: text(names.FIELD_PATH), bytes: count })),
    }),
  ),
  lookup: v.optional(v.strictObject({ cached: flag, resourceVersion, uid: v.optional(text(names.UID)) })),
  requestedAt: v.optional(indexes),
  startedAt: v.optional(indexes),
});

const snapshot: v.GenericSchema<Snapshot> = v.strictObject({
  informerDoctorSnapshot: version,
  ...processState,
  time: count,
  goVersion: text(names.GO_VERSION),
  libraries: v.strictObject({
    clientGo: v.optional(text(names.LIBRARY_VERSION)),
    controllerRuntime: v.optional(text(names.LIBRARY_VERSION)),
  }),
  informers: v.array(informer),
  controllers: v.array(v.strictObject({ name: text(names.CONTROLLER_NAME), started: flag })),
  watches: v.optional(v.array(watch)),
  queues: v.optional(v.array(queue)),
  electors: v.optional(v.array(elector)),
  memoryProfile: v.optional(v.picklist(["on", "off"])),
  incomplete: v.array(v.picklist(["goroutines", "informers", "controllers", "watches", "queues", "electors"])),
  bytesRead: count,
  goroutines: v.array(
    v.strictObject({
      id: count,
      count,
      state: text(names.GOROUTINE_STATE),
      minutes: count,
      stack: v.array(count),
      creator: v.optional(count),
    }),
  ),
  frames: v.array(v.strictObject({ function: name, file: name, line: count })),
});

const refusal: v.GenericSchema<Refusal> = v.strictObject({
  informerDoctorSnapshot: version,
  ...processState,
  refused: v.picklist([
    "unsupported-system",
    "no-process",
    "not-go",
    "unsupported-go",
    "denied",
    "unreadable",
    "timed-out",
  ]),
  goVersion: v.optional(text(names.GO_VERSION)),
  ptraceScope: v.optional(count),
  owner: v.optional(v.strictObject({ uid: count, gid: count })),
  capabilities: v.optional(flag),
});

/** Undefined unless the line holds an inspection and nothing besides: no other key, and no other kind of string. */
export function parseInspection(line: string): Inspection | undefined {
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), v.union([snapshot, refusal])), line, {
    abortEarly: true,
  });
  return result.success ? result.output : undefined;
}
