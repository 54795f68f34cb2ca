import { readDiscoveryPath } from "../../../kube/paths.js";
import type { Micros } from "../../../model/evidence.js";
import type { Fact } from "../../../model/facts.js";
import { BoundedMap } from "../../../util/bounded-map.js";
import { SECOND } from "../../../util/time.js";
import { clientWithAgent } from "../../logs/clients/index.js";
import { clientGoVersionOf, isGivenUpList, isInteractiveAgent, isLibrarysOwn } from "../agent.js";
import {
  type ClockMark,
  isAcceptedWrite,
  isRecorded,
  listsOrWatches,
  type Moment,
  type Request,
  succeeded,
  type Traffic,
} from "../request.js";
import { Awaits } from "./awaits.js";
import { failureOf, missingCrdOf } from "./failure.js";
import type { TrackedInformer } from "./informer.js";
import { Informers } from "./informers.js";
import { isElectionRequest, Leases } from "./leases.js";
import { Requests } from "./requests.js";
import { quoteFailure, quoteRequest, type Say } from "./say.js";

const MOST_OPEN_REQUESTS = 8192;
/** Further back than any server writes out of order: a long export that runs from new to old. */
const REWIND = 60 * SECOND;
/** A process that shuts down may still give up its lease after its watches have closed. */
const SHUTDOWN_TAIL = 0.5 * SECOND;

/** Whether an audit event can lead to a fact. */
export function matters(request: Request): boolean {
  if (listsOrWatches(request)) return true;
  const { stage, status = 0 } = request;
  if (stage === "received") return false;
  if (request.ref || status === 401 || status === 403) return true;
  return status >= 400 && readDiscoveryPath(request.path) !== undefined;
}

/** Turns the requests of one client, in order of time, into facts. */
export class ClientTracker {
  private readonly open = new BoundedMap<string, TrackedInformer | undefined>(MOST_OPEN_REQUESTS);
  private readonly say: Say = (statement, { line, time }, text) => {
    this.isController ||= statement.type === "informer" || statement.type === "lease";
    this.emit({ statement, line, time, text });
  };
  private readonly leases = new Leases(this.say);
  private readonly awaits = new Awaits(this.say);
  private readonly requests = new Requests(this.say);
  private informers = new Informers(this.say);
  private isController = false;
  private hasWritten = false;
  private versionSaid = false;
  private latest?: Request;
  private lastWaitAt = 0;
  private watchEndedAt = 0;
  /** The first request after the latest end of a watch: where a new process would have begun. */
  private resumed?: Moment;

  constructor(private readonly emit: (fact: Fact) => void) {}

  see(traffic: Traffic): void {
    if (traffic.type === "request") this.seeRequest(traffic);
    else if (traffic.type === "deleted") this.awaits.deleted(traffic);
    else if (traffic.type !== "tick") this.endOfRecording(traffic);
    else for (const id of traffic.growing) this.open.get(id)?.grow(traffic.time);
    if (traffic.time - this.lastWaitAt >= SECOND / 2) {
      this.lastWaitAt = traffic.time;
      this.informers.wait(traffic);
    }
  }

  seeRights(request: Request): void {
    this.requests.see(request, this.isController || isRecorded(request));
  }

  /** An audit log has no more to tell. */
  endOfLog(): void {
    this.informers.settle();
    if (this.latest && this.isController)
      this.say({ type: "lifecycle", event: "alive" }, this.latest, quoteRequest(this.latest));
  }

  private endOfRecording(mark: ClockMark): void {
    this.awaits.end(mark);
    // A cache fills before its watch is sent, so a short command can do its work and exit between the two.
    if (mark.exitCode === 0) this.informers.settle();
  }

  private seeRequest(request: Request): void {
    if (request.stage === "received") {
      if (!this.open.has(request.id)) this.begin(request);
      return;
    }
    if (!this.open.has(request.id)) return;
    // A refused watch logs its status twice, and a refused token only at the start.
    const refused = request.stage === "started" && !isRecorded(request) && (request.status ?? 0) >= 400;
    this.advance(refused ? { ...request, stage: "complete" } : request);
    this.seeRights(request);
    this.sayVersion(request);
    if (this.latest && request.time < this.latest.time - REWIND) this.rewind();
    this.latest = request;
  }

