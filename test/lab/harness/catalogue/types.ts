import type { Manifest } from "../api.js";
import type { Rights } from "../rbac.js";

/** controller-runtime 0.25 on client-go 0.37, 0.17 on 0.29, and 0.8.0 on 0.20. */
export const ERAS = ["newest", "middle", "oldest"] as const;
export type Era = (typeof ERAS)[number];

/**
 * What must hold for the expected diagnosis to be possible:
 * a goroutine dump, a pod in a cluster that can be asked, the API traffic, streaming lists, or a read of
 * the process's memory.
 */
export type Need = "pprof" | "pod" | "wire" | "streaming" | "memory";

export type BulkResource = "podtemplates" | "configmaps" | "secrets";

export interface Expected {
  verdict: "healthy" | "standby" | "broken" | "inconclusive";
  /** The first finding. */
  code?: string;
  /** A word, in lower case, in that finding's title or subject. */
  subject?: string;
}

export interface Patient {
  name: string;
  summary: string;
  eras: readonly Era[];
  /** The eras that the tests run it in, where recordings are enough for the others. */
  liveEras?: readonly Era[];
  /** A value of the Go program's --scenario flag, or "kube-scheduler". */
  scenario: string;
  args?: (namespace: string) => string[];
  expected: Expected;
  needs?: readonly Need[];
  rights: Rights;
  /** Objects that must exist first. */
  objects?: (namespace: string) => Manifest[];
  /** More of them, which stand in for the other replica when the patient runs as a local command. */
  localObjects?: (namespace: string) => Manifest[];
  /** An API path that those objects break. The patient starts once it fails. */
  failingPath?: (namespace: string) => string;
  /** Whether it uses streaming lists, where that is not as its era has it. */
  streaming?: boolean;
  /** How many objects to fill the namespace with. */
  bulk?: number;
  /** Their resource; PodTemplates by default. */
  bulkOf?: BulkResource;
  /** More variables for its environment. */
  env?: Record<string, string>;
  replicas?: number;
  /** Of several replicas, the target is the one whose log does not match this. */
  avoidReplica?: RegExp;
  /** Merged into the controller's container. */
  container?: Record<string, unknown>;
  /** The fault, or health, has shown once the log matches and the container has restarted this often. */
  shown: { log: RegExp; restarts?: number };
}
