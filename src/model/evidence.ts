/**
 * What collectors hand to the pipeline. `--save` stores these shapes as they are, so they may gain optional fields
 * but never lose or rename one.
 */

import type { Standing } from "./sweep.js";
import type { Trial } from "./trial.js";

/** Microseconds since the Unix epoch. */
export type Micros = number;

export interface Origin {
  /** The name that quotes carry: a file name, `stdin`, `pod/NAME log`. */
  source: string;
  /** The process that this is about, as `NAMESPACE/POD/CONTAINER` where known. Inputs without one are pooled. */
  process?: string;
  /** Tells the runs of a process apart where the collector knows them; higher is later. Default: the latest. */
  generation?: number;
  /** The line of `source` on which this input begins, where it is part of a larger file. Default: 1. */
  firstLine?: number;
  /** Set on API traffic from an audit log, where the server's view of the caller is the only identity. */
  client?: { user: string; agent: string };
}

/** A question that only the cluster can answer. A `namespace` of "" means cluster-wide. */
export type Check =
  | { type: "access"; verb: string; group: string; resource: string; namespace: string; name?: string }
  | { type: "served"; kind?: string; resource?: string; group?: string; version?: string }
  | { type: "api-service"; group: string; version: string }
  | { type: "conversion-webhook"; group: string; kind: string }
  | { type: "lease"; namespace: string; name: string }
  /** Without a namespace: any object of that name. */
  | { type: "object"; group: string; resource: string; name: string; namespace?: string }
  | { type: "any-object"; group: string; version: string; resource: string; namespace: string };

export type CheckOf<T extends Check["type"]> = Extract<Check, { type: T }>;

export interface ServedResource {
  group: string;
  version: string;
  resource: string;
  kind: string;
  namespaced: boolean;
}

export interface CheckResults {
  /** For the account that the pod runs as. */
  access: { allowed: boolean; user: string };
  /** Everything that matches kind, resource and group, in any version. */
  served: { matches: ServedResource[] };
  /** `local` is true where the API server serves the group itself. */
  "api-service": { exists: boolean; available: boolean; local?: boolean; reason?: string; service?: string };
  /** `service` is NAMESPACE/NAME; both it and `readyEndpoints` are absent for a webhook that is given by URL. */
  "conversion-webhook": { configured: boolean; service?: string; readyEndpoints?: number };
  /** `holderAlive` is absent when the holder cannot be matched to a pod. */
  lease: { exists: boolean; holder?: string; holderAlive?: boolean; renewedAt?: Micros; durationSeconds?: number };
  object: { exists: boolean; namespace?: string; createdAt?: Micros };
  "any-object": { exists: boolean };
}

export type Answer = { [T in Check["type"]]: { check: CheckOf<T>; result: CheckResults[T] } }[Check["type"]];

/** Evidence that is not text. */
export type Observation =
  /** The moment up to which the process was watched: silence before it is real silence. */
  | { type: "now"; time: Micros }
  /** Says whether this source holds everything since the process began. */
  | { type: "coverage"; of: "log" | "traffic"; fromStart: boolean }
  /** `workload` is TYPE/NAME as `attach` takes it; `user` is the account that the process acts as. */
  | {
      type: "identity";
      namespace?: string;
      pod?: string;
      container?: string;
      workload?: string;
      user?: string;
      image?: string;
      /** Whom the container runs as, where that is known. */
      uid?: number;
      /** Its program is not process 1, since the pod shares a process namespace. */
      sharesProcesses?: true;
    }
  /** One run of a container or local command; send it with that run's `generation`. */
  | {
      type: "container";
      startedAt?: Micros;
      finishedAt?: Micros;
      /** The kubelet's word: OOMKilled, Error, Completed, CrashLoopBackOff, ImagePullBackOff. */
      reason?: string;
      exitCode?: number;
      ready?: boolean;
      restarts?: number;
      memoryLimit?: string;
    }
  | { type: "pod-event"; reason: string; message: string; time?: Micros }
  | Standing
  | Trial
  | ({ type: "answer"; time?: Micros } & Answer)
  /** Something that could not be collected or read, and what the user can do about it. It rules out a good verdict. */
  | {
      type: "gap";
      what: string;
      why: string;
      remedy?: string;
      commands?: string[];
      /** Nobody asked for it, or it cannot hide a fault, so the verdict stands. */
      harmless?: boolean;
      /** It puts what was read in doubt too, so no finding is confirmed. */
      undermines?: boolean;
    }
  /**
   * The object that `why` asks about. A `namespace` of "" is a cluster-scoped object's. The fields after `name` are the
   * server's at `time`, and are absent for a Secret.
   */
  | (Omit<ServedResource, "namespaced"> & {
      type: "question";
      time: Micros;
      namespace: string;
      name: string;
      uid?: string;
      resourceVersion?: string;
      labels?: Record<string, string>;
    })
  /** A choice that the collector made, such as which replica it looked at. */
  | { type: "remark"; text: string };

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
