/**
 * What collectors hand to the pipeline. `--save` stores these shapes as they are, so they may gain optional fields
 * but never lose or rename one. Each is declared once, as a schema. Only the reader of saved evidence loads the
 * schemas; everything else imports the types that are derived from them.
 */

import * as v from "valibot";
import { STANDING } from "./scan.js";
import { TRIAL } from "./trial.js";

/** Microseconds since the Unix epoch. */
export type Micros = number;

const [text, number, micros, flag] = [v.string(), v.number(), v.number(), v.boolean()];
const { optional } = v;

export const ORIGIN = v.object({
  /** The name that quotes carry: a file name, `stdin`, `pod/NAME log`. */
  source: text,
  /** The process that this is about, as `NAMESPACE/POD/CONTAINER` where known. Inputs without one are pooled. */
  process: optional(text),
  /** Tells the runs of a process apart where the collector knows them; higher is later. Default: the latest. */
  generation: optional(number),
  /** The line of `source` on which this input begins, where it is part of a larger file. Default: 1. */
  firstLine: optional(number),
  /** Set on API traffic from an audit log, where the server's view of the caller is the only identity. */
  client: optional(v.object({ user: text, agent: text })),
});

const SERVED_RESOURCE = v.object({ group: text, version: text, resource: text, kind: text, namespaced: flag });

const SELECTION = {
  group: text,
  version: text,
  resource: text,
  namespace: text,
  labelSelector: optional(text),
  fieldSelector: optional(text),
};

/** Questions that only the cluster can answer, each with its result. A `namespace` of "" means cluster-wide. */
export const CHECKS = {
  /** For the account that the pod runs as. */
  access: {
    check: v.object({ verb: text, group: text, resource: text, namespace: text, name: optional(text) }),
    result: v.object({ allowed: flag, user: text }),
  },
  served: {
    check: v.object({ kind: optional(text), resource: optional(text), group: optional(text), version: optional(text) }),
    /** Everything that matches kind, resource and group, in any version. */
    result: v.object({ matches: v.array(SERVED_RESOURCE) }),
  },
  "api-service": {
    check: v.object({ group: text, version: text }),
    result: v.object({
      exists: flag,
      available: flag,
      /** The API server serves the group itself. */
      local: optional(flag),
      reason: optional(text),
      service: optional(text),
    }),
  },
  "conversion-webhook": {
    check: v.object({ group: text, kind: text }),
    /** `service` is NAMESPACE/NAME; both it and `readyEndpoints` are absent for a webhook that is given by URL. */
    result: v.object({ configured: flag, service: optional(text), readyEndpoints: optional(number) }),
  },
  lease: {
    check: v.object({ namespace: text, name: text }),
    result: v.object({
      exists: flag,
      holder: optional(text),
      /** Absent when the holder cannot be matched to a pod. */
      holderAlive: optional(flag),
      renewedAt: optional(micros),
      durationSeconds: optional(number),
    }),
  },
  /** Without a namespace: any object of that name. */
  object: {
    check: v.object({ group: text, resource: text, name: text, namespace: optional(text) }),
    result: v.object({ exists: flag, namespace: optional(text), createdAt: optional(micros) }),
  },
  "any-object": {
    check: v.object(SELECTION),
    result: v.object({ exists: flag }),
  },
  /** Without a `group` it is the first resource of that name or Kind that the server has. */
  "object-count": {
    check: v.object({ kind: optional(text), resource: optional(text), group: optional(text), namespace: text }),
    /** Absent where the server does not say how many remain after a page. */
    result: v.object({ count: optional(number) }),
  },
  /** What the API server's metrics say that it stores, cluster-wide. */
  storage: {
    check: v.object({}),
    result: v.object({
      resources: v.array(v.object({ group: text, resource: text, count: number, bytes: optional(number) })),
    }),
  },
  /** The UIDs of the first objects in the order of their keys, by which one cluster is told from another. */
  "first-objects": {
    check: v.object(SELECTION),
    result: v.object({ uids: v.array(text) }),
  },
  /** `look` is the time of the snapshot that showed `resourceVersion`, so that a later look can ask again. */
  "change-since": {
    check: v.object({ ...SELECTION, resourceVersion: text, look: micros }),
    result: v.object({
      /** The server no longer remembers that version. */
      expired: optional(flag),
      /** The first since then. `key` is NAMESPACE/NAME, or NAME. */
      change: optional(v.object({ type: text, key: text, resourceVersion: text })),
    }),
  },
};

