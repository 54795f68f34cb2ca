import type { Micros } from "./evidence.js";

/** A `namespace` of "" means cluster-wide. */
export interface ResourceRef {
  group: string;
  version: string;
  resource: string;
  namespace: string;
  name?: string;
  subresource?: string;
}

export interface ListOptions {
  labelSelector?: string;
  fieldSelector?: string;
  resourceVersion?: string;
  limit?: number;
  timeoutSeconds?: number;
  /** Asks for a later page. */
  continued: boolean;
  /** Asks for the initial list as watch events. */
  streaming: boolean;
}

export interface ApiCall {
  /** As RBAC names it: list, watch, get, create and so on. */
  verb: string;
  path: string;
  ref?: ResourceRef;
  /** Only on lists and watches, and not on GKE, which leaves the query out. */
  options?: ListOptions;
}

/** The identity that a request acts as. */
export interface Impersonation {
  user: string;
  uid?: string;
  groups: string[];
  extras: { key: string; value: string }[];
}

/** What a request's headers say. */
export interface RequestTraits {
  /** The program's own choice, never that of `run --as`. */
  as?: Impersonation;
  /** A server-side apply. */
  isApply?: boolean;
  /** It asks for the objects' metadata alone. */
  metadataOnly?: boolean;
}

/** The request or its answer did not get through. Only the recordings of release 0.1 hold one. */
export interface LinkFailure {
  cause: "tls" | "unreachable" | "unauthorized";
  text: string;
  host: string;
}

/** What the response said. The recorder reads bodies; an audit log knows little more than the status. */
export interface ResponseSummary {
  status?: number;
  /** The message of the server's Status. */
  reason?: string;
  link?: LinkFailure;
  /** The ERROR event that ended a watch. */
  streamError?: { status: number; reason: string };
  /** The caller hung up first. The end of a WebSocket says so either way, except in the recordings of release 0.1. */
  abandoned?: boolean;
  kind?: string;
  objects?: number;
  bytes?: number;
  /** Another page follows. */
  more?: boolean;
  /** Objects that the caller has deleted and that this list does not hold. */
  lacks?: { namespace: string; name: string }[];
  finalizers?: string[];
  holder?: string;
}

/** `started`: the response's headers were sent. `listed`: a streamed list's closing bookmark was. */
export type RequestStage = "received" | "started" | "listed" | "complete";

export interface RecordedRequest extends RequestTraits, ResponseSummary {
  event: RequestStage;
  id: number;
  method: string;
  uri: string;
  agent: string;
  receivedAt: Micros;
}

/** The recorder's clock: `tick` while the program runs, then `exited` by itself or `stopped` by the recorder. */
export interface RecordedClock {
  event: "tick" | "exited" | "stopped";
  /** The requests whose streamed list has brought more objects since the last tick. */
  growing?: number[];
  /** With `exited`. */
  exitCode?: number;
}

/**
 * One line of what `run` records. Each also has a `time`, and the format's version under `informerDoctorTraffic`.
 * `--save` stores these, so they may gain fields and events but never lose or rename one.
 */
export type RecordedEvent = RecordedRequest | RecordedClock | { event: "deleted"; object: ResourceRef };

/** A kind of request, as RBAC tells them apart. A `namespace` of "" is cluster-wide. */
export interface RequestKind {
  verb: string;
  group: string;
  /** With any subresource, as in `pods/status`. */
  resource: string;
  namespace: string;
  /** Only of a lease, and of an identity that is impersonated. */
  name?: string;
  /** A server-side apply, which creates the object where there is none. */
  isApply?: boolean;
  /** The lease is known to be that of a leader election. */
  isElection?: boolean;
}

/** What a list or a watch asks for. */
export interface ListScope
  extends Pick<ListOptions, "labelSelector" | "fieldSelector">,
    Pick<RequestTraits, "metadataOnly"> {
  group: string;
  version: string;
  resource: string;
  namespace: string;
  kind?: string;
}

/** What only API traffic can show. */
export type TrafficStatement =
  /** The first answered request of its kind. One that `impersonates` uses those rights of the caller, and no other. */
  | (RequestKind & { type: "request"; status: number; impersonates?: RequestKind[] })
  /** The program did not close this watch, and has gone on for longer than a back-off without opening it again. */
  | { type: "watch-ended"; target: ListScope; by: "server" | "network" };
