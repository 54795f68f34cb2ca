import { isOpening } from "../../../kube/paths.js";
import type { Micros } from "../../../model/evidence.js";
import type { Statement } from "../../../model/facts.js";
import type { ListScope } from "../../../model/traffic.js";
import { SECOND } from "../../../util/time.js";
import {
  isRecorded,
  type Moment,
  type Request,
  ranItsTime,
  roundedSeconds,
  succeeded,
  type Traffic,
} from "../request.js";
import { failureOf } from "./failure.js";
import { quoteFailure, quoteRequest, type Say } from "./say.js";
import { WatchGap } from "./watch-gap.js";

type InformerStatement = Extract<Statement, { type: "informer" }>;

/** client-go traces a list, and misses a bookmark, after this long. */
const SLOW = 10 * SECOND;
/** A streamed list that grew this recently is long, not stuck. */
const STILL_ARRIVING = 5 * SECOND;
/** By now a client that could not use its list would have asked again. */
const LIST_SETTLES = 5 * SECOND;
/** A reflector never waits longer between two attempts. */
const LONGEST_BACKOFF = 60 * SECOND;
/** It replaces a watch that it closed itself sooner than this. */
const FIRST_BACKOFF = 2 * SECOND;
/** With these a server says that it cannot stream a list; the client then asks for a plain one. */
const CANNOT_STREAM = new Set([400, 422, 500]);

/** One reflector, as its requests show it. */
export class TrackedInformer {
  /** The request in flight. */
  open?: Request;
  /** The request that ended last. */
  last?: Request;
  /** The first request of the latest attempt. */
  attempt?: Request;
  /** A list that no watch has followed yet. It may still have a next page, or fail to decode. */
  listed?: Request;
  stopped = false;
  private readonly gap = new WatchGap();
  private started = false;
  private streamEnded = false;
  private unwatchedLists = 0;
  private size: { objects?: number; bytes?: number } = {};
  private grewAt = 0;
  private nextWarning = Number.POSITIVE_INFINITY;

  constructor(
    private target: ListScope,
    readonly instance: number,
    private readonly say: Say,
  ) {}

  /** Its streamed list may yet give way to a plain one. */
  get mayFallBack(): boolean {
    return Boolean((this.open ?? this.last)?.options?.streaming) && !this.streamEnded;
  }

  /** When a sound watch ended before its time with nothing since, as it does when the process goes. */
  get leftOffAt(): Micros | undefined {
    const { last } = this;
    if (this.open || last?.verb !== "watch" || !succeeded(last) || last.streamError) return undefined;
    return ranItsTime(last, last.time) ? undefined : last.time;
  }

  begin(request: Request): void {
    this.gap.begin(request);
    const resumes = request.verb === "watch" && !request.options?.streaming;
    if (resumes) this.resume(request);
    else if (!request.options?.continued) this.beginList(request);
    this.listed = undefined;
    this.stopped = false;
    this.streamEnded = false;
    this.nextWarning = resumes ? Number.POSITIVE_INFINITY : (this.attempt ?? request).receivedAt + SLOW;
    this.open = request;
  }

  advance(request: Request): void {
    // The end of a watch can be logged after the request that replaced it.
    if (request.id !== this.open?.id) return;
    if (request.kind) this.target = { ...this.target, kind: request.kind };
    if (request.stage === "complete") this.finish(request);
    else if (request.stage === "listed") this.endStream(request);
    else if (request.verb === "watch" && this.open.stage === "received") this.openWatch(request);
  }

  /** More of its streamed list has come. */
  grow(time: Micros): void {
    this.grewAt = time;
  }

  /** Says what the passing of time shows. */
  wait(now: Moment): void {
    if (this.listed && now.time - this.listed.time >= LIST_SETTLES) this.settle();
    if (!this.open || !isRecorded(this.open) || now.time < this.nextWarning) return;
    this.nextWarning = now.time + SLOW;
    if (this.open.verb === "list") this.saySlow(this.open, now, "no answer after");
    else if (now.time - this.grewAt < STILL_ARRIVING) this.saySlow(this.open, now, "still arriving after");
    else if (this.open.stage === "started") this.sayBookmarkMissing(this.open, now);
  }

  /** Takes a list that nothing followed as good, unless the client keeps asking for it anew. */
  settle(): void {
    if (!this.listed || this.listed.more || this.unwatchedLists !== 1) return;
    this.saySynced(this.listed);
    this.unwatchedLists = 0;
  }

  /** Stops it if its watch has died. `silently`: another replica still has this informer. */
  checkWatch(now: Traffic, silently: () => boolean): void {
    const dead = this.gap.takeDead(now);
    if (!dead) return;
    this.stop({ silently: true });
    if (silently()) return;
    const text = quoteRequest(dead.watch, dead.how);
    this.sayEvent("stopped", dead.watch, text);
    this.say({ type: "watch-ended", target: this.target, by: dead.by }, dead.watch, text);
  }

  hasGoneQuiet(now: Micros): boolean {
    const since = this.stopped ? undefined : this.leftOffAt;
    return since !== undefined && now - since > (this.last?.abandoned ? FIRST_BACKOFF : 2 * LONGEST_BACKOFF);
  }

