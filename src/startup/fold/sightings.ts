import type { Micros } from "../../model/evidence.js";
import type { Statement } from "../../model/facts.js";
import { earliest, isAfter, type Place, type Seen, type Sighting } from "../sighting.js";
import type { Segment } from "./segment.js";

type EventOf<T> = Extract<Statement, { type: T; event: string }>["event"];

/** Sightings on one clock: of one segment, or of all the segments of a run. */
export class Sightings {
  start: Micros | undefined;
  end: Micros | undefined;
  /** Its times have their real year. */
  dated = false;
  private readonly byType = new Map<Statement["type"], Map<string, Sighting>>();

  /** `offset` moves the segment's floating times; without one they stay as they are. */
  static of(segment: Segment, offset: Micros | undefined): Sightings {
    const sightings = new Sightings();
    for (const [key, sighting] of segment.dated) sightings.enter(key, sighting);
    sightings.dated = sightings.start !== undefined || offset !== undefined;
    for (const [key, sighting] of segment.floating) sightings.enter(key, moved(sighting, offset ?? 0));
    for (const { sighting, floating } of segment.dumps) {
      sightings.enter(`${segment.source}:${sighting.first.line}`, floating ? moved(sighting, offset ?? 0) : sighting);
    }
    return sightings;
  }

  all<T extends Statement["type"]>(type: T): Seen<T>[] {
    return [...(this.byType.get(type)?.values() ?? [])] as Seen<T>[];
  }

  /** Of every type. */
  get everything(): Sighting[] {
    return [...this.byType.values()].flatMap((sightings) => [...sightings.values()]);
  }

  /** Those of one type whose `event` is one of these. */
  events<T extends Extract<Statement, { event: string }>["type"]>(type: T, ...events: EventOf<T>[]): Seen<T>[] {
    return this.all(type).filter(
      ({ statement }) => "event" in statement && events.some((it) => it === statement.event),
    );
  }

  absorb(other: Sightings): void {
    this.dated ||= other.dated;
    for (const [type, sightings] of other.byType) {
      // Two dumps stay two, even under one name.
      for (const [key, sighting] of sightings) this.enter(type === "dump" ? `${this.all(type).length}` : key, sighting);
    }
  }

  private enter(key: string, sighting: Sighting): void {
    const { type } = sighting.statement;
    const sightings = this.byType.get(type) ?? new Map<string, Sighting>();
    this.byType.set(type, sightings);
    const known = sightings.get(key);
    sightings.set(key, known ? merged(known, sighting) : sighting);
    for (const time of [sighting.first.time, sighting.last.time]) {
      if (time === undefined) continue;
      this.start = Math.min(this.start ?? time, time);
      this.end = Math.max(this.end ?? time, time);
    }
  }
}

function moved(sighting: Sighting, offset: Micros): Sighting {
  const move = (place: Place): Place => (place.time === undefined ? place : { ...place, time: place.time + offset });
  const times = sighting.times.map((time) => time + offset);
  return { ...sighting, first: move(sighting.first), last: move(sighting.last), times };
}

function merged(a: Sighting, b: Sighting): Sighting {
  const { statement, last } = isAfter(a.last, b.last) ? a : b;
  const first = earliest([a.first, b.first]) ?? a.first;
  const longestGap = Math.max(a.longestGap ?? 0, b.longestGap ?? 0);
  return { statement, first, last, longestGap, count: a.count + b.count, times: [...a.times, ...b.times] };
}
