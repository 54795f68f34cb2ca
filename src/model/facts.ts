import type { DumpSummary } from "./dump.js";
import type { Micros, Observation } from "./evidence.js";
import type { MemoryStatement } from "./memory.js";
import type { KnownProgram } from "./program.js";
import type { Target } from "./target.js";
import type { TrafficStatement } from "./traffic.js";

export type { Target };

/** A request that the authorizer refused. A `namespace` of "" means cluster-wide; absent parts are not known. */
export interface Denial {
  verb: string;
  user?: string;
  group?: string;
  resource?: string;
  namespace?: string;
  name?: string;
  /** Roles that a binding of this user points at but that do not exist, as `clusterrole/NAME` or `role/NAME`. */
  missingRoles?: string[];
  /** The URL that was refused, where that is no resource's. */
  path?: string;
  /** The cluster's provider keeps the namespace for itself, and refuses this whatever RBAC allows. */
  reserved?: boolean;
}

export type Cause =
  | "forbidden"
  /** A write that validation, admission, a quota or an owner reference rules out. */
  | "admission"
  | "unauthorized"
  | "tls"
  | "unreachable"
  | "not-served"
  /** A deployment tool met a Kind that is not served in a manifest that it was given. */
  | "manifest"
  | "scheme"
  | "conversion-webhook"
  | "unavailable"
  | "decode"
  /** The server refuses the list's selector. */
  | "rejected"
  | "slow"
  | "throttled"
  | "cache-behind"
  | "deadline"
  /** The caller gave up, as every request does at shutdown. */
  | "canceled"
  /** Part of normal life: an expired resource version, a watch that ends. */
  | "routine"
  | "other";

/** Tells apart the failures of one cause that need different fixes. */
export type Reason =
  | "certificate-expired"
  | "wrong-name"
  | "not-tls"
  | "client-certificate"
  | "handshake"
  | "credential-plugin"
  /** The client has no configuration, and dials localhost. */
  | "default-address"
  | "dns"
  | "proxy"
  | "web-page"
  | "no-sockets"
  | "refused"
  /** A connection was made, and then cut. */
  | "reset"
  | "cannot-serve"
  | "webhook-tls"
  | "webhook-service"
  | "webhook-path"
  | "cache-initializing"
  | "client-limit"
  /** The words only hint at the cause: old libraries print a refusal as "unknown". */
  | "unstated"
  /** Discovery lacks the Kind, so that no request was made. */
  | "no-mapping"
  /** It asked whether a CRD exists, as programs also do for a Kind that they can do without. */
  | "probe"
  | "recovered-panic"
  | "out-of-memory"
  /** Of one object: it is there already, it has changed, or it is not there. */
  | "exists"
  | "conflict"
  | "not-found"
  /** Python 3.13 and later refuse a CA that lacks an extension, which older releases accept. */
  | "strict-x509"
  /** A gateway before the API server answers in its place. */
  | "gateway"
  /** The line ends before it names a cause. */
  | "cut"
  | "no-namespace";

export interface Failure {
  cause: Cause;
  reason?: Reason;
  /** The words of `text` that give the cause away. */
  words?: string;
  /** The error as written, clipped. */
  text: string;
  denial?: Denial;
  /** The field that a rejected selector names. */
  field?: string;
  /** What the error's own text or URL says it is about. */
  target?: Target;
  /** The one object that exists already, or is not found. `type` is as the error has it, such as `deployments.apps`. */
  object?: { type: string; name: string; namespace?: string };
  /** Its words are ones that only Kubernetes has. */
  isKubernetes?: true;
  /** It ended a list or a watch that the program made itself, or that it tells of in its own words. */
  isOfList?: true;
  /** The API server or webhook address that was dialled. */
  host?: string;
  /** It is known to be from the program's own API server, whatever the host. */
  ownServer?: true;
  /** A client library's own record states it. Any other text of a log may be a stranger's. */
  isFromLibrary?: true;
  /** The library does not try again, so the silence after it is no recovery. */
  isFinal?: true;
}

