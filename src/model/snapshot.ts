/**
 * All that leaves an inspected process: numbers, flags, and names. `--save` stores these shapes as they are, so a change
 * to them is a new `informerDoctorSnapshot` version. Version 2 only adds optional fields: one that is absent is unknown.
 */
import type { Micros } from "./evidence.js";

export interface SnapshotFrame {
  /** With its package path, as pprof prints it. */
  function: string;
  file: string;
  line: number;
}

/** Goroutines with the same state, stack and creator. */
export interface GoroutineGroup {
  /** That of the one that has waited longest, or else the lowest. */
  id: number;
  count: number;
  /** The runtime's word: `running`, `select`, `chan receive`. */
  state: string;
  /** A lower bound, and often zero: the runtime notes a wait only when it collects garbage. */
  minutes: number;
  /** Indexes into `frames`, innermost first. Empty for a goroutine that is on a processor. */
  stack: number[];
  creator?: number;
}

/** What an informer holds. A typed informer has `goType`; its owner or its lister may tell the rest. */
export interface Watched {
  /** `*v1.DaemonSet`, `*unstructured.Unstructured`, `*v1.PartialObjectMetadata` */
  goType?: string;
  /** `k8s.io/api/apps/v1` */
  goPackage?: string;
  group?: string;
  version?: string;
  kind?: string;
  /** In the singular where a lister named it. */
  resource?: string;
}

/** Each part is "" where it leaves nothing out, and absent where it is unknown. */
export interface WatchScope {
  namespace?: string;
  /** As in a request: `tier=gold,app in (a,b)`. */
  labelSelector?: string;
  fieldSelector?: string;
}

/** A watch that the process's HTTP client has open, whichever library asked for it. */
export interface WatchSnapshot {
  /** "" is the core group. */
  group: string;
  version: string;
  /** In the plural. */
  resource: string;
  scope: WatchScope;
  /** The version that it asked to start from. */
  resourceVersion?: string;
  /** `list`: the list that comes before a watch, caught while it waits or is read. */
  verb: "list" | "watch";
  /** The server has sent its headers. */
  answered: boolean;
}

export interface HandlerSnapshot {
  /** The function that is told of a new object, or else of a change. */
  function?: string;
  /** Events that it has yet to be given. */
  backlog?: number;
  /** The controller-runtime controller that it gives events to. */
  controller?: string;
  /** An index into `queues`: its controller's, or else the only one that its closure or its receiver holds. */
  queue?: number;
  /** What may drop an event first, by type or function: `predicate.GenerationChangedPredicate`. */
  predicates?: string[];
}

/** What an informer's objects weigh, from a sample of them. */
export interface Weight {
  heapBytes: number;
  /** The heaviest first, by JSON path: `data`, `metadata.managedFields`, `status.images`. */
  fields: { path: string; bytes: number }[];
}

/** Where the program asked for an informer, and where it started the informer's factory. */
export interface Located {
  /** Indexes into `frames`, innermost first, from the first frame outside client-go and generated code. */
  requestedAt?: number[];
  startedAt?: number[];
}

/** Why an informer that is only requested may, or may not, be a fault. One that is shown to be garbage is left out. */
export interface Unstarted {
  /** Between the first read that found it so and this one: 0 where it was seen once, and may be about to start. */
  seenForMs: number;
  /** `unknown`: the search for a path to it ran out of budget or was not made, so it may be garbage. */
  reachable: "yes" | "unknown";
  /** Its factory has started other informers, so this one was requested too late. */
  late: boolean;
  /** The informer itself is gone, so it can never start; only a lister over its empty store is left. */
  listerOnly: boolean;
}

export interface InformerSnapshot extends Located {
  watched: Watched;
  /** `manager` is controller-runtime's cache. `none`: made by hand, or its factory is gone. */
  owner: "factory" | "manager" | "none";
  /** `started`: it runs, but whether it has synced could not be read. */
  state: "requested" | "started" | "syncing" | "synced" | "stopped";
  items?: number;
  resourceVersion?: string;
  handlers: HandlerSnapshot[];
  /** Present where the state is `requested`. */
  unstarted?: Unstarted;
  /** Absent for a shared informer. `controller` is what `NewInformer` returns; a `RetryWatcher` is only in `watches`. */
  form?: "controller" | "reflector";
  /** From its open watch, or else from its owner. */
  scope?: WatchScope;
  /** An index into `watches`. Where set, `watched` has that watch's group, version and plural resource. */
  watch?: number;
  metadataOnly?: boolean;
  /** Since the last event or bookmark of its current watch, from client-go 0.31. Absent where that has had none. */
  lastEventAgeMs?: number;
  /** The UIDs of its first three keys in byte order, to tell its cluster by. Not for Secrets, nor over 2,000 objects. */
  sampleUids?: string[];
  weight?: Weight;
  /** The answer to the question, on each informer of that resource. Absent also where the store could not be read. */
  lookup?: { cached: boolean; resourceVersion?: string; uid?: string };
}

