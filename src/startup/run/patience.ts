import { SECOND } from "../../util/time.js";
import type { Sightings } from "../fold/sightings.js";
import { isAfter, lastOf, type Place, type Sighting, secondsBetween, spanSeconds } from "../sighting.js";
import type { RunBasis, RunProgress } from "./types.js";

/** How long things take, in seconds: when a wait has gone on too long, and after how much silence a thing is over. */

/** A healthy sync of a large cluster can take most of a minute. */
export const LONG_WAIT_SECONDS = 60;
/** controller-runtime gives up by itself after two minutes. */
export const OVERDUE_SECONDS = 130;

export const SILENCE_SECONDS = {
  /** A reflector retries within 60 s, and a request can take as long again to fail. */
  usual: 180,
  /** After a good start, an error that may well be transient is over once one retry is missed. */
  blip: 70,
  /** The elector retries every few seconds; a source, and the warning about a missing bookmark, every ten. */
  quickRetry: 45,
  /** A leader that cannot renew its lease gives it up within ten seconds or so. */
  renewal: 30,
  /** A work queue retries a failed item within 1000 s. */
  reconcile: 1100,
};

export function secondsSince({ end }: RunBasis, place: Place | undefined): number {
  return secondsBetween(place?.time, end) ?? 0;
}

/** Whether what a reconcile met is still being retried, and is more than part of a shutdown. */
export function isStillRetried(run: RunBasis, seen: Sighting): boolean {
  return secondsSince(run, seen.last) <= SILENCE_SECONDS.reconcile && !isAfter(seen.first, run.signal ?? run.shutdown);
}

const PERSISTENT = { times: 3, seconds: 10, linesFromEnd: 30 };

/** Whether an error has come often enough, for long enough, and may well come again after the evidence ends. */
export function persists(error: Sighting, run: RunProgress, seen: Sightings): boolean {
  const { count, first, last, longestGap = 0 } = error;
  if (count < PERSISTENT.times || isAfter(run.settled, last) || isAfter(first, run.signal ?? run.shutdown))
    return false;
  if (last.time === undefined) {
    const end = lastOf(seen.everything.filter((it) => it.last.source === last.source));
    return (end?.line ?? 0) - last.line <= PERSISTENT.linesFromEnd;
  }
  // A back-off doubles, up to a work queue's limit. Only an error that has come many times may have a longer rhythm.
  const gap = longestGap / SECOND;
  const nextIsDue = count > 2 * PERSISTENT.times ? 2 * gap : Math.min(2 * gap, SILENCE_SECONDS.reconcile);
  return spanSeconds(error) >= PERSISTENT.seconds && secondsSince(run, last) <= nextIsDue + 2;
}