/** One of a controller's event sources. `unknown`: the log holds a dump of the source, which names no type. */
export interface SourceName {
  description: string;
  type: "kind" | "channel" | "informer" | "custom" | "unknown";
}

/** What keeps a program from setting itself up. */
export type SetupProblem =
  | "no-config"
  | "no-token"
  | "bad-kubeconfig"
  | "controller-twice"
  | "index-twice"
  | "metric-twice"
  | "path-twice"
  | "flag-twice"
  | "no-certificate"
  | "port-taken"
  | "election-namespace"
  | "election-identity"
  | "election-timing"
  | "election-lock";

export type Statement =
  | {
      type: "informer";
      /** `watching`: a watch is open, which does not prove that a streamed list has ended. */
      event: "created" | "started" | "attempt" | "synced" | "watching" | "stopped";
      target: Target;
      /** Tells apart informers that run side by side on the same target; 0 or absent for the first. */
      instance?: number;
      streaming?: boolean;
      objects?: number;
      bytes?: number;
    }
  /** `setup` is before any list: the lookup of the Kind in discovery or the scheme. */
  | { type: "informer-error"; phase: "setup" | "list" | "watch"; target: Target; failure: Failure; instance?: number }
  /** A caller gave up on this one informer. `reader` is set where it was a cached read rather than a source. */
  | { type: "informer-unsynced"; target: Target; reader?: string }
  | { type: "informer-run-twice" }
  /** The server accepted a write, other than to a lease or an event: the program is at work. */
  | { type: "write" }
  | TrafficStatement
  | { type: "bookmark-missing"; target?: Target; seconds?: number }
  | { type: "slow-list"; seconds: number; target?: Target }
  | { type: "slow-handler"; handler?: string }
  | { type: "throttled"; seconds: number; discovery: boolean }
  | { type: "discovery-error"; failure: Failure; fatal: boolean }
  /** An API error in the program's own words, outside any informer or reconcile. */
  | { type: "api-error"; failure: Failure; fatal: boolean }
  /** Worded as an API server's 401 is, but with no host, so that it may be another service's. */
  | { type: "unplaced-401" }
  /** An error, or a warning of a failure, that may have any cause. Those of one `shape` differ only in names and numbers. */
  | { type: "complaint"; shape: string; failure: Failure }
  /** controller-runtime was given no logger, so it throws away all that it would log. */
  | { type: "log-discarded" }
  | {
      type: "cache-error";
      problem: "not-started" | "out-of-scope" | "no-index" | "inexact-match";
      index?: string;
      namespace?: string;
      controller?: string;
    }
  | { type: "lister-miss"; target: Target; name: string; ownedPod?: string }
  | {
      type: "wait";
      event: "began" | "ended" | "failed";
      name: string;
      pending?: Target[];
      canceled?: boolean;
      /** Whoever logs this is known to log the wait's end too, in words that a row reads. */
      endIsLogged: boolean;
      /** The program says that it is still waiting. */
      again?: boolean;
      /** The program gives up waiting but serves on, and says nothing if the caches sync later. */
      goesOn?: boolean;
      /** It says that its time ran out. */
      timedOut?: boolean;
    }
  | {
      type: "controller";
      event: "source" | "started" | "workers" | "reconciled" | "sync-timeout" | "source-timeout" | "stopped";
      name: string;
      source?: SourceName;
      target?: Target;
      /** The cache had synced, but the source's event handler had not worked through it. */
      handlerPending?: boolean;
      /** The wait ended because its context did, not because its time ran out. */
      canceled?: boolean;
    }
  | { type: "reconcile-error"; controller: string; failure: Failure }
  | {
      type: "lease";
      /**
       * `deposed` is said in words that programs use for elections outside Kubernetes too.
       * `paused`: it gives way to a peer, whatever it did before, and works again if that one goes.
       */
      event: "attempt" | "held" | "paused" | "acquired" | "error" | "renew-failed" | "lost" | "deposed" | "skipped";
      lease?: string;
      holder?: string;
      failure?: Failure;
    }
  /** A delete was awaited far longer than the object lived. */
  | {
      type: "await";
      sign: "took-whole-timeout" | "get-straddled-delete" | "gone-before-watch" | "held-by-finalizer";
      target: Target;
      name?: string;
      seconds?: number;
    }
  /**
   * `boot` is a line that a process prints once, named by `marker`; `restart` is a known boundary between runs;
   * `quit` is Go's answer to SIGQUIT; `alive` is a line that says nothing else.
   */
  | {
      type: "lifecycle";
      event: "boot" | "restart" | "shutdown" | "signal" | "quit" | "canceled" | "alive";
      marker?: string;
    }
  /** After `panic` and `fatal` the process is gone. With `gave-up` and `observed-panic` it is about to be, and `exit-status` is from `go run`. */
  | {
      type: "death";
      how: "panic" | "fatal" | "gave-up" | "observed-panic" | "exit-status";
      lastWords: string;
      /** Go's runtime stopped it, rather than an error of its own. */
      isBug?: boolean;
      /** It is how a program ends that was asked to stop. */
      isOrderly?: boolean;
    }
  /** The program's own first frame in the stack of a goroutine that printed it, as a panic does. */
  | { type: "stack"; function: string; location?: string }
  /** `tolerated`: it was logged as less than an error, as by a program that has a fallback. */
  | { type: "setup-error"; problem: SetupProblem; name?: string; fatal: boolean; tolerated: boolean }
  /** Something other than the API server, such as a driver's socket. */
  | { type: "dependency"; event: "waiting" | "ready"; what: string }
  /** Part of normal life, however loud. */
  | { type: "routine" }
  | { type: "server"; purpose: "metrics" | "pprof" | "probe" | "secure"; address: string; secure?: boolean }
  | { type: "program"; program: KnownProgram }
  /** A controller-runtime manager was started. Its wait for its caches logs nothing. */
  | { type: "manager" }
  | { type: "version"; library: "client-go" | "controller-runtime"; version: string }
  | { type: "dump"; summary: DumpSummary }
  /** `series` tells apart the samples that add up to one metric. `cause` is that of the responses that it counts. */
  | { type: "metric"; name: MetricName; of: string; series: string; value: number; cause?: Cause }
  | MemoryStatement
  /** Only checks that are about informers. */
  | { type: "health"; check: string; ok: boolean; pending?: Target[] }
  | { type: "observation"; observation: Observation };

/** `of` is the controller, the lease or the HTTP status code. */
export type MetricName =
  | "workers"
  | "active-workers"
  | "reconcile-successes"
  | "reconcile-errors"
  | "queue-depth"
  | "longest-running-seconds"
  | "unfinished-seconds"
  | "leading"
  | "responses";

export type EvidenceKind = "log" | "metrics" | "dump" | "traffic" | "snapshot";

/** A statement with its place in the evidence. */
export interface Fact {
  statement: Statement;
  /** 1-based; 0 for evidence that has no lines. */
  line: number;
  /** As in `Line`. */
  order?: number;
  /** How many lines said it, of which this is the last. Default: 1. */
  count?: number;
  /** Default: log. */
  kind?: EvidenceKind;
  /** What a report quotes. */
  text: string;
  /** The span of `text` that matters, so that a shortened quote keeps it. */
  words?: string;
  time?: Micros;
  /** When a collector fetched the page, which has no time of its own. */
  takenAt?: Micros;
  /** The time came from a clock with no year or zone, such as klog's. */
  floating?: boolean;
  /** For a floating time: the same moment by a clock that has a date, such as the kubelet's. */
  anchor?: Micros;
  /** The operating system's process id, where the log shows it. */
  pid?: number;
}
