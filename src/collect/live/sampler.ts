import type { Observation, Origin } from "../../model/evidence.js";
import type { Inspection } from "../../model/snapshot.js";
import { pause } from "../../util/pause.js";
import { duration } from "../../util/words.js";
import type { Collection } from "../advisor.js";
import { deliverInspection } from "../process/index.js";
import { PageCollector, type PageSource } from "../url/page-collector.js";
import { hasConfirmedFault } from "./watch.js";

type Gap = Extract<Observation, { type: "gap" }>;

/** Long enough for a busy goroutine to have moved on. */
const BETWEEN_SAMPLES_MS = 2000;
/** Long enough to see a worker hold one key for 30 s. */
const PATIENCE_MS = 40_000;

export interface MemorySource {
  /** The name that quotes from its snapshots carry. */
  readonly name: string;
  /** Whether it can look for as long as a wait lasts. One that cannot is started when the wait has ended. */
  readonly repeats: boolean;
  /** `residentBytes` is the memory in use, by the process's own metrics. */
  read(
    residentBytes: number | undefined,
  ): Promise<{ snapshots: Inspection[]; observations?: Observation[]; gap?: Gap }>;
}

/** What a pod, a URL, a process or a command gives the sampler. */
export interface Feed extends PageSource {
  /** Aborts once nothing more can be taken. */
  readonly signal: AbortSignal;
  readonly memory?: MemorySource;
  /** The life of the process that a sample would now be of. Absent while it does not run. */
  life(): Omit<Origin, "source"> | undefined;
  /** Brings the other evidence up to date, after a sample that took time. */
  catchUp?(): Promise<void>;
  /** Puts the diagnosis's open questions to the cluster. */
  ask?(): Promise<void>;
}

/** Samples the present state of one process: its memory and its debug pages. */
export class Sampler {
  readonly pages: PageCollector;
  /** Why the latest read of the memory failed. */
  memoryGap: Gap | undefined;
  private life: Omit<Origin, "source"> | undefined;
  /** `spent`: it has been read, and its source will give no more. */
  private memory: "unread" | "read" | "spent" | "failed" = "unread";
  private undelivered: Inspection[] = [];
  private readAt = 0;
  private snapshots = 0;

  constructor(
    private readonly collection: Collection,
    private readonly feed: Feed,
  ) {
    this.pages = new PageCollector(feed, collection.history);
  }

  get isEmpty(): boolean {
    return this.pages.isEmpty && this.snapshots === 0;
  }

  /** Takes what it has not yet taken. The log may name more ports later. */
  async search(): Promise<void> {
    const life = this.feed.life();
    if (life?.generation !== this.life?.generation) this.forget();
    this.life = life;
    if (!life) return;
    if (this.memory === "unread" && this.feed.memory?.repeats) await this.readMemory();
    await this.pages.search({ hasGoroutines: this.hasSnapshot });
  }

  /** Makes the next search start afresh. What two samples have in common is taken to last, so it may have to wait. */
  async renew(): Promise<void> {
    if (this.isInDoubt) await this.untilNextSampleIsDue();
    if (!this.feed.signal.aborted) this.forget();
  }

  deliver(): void {
    const { sink } = this.collection;
    const name = this.feed.memory?.name ?? "";
    this.pages.deliver(sink, this.life ?? {});
    for (const snapshot of this.undelivered.splice(0)) {
      const source = ++this.snapshots > 1 ? `${name} #${this.snapshots}` : name;
      deliverInspection(snapshot, sink, { ...this.life, source });
    }
  }

  /**
   * For a verdict: hands on what the search found, and asks the cluster. It looks again where one sample cannot tell a
   * blocked goroutine from a busy one, old failures from new ones, a stale cache from a slow one, or a stuck worker.
   */
  async settle({ patienceMs = PATIENCE_MS, interrupt = this.feed.signal } = {}): Promise<void> {
    const { feed } = this;
    this.deliver();
    await feed.ask?.();
    if (this.wantsSecondSample) {
      this.collection.progress("Taking a second sample");
      await this.untilNextSampleIsDue();
      await this.sampleAgain({ withPages: true });
    }
    await this.lookWhileUseful(patienceMs, AbortSignal.any([feed.signal, interrupt]));
  }