/** Evidence that is not text, by its `type`. The answer to a check is an observation too. */
export const OBSERVATIONS = {
  /** The moment up to which the process was watched: silence before it is real silence. */
  now: v.object({ time: micros }),
  /** Says whether this source holds everything since the process began. */
  coverage: v.object({ of: v.picklist(["log", "traffic"]), fromStart: flag }),
  identity: v.object({
    namespace: optional(text),
    pod: optional(text),
    container: optional(text),
    /** TYPE/NAME, as `attach` takes it. */
    workload: optional(text),
    /** The account that the process acts as. */
    user: optional(text),
    image: optional(text),
    /** The user as which a debug container can signal it, where one is known. */
    uid: optional(number),
    /** Its program is not process 1, since the pod shares a process namespace. */
    sharesProcesses: optional(v.literal(true)),
    /** A reader was tried in the cluster and failed; the gap says what else can work. */
    inspectionFailed: optional(v.literal(true)),
  }),
  /** One run of a container or local command; send it with that run's `generation`. */
  container: v.object({
    startedAt: optional(micros),
    finishedAt: optional(micros),
    /** The kubelet's word: OOMKilled, Error, Completed, CrashLoopBackOff, ImagePullBackOff. */
    reason: optional(text),
    exitCode: optional(number),
    ready: optional(flag),
    restarts: optional(number),
    memoryLimit: optional(text),
  }),
  "pod-event": v.object({ reason: text, message: text, time: optional(micros) }),
  standing: STANDING,
  trial: TRIAL,
  /** Something that could not be collected or read, and what the user can do about it. It rules out a good verdict. */
  gap: v.object({
    what: text,
    why: text,
    remedy: optional(text),
    commands: optional(v.array(text)),
    /** Nobody asked for it, or it cannot hide a fault, so the verdict stands. */
    harmless: optional(flag),
    /** It puts what was read in doubt too, so no finding is confirmed. */
    undermines: optional(flag),
  }),
  /**
   * The object that `why` asks about. A `namespace` of "" is a cluster-scoped object's. The fields after `name` are the
   * server's at `time`, and are absent for a Secret.
   */
  question: v.object({
    group: text,
    version: text,
    resource: text,
    kind: text,
    time: micros,
    namespace: text,
    name: text,
    uid: optional(text),
    resourceVersion: optional(text),
    labels: optional(v.record(text, text)),
  }),
  /** A line of the program's source. `file` and `line` are a snapshot frame's; `path` is from the working directory. */
  "source-line": v.object({ file: text, line: number, path: text, text }),
  /** A choice that the collector made, such as which replica it looked at. */
  remark: v.object({ text }),
};

type Checks = typeof CHECKS;
type Observations = typeof OBSERVATIONS;
type Tagged<Type, Schema extends v.GenericSchema> = { type: Type } & v.InferOutput<Schema>;

export type Origin = v.InferOutput<typeof ORIGIN>;
export type ServedResource = v.InferOutput<typeof SERVED_RESOURCE>;

/** The objects that a list or a watch asks for. */
export type Selection = v.InferOutput<v.ObjectSchema<typeof SELECTION, undefined>>;

export type Check = { [T in keyof Checks]: Tagged<T, Checks[T]["check"]> }[keyof Checks];
export type CheckOf<T extends Check["type"]> = Extract<Check, { type: T }>;
export type CheckResults = { [T in keyof Checks]: v.InferOutput<Checks[T]["result"]> };
export type Answer = { [T in Check["type"]]: { check: CheckOf<T>; result: CheckResults[T] } }[Check["type"]];

export type Observation =
  | { [T in keyof Observations]: Tagged<T, Observations[T]> }[keyof Observations]
  | ({ type: "answer"; time?: Micros } & Answer);

export interface ByteSink {
  write(chunk: Uint8Array): void;
  /** For live streams: hands on the whole lines that were held back in case they continue. */
  flush(): void;
  end(): void;
}

export interface EvidenceSink {
  /** Opens one input: a log, dump, metrics page, health body or API traffic, told apart by content. */
  open(origin: Origin): ByteSink;
  observe(origin: Origin, observation: Observation): void;
}
