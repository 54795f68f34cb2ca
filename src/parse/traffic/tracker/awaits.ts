import { objectKey } from "../../../kube/paths.js";
import type { Micros } from "../../../model/evidence.js";
import type { Statement } from "../../../model/facts.js";
import type { ResourceRef } from "../../../model/traffic.js";
import { BoundedMap } from "../../../util/bounded-map.js";
import { SECOND } from "../../../util/time.js";
import { type ClockMark, type Deletion, type Moment, type Request, roundedSeconds, succeeded } from "../request.js";
import { describeRef, listScopeOf, type Say } from "./say.js";

type Sign = Extract<Statement, { type: "await" }>["sign"];

const MOST_DELETES = 512;
/** A shorter silence is no stall. */
const MUCH_LATER = 5 * SECOND;
/** The program may handle two answers that passed the proxy this close together in either order. */
const IN_FLIGHT_SLACK = 0.05 * SECOND;
/** An informer that begins this soon after a delete was started to wait for it. */
const STARTED_FOR_IT = 2 * SECOND;

/** A delete that the program made, and what it has seen of the object since. */
interface Delete {
  ref: ResourceRef;
  sentAt: Micros;
  /** The latest answer that showed the object. */
  lastSeen?: Request;
  finalizers?: string[];
  /** The DELETED event, or the end of a later first list that lacked the object. */
  gone?: { at: Micros; before: "watch" | "event" };
  /** An informer began for this object just after the delete. */
  awaited?: boolean;
  /** The program asked again after a long silence, on a watch that it has for other ends too. */
  askedAgain?: { at: Moment; since: Micros };
}

/**
 * Finds a wait for a delete that goes on although the object is gone. A raced GET alone means nothing: a healthy
 * controller has them all the time, and may then be idle for ever. So the program must also show that it was waiting:
 * it keeps a watch open for nothing else, or it asks once more after a long silence and then ends.
 */
export class Awaits {
  private readonly deletes = new BoundedMap<string, Delete>(MOST_DELETES);
  private readonly watches = new BoundedMap<string, Request>(MOST_DELETES);
  /** The latest request that was the program's own doing: not a renewal of a watch or a lease. */
  private lastActiveAt = 0;
  private elects = false;

  constructor(private readonly say: Say) {}

  begin(request: Request, by: "informer" | "election" | "program"): void {
    if (by === "election") this.elects = true;
    else if (by === "informer") this.informerAsks(request);
    else this.programAsks(request);
  }

  advance(request: Request): void {
    const { ref, verb, stage } = request;
    if (!ref) return;
    for (const name of request.lacks ?? []) {
      const pending = this.deletes.get(objectKey({ ...ref, ...name }));
      if (pending?.awaited) pending.gone ??= { at: request.time, before: "watch" };
    }
    if (stage !== "complete") return;
    if (verb === "watch") this.watches.set(request.id, request);
    const pending = ref.name === undefined ? undefined : this.deletes.get(objectKey(ref));
    if (!pending) return;
    if (!succeeded(request) || (verb !== "get" && verb !== "delete")) {
      if (!pending.askedAgain) this.deletes.delete(objectKey(ref));
      return;
    }
    pending.finalizers = request.finalizers;
    if (verb === "get") pending.lastSeen = request;
  }

  deleted({ ref, time }: Deletion): void {
    const pending = this.deletes.get(objectKey(ref));
    if (pending) pending.gone ??= { at: time, before: "event" };
  }

  end(mark: ClockMark): void {
    for (const pending of this.deletes.values()) {
      const { askedAgain } = pending;
      if (askedAgain) {
        const endedOnIt = mark.type === "exited" && mark.time - askedAgain.at.time < MUCH_LATER;
        if (endedOnIt) this.judge(pending, askedAgain.since, askedAgain.at);
      } else if (this.isSilentSince(pending) && this.isWatched(pending, mark.time)) {
        if (!pending.gone || this.hasNoOtherWork(pending)) this.judge(pending, lastNews(pending), mark);
      }
    }
    this.deletes.clear();
  }

  private isSilentSince(pending: Delete): boolean {
    return this.lastActiveAt <= lastNews(pending);
  }

