import type { V1Pod } from "@kubernetes/client-node";
import { Sampler } from "../live/sampler.js";
import { Checker } from "./checks.js";
import type { Choice } from "./choose.js";
import { ContainerWatch } from "./container-watch.js";
import { collectEvents } from "./events.js";
import { Notes } from "./notes.js";
import { PodFeed, type PodFeedOptions } from "./pod-feed.js";
import { isOver, nameOf, processOf, statusOf } from "./pods.js";
import type { Session } from "./session.js";

export interface VisitOptions extends PodFeedOptions {
  sinceMs?: number;
}

/** A kubelet keeps 10 MiB of a log unless it is told otherwise. */
const LOG_BOUNDS = { bytes: 32 * 1024 * 1024, lastLines: 20_000 };
/** While following, samples and checks are renewed ever more rarely. */
const FIRST_RENEWAL_MS = 5000;

/** All that is collected about the one container that was chosen. */
export class Visit implements Disposable {
  readonly notes: Notes;
  private readonly watch: ContainerWatch;
  private readonly feed: PodFeed;
  private readonly sampler: Sampler;
  private readonly checker: Checker;
  private renewalMs = FIRST_RENEWAL_MS;
  private gatheredAt = 0;
  /** The samples are as new as the log. */
  private isFresh = false;
  /** The container's state when the events were last asked for. */
  private stateAtEvents = "";

  constructor(
    private readonly session: Session,
    private readonly choice: Choice,
    options: VisitOptions,
  ) {
    const { api, sink } = session;
    const since = options.sinceMs === undefined ? undefined : Math.max(0, api.now() - options.sinceMs * 1000);
    const podContainer = { pod: choice.pod, container: choice.container };
    this.notes = new Notes(api, sink, processOf(podContainer));
    this.watch = new ContainerWatch(api, this.notes, podContainer, { ...LOG_BOUNDS, since });
    this.feed = new PodFeed(session, this.notes, this.watch, options, () => this.check());
    this.sampler = new Sampler(session, this.feed);
    this.checker = new Checker(session);
    for (const remark of choice.remarks) this.notes.remark(remark);
    for (const observation of options.object?.observations ?? []) this.notes.observe("cluster", observation);
  }

  get pod(): V1Pod {
    return this.watch.podContainer.pod;
  }

  get whyPending(): string | undefined {
    return this.watch.whyPending;
  }

  get isGone(): boolean {
    return this.watch.gone;
  }

  get isOver(): boolean {
    return this.watch.gone || this.watch.barred || isOver(this.pod);
  }

  /** Reads everything the first time. After that it reads on in the log, and renews the rest now and then. */
  async gather(): Promise<void> {
    if (this.gatheredAt === 0) return await this.readAll();
    this.notes.isComplete = true;
    await this.watch.poll();
    await this.noticeChange();
    this.isFresh = false;
    if (Date.now() - this.gatheredAt < this.renewalMs) return await this.check();
    this.renewalMs *= 2;
    await this.renew();
  }

  /** A fault must not end a watch on the strength of an old answer, nor a good log while the memory is known only from before. */
  async confirm(hasFault: boolean): Promise<void> {
    // A container that has been told to stop logs its last words before its status changes.
    if (hasFault) await Promise.all([this.checker.askAgain(), this.events()]);
    else if (!this.isFresh && this.feed.memory?.repeats) await this.renew();
  }

  async finish(): Promise<void> {
    const { session, watch, sampler, notes } = this;
    const { signal } = session.api;
    await sampler.finish();
    // What was read to make the choice is better than nothing.
    if (signal.aborted && !watch.hasRead) this.choice.sample?.replay(session.sink);
    watch.end();
    await this.check();
    if (sampler.memoryGap) notes.observe("cluster", sampler.memoryGap);
    // A deleted pod, an interrupt or a silent server is one gap, and explains the missing pages.
    if (signal.aborted) notes.failed("the debug pages", signal.reason, "get on pods/portforward");
    if (signal.aborted || watch.gone) return;
    const cause = this.feed.life() ? "neither the pod nor its log names a port" : "the container is not running";
    for (const gap of sampler.pageGaps(cause)) notes.observe("cluster", gap);
  }

  /** Ends a visit that was interrupted while it waited for more. */
  abandon(): void {
    this.watch.end();
    if (this.sampler.memoryGap) this.notes.observe("cluster", this.sampler.memoryGap);
    this.notes.remark("Interrupted; this is the start as far as it had got.");
  }

  [Symbol.dispose](): void {
    this.feed[Symbol.dispose]();
  }

  private async readAll(): Promise<void> {
    this.session.progress(`Reading the log, events and debug pages of pod/${nameOf(this.pod)}`);
    await Promise.all([this.watch.poll(), this.events(), this.sampler.search()]);
    // A reader in a pod may have taken long to start.
    if (this.feed.memory?.repeats) await this.watch.poll();
    // The log names ports that the pod's spec does not.
    await this.sampler.search();
    await this.sampler.settle();
    // It may have been killed since the events were read.
    await this.noticeChange();
    this.gatheredAt = Date.now();
    this.isFresh = true;
  }

  private async renew(): Promise<void> {
    await this.sampler.renew();
    await this.checker.askAgain();
    await this.readAll();
  }

  private check(): Promise<void> {
    const { notes, watch } = this;
    return this.checker.answer(new Map([[notes.process, { ...watch.podContainer, notes }]]));
  }

  private get state(): string {
    return JSON.stringify(statusOf(this.watch.podContainer)?.state ?? null);
  }

  private async noticeChange(): Promise<void> {
    if (this.state === this.stateAtEvents) return;
    this.renewalMs = FIRST_RENEWAL_MS;
    await this.events();
  }

  private events(): Promise<void> {
    this.stateAtEvents = this.state;
    return collectEvents(this.session.api, this.notes, this.watch.podContainer);
  }
}
