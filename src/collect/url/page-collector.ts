import type { EvidenceSink, Observation, Origin } from "../../model/evidence.js";
import { groupBy } from "../../util/group.js";
import { listed } from "../../util/words.js";
import {
  type DebugPage,
  type Endpoint,
  fetchPage,
  gaugeIn,
  notServed,
  PAGES,
  type PageMiss,
  type Text,
} from "./pages.js";

type Gap = Extract<Observation, { type: "gap" }>;

const NAMES: Record<DebugPage, string> = {
  goroutines: "a goroutine dump",
  metrics: "metrics",
  health: "health checks",
};
/** These tell more by how they change. */
const SAMPLED_TWICE: DebugPage[] = ["goroutines", "metrics"];

/** With up to ten seconds between looks, these span a reflector's longest back-off. */
const RECENT_METRICS = 8;

export interface PageSource {
  /** The pages to look for. */
  readonly pages: readonly DebugPage[];
  /** Those for which the user has named a port, and so must not be missing. */
  readonly named?: readonly DebugPage[];
  /** Where a page may be, likeliest first. */
  endpoints(page: DebugPage): readonly Endpoint[];
  /** Drops what it remembers of its endpoints. */
  forget?(): void;
}

/** Finds the goroutine dump, the metrics and the health checks of one process among its endpoints. */
export class PageCollector {
  /** When a page last came, in milliseconds by this machine's clock. */
  fetchedAt = 0;
  /** The memory that the process uses, by its metrics. */
  residentBytes: number | undefined;
  private readonly found = new Map<DebugPage, { endpoint: Endpoint; cutShort?: string }>();
  private readonly misses = new Map<DebugPage, Map<Endpoint, PageMiss>>(PAGES.map((page) => [page, new Map()]));
  private readonly undelivered = new Map<DebugPage, Text[]>();
  private readonly deliveries = new Map<string, number>();
  private readonly hasServed = new WeakSet<Endpoint>();
  private hasDumped = false;

  constructor(
    private readonly source: PageSource,
    private history?: MetricsHistory,
  ) {}

  get canSampleAgain(): boolean {
    return this.repeatable().length > 0;
  }

  get isEmpty(): boolean {
    return this.deliveries.size === 0;
  }

  get allMisses(): PageMiss[] {
    return [...this.misses.values()].flatMap((misses) => [...misses.values()]);
  }

  /** Looks for the pages that are still missing, at the endpoints that have not been asked for them. */
  async search({ hasGoroutines }: { hasGoroutines: boolean }): Promise<void> {
    const missing = this.wanted(hasGoroutines).filter((page) => !this.found.has(page));
    const untried = (page: DebugPage): Endpoint[] =>
      this.source.endpoints(page).filter((one) => !this.misses.get(page)?.has(one));
    await Promise.all(missing.map((page) => this.fetch(page, untried(page))));
    // A dump of the same instant as a snapshot would be taken for a second sample.
    if (hasGoroutines && this.found.delete("goroutines")) this.undelivered.delete("goroutines");
  }

  async sampleAgain(): Promise<void> {
    await Promise.all(this.repeatable().map(([page, endpoint]) => this.fetch(page, [endpoint])));
  }

  /** Makes the next search start afresh. */
  forget(): void {
    this.source.forget?.();
    this.found.clear();
    this.undelivered.clear();
    for (const misses of this.misses.values()) misses.clear();
  }

  /** Hands on what was fetched since the last call, in a fixed order. Each page is an input of its own, with its time. */
  deliver(sink: EvidenceSink, origin: Omit<Origin, "source">): void {
    const texts = [...this.earlierMetrics(origin), ...PAGES.flatMap((page) => this.undelivered.get(page) ?? [])];
    for (const { source, body, time } of texts) {
      const count = (this.deliveries.get(source) ?? 0) + 1;
      this.deliveries.set(source, count);
      const own = { ...origin, source: count > 1 ? `${source} #${count}` : source };
      sink.observe(own, { type: "now", time });
      const input = sink.open(own);
      input.write(body);
      input.end();
    }
    this.undelivered.clear();
  }