  /** Whether silence can mean nothing but this wait. A controller leads, watches more, or has shrugged off a race. */
  private hasNoOtherWork(pending: Delete): boolean {
    const wentOn = (other: Delete): boolean =>
      signOf(other) === "get-straddled-delete" && lastNews(other) < pending.sentAt;
    if (this.elects || [...this.deletes.values()].some(wentOn)) return false;
    const servesIt = (watch: Request): boolean => covers(watch, pending.ref) || watch.ref?.resource === "events";
    return pending.awaited === true || [...this.watches.values()].every(servesIt);
  }

  private informerAsks(request: Request): void {
    if (request.verb === "watch") this.watches.set(request.id, request);
    if (request.verb === "watch" && !request.options?.streaming && !selectsByName(request)) return;
    for (const pending of this.deletes.values()) {
      if (covers(request, pending.ref) && request.time - pending.sentAt < STARTED_FOR_IT) pending.awaited = true;
    }
  }

  private programAsks(request: Request): void {
    const { ref, verb, time } = request;
    const pending = ref && this.deletes.get(objectKey(ref));
    if (pending) this.askAgain(pending, request);
    this.lastActiveAt = time;
    if (ref && verb === "delete" && !ref.subresource) this.deletes.set(objectKey(ref), { ref, sentAt: time });
  }

  private askAgain(pending: Delete, request: Request): void {
    const since = lastNews(pending);
    if (request.time - since < MUCH_LATER || pending.askedAgain || !this.isWatched(pending, request.time)) return;
    if (pending.awaited || !pending.gone) this.judge(pending, since, request);
    else if (this.isSilentSince(pending)) {
      // A controller's periodic look is just the same, unless the program then ends.
      pending.askedAgain = { at: request, since };
      return;
    }
    this.deletes.delete(objectKey(pending.ref));
  }

  /** Whether a watch on the object was open until just now; a wait closes its own as it ends. */
  private isWatched(pending: Delete, now: Micros): boolean {
    const open = [...this.watches.values()].filter(
      (watch) => covers(watch, pending.ref) && (watch.stage !== "complete" || now - watch.time < STARTED_FOR_IT),
    );
    pending.awaited ||= open.some(selectsByName);
    return open.length > 0;
  }

  private judge(pending: Delete, since: Micros, now: Moment): void {
    const sign = signOf(pending);
    if (!sign || now.time - since < MUCH_LATER) return;
    const { ref } = pending;
    const seconds = roundedSeconds(since, now.time);
    const text = `delete ${describeRef(ref)}: ${describe(sign, pending)}; then nothing for ${seconds}s`;
    this.say({ type: "await", sign, target: listScopeOf(ref), name: ref.name, seconds }, now, text);
  }
}

function signOf({ gone, lastSeen, finalizers }: Delete): Sign | undefined {
  if (!gone) return finalizers?.length ? "held-by-finalizer" : undefined;
  if (!lastSeen) return undefined;
  if (gone.before === "watch") return "gone-before-watch";
  const straddles = lastSeen.receivedAt <= gone.at + IN_FLIGHT_SLACK && lastSeen.time >= gone.at - IN_FLIGHT_SLACK;
  return straddles ? "get-straddled-delete" : undefined;
}

function describe(sign: Sign, { finalizers = [] }: Delete): string {
  if (sign === "held-by-finalizer") return `held by ${finalizers.join(", ")}`;
  if (sign === "gone-before-watch") return "a GET found it, but it was gone before the watch began";
  return "a GET that still found it was in flight when the DELETED event came";
}

function lastNews({ sentAt, lastSeen, gone }: Delete): Micros {
  return Math.max(sentAt, lastSeen?.time ?? 0, gone?.at ?? 0);
}

function selectsByName({ options }: Request): boolean {
  return options?.fieldSelector?.startsWith("metadata.name=") ?? false;
}

function covers(request: Request, object: ResourceRef): boolean {
  const { ref, options } = request;
  if (ref?.group !== object.group || ref.resource !== object.resource) return false;
  if (ref.namespace !== "" && ref.namespace !== object.namespace) return false;
  return !selectsByName(request) || options?.fieldSelector === `metadata.name=${object.name}`;
}
