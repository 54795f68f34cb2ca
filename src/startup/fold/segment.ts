import type { Fact, Statement } from "../../model/facts.js";
import { SECOND } from "../../util/time.js";
import { comparePlaces, type Place, type Sighting } from "../sighting.js";

/** Statements with the same key are counted rather than kept. */
export interface Identity {
  key: string;
  /**
   * `open-ended`: such statements differ without end, as the names that a lister misses do, so only the first few
   * hundred are kept. `latest`: the same, but the newest are kept.
   */
  variety?: "open-ended" | "latest";
}

const MOST_OPEN_ENDED = 500;
const MOST_OF_A_TYPE = 50_000;
const SAMPLED_TIMES = 24;
const SILENCE_MICROS = 180 * SECOND;
const KEPT_DUMPS = 2;
// client-go 0.23 to 0.32 logs each failed list twice, an instant apart.
const SAME_FAILURE_MICROS = 5000;

/** What one input says between two restarts of the process, in bounded memory. */
export class Segment {
  /** Kept apart by clock, since floating times are moved only when the segment is read. */
  readonly dated = new Map<string, Sighting>();
  readonly floating = new Map<string, Sighting>();
  dumps: { sighting: Sighting; floating: boolean }[] = [];
  pid: number | undefined;
  /** Statements that were past a limit. */
  dropped = 0;
  private readonly variety = new Map<Statement["type"], number>();

  constructor(
    readonly source: string,
    /** A restart was seen just before it. */
    readonly followsRestart: boolean,
    readonly firstTurn = 0,
  ) {}

  add(fact: Fact, identity: Identity): void {
    const { statement, line, order, count = 1, kind, text, words, time, takenAt, floating = false } = fact;
    const place: Place = { source: this.source, line, order, kind, text, words, time, takenAt };
    if (statement.type === "dump") {
      this.dumps = [...this.dumps, { sighting: firstSighting(statement, place), floating }].slice(-KEPT_DUMPS);
      return;
    }
    const sightings = floating ? this.floating : this.dated;
    // Each page of metrics is a sample of its own.
    const scope = statement.type === "metric" ? this.source : kind;
    // Nearly all facts are a log's, and a key that is not joined anew need not be hashed anew.
    const key = scope === "log" ? identity.key : `${scope} ${identity.key}`;
    const sighting = sightings.get(key);
    if (sighting) seeAgain(sighting, statement, place, count);
    else if (this.admits(statement.type, identity, count))
      sightings.set(key, { ...firstSighting(statement, place), count });
  }

  private admits(type: Statement["type"], { variety }: Identity, count: number): boolean {
    if (variety === "latest" && this.variety.get(type) === MOST_OPEN_ENDED) this.forgetOlderHalf(type);
    const known = (this.variety.get(type) ?? 0) + 1;
    this.variety.set(type, known);
    const fits = known <= (variety ? MOST_OPEN_ENDED : MOST_OF_A_TYPE);
    if (!fits) this.dropped += count;
    return fits;
  }

  private forgetOlderHalf(type: Statement["type"]): void {
    const older = [...this.dated, ...this.floating]
      .filter(([, { statement }]) => statement.type === type)
      .sort(([, a], [, b]) => (a.last.order ?? 0) - (b.last.order ?? 0))
      .slice(0, MOST_OPEN_ENDED / 2);
    for (const [key] of older) this.dated.delete(key) || this.floating.delete(key);
    this.variety.set(type, MOST_OPEN_ENDED / 2);
  }
}

function firstSighting(statement: Statement, place: Place): Sighting {
  return { statement, first: place, last: place, count: 1, times: place.time === undefined ? [] : [place.time] };
}

function seeAgain(sighting: Sighting, statement: Statement, place: Place, count: number): void {
  const gap = Math.abs((place.time ?? Number.NaN) - (sighting.last.time ?? Number.NaN));
  if (!(statement.type === "informer-error" && gap < SAME_FAILURE_MICROS)) {
    sighting.count += count;
    if (gap / count > SILENCE_MICROS) sighting.sinceSilence = 1;
    else if (sighting.sinceSilence !== undefined) sighting.sinceSilence += count;
    // Lines that were only counted lie evenly in between.
    if (gap / count > (sighting.longestGap ?? 0)) sighting.longestGap = gap / count;
    if (place.time !== undefined && sighting.times.length < SAMPLED_TIMES) sighting.times.push(place.time);
  }
  if (comparePlaces(place, sighting.last) >= 0) {
    sighting.last = place;
    sighting.statement = statement;
  } else if (comparePlaces(place, sighting.first) < 0) {
    sighting.first = place;
  }
}
