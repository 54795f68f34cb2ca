import type { Micros } from "../../model/evidence.js";
import { groupBy } from "../../util/group.js";
import { distinct } from "../../util/known.js";
import { SECOND } from "../../util/time.js";
import type { Sightings } from "../fold/sightings.js";
import {
  comparePlaces,
  earliest,
  isAfter,
  lastOf,
  latest,
  type Place,
  type Seen,
  secondsBetween,
  totalCount,
} from "../sighting.js";
import type { Controller, RunBasis, Waiter } from "./types.js";

interface Surroundings {
  /** Signs that the program is past its waits, for those whose end it may not log. */
  progress: Place[];
  /** When some context was canceled. */
  cancellations: (Micros | undefined)[];
}

export function buildWaiters(seen: Sightings, run: RunBasis, controllers: Controller[]): Waiter[] {
  const sightings = seen.all("wait").sort((a, b) => comparePlaces(a.first, b.first));
  const byWaiter = groupBy(sightings, ({ statement }) => `${statement.endIsLogged} ${statement.name}`);
  const reconciles = [...seen.events("controller", "workers", "reconciled"), ...seen.all("reconcile-error")];
  const goingOn = [...seen.events("wait", "ended"), ...seen.all("write"), ...reconciles];
  const progress = distinct([
    ...goingOn.flatMap(({ first, last }) => [first, last]),
    ...controllers.map(({ working }) => working),
  ]);
  const cancellations = seen.events("lifecycle", "canceled").flatMap(({ times, last }) => [...times, last.time]);
  return [...byWaiter.values()].flatMap((own) => waiterOf(own, { progress, cancellations }, run) ?? []);
}

function waiterOf(
  sightings: Seen<"wait">[],
  { progress, cancellations }: Surroundings,
  run: RunBasis,
): Waiter | undefined {
  const [first] = sightings;
  if (!first) return undefined;
  const { name, endIsLogged } = first.statement;
  const of = (event: string): Seen<"wait">[] => sightings.filter(({ statement }) => statement.event === event);
  const pending = of("failed").flatMap(({ statement }) => statement.pending ?? []);
  const reminder = latest(of("began").map(({ statement, last }) => (statement.again ? last : undefined)));
  const waiter = { name, endIsLogged, pending, reminder, began: of("began")[0]?.first };

  const began = lastOf(of("began"));
  const failed = lastOf(of("failed"));
  const since = progress.filter((place) => !isAfter(began, place));
  const ended = endIsLogged ? lastOf(of("ended")) : earliest(since);
  // Other parts of the program work on after one has given up.
  const wentOn = endIsLogged ? ended : latest(progress.filter(({ kind }) => kind !== "traffic"));
  if (failed && !isAfter(wentOn, failed)) {
    const said = of("failed").map(({ statement }) => statement);
    const isReloading =
      !said.some(({ timedOut }) => timedOut) &&
      !run.death &&
      cancellations.some((time) => Math.abs(secondsBetween(time, failed.time) ?? 1) < 1);
    const canceled = said.every((it) => it.canceled) || isReloading || isShuttingDown(failed, run);
    return { ...waiter, state: canceled ? "canceled" : "failed", ended: failed, goesOn: said.every((it) => it.goesOn) };
  }
  // Waiters that log no name can only be counted.
  const outnumbered =
    name === "" && endIsLogged && totalCount(of("began")) > totalCount(of("ended")) + totalCount(of("failed"));
  if (!ended || isAfter(began, ended) || outnumbered)
    return { ...waiter, state: "waiting", began: ended ? began : waiter.began };
  return { ...waiter, state: "done", ended: failed ? wentOn : ended };
}

/** The line that announces a signal can lose the race against the waits that the signal ends. */
function isShuttingDown(failed: Place, { signal, shutdown }: RunBasis): boolean {
  const justBefore = signal?.time !== undefined && failed.time !== undefined && signal.time - failed.time < SECOND;
  return justBefore || isAfter(failed, signal) || isAfter(failed, shutdown);
}
