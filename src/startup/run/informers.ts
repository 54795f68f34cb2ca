import type { Target } from "../../model/facts.js";
import { mergeKnown } from "../../util/known.js";
import type { Sightings } from "../fold/sightings.js";
import { comparePlaces, earliest, isAfter, latest, type Place, type Seen } from "../sighting.js";
import { canBeSame, completeTarget, isNamed, stemsOf, targetKey } from "./targets.js";
import type { Informer, RunBasis } from "./types.js";

/** Works out which sightings are of the same informer, though each kind of evidence names it differently. */
export class InformerIndex {
  private readonly informers: Informer[] = [];
  private readonly byStem = new Map<string, Informer[]>();
  private readonly byExactTarget = new Map<string, Informer>();
  private readonly ending: Place | undefined;

  constructor(sightings: Sightings, { signal, shutdown, shows }: RunBasis) {
    this.ending = earliest([signal, shutdown]);
    // Traffic is exact, so it goes first, and vaguer sightings join what it shows.
    const rank = ({ first }: Seen<"informer">): number => Number(first.kind !== "traffic");
    // A line that names only a type for any Kind is of an informer that the wire shows under its real name.
    const isKnown = ({ statement }: Seen<"informer">): boolean =>
      shows.has("every-request") && !isNamed(statement.target);
    const telling = sightings.all("informer").filter((seen) => !isKnown(seen));
    for (const seen of telling.sort((a, b) => rank(a) - rank(b))) this.note(seen);
  }

  /** Undefined for an error that names no type at all. */
  find(rawTarget: Target, place: Place, instance = 0, exact = false): Informer | undefined {
    const target = completeTarget(rawTarget);
    const stems = stemsOf(target);
    if (stems.length === 0) return undefined;
    // Traffic tells the Kind of a resource only from the first answer.
    const key = `${instance} ${targetKey(target.resource === undefined ? target : { ...target, kind: undefined, goType: undefined })}`;
    const alike = (): Informer | undefined =>
      stems
        .flatMap((stem) => this.byStem.get(stem) ?? [])
        .find((it) => it.instance === instance && canBeSame(it.target, target));
    let informer = this.byExactTarget.get(key) ?? (exact ? undefined : alike());
    if (!informer) {
      informer = { target, instance, firstSeen: place };
      this.informers.push(informer);
    }
    this.byExactTarget.set(key, informer);
    informer.target = mergeKnown<Target>(target, informer.target);
    informer.firstSeen = earliest([informer.firstSeen, place]) ?? place;
    for (const stem of stems) {
      const known = this.byStem.get(stem) ?? [];
      if (!known.includes(informer)) known.push(informer);
      this.byStem.set(stem, known);
    }
    return informer;
  }

  /** For one that is known to be none of the others. */
  add(target: Target, place: Place): Informer {
    const informer = { target: completeTarget(target), instance: 0, firstSeen: place };
    this.informers.push(informer);
    return informer;
  }

  inStartOrder(): Informer[] {
    return this.informers.toSorted((a, b) => comparePlaces(startOf(a), startOf(b)));
  }

  private note({ statement, first, last }: Seen<"informer">): void {
    const isRequest = first.kind === "traffic";
    const informer = this.find(statement.target, first, statement.instance, isRequest);
    if (!informer) return;
    if (isRequest) informer.firstRequest ??= first;
    informer.objects ??= statement.objects;
    informer.bytes ??= statement.bytes;
    if (statement.event === "synced" || !informer.synced)
      informer.streaming = statement.streaming ?? informer.streaming;
    switch (statement.event) {
      case "created":
        informer.created = first;
        break;
      case "started":
      case "attempt":
        if (isRequest || !informer.firstRequest) informer.started = earliest([informer.started, first]);
        break;
      case "stopped":
        informer.stopped = latest([informer.stopped, last]);
        break;
      case "watching":
        informer.lastWatch = latest([informer.lastWatch, last]);
        // A plain watch is opened only once the list is in.
        if (!statement.streaming) informer.synced = earliest([informer.synced, first]);
        break;
      case "synced":
        // A streamed list that a shutdown cancels is logged as populated too.
        if (isAfter(first, this.ending)) break;
        informer.synced = earliest([informer.synced, first]);
        informer.lastSynced = latest([informer.lastSynced, isAfter(last, this.ending) ? first : last]);
    }
  }
}

export function startOf(informer: Informer): Place {
  return informer.started ?? informer.firstSeen;
}
