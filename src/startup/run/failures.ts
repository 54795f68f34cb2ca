import { findBuiltIn, isBuiltInGroup } from "../../kube/kinds.js";
import type { Failure, Target } from "../../model/facts.js";
import { distinct, mergeKnown } from "../../util/known.js";
import type { Sightings } from "../fold/sightings.js";
import { type Seen, type Sighting, secondsBetween, spanSeconds } from "../sighting.js";
import { completeDenial, isApiServiceDown } from "./access.js";
import type { InformerIndex } from "./informers.js";
import { libraryOf } from "./program.js";
import { completeTarget, isSameKind } from "./targets.js";
import type { Controller, Informer, RunBasis, TrackedFailure } from "./types.js";

/** A source tries again every ten seconds. */
const RETRY_SECONDS = 15;

/** Every error that is more than routine, each taken as lasting until `recovery` has looked at it. */
export function trackFailures(
  sightings: Sightings,
  run: RunBasis,
  informers: InformerIndex,
  controllers: Controller[],
): TrackedFailure[] {
  const tracked = (
    during: TrackedFailure["during"],
    seen: Sighting,
    raw: Failure,
    more: Partial<Pick<TrackedFailure, "target" | "informer" | "fatal" | "controller">>,
  ): TrackedFailure => {
    const target = completeTarget(mergeKnown<Target>(more.informer?.target, more.target ?? raw.target));
    const denial = raw.denial && completeDenial(raw.denial, target, run);
    const failure = { ...raw, denial, cause: isAggregatorFailure(during, raw, target) ? "unavailable" : raw.cause };
    return { ...more, during, failure, target, seen, fatal: more.fatal ?? false, status: "lasting" };
  };
  const failures = [
    ...sightings
      .all("informer-error")
      .filter(({ statement }) => matters(statement.failure))
      .map((seen) => {
        const { phase, failure, target, instance } = seen.statement;
        const informer = informers.find(target, seen.first, instance) ?? soleUserOf(target, failure, controllers);
        return tracked(phase, seen, failure, { target, informer });
      }),
    ...silentRelists(sightings, run).map(({ seen, failure }) => {
      const { target } = seen.statement;
      return tracked("list", seen, failure, { target, informer: informers.find(target, seen.first) });
    }),
    ...sightings.all("lease").flatMap((seen) => {
      const { failure } = seen.statement;
      // An elector tries every few seconds, so it got over any error that a long silence follows.
      const isLone = seen.sinceSilence === 1;
      const latest = isLone ? { ...seen, first: seen.last, count: 1, times: [] } : seen;
      return failure && matters(failure) ? tracked("lease", latest, failure, {}) : [];
    }),
    ...[...sightings.all("discovery-error"), ...sightings.all("api-error")]
      .filter(({ statement }) => matters(statement.failure))
      .map((seen) => {
        const { type, failure, fatal } = seen.statement;
        return tracked(type === "api-error" ? "request" : "discovery", seen, failure, { fatal });
      }),
    ...sightings
      .all("reconcile-error")
      .filter(({ statement }) => matters(statement.failure))
      .map((seen) => tracked("reconcile", seen, seen.statement.failure, { controller: seen.statement.controller })),
  ];
  // A trace, or a client's own warning, repeats an informer's error without its type.
  const explained = new Set(failures.filter(({ informer }) => informer).map(({ failure }) => failure.cause));
  const down = failures.filter(
    ({ failure, target }) => failure.cause === "unavailable" && !isBuiltInGroup(target.group ?? ""),
  );
  return withoutEchoesOfTheWire(failures)
    .map((it) => (it.informer ? { ...it, target: mergeKnown<Target>(it.informer.target, it.target) } : it))
    .filter(
      ({ during, informer, failure }) => informer || !/^(?:list|watch)$/.test(during) || !explained.has(failure.cause),
    )
    .map((it) => (isDown(it, down, run) ? { ...it, failure: { ...it.failure, cause: "unavailable" } } : it));
}

/** A failure that both the wire and the log show is one failure. The wire has every try, so it is the one that stays. */
function withoutEchoesOfTheWire(failures: TrackedFailure[]): TrackedFailure[] {
  const onTheWire = failures.filter(({ seen }) => seen.last.kind === "traffic");
  const isEcho = ({ seen, informer, during, failure }: TrackedFailure): boolean =>
    seen.last.kind === "log" &&
    onTheWire.some(
      (it) =>
        (informer ? it.informer === informer : during === "lease" && it.during === during) &&
        it.failure.cause === failure.cause &&
        it.failure.denial?.verb === failure.denial?.verb &&
        it.seen.count >= seen.count,
    );
  return failures.filter((tracked) => !isEcho(tracked));
}

/** New libraries report a dead APIService in the words of a missing CRD. The cluster, or a 503, tells them apart. */
function isDown({ failure, target, seen }: TrackedFailure, down: TrackedFailure[], run: RunBasis): boolean {
  if (failure.cause !== "not-served") return false;
  const isSameOutage = (other: TrackedFailure): boolean =>
    other.target.group === target.group && (secondsBetween(other.seen.last.time, seen.last.time) ?? 0) < RETRY_SECONDS;
  return isApiServiceDown(target, run) || down.some(isSameOutage);
}

/** A missing group is logged without its Kind. Where only one source waits for a custom Kind, that is the one. */
function soleUserOf({ group, version }: Target, { cause }: Failure, controllers: Controller[]): Informer | undefined {
  if (cause !== "not-served" || group === undefined || isBuiltInGroup(group)) return undefined;
  const awaited = controllers.flatMap(({ working, sources }) =>
    working ? [] : sources.map(({ informer }) => informer),
  );
  const [only, ...others] = distinct(awaited).filter(
    ({ target }) => findBuiltIn(target.kind ?? "", target.group) === undefined,
  );
  const fits =
    only?.target.kind !== undefined &&
    (only.target.group ?? group) === group &&
    (version ?? only.target.version) === only.target.version;
  return fits && others.length === 0 ? only : undefined;
}

function matters({ cause }: Failure): boolean {
  return cause !== "routine" && cause !== "canceled";
}

/** However discovery of one added group fails, if the group exists it is the server behind it that is failing. */
function isAggregatorFailure(
  during: TrackedFailure["during"],
  { cause }: Failure,
  { group, kind, resource }: Target,
): boolean {
  const isDiscovery = during === "discovery" || (during === "setup" && kind === undefined && resource === undefined);
  return isDiscovery && group !== undefined && !isBuiltInGroup(group) && ["other", "deadline", "slow"].includes(cause);
}

const FEWEST_LISTS = 4;
/** A healthy informer lists again only when its watch has expired, minutes apart. */
const LONGEST_GAP_SECONDS = 5;
const RELISTS: Failure = { cause: "other", text: "it logs none, but begins its list again every few seconds or less" };

/** Informers that keep beginning anew with no error beside it, as the Java client's do. */
function silentRelists(seen: Sightings, run: RunBasis): { seen: Seen<"informer">; failure: Failure }[] {
  if (libraryOf(run).logsEveryFailure) return [];
  const errors = seen.all("informer-error");
  return seen
    .events("informer", "attempt")
    .filter((it) => it.first.kind === "log" && it.count >= FEWEST_LISTS)
    .filter((it) => spanSeconds(it) >= FEWEST_LISTS / 2 && spanSeconds(it) / (it.count - 1) <= LONGEST_GAP_SECONDS)
    .filter((it) => !errors.some(({ statement }) => isSameKind(statement.target, it.statement.target)))
    .map((it) => ({ seen: it, failure: RELISTS }));
}