  private begin(request: Request): void {
    const { ref } = request;
    if (request.time - this.watchEndedAt > SHUTDOWN_TAIL) this.resumed ??= request;
    let informer: TrackedInformer | undefined;
    if (ref && listsOrWatches(request) && !isLibrarysOwn(request)) {
      const endedAt = isRecorded(request) ? undefined : this.informers.endOfEarlierProcess(request, ref);
      if (endedAt !== undefined) this.restart(endedAt, request);
      informer = this.informers.begin(request, ref);
    }
    this.open.set(request.id, informer);
    if (!isRecorded(request)) return;
    this.awaits.begin(request, informer ? "informer" : isElectionRequest(request) ? "election" : "program");
  }

  private advance(request: Request): void {
    const { ref, verb } = request;
    const informer = this.open.get(request.id);
    informer?.advance(request);
    if (isRecorded(request)) this.awaits.advance(request);
    if (request.stage !== "complete") return;
    this.open.delete(request.id);
    if (verb === "watch" && succeeded(request)) {
      this.watchEndedAt = request.time;
      this.resumed = undefined;
    }
    if (informer || isLibrarysOwn(request)) return;
    // Once the program is at work, a single list is more likely a reconcile's.
    if (ref && verb === "list" && this.informers.claim(request, ref, !this.hasWritten && isGivenUpList(request)))
      return;
    if (ref && isElectionRequest(request)) this.leases.finish(request, ref);
    else if (isAcceptedWrite(request)) this.sayWrite(request);
    else this.sayFailure(request);
  }

  /** Timed by when it was sent: one that was in flight when a wait began does not show that the wait has ended. */
  private sayWrite(request: Request): void {
    this.hasWritten = true;
    if (!isRecorded(request) && !this.isController) return;
    this.say(
      { type: "write" },
      { line: request.line, time: request.receivedAt },
      quoteRequest(request, `${request.status}`),
    );
  }

  /** Failures outside any informer or election: of discovery, and of the program's rights or connection. */
  private sayFailure(request: Request): void {
    const failure = failureOf(request);
    if (!failure) return;
    const { caller } = request;
    const discovery = readDiscoveryPath(request.path);
    const crd = missingCrdOf(request);
    // An audit log holds every caller of the cluster; only a workload's first steps are of interest.
    const isWorkload =
      (discovery || crd) && caller?.user.startsWith("system:serviceaccount:") && !isInteractiveAgent(caller.agent);
    if (caller && !this.isController && !isWorkload) return;
    const text = quoteFailure(request, failure.text);
    if (discovery) {
      this.say({ type: "discovery-error", failure: { ...failure, target: discovery }, fatal: false }, request, text);
    } else if (crd) {
      this.say(
        { type: "api-error", failure: { ...failure, reason: "probe", target: crd }, fatal: false },
        request,
        text,
      );
    } else if (request.link || failure.denial || failure.cause === "unauthorized") {
      this.say({ type: "api-error", failure, fatal: false }, request, text);
    }
  }

  private sayVersion(request: Request): void {
    if (this.versionSaid || !this.isController) return;
    this.versionSaid = true;
    const program = clientWithAgent(request.agent)?.library;
    if (program) this.say({ type: "program", program }, request, request.agent);
    const version = clientGoVersionOf(request.agent);
    if (version) this.say({ type: "version", library: "client-go", version }, request, request.agent);
  }

  private restart(endedAt: Micros, request: Request): void {
    const text = quoteRequest(request, "begun again from nothing, after every watch had closed");
    this.say({ type: "lifecycle", event: "restart" }, this.resumed ?? request, text);
    this.informers.restartAfter(endedAt);
    this.leases.forget();
    this.requests.forget();
    this.hasWritten = false;
    this.versionSaid = false;
  }

  private rewind(): void {
    this.informers.settle();
    this.informers = new Informers(this.say);
    this.leases.forget();
    this.lastWaitAt = 0;
  }
}
