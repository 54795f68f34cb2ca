import type { Micros } from "../../../model/evidence.js";
import { SECOND } from "../../../util/time.js";
import { isGoAgent, isInteractiveAgent } from "../agent.js";
import { isRecorded, type Request, roundedSeconds, type Traffic } from "../request.js";

/** Libraries open the next watch within a second, and programs that loop by themselves sleep 5 or 10 s. */
const USUAL_BACKOFF = 15 * SECOND;
/** The API server ends a watch that has no time-out of its own after 30 to 60 minutes. */
const SERVER_TIMEOUT_SECONDS = 1800;

interface EndedWatch {
  watch: Request;
  by: "server" | "network";
  /** What a report quotes. */
  how: string;
}

/** The time between one informer's watches. It tells a watch that has died from one that is about to be opened again. */
export class WatchGap {
  private ended?: EndedWatch;
  private lastEndAt?: Micros;
  private patience = USUAL_BACKOFF;
  private watches = 0;
  /** The open watch follows one that the server ended. */
  private isRenewal = false;

  begin(request: Request): void {
    if (request.verb !== "watch") return;
    this.watches++;
    // A program that has paused this long before may do so again, and a back-off doubles.
    if (this.lastEndAt !== undefined) this.patience = Math.max(this.patience, 2.5 * (request.time - this.lastEndAt));
    this.isRenewal = this.ended !== undefined;
    this.lastEndAt = undefined;
    this.ended = undefined;
  }

  finish(request: Request): void {
    // A refusal is a finding of its own.
    if ((request.status ?? 0) >= 400) this.ended = undefined;
    else if (request.verb === "watch") {
      this.lastEndAt = request.time;
      this.ended = this.isMeantToLast(request) ? endOf(request, this.isRenewal) : undefined;
    }
  }

  /** Once, when the process that had the watch is still at work after the next one was due. */
  takeDead(now: Traffic): EndedWatch | undefined {
    const { ended } = this;
    if (!ended) return undefined;
    // A request that ends says nothing of its caller, which may be long gone.
    const [aliveAt, replica] = now.type === "request" ? [now.receivedAt, now.caller?.replica] : [now.time];
    if (replica !== ended.watch.caller?.replica || aliveAt - ended.watch.time < this.patience) return undefined;
    this.ended = undefined;
    return ended;
  }

  /** client-go always opens its watches again. One watch with a time-out, on one object, is a bounded wait. */
  private isMeantToLast({ agent, options }: Request): boolean {
    if (isGoAgent(agent) || isInteractiveAgent(agent)) return false;
    const isOfOneObject = options?.fieldSelector?.includes("metadata.name=") === true;
    return !(this.watches === 1 && options?.timeoutSeconds !== undefined && isOfOneObject);
  }
}

/** Undefined where the program closed it, or may have: an audit log does not say who hung up. */
function endOf(watch: Request, isRenewal: boolean): EndedWatch | undefined {
  const after = `after ${roundedSeconds(watch.receivedAt, watch.time)}s`;
  const { streamError, abandoned, status, link } = watch;
  if (streamError)
    return { watch, by: "server", how: `ended by the server ${after}: ${streamError.status} ${streamError.reason}` };
  if (abandoned) return undefined;
  if (isRecorded(watch) && (link || status === undefined))
    return { watch, by: "network", how: `connection lost ${after}` };
  // A renewal from a version that is too old gets a 410 as its only event, which an audit log shows as a 200.
  const isTurnedAway = isRenewal && watch.time - watch.receivedAt < SECOND;
  return isRecorded(watch) || hasTimedOut(watch) || isTurnedAway
    ? { watch, by: "server", how: `ended by the server ${after}` }
    : undefined;
}

/** Without the query, as on GKE, the time-out is not known. */
function hasTimedOut({ options, receivedAt, time }: Request): boolean {
  return options !== undefined && time - receivedAt >= (options.timeoutSeconds ?? SERVER_TIMEOUT_SECONDS) * SECOND;
}
