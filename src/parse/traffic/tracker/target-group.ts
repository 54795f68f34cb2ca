import { isOpening } from "../../../kube/paths.js";
import type { ListScope } from "../../../model/traffic.js";
import { SECOND } from "../../../util/time.js";
import { isClientGoAgent, isInteractiveAgent } from "../agent.js";
import { type Request, ranItsTime, succeeded } from "../request.js";
import { TrackedInformer } from "./informer.js";
import type { Say } from "./say.js";

const MOST_DUPLICATES = 64;
/** A reflector waits at least 0.8 s before it tries again, so an opening that comes sooner is another's. */
const SHORTEST_BACKOFF = 0.7 * SECOND;
/** How soon a watch must follow a list for the two to be one informer's. */
const LIST_TO_WATCH = 30 * SECOND;
const RETRY_GAP = 90 * SECOND;
const FAILURES_OF_A_RETRY_LOOP = 3;
const MOST_PAGES = 200;

/**
 * The informers of one process on one resource, namespace and pair of selectors. Requests carry no informer's name,
 * so each goes to the informer whose state calls for it.
 */
export class TargetGroup {
  readonly informers: TrackedInformer[] = [];
  /** Finished lists that may be one-off reads: the pages of one list, or a run of failures. */
  private unclaimed: Request[] = [];
  /** Its informer does not list the way client-go does, so any list may be its own. */
  private foreign = false;

  constructor(
    readonly key: string,
    private readonly target: ListScope,
    private readonly say: Say,
  ) {}

  /** The informer that a new request belongs to, if it is one's. */
  begin(request: Request): TrackedInformer | undefined {
    const informer = request.verb === "list" ? this.lister(request) : this.watcher(request);
    informer?.begin(request);
    return informer;
  }

  /** Keeps a finished list that seemed no informer's. A watch, or more of the same failure, may show that it was. */
  keep(list: Request, isGivenUp: boolean): TrackedInformer | undefined {
    const previous = this.unclaimed.at(-1);
    const carriesOn = succeeded(list)
      ? list.options?.continued && this.unclaimed.length < MOST_PAGES
      : previous && !succeeded(previous) && list.time - previous.time < RETRY_GAP;
    this.unclaimed = carriesOn ? [...this.unclaimed.slice(-MOST_PAGES), list] : [list];
    if (isGivenUp && this.informers.length === 0) return this.claim(this.add());
    if (succeeded(list) || this.unclaimed.length < FAILURES_OF_A_RETRY_LOOP || this.informers.length > 0)
      return undefined;
    // client-go's own reflectors are known by their query, where the log has one.
    if (isInteractiveAgent(list.agent) || (list.options && isClientGoAgent(list.agent))) return undefined;
    return this.claim(this.add());
  }

  private lister(list: Request): TrackedInformer | undefined {
    const { options } = list;
    if (options?.continued) return this.informers.find((informer) => informer.listed);
    const relists = this.foreign || options?.resourceVersion !== undefined || options?.limit !== undefined;
    const fallingBack = this.informers.filter((informer) => informer.mayFallBack);
    if (isOpening(list)) return fallingBack.find(isIdle) ?? fallingBack[0] ?? this.opener(list);
    if (!relists) return undefined;
    return this.informers.find((informer) => isIdle(informer) && !informer.stopped) ?? this.replaced(list, fallingBack);
  }

  /** A relist from a version that overtook the end of the streaming watch that it replaces. */
  private replaced(list: Request, fallingBack: TrackedInformer[]): TrackedInformer | undefined {
    const version = list.options?.resourceVersion;
    return version ? fallingBack.find(({ open }) => open?.options?.resourceVersion === version) : undefined;
  }

  private watcher(watch: Request): TrackedInformer | undefined {
    if (isOpening(watch)) return this.overdue(watch) ?? this.opener(watch);
    const next =
      this.informers.find((informer) => informer.listed) ??
      this.informers.find((informer) => isIdle(informer) && !informer.stopped) ??
      this.overdue(watch);
    const list = this.unclaimed.at(-1);
    if (!next?.listed && list && succeeded(list) && watch.time - list.time < LIST_TO_WATCH) {
      // Without the query, two informers with different selectors would look like duplicates.
      return this.claim(next ?? (watch.options ? this.opener(watch) : (this.informers[0] ?? this.add())));
    }
    return next ?? this.informers[0] ?? this.add();
  }

  private opener(request: Request): TrackedInformer | undefined {
    const isFree = (informer: TrackedInformer): boolean =>
      isIdle(informer) && !(informer.listed && request.time - informer.listed.time < SHORTEST_BACKOFF);
    return this.informers.find(isFree) ?? this.add();
  }

  private overdue({ time }: Request): TrackedInformer | undefined {
    return this.informers.find(({ open }) => open?.verb === "watch" && ranItsTime(open, time));
  }

  private add(): TrackedInformer | undefined {
    if (this.informers.length >= MOST_DUPLICATES) return undefined;
    const informer = new TrackedInformer(this.target, this.informers.length, this.say);
    this.informers.push(informer);
    return informer;
  }

  private claim(informer: TrackedInformer | undefined): TrackedInformer | undefined {
    this.foreign ||= informer?.attempt === undefined;
    for (const list of this.unclaimed.splice(0)) {
      informer?.begin({ ...list, stage: "received", time: list.receivedAt });
      informer?.advance(list);
    }
    return informer;
  }
}

function isIdle(informer: TrackedInformer): boolean {
  return informer.open === undefined;
}
