import type { DumpSummary } from "../../model/dump.js";
import type { Answer, Micros, Observation } from "../../model/evidence.js";
import type { Cause, Failure, MetricName, SourceName, Target } from "../../model/facts.js";
import type { InspectedInformer } from "../../model/memory.js";
import type { KnownProgram } from "../../model/program.js";
import type { Standing } from "../../model/scan.js";
import type { Trial } from "../../model/trial.js";
import type { Place, Seen, Sighting, StatementOf } from "../sighting.js";

export type ObservationOf<T extends Observation["type"]> = Extract<Observation, { type: T }>;

export interface Informer {
  target: Target;
  instance: number;
  /** Only metrics show an informer that exists but does not run. */
  created?: Place;
  /** Its reflector was seen to start. */
  started?: Place;
  firstSeen: Place;
  synced?: Place;
  lastSynced?: Place;
  lastWatch?: Place;
  stopped?: Place;
  /** Where its requests were seen, its success would have been too. */
  firstRequest?: Place;
  streaming?: boolean;
  objects?: number;
  bytes?: number;
  /** As the latest snapshot shows it. */
  inspected?: InspectedInformer;
}

export interface Source extends SourceName {
  place: Place;
  informer?: Informer;
}

export interface Controller {
  name: string;
  state: "running" | "waiting" | "failed" | "stopped" | "unknown";
  sources: Source[];
  began?: Place;
  /** The line "Starting Controller". */
  announced?: Place;
  /** The line "Starting workers". */
  workers?: Place;
  /** Any sign that workers run. */
  working?: Place;
  timeouts: Seen<"controller">[];
}

export interface Waiter {
  name: string;
  endIsLogged: boolean;
  state: "waiting" | "done" | "failed" | "canceled";
  began?: Place;
  ended?: Place;
  /** The program's last word that it still waits. */
  reminder?: Place;
  pending: Target[];
  /** It gave up, but the program serves on. */
  goesOn?: boolean;
}

export interface Lease {
  state: "waiting" | "held" | "lost";
  name?: string;
  holder?: string;
  /** What shows the state. */
  place: Place;
  since?: Place;
  renewal?: Seen<"lease">;
  /** Another replica was seen to hold it. */
  isTaken?: boolean;
  /** It says that it has stopped working, so no earlier work counts against its waiting. */
  isPaused?: boolean;
}

/** An error from the API server or on the way to it. */
export interface TrackedFailure {
  during: "setup" | "list" | "watch" | "lease" | "discovery" | "request" | "reconcile";
  failure: Failure;
  target: Target;
  informer?: Informer;
  seen: Sighting;
  fatal: boolean;
  /** Nothing shows that its host is the program's own API server. */
  isOfOtherServer?: true;
  /** Requests to its own API server keep failing to connect, so it counts even after a good start. */
  isOutage?: true;
  /** Of a reconcile. */
  controller?: string;
  /** `fixed`: the cluster says that the cause is gone, though the process has yet to show it. */
  status: "lasting" | "recovered" | "fixed" | "harmless";
}

/** A wait for sync that gave up, or that has gone on too long. */
export interface Stall {
  who: "controller" | "waiter";
  name: string;
  gaveUp: boolean;
  place: Place;
  seconds?: number;
  /** What its error names, rightly or not. */
  named: Target[];
  goesOn?: boolean;
}

export interface Dump {
  summary: DumpSummary;
  place: Place;
}

/** One snapshot of the process's memory. */
export type Look = StatementOf<"snapshot"> & { place: Place };

/** `afterLook` is the time of the last snapshot that came before it. Two machines' clocks cannot tell that order. */
export type OrderedAnswer = Answer & { afterLook?: Micros };

/** One metric as it was last read. `of` is the controller, the lease or the HTTP status code. */
export interface Metric {
  name: MetricName;
  of: string;
  cause?: Cause;
  value: number;
  /** Since an earlier page, and over how long where that is known. Absent with one page. */
  growth?: number;
  watchedSeconds?: number;
  place: Place;
}

