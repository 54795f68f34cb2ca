import type { Micros } from "../../../model/evidence.js";
import type { Failure, Statement } from "../../../model/facts.js";
import type { ResourceRef } from "../../../model/traffic.js";
import { BoundedMap } from "../../../util/bounded-map.js";
import { SECOND } from "../../../util/time.js";
import { isElectionAgent, isInteractiveAgent } from "../agent.js";
import { type Request, succeeded } from "../request.js";
import { failureOf } from "./failure.js";
import { quoteFailure, quoteRequest, type Say } from "./say.js";

type LeaseStatement = Extract<Statement, { type: "lease" }>;

const MOST_LEASES = 64;
const ELECTION_VERBS = new Set(["get", "create", "update"]);
/** Replicas share a client, so a standby's polls mean nothing while the leader has renewed this recently. */
const RENEWAL_HOLDS = 30 * SECOND;
/** Leader election reads every two seconds or so; OpenShift's, every 26. */
const LONGEST_POLL = 60 * SECOND;
/** Before this many reads, a client that does not call itself an elector may only be looking. */
const POLLS_OF_AN_ELECTOR = 3;

interface Election {
  first: Request;
  latest: Request;
  announced: boolean;
  /** Requests since the last write that went through. */
  polls: number;
  renewedAt?: Micros;
  leading: boolean;
}

/** Whether a request may be leader election's. Nodes and API servers hold leases only as heartbeats. */
export function isElectionRequest({ verb, ref, agent }: Request): boolean {
  if (!ref || !ELECTION_VERBS.has(verb) || isInteractiveAgent(agent)) return false;
  if (ref.group === "")
    return isElectionAgent(agent) && (ref.resource === "configmaps" || ref.resource === "endpoints");
  if (ref.group !== "coordination.k8s.io" || ref.resource !== "leases") return false;
  return ref.namespace !== "kube-node-lease" && !/^(kube-)?apiserver-/.test(ref.name ?? "");
}

/** Follows one client's leader elections. */
export class Leases {
  private readonly elections = new BoundedMap<string, Election>(MOST_LEASES);

  constructor(private readonly say: Say) {}

  finish(request: Request, ref: ResourceRef): void {
    // A create has no name in its path, but follows the read that found no lease.
    const lease = ref.name ? `${ref.namespace}/${ref.name}` : this.lastReadIn(ref.namespace);
    if (!lease || (request.status === undefined && !failureOf(request))) return;
    const election = this.electionOf(lease, request);
    const won = request.verb !== "get" && succeeded(request);
    const failure = electionFailureOf(request);
    election.polls = won ? 0 : election.polls + 1;
    const certain = isElectionAgent(request.agent) || won || election.polls >= POLLS_OF_AN_ELECTOR;
    if (!election.announced && !certain && !failure) return;

    const say = (event: LeaseStatement["event"], at: Request, text: string, more?: Partial<LeaseStatement>): void =>
      this.say({ ...more, type: "lease", event, lease }, at, text);
    // An update with no read before it renews a lease that was won before the evidence begins.
    if (!election.announced && election.first.verb === "get") {
      say("attempt", { ...election.first, time: election.first.receivedAt }, quoteRequest(election.first));
    }
    election.announced = true;
    if (failure) say("error", request, quoteFailure(request, failure.text), { failure });
    else if (won && !election.leading) say("acquired", request, quoteRequest(request, `${request.status}`));
    else if (isHeldByAnother(election, request)) {
      const { holder } = request;
      say("held", request, quoteRequest(request, holder ? `held by ${holder}` : "held by another"), { holder });
      election.leading = false;
    }
    if (won || failure) election.leading = won;
    if (won) election.renewedAt = request.time;
    election.latest = request;
  }

  forget(): void {
    this.elections.clear();
  }

  private electionOf(lease: string, request: Request): Election {
    const known = this.elections.get(lease);
    if (known && !known.announced && request.time - known.first.time > POLLS_OF_AN_ELECTOR * LONGEST_POLL) {
      this.elections.delete(lease);
    }
    const make = (): Election => ({ first: request, latest: request, announced: false, polls: 0, leading: false });
    return this.elections.touch(lease, make);
  }

  private lastReadIn(namespace: string): string | undefined {
    return [...this.elections.keys()].findLast((lease) => lease.startsWith(`${namespace}/`));
  }
}

/** A lease that does not exist yet, and a write that another candidate beat, are part of any election. */
function electionFailureOf(request: Request): Failure | undefined {
  if (request.status === 409 || (request.status === 404 && request.verb !== "create")) return undefined;
  const failure = failureOf(request);
  if (failure?.cause === "canceled") return undefined;
  // A 404 on create is about the namespace, not about the API.
  return failure?.cause === "not-served" ? { ...failure, cause: "other" } : failure;
}

/** A candidate that may take the lease writes at once, so two reads in a row mean that it may not. */
function isHeldByAnother({ latest, renewedAt }: Election, request: Request): boolean {
  const isRead = (candidate: Request): boolean => candidate.verb === "get" && succeeded(candidate);
  if (latest === request || !isRead(request) || !(isRead(latest) || latest.status === 409)) return false;
  return renewedAt === undefined || request.time - renewedAt > RENEWAL_HOLDS;
}
