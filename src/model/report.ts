import type { Denial } from "./facts.js";
import type { RequestKind } from "./traffic.js";

export type Verdict = "healthy" | "standby" | "broken" | "inconclusive";
export type Confidence = "confirmed" | "likely" | "possible";
export type Severity = "error" | "warning" | "note";
export type InformerState = "synced" | "syncing" | "failing" | "never-started" | "stopped" | "unknown";

export interface Evidence {
  source: string;
  /** 1-based; 0 for evidence that has no lines, such as an answer from the cluster. */
  line: number;
  text: string;
  /** The span of `text` that gives the fault away. */
  words?: string;
  /** How often it was seen, and over how long, where more than once. */
  count?: number;
  spanSeconds?: number;
}

export interface Subject {
  kinds?: string[];
  group?: string;
  version?: string;
  resource?: string;
  namespace?: string;
  name?: string;
  controller?: string;
  source?: string;
  user?: string;
  lease?: string;
  holder?: string;
  host?: string;
  /** The program's own function and its file:line, from a dump. */
  function?: string;
  location?: string;
}

/** Something to do, and the commands that do it. */
export interface Step {
  text: string;
  commands?: string[];
}

export type RoleSubject = { kind: "ServiceAccount"; name: string; namespace: string } | { kind: "User"; name: string };

/** A `namespace` of "" is cluster-wide; a `name` of "" is any object. */
export interface Right {
  verb: string;
  group: string;
  resource: string;
  namespace: string;
  name: string;
}

/** A refused request, and what fixes it. */
export interface RefusedRequest extends Denial {
  /** The refused verb and those that would be refused next. Only for a request of an informer or a lease. */
  verbs?: string[];
  /** What `-o rbac` writes for it. */
  grant?: { subject: RoleSubject; rights: Right[] };
  /** Why it writes nothing. */
  declined?: string;
  /** Nobody should grant it, even by hand: its account or its object cannot be right. */
  suspect?: boolean;
}

export interface Finding {
  code: string;
  title: string;
  confidence: Confidence;
  severity: Severity;
  process: string;
  subject: Subject;
  evidence: Evidence[];
  /** Why the evidence means this, where the title and the quote do not say it. */
  detail?: string;
  /** Symptoms that this finding explains. */
  effects: string[];
  /** `fixSteps` as one text. */
  fix: string;
  fixSteps: Step[];
  /** The one command or setting that would settle a finding that is not confirmed. */
  confirm?: string;
  confirmSteps: Step[];
  /** Refused requests. `-o rbac` fixes those of informers and leases. */
  denials?: RefusedRequest[];
  /** Equal on findings of different processes that have one cause outside them, such as a dead APIService. */
  sharedCause?: string;
}

/** All `...Ms` times count from the start of the run. */
export interface InformerReport {
  kind: string;
  state: InformerState;
  group?: string;
  version?: string;
  resource?: string;
  /** "" is cluster-wide; absent is not known. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  startedMs?: number;
  syncedMs?: number;
  streaming?: boolean;
  objects?: number;
  bytes?: number;
  /** From a look into the process. `backlog` counts the events that wait for the handler. */
  resourceVersion?: string;
  handlers?: { function?: string; backlog: number; controller?: string; predicates?: string[] }[];
  /** It caches only the objects' metadata. */
  metadataOnly?: boolean;
  /** What its objects take in the process's heap, from a sample of them. */
  heapBytes?: number;
  /** The line that asked for it, under `run --locate`. `location` is FILE:LINE. */
  requestedAt?: { function: string; location: string };
  /** `cause` is a word or two, such as "forbidden"; `atMs` holds a bounded sample that ends with the latest. */
  errors?: { cause: string; count: number; atMs: number[] };
  /** The start waited longest for this one; it began after the start had completed; another watches the same. */
  slowest?: boolean;
  late?: boolean;
  duplicate?: boolean;
  /** It is in the process's memory but was not started, and that is judged no fault. */
  requested?: boolean;
  /** The lines that show it begin, fail and end; likewise for a controller, a wait and the lease. */
  evidence?: Evidence[];
}

