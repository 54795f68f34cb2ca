import type { Cause, Failure } from "../../model/facts.js";
import { distinct } from "../../util/known.js";
import { firstOf, lastOf, secondsBetween, totalCount } from "../sighting.js";
import { LONG_WAIT_SECONDS } from "./patience.js";
import type { RunProgress, TrackedFailure } from "./types.js";

/** These are about the connection, so any later answer from the server ends them. */
export const OF_THE_CONNECTION: ReadonlySet<Cause> = new Set(["unreachable", "tls", "unauthorized"]);

/**
 * A program that manages other clusters logs their errors in the same words as its own, so only the host tells them
 * apart. Its own server is one that its informers or its lease name, or one without which it stalls or dies.
 */
export function byServer(failures: TrackedFailure[], run: RunProgress): TrackedFailure[] {
  const isAside = ({ during, fatal }: TrackedFailure): boolean =>
    !fatal && (during === "request" || during === "discovery" || during === "reconcile");
  const own = distinct(failures.map((it) => (isAside(it) ? undefined : it.failure.host)));
  const needsAny = own.length === 0 && !run.completion && (run.stalls.length > 0 || run.death !== undefined);
  const isOwn = ({ host, ownServer }: Failure): boolean =>
    ownServer ?? (host !== undefined && (needsAny || own.includes(host)));
  const ownAsides = failures.filter((it) => isAside(it) && isOwn(it.failure));
  const outages = [
    ...ownAsides.filter(({ failure }) => OF_THE_CONNECTION.has(failure.cause)),
    ...unanswered(ownAsides),
  ];
  const repeats = totalCount(outages.map(({ seen }) => seen)) > 1;
  return failures.map((it) => {
    // Wherever it arose, it is the connection's failure and no longer the reconcile's.
    if (repeats && outages.includes(it))
      return { ...it, during: it.during === "reconcile" ? "request" : it.during, isOutage: true };
    // A conversion webhook's host is one that the API server dialled.
    const isDialled = it.failure.host !== undefined && it.failure.cause !== "conversion-webhook";
    return isAside(it) && isDialled && !isOwn(it.failure) ? { ...it, isOfOtherServer: true } : it;
  });
}

/** A busy server misses a deadline now and then, so these are an outage only when they are many, and close together. */
function unanswered(failures: TrackedFailure[]): TrackedFailure[] {
  const late = failures.filter(({ during, failure }) => during === "request" && failure.cause === "deadline");
  const sightings = late.map(({ seen }) => seen);
  const [count, span] = [totalCount(sightings), secondsBetween(firstOf(sightings)?.time, lastOf(sightings)?.time) ?? 0];
  return count > 2 && span >= LONG_WAIT_SECONDS && span <= count * LONG_WAIT_SECONDS ? late : [];
}
