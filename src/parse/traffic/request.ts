import type { Micros } from "../../model/evidence.js";
import type {
  ApiCall,
  Impersonation,
  RecordedClock,
  RequestStage,
  RequestTraits,
  ResourceRef,
  ResponseSummary,
} from "../../model/traffic.js";
import { SECOND } from "../../util/time.js";

export interface Caller {
  user: string;
  agent: string;
  /** The pod's name or the address: tells apart the replicas that share a user and an agent. */
  replica: string;
}

export interface Moment {
  line: number;
  time: Micros;
}

/** One stage of one request. */
export interface Request extends ApiCall, RequestTraits, ResponseSummary, Moment {
  type: "request";
  id: string;
  stage: RequestStage;
  receivedAt: Micros;
  agent: string;
  /** Absent on recorded traffic, which all comes from one program. */
  caller?: Caller;
  /** In an audit log, where the `caller` is the identity that this user acts as. */
  impersonator?: { user: string; as: Impersonation };
  /** The authorizer's own words, where it refused the request. */
  refusal?: string;
}

/** A watch delivered the DELETED event of an object that the program had deleted. */
export interface Deletion extends Moment {
  type: "deleted";
  ref: ResourceRef;
}

export interface ClockMark extends Moment {
  type: RecordedClock["event"];
  growing: string[];
  exitCode?: number;
}

export type Traffic = Request | Deletion | ClockMark;

const WRITE_VERBS = new Set(["create", "update", "patch", "delete", "deletecollection"]);
/** Leases and reviews go on while a program waits, as do events and token requests. */
const HOUSEKEEPING_GROUPS = new Set(["coordination.k8s.io", "authentication.k8s.io", "authorization.k8s.io"]);

export function isRecorded(request: Request): boolean {
  return request.caller === undefined;
}

export function listsOrWatches({ verb, ref }: Request): boolean {
  return ref !== undefined && (verb === "list" || verb === "watch");
}

/** Whether it changed an object, which a controller does only once its caches have synced. */
export function isAcceptedWrite(request: Request): boolean {
  const { verb, ref } = request;
  if (!ref || !WRITE_VERBS.has(verb) || !succeeded(request)) return false;
  return !HOUSEKEEPING_GROUPS.has(ref.group) && ref.resource !== "events" && ref.subresource !== "token";
}

export function succeeded({ status, link }: ResponseSummary): boolean {
  return link === undefined && status !== undefined && status < 400;
}

/** Whether a watch has been open for as long as it asked to be. */
export function ranItsTime(watch: Request, now: Micros): boolean {
  const seconds = watch.options?.timeoutSeconds;
  return seconds !== undefined && now - watch.receivedAt >= (seconds - 2) * SECOND;
}

export function roundedSeconds(from: Micros, to: Micros): number {
  return Math.round((to - from) / (SECOND / 10)) / 10;
}