  /** One gap for each cause. `noEndpoint` is the cause where there was nothing to ask. */
  gaps({ hasGoroutines }: { hasGoroutines: boolean }, noEndpoint: string): Gap[] {
    const lacks = this.wanted(hasGoroutines).flatMap((page) => this.lackOf(page, noEndpoint) ?? []);
    return [...groupBy(lacks, ({ why }) => why).values()].map((alike) => {
      const names = alike.map(({ what }) => what);
      return { ...alike[0], what: listed(names, PAGES.length), harmless: alike.every(({ harmless }) => harmless) };
    });
  }

  /** A snapshot holds the goroutines. A port that the user has named for them is still tried, until it has answered. */
  private wanted(hasGoroutines: boolean): DebugPage[] {
    const { pages, named } = this.source;
    const isUntried = named?.includes("goroutines") && !this.hasDumped;
    return pages.filter((page) => page !== "goroutines" || !hasGoroutines || isUntried);
  }

  /** It is harmless where the tool only guessed that the page might be there. */
  private lackOf(page: DebugPage, noEndpoint: string): Gap | undefined {
    const misses = this.misses.get(page) ?? new Map<Endpoint, PageMiss>();
    const { endpoint, cutShort } = this.found.get(page) ?? {};
    const isNamed = this.source.named?.includes(page) === true;
    if (cutShort) {
      return { type: "gap", what: `the rest of ${NAMES[page]}`, why: cutShort, harmless: !isNamed && !endpoint?.isUrl };
    }
    // A URL need not serve every page, but it must answer, and serve one.
    const counts = [...misses].some(
      ([one, { absent }]) => isNamed || (one.isUrl && !(absent && this.hasServed.has(one))),
    );
    if (endpoint && !misses.has(endpoint)) return undefined;
    const failures = [...misses.values()].filter(({ absent }) => !absent);
    const absence = misses.size > 0 ? notServed(page, [...misses.keys()]) : noEndpoint;
    return {
      type: "gap",
      what: endpoint ? `${NAMES[page]} a second time` : NAMES[page],
      why: [...new Set(failures.map(({ why }) => why))].join("; ") || absence,
      remedy: failures.find(({ remedy }) => remedy)?.remedy,
      harmless: !counts,
    };
  }

  /** A page that came only in part would take as long again. */
  private repeatable(): [DebugPage, Endpoint][] {
    return [...this.found].flatMap(([page, { endpoint, cutShort }]) =>
      SAMPLED_TWICE.includes(page) && !cutShort ? [[page, endpoint]] : [],
    );
  }

  /** Goes in front of the first metrics that this collector delivers. */
  private earlierMetrics(origin: Omit<Origin, "source">): Text[] {
    const [page] = this.undelivered.get("metrics") ?? [];
    if (!page || page.cutShort) return [];
    const earlier = this.history?.exchange(page, origin) ?? [];
    this.history = undefined;
    return earlier;
  }

  private async fetch(page: DebugPage, endpoints: readonly Endpoint[]): Promise<void> {
    for (const endpoint of endpoints) {
      const result = await fetchPage(page, endpoint);
      if (!Array.isArray(result)) {
        this.misses.get(page)?.set(endpoint, result);
        continue;
      }
      this.found.set(page, { endpoint, cutShort: result[0].cutShort });
      this.undelivered.set(page, result);
      this.fetchedAt = Date.now();
      this.hasServed.add(endpoint);
      this.hasDumped ||= page === "goroutines";
      if (page === "metrics") this.residentBytes = gaugeIn(result[0], "process_resident_memory_bytes");
      return;
    }
  }
}

/** The metrics of earlier looks at one process. A counter tells the present only by how it has moved. */
export class MetricsHistory {
  private identity = "";
  private pages: Text[] = [];

  /** Keeps this page, and gives the first and the latest of those before it. Another process starts afresh. */
  exchange(page: Text, origin: Omit<Origin, "source">): Text[] {
    const identity = JSON.stringify([origin, page.source, gaugeIn(page, "process_start_time_seconds")]);
    const earlier = identity === this.identity ? this.pages : [];
    this.identity = identity;
    this.pages = [...earlier, page].filter((_, index) => index === 0 || index > earlier.length - RECENT_METRICS);
    return earlier;
  }
}