  stop({ silently }: { silently: boolean }): void {
    this.stopped = true;
    this.started = false;
    if (this.last && !silently) this.sayEvent("stopped", this.last, quoteRequest(this.last, "closed and not renewed"));
  }

  /** Says again that it started, for a run that turns out to have begun before it. */
  repeatStart(): void {
    if (this.attempt) this.sayEvent("started", this.attempt, quoteRequest(this.attempt));
  }

  private beginList(request: Request): void {
    this.size = {};
    if (request.verb === "list" && this.mayFallBack) return;
    const previous = this.open ?? this.last;
    if (previous && this.mayFallBack && !isRecorded(previous) && isOpening(request)) {
      // Had the bookmark come, the client would now resume from it.
      if (succeeded(previous) && ranItsTime(previous, request.time)) this.sayBookmarkMissing(previous, request);
    }
    this.start(request);
    this.sayEvent("attempt", request, quoteRequest(request), { streaming: request.verb === "watch" });
  }

  private resume(request: Request): void {
    if (this.listed && this.unwatchedLists > 0) this.saySynced(this.listed);
    this.unwatchedLists = 0;
    // A watch from a version, with no list before it, belongs to an informer that began before the evidence.
    const fromScratch = request.options && (request.options.resourceVersion ?? "0") === "0";
    if (!this.started && (fromScratch || isRecorded(request))) this.start(request);
    this.started = true;
  }

  private start(request: Request): void {
    this.attempt = request;
    if (!this.started) this.sayEvent("started", request, quoteRequest(request));
    this.started = true;
  }

  private openWatch(request: Request): void {
    this.open = request;
    const streaming = request.options?.streaming;
    // The recorder sees the bookmark, and so need not guess from the status.
    if (succeeded(request) && !(streaming && isRecorded(request))) {
      this.sayEvent("watching", request, quoteRequest(request, `${request.status}`), { streaming });
    }
  }

  private endStream(request: Request): void {
    this.streamEnded = true;
    this.nextWarning = Number.POSITIVE_INFINITY;
    this.size = { objects: request.objects, bytes: request.bytes };
    this.saySynced(request);
    this.sayEvent("watching", request, quoteRequest(request, `${request.status}`), { streaming: true });
  }

  private finish(request: Request): void {
    if (request.verb === "watch" && this.open?.stage === "received")
      this.openWatch({ ...request, time: this.open.time });
    this.open = undefined;
    this.last = request;
    this.gap.finish(request);
    this.sayFailure(request);
    if (request.verb !== "list") return;
    if (!succeeded(request) || request.abandoned) {
      this.saySlow(request, request, "given up after");
      return;
    }
    this.size = { objects: sum(this.size.objects, request.objects), bytes: sum(this.size.bytes, request.bytes) };
    this.listed = request;
    if (!request.options?.continued) this.unwatchedLists++;
    else this.unwatchedLists ||= 1;
  }

  private sayFailure(request: Request): void {
    const failure = failureOf(request);
    if (!failure || failure.cause === "routine" || failure.cause === "canceled") return;
    if (this.mayFallBack && CANNOT_STREAM.has(request.streamError?.status ?? request.status ?? 0)) return;
    // A connection that drops under an open watch is normal; the next request shows whether the server is gone.
    if (request.link && request.verb === "watch" && request.status !== undefined) return;
    const phase = request.verb === "watch" ? "watch" : "list";
    const { target, instance } = this;
    this.say(
      { type: "informer-error", phase, target, instance, failure },
      request,
      quoteFailure(request, failure.text),
    );
  }

  private saySynced(request: Request): void {
    const { objects } = this.size;
    const outcome = objects === undefined ? "200" : `200, ${objects} object${objects === 1 ? "" : "s"}`;
    this.saySlow(request, request, "took");
    this.sayEvent("synced", request, quoteRequest(request, outcome), {
      streaming: request.verb === "watch",
      ...this.size,
    });
  }

  private saySlow(request: Request, now: Moment, how: string): void {
    const since = (request.options?.continued ? (this.attempt ?? request) : request).receivedAt;
    if (now.time - since < SLOW) return;
    const seconds = roundedSeconds(since, now.time);
    this.say({ type: "slow-list", seconds, target: this.target }, now, quoteRequest(request, `${how} ${seconds}s`));
  }

  private sayBookmarkMissing(request: Request, now: Moment): void {
    const text = quoteRequest(
      request,
      `no end-of-list bookmark after ${roundedSeconds(request.receivedAt, now.time)}s`,
    );
    this.say({ type: "bookmark-missing", target: this.target }, now, text);
  }

  private sayEvent(
    event: InformerStatement["event"],
    place: Moment,
    text: string,
    details?: Pick<InformerStatement, "streaming" | "objects" | "bytes">,
  ): void {
    const { target, instance } = this;
    this.say({ type: "informer", event, target, instance, ...details }, place, text);
  }
}

function sum(a: number | undefined, b: number | undefined): number | undefined {
  return b === undefined ? a : (a ?? 0) + b;
}