  /** Uses a way into the memory that had to wait for the end. */
  async finish(): Promise<void> {
    const { feed } = this;
    if (!feed.memory || this.memory !== "unread") return;
    await this.untilNextSampleIsDue();
    this.life = feed.life() ?? this.life;
    await this.readMemory();
    this.deliver();
    await feed.catchUp?.();
    await feed.ask?.();
    await this.lookWhileUseful(PATIENCE_MS, feed.signal);
  }

  /** `noEndpoint` says why there was nowhere to ask for pages. */
  pageGaps(noEndpoint: string): Gap[] {
    return this.pages.gaps({ hasGoroutines: this.hasSnapshot }, noEndpoint);
  }

  private get hasSnapshot(): boolean {
    return this.memory === "read" || this.memory === "spent";
  }

  private get isInDoubt(): boolean {
    const { advisor } = this.collection;
    return advisor.report().processes.some(({ id }) => advisor.wantsSecondSample(id));
  }

  private get wantsSecondSample(): boolean {
    if (this.feed.signal.aborted || !(this.pages.canSampleAgain || this.memory === "read")) return false;
    const report = this.collection.advisor.report();
    const isExplained = hasConfirmedFault(report) && report.findings.every((it) => it.confidence === "confirmed");
    return !isExplained && this.isInDoubt;
  }

  private get nextLookMs(): number {
    const { advisor } = this.collection;
    const processes = this.memory === "read" ? advisor.report().processes : [];
    return Math.min(...processes.flatMap(({ id }) => advisor.nextLookMs(id) ?? []));
  }

  private async lookWhileUseful(patienceMs: number, stop: AbortSignal): Promise<void> {
    const deadline = Date.now() + patienceMs;
    for (let ms = this.nextLookMs; Date.now() + ms < deadline && !stop.aborted; ms = this.nextLookMs) {
      this.collection.progress(`Looking again in ${duration(ms)}, to see whether it moves on`);
      await pause(ms, stop).catch(() => {});
      await this.sampleAgain({ withPages: false });
    }
  }

  private async sampleAgain({ withPages }: { withPages: boolean }): Promise<void> {
    const { feed } = this;
    if (feed.signal.aborted) return;
    await Promise.all([withPages && this.pages.sampleAgain(), this.memory === "read" && this.readMemory()]);
    await feed.catchUp?.();
    // What was taken during a restart may be of either life, so the search then starts afresh.
    if (feed.life()) await this.search();
    this.deliver();
    await feed.ask?.();
  }

  private async untilNextSampleIsDue(): Promise<void> {
    const due = Math.max(this.pages.fetchedAt, this.readAt) + BETWEEN_SAMPLES_MS;
    await pause(due - Date.now(), this.feed.signal).catch(() => {});
  }

  private forget(): void {
    this.pages.forget();
    this.undelivered = [];
    this.memory = "unread";
  }

  private async readMemory(): Promise<void> {
    const { memory } = this.feed;
    if (!memory) return;
    const { snapshots, observations = [], gap } = await memory.read(this.pages.residentBytes);
    for (const observation of observations)
      this.collection.sink.observe({ ...this.life, source: memory.name }, observation);
    if (snapshots.some((snapshot) => !("refused" in snapshot))) this.memory = "read";
    else this.memory = this.memory === "read" && !gap ? "spent" : "failed";
    // A read that was cut short says nothing against the snapshots before it.
    if (!this.feed.signal.aborted || this.snapshots === 0) this.memoryGap = gap;
    this.undelivered.push(...snapshots);
    if (snapshots.length > 0) this.readAt = Date.now();
  }
}