export interface ControllerReport {
  name: string;
  state: "running" | "waiting" | "failed" | "stopped" | "unknown";
  /** `informer` is an index into the run's informers. */
  sources: { description: string; informer?: number; startedMs?: number; state?: "blocked" | "stopped" }[];
  workersMs?: number;
  failedMs?: number;
  evidence?: Evidence[];
}

export interface QueueReport {
  /** Its own, or its controller's. A plain queue may have none. */
  name?: string;
  /** Keys that are ready, and wait for a worker. */
  depth: number;
  backingOff?: number;
  freeWorkers?: number;
  /** The oldest first. `seconds` is a lower bound where the queue keeps no times. */
  inProcess: { key?: string; seconds: number; function?: string; location?: string }[];
}

/** One step of an event's path from the server to a worker. `yes`: it passes. `no`: it stops here. */
export interface PathStep {
  step: "watch" | "cache" | "handler" | "queue" | "worker";
  result: "yes" | "no" | "unknown";
  text: string;
}

/** The answer of `why`. A `namespace` of "" is a cluster-scoped object's. */
export interface ObjectReport {
  resource: string;
  group: string;
  kind: string;
  namespace: string;
  name: string;
  /** The step that fails, or else what is known. It can follow the object's name and a colon. */
  summary: string;
  steps: PathStep[];
  nextSteps: Step[];
}

export interface WaiterReport {
  name: string;
  state: "waiting" | "done" | "failed" | "canceled";
  beganMs?: number;
  endedMs?: number;
  evidence?: Evidence[];
}

export interface LeaseReport {
  state: "waiting" | "held" | "lost";
  name?: string;
  holder?: string;
  acquiredMs?: number;
  evidence?: Evidence[];
}

export interface RunReport {
  process: string;
  verdict: Verdict;
  /** RFC 3339; absent when the evidence has no clock with a year. */
  startedAt?: string;
  durationMs?: number;
  completedMs?: number;
  versions: { clientGo?: string; controllerRuntime?: string };
  informers: InformerReport[];
  controllers: ControllerReport[];
  waiters: WaiterReport[];
  /** Where its memory or its metrics show them. */
  queues?: QueueReport[];
  lease?: LeaseReport;
  /** The leases that it waits for while it holds `lease`. */
  otherLeases?: LeaseReport[];
  /** Reflectors by state in the latest dump, which gives counts but no Kinds. */
  dump?: {
    informers: number;
    watching: number;
    listing: number;
    retrying: number;
    /** Goroutines that wait for a cache to sync. */
    waiting?: number;
    whole: boolean;
    /** The goroutines were read from the process's memory. */
    fromMemory?: true;
  };
}

export interface ProcessReport {
  id: string;
  verdict: Verdict;
  /** One sentence on what the verdict rests on. */
  summary: string;
  /** What the evidence could not show, so that a healthy verdict does not claim too much. */
  unseen: string[];
  /** With a healthy verdict: how far the path of its events was looked at. */
  path?: PathStep[];
  /** What a healthy verdict must not be read without. It can follow "Started, but". */
  caveat?: string;
  /** What to collect or ask next, when no fault was found. */
  next: string[];
  nextSteps: Step[];
  /** Whether anything shows that it runs informers or holds a lease at all. */
  isController: boolean;
  /** What made `scan` look at it, such as "holds the Lease shop/orders". */
  foundBy?: string[];
  namespace?: string;
  pod?: string;
  container?: string;
  workload?: string;
  user?: string;
  /** The user agent, where the process is known from an audit log alone. */
  agent?: string;
  /** Where its API traffic was seen: every kind of request in it, over all runs. `-o role` is made from these. */
  requests?: RequestKind[];
  /** Runs left out of the middle of a long crash loop. */
  omittedRuns?: number;
}

export interface Report {
  schemaVersion: 1;
  verdict: Verdict;
  findings: Finding[];
  runs: RunReport[];
  /** Broken first. */
  processes: ProcessReport[];
  /** What could not be collected or read. One that is not `harmless` rules out a good verdict. */
  gaps: { process?: string; what: string; why: string; remedy?: string; commands?: string[]; harmless?: boolean }[];
  remarks: string[];
  /** Under `why`. */
  object?: ObjectReport;
}