/** Failed reads that the metrics count, and that are not shown to be a thing of the past. */
export interface CountedFailure {
  cause: Cause;
  metric: Metric;
  /** A second sample has more of them. One sample cannot tell how old they are. */
  isGrowing: boolean;
}

/** How a process ended that nobody asked to stop. */
export interface Death {
  how: "panic" | "error" | "exit-code" | "out-of-memory" | "probe";
  lastWords?: Place;
  /** Those words without the line's header. */
  message?: string;
  isBug?: boolean;
  /** The log says that the program gives up, but not that it then did, or not that nobody had asked it to. */
  isPresumed?: boolean;
  stack?: Seen<"stack">;
  status?: NonNullable<Circumstances["container"]>;
}

/** What keeps a run that shows no fault from being healthy or a standby. */
export type Doubt = "backing-off" | "listing-again" | "counted-failures" | "lease-errors" | "unplaced-401s";

/** What a collector knows about the run beyond its text. */
export interface Circumstances {
  identity: Omit<ObservationOf<"identity">, "type">;
  container?: { facts: ObservationOf<"container">; place: Place };
  probeKill?: Place;
  /** What a scan found. Only the latest run has it. */
  standing?: Standing;
  trial?: Partial<Trial>;
  program?: KnownProgram;
  answers: OrderedAnswer[];
  /** Lines of its source that were at hand. */
  sourceLines: ObservationOf<"source-line">[];
  /** The object that `why` asks about. Only the latest run has it. */
  question?: ObservationOf<"question">;
  /** When it was looked at, if it still ran then. */
  now?: Micros;
}

/** What the evidence of a run could show. That something is absent counts only where it would have been visible. */
export type Visible =
  /** A collector took the evidence as it was, so nothing is missing from its middle or end. */
  | "silence"
  | "first-line"
  /** Every request and its whole answer, the end of a streamed list included. */
  | "every-request"
  /** Informers as they start, so that one which is not seen did not start. */
  | "every-start"
  | "every-goroutine";

/** The first layer of a run: what was seen, before anything is concluded from it. */
export interface RunBasis extends Circumstances {
  shows: ReadonlySet<Visible>;
  start?: Micros;
  /** The last moment at which the process is known to have been at work. */
  end?: Micros;
  /** The time of its last line or request, which may be part of its shutdown. */
  lastSeen?: Micros;
  /** Its times have their real year. */
  dated: boolean;
  managerStart?: Place;
  /** It was asked to stop. */
  signal?: Place;
  /** It began to stop, asked or not. */
  shutdown?: Place;
  /** The last two, oldest first. */
  dumps: Dump[];
  /** Oldest first. */
  looks: Look[];
  /** The last of them. */
  snapshot?: Look;
  /** As the kernel last told it. */
  process?: StatementOf<"process-state"> & { place: Place };
  metrics: Metric[];
  servers: Seen<"server">[];
  /** The health checks as they last answered. */
  checks: Seen<"health">[];
  /** Informers that a source or a cached read gave up on. */
  unsynced: Seen<"informer-unsynced">[];
  versions: { clientGo?: string; controllerRuntime?: string };
  death?: Death;
}

export interface RunParts extends RunBasis {
  /** In start order. */
  informers: Informer[];
  controllers: Controller[];
  waiters: Waiter[];
  lease?: Lease;
  /** NAMESPACE/NAME, known also where the state of the election is not. */
  leaseName?: string;
  /** The leases that it waits for while it holds another, as where each reconciler has its own. */
  otherLeases: Lease[];
}

export interface Completion {
  place: Place;
  by: CompletionReason;
}

export type CompletionReason = "workers" | "waits" | "informers" | "dump" | "health";

export interface RunProgress extends RunParts {
  completion?: Completion;
  /** The end of the last wait, where every wait has ended. */
  settled?: Place;
  stalls: Stall[];
}