export interface KeyInProcess {
  /** Only where it has the form NAMESPACE/NAME. */
  key?: string;
  /** Since a worker took it, by the queue's own times, which only a named queue with metrics keeps. */
  ageMs?: number;
  /** Since the first of the successive reads that all found it in process. With no `ageMs`, it may have been retaken. */
  seenForMs: number;
  /** An index into `goroutines`: the group of the worker that holds it, where that is known. */
  goroutine?: number;
}

/** A work queue: client-go's, or controller-runtime's priority queue. One that is shut down is left out. */
export interface QueueSnapshot {
  name?: string;
  /** The controller-runtime controller that owns it. */
  controller?: string;
  /** Keys that are ready, and wait for a worker. */
  depth: number;
  /** Keys that have failed since they were last forgotten. */
  backingOff?: number;
  /** The oldest first, and at most 100. */
  inProcess: KeyInProcess[];
  /** controller-runtime's `MaxConcurrentReconciles`. */
  maxWorkers?: number;
  /** Goroutines that wait in its `Get`. */
  idleWorkers?: number;
  /** Indexes into `goroutines`, one for each worker that has a key in process. Absent where they could not be tied to it. */
  busyWorkers?: number[];
  /** The answer to the question. A queue does not know its keys' resource: use the handlers' `queue` for that. */
  lookup?: { waiting: boolean; delayed?: boolean; inProcess?: KeyInProcess; failures?: number };
}

/** A leader elector of client-go that is running. */
export interface ElectorSnapshot {
  namespace?: string;
  name?: string;
  /** The holder that it last saw. Absent where it has seen none. */
  holder?: string;
  /** The holder is this process. That stays so for a while after renewals begin to fail. */
  leads: boolean;
  /** Since it saw the lease change, or renewed it. Absent where it has never read the lease. */
  observedAgeMs?: number;
  leaseDurationMs: number;
  renewDeadlineMs: number;
}

/** Why the process does not run: SIGSTOP or Ctrl-Z, a debugger, or its cgroup's freezer. */
export type Stopped = "signal" | "debugger" | "frozen";

/** What the kernel says of a process, whatever its language. */
export interface ProcessState {
  stopped?: Stopped;
  residentBytes?: number;
  /** The lowest limit of its cgroup and of those above it that can be seen. */
  memoryLimitBytes?: number;
}

/** The object that `why` asks about. It goes in, and only the answer comes out. */
export interface Question {
  group: string;
  /** In the plural. */
  resource: string;
  kind: string;
  /** Absent for an object that is in no namespace. */
  namespace?: string;
  name: string;
}

export interface ReadOptions {
  question?: Question;
  /** For each step of a read. The default is 20 s. */
  timeoutMs?: number;
}

/** What the reader in a pod is to do: its one argument, or a line of its input, as JSON. */
export interface ReadRequest extends ReadOptions {
  /** The name of the controller's program, which is preferred among the processes that remain. */
  command?: string;
  /** Without `containerd://`. Only the processes whose /proc/PID/cgroup has it are looked at. */
  containerId?: string;
  /** Two snapshots, 2 s apart, in place of one. */
  twice?: boolean;
  /** As an argument: after its first answer it answers again every 2 s, for this long or until it is refused. */
  againForMs?: number;
}

/** A controller of controller-runtime. */
export interface ControllerSnapshot {
  name: string;
  /** Its sources have synced and its workers run. */
  started: boolean;
}

export type SnapshotPart = "goroutines" | "informers" | "controllers" | "watches" | "queues" | "electors";

export interface Snapshot extends ProcessState {
  informerDoctorSnapshot: 1 | 2;
  time: Micros;
  /** `go1.26.8` */
  goVersion: string;
  /** Absent where the build does not record a release, as in Kubernetes' own programs. */
  libraries: { clientGo?: string; controllerRuntime?: string };
  frames: SnapshotFrame[];
  goroutines: GoroutineGroup[];
  informers: InformerSnapshot[];
  controllers: ControllerSnapshot[];
  watches?: WatchSnapshot[];
  queues?: QueueSnapshot[];
  electors?: ElectorSnapshot[];
  /** Present with GODEBUG's `tracebackancestors`. `off`: no request was recorded, as when the linker left the profile out. */
  memoryProfile?: "on" | "off";
  /** The parts from which something may be missing, since a read failed or a budget ran out. */
  incomplete: SnapshotPart[];
  bytesRead: number;
}

/** Why there is no snapshot. */
export interface Refusal extends ProcessState {
  informerDoctorSnapshot: 1 | 2;
  refused:
    | "unsupported-system"
    /** It has ended, or no Go program was found. */
    | "no-process"
    | "not-go"
    | "unsupported-go"
    /** The kernel would not open its memory. */
    | "denied"
    /** It is a Go program, but its runtime's tables are not as expected. */
    | "unreadable"
    | "timed-out";
  goVersion?: string;
  /** With `denied`: `kernel.yama.ptrace_scope`, where the kernel has Yama. */
  ptraceScope?: number;
  /** With `denied`: who the process runs as, where that is not who the reader runs as. */
  owner?: { uid: number; gid: number };
  /** With `denied`: the process has a capability that the reader lacks. */
  capabilities?: boolean;
}

export type Inspection = Snapshot | Refusal;
