import type { Micros } from "../model/evidence.js";
import type { Fact, Statement } from "../model/facts.js";
import { SECOND } from "../util/time.js";

/** Where and when something was seen. */
export interface Place extends Pick<Fact, "line" | "order" | "kind" | "text" | "words" | "time" | "takenAt"> {
  source: string;
}

export type StatementOf<T extends Statement["type"]> = Extract<Statement, { type: T }>;

/** Everything that is kept of a statement, however often it was made. */
export interface Sighting<S extends Statement = Statement> {
  /** As last made. */
  statement: S;
  first: Place;
  last: Place;
  count: number;
  /** The earliest few. */
  times: Micros[];
  /** How many came since the last silence of several minutes, where there was one. */
  sinceSilence?: number;
  /** The longest time between two of them. */
  longestGap?: Micros;
}

export type Seen<T extends Statement["type"]> = Sighting<StatementOf<T>>;

/** Negative when `a` came first, and 0 when there is no telling. */
export function comparePlaces(a: Place, b: Place): number {
  const byLine = a.source === b.source ? (a.order ?? a.line) - (b.order ?? b.line) : 0;
  if (a.time === undefined || b.time === undefined) return byLine;
  // zap prints whole seconds, so within a second only the order of the lines tells.
  const isCoarse = a.time % SECOND === 0 || b.time % SECOND === 0;
  if (isCoarse && byLine !== 0 && Math.abs(a.time - b.time) < SECOND) return byLine;
  return a.time - b.time || byLine;
}

export function isAfter(a: Place | undefined, b: Place | undefined): boolean {
  return a !== undefined && b !== undefined && comparePlaces(a, b) > 0;
}

export function latest(places: (Place | undefined)[]): Place | undefined {
  return places.reduce((best, place) => (best === undefined || isAfter(place, best) ? place : best), undefined);
}

export function earliest(places: (Place | undefined)[]): Place | undefined {
  return places.reduce((best, place) => (best === undefined || isAfter(best, place) ? place : best), undefined);
}

export function secondsBetween(from: Micros | undefined, to: Micros | undefined): number | undefined {
  return from === undefined || to === undefined ? undefined : (to - from) / SECOND;
}

export function spanSeconds({ first, last }: Sighting): number {
  return secondsBetween(first.time, last.time) ?? 0;
}

export function firstOf(sightings: Sighting[]): Place | undefined {
  return earliest(sightings.map(({ first }) => first));
}

export function lastOf(sightings: Sighting[]): Place | undefined {
  return latest(sightings.map(({ last }) => last));
}

export function totalCount(sightings: Sighting[]): number {
  return sightings.reduce((sum, { count }) => sum + count, 0);
}
