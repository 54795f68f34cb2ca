import { isOpening } from "../../../kube/paths.js";
import type { Micros } from "../../../model/evidence.js";
import type { ResourceRef } from "../../../model/traffic.js";
import { BoundedMap } from "../../../util/bounded-map.js";
import type { Request, Traffic } from "../request.js";
import type { TrackedInformer } from "./informer.js";
import { listScopeOf, type Say } from "./say.js";
import { TargetGroup } from "./target-group.js";

const MOST_TARGETS = 4096;
const MOST_INFORMERS = 1000;
/** Room that is kept for those that turn out to fail. */
const MOST_WITH_FAULTY = 1200;

/** All the informers of one client. */
export class Informers {
  /** By replica and target. */
  private readonly groups = new BoundedMap<string, TargetGroup>(MOST_TARGETS);

  private readonly limit: ClientLimit;

  constructor(say: Say) {
    this.limit = new ClientLimit(say);
  }

  /** The informer that a new list or watch belongs to, if it is one's. */
  begin(request: Request, ref: ResourceRef): TrackedInformer | undefined {
    return this.groupOf(request, ref).begin(request);
  }

  /** The informer that a finished list turns out to belong to after all. */
  claim(list: Request, ref: ResourceRef, isGivenUp: boolean): TrackedInformer | undefined {
    return this.groupOf(list, ref).keep(list, isGivenUp);
  }

  wait(now: Traffic): void {
    for (const group of this.groups.values()) {
      for (const informer of group.informers) {
        informer.wait(now);
        // Requests do not say which of two informers on one target they are from.
        if (group.informers.every(({ open }) => !open))
          informer.checkWatch(now, () => this.livesOn(informer, group.key));
        if (informer.hasGoneQuiet(now.time)) informer.stop({ silently: this.livesOn(informer, group.key) });
      }
    }
  }

  settle(): void {
    for (const informer of this.all()) informer.settle();
  }

  /**
   * When the process ended, if this request plainly opens a new one: it starts from nothing on a target whose watch
   * was cut short, and no request has been open since before then.
   */
  endOfEarlierProcess(request: Request, ref: ResourceRef): Micros | undefined {
    if (!isOpening(request) || request.options?.fieldSelector?.startsWith("metadata.name=")) return undefined;
    const endedAt = this.all(keyOf(request, ref))
      .filter((informer) => !(informer.mayFallBack && request.verb === "list"))
      .map((informer) => informer.leftOffAt)
      .findLast((time) => time !== undefined);
    if (endedAt === undefined) return undefined;
    return this.all().some(({ open }) => open && open.receivedAt < endedAt) ? undefined : endedAt;
  }

  /** Forgets the informers of a process that ended, and keeps those that the next one has already begun. */
  restartAfter(endedAt: Micros): void {
    this.limit.reset();
    const isNew = ({ attempt }: TrackedInformer): boolean => attempt !== undefined && attempt.receivedAt > endedAt;
    for (const [key, { informers }] of this.groups) {
      if (!informers.some(isNew)) this.groups.delete(key);
      for (const informer of informers.filter(isNew)) informer.repeatStart();
    }
  }

  /** Replicas share their facts, so one that goes does not stop the informer of another. */
  private livesOn(informer: TrackedInformer, key: string): boolean {
    return this.all(key).some((other) => other !== informer && other.instance === informer.instance && !other.stopped);
  }

  private all(key?: string): TrackedInformer[] {
    const groups = [...this.groups.values()];
    return groups.filter((group) => key === undefined || group.key === key).flatMap((group) => group.informers);
  }

  private groupOf(request: Request, ref: ResourceRef): TargetGroup {
    const key = keyOf(request, ref);
    const { labelSelector, fieldSelector } = request.options ?? {};
    const target = { ...listScopeOf(ref), labelSelector, fieldSelector, metadataOnly: request.metadataOnly };
    const make = (): TargetGroup => new TargetGroup(key, target, this.limit.sayFor(key));
    return this.groups.touch(`${request.caller?.replica}\n${key}`, make);
  }
}

function keyOf({ options, metadataOnly }: Request, { group, version, resource, namespace }: ResourceRef): string {
  return [group, version, resource, namespace, options?.labelSelector, options?.fieldSelector, metadataOnly].join("\n");
}

/**
 * Keeps one client from crowding the others out of a report, as a kubelet would: it watches each Secret and ConfigMap
 * of its pods by name.
 */
class ClientLimit {
  private readonly shown = new Set<string>();
  private noted = false;

  constructor(private readonly say: Say) {}

  /** Says the facts of the informers on one target, while there is room for them. */
  sayFor(key: string): Say {
    return (statement, place, text) => {
      if (this.shown.size < (statement.type === "informer" ? MOST_INFORMERS : MOST_WITH_FAULTY)) this.shown.add(key);
      if (this.shown.has(key)) return this.say(statement, place, text);
      if (this.noted) return;
      this.noted = true;
      const what = `the informers after the first ${MOST_INFORMERS.toLocaleString("en")}`;
      const why = "that is the limit for one client, past which only those that fail are shown";
      this.say({ type: "observation", observation: { type: "gap", what, why } }, place, text);
    };
  }

  /** A new process has the whole room again. */
  reset(): void {
    this.shown.clear();
  }
}
