/** Joins what a snapshot of the process's memory shows to what the other evidence does. */

import type { Statement, Target } from "../../model/facts.js";
import type { InspectedInformer } from "../../model/memory.js";
import { mergeKnown, preferring } from "../../util/known.js";
import type { Sightings } from "../fold/sightings.js";
import { comparePlaces, isAfter, type Place, type Sighting } from "../sighting.js";
import { countInDump } from "./dumps.js";
import type { InformerIndex } from "./informers.js";
import { canBeSame, isNamed, isSameKind } from "./targets.js";
import type { Controller, Informer, Look, RunBasis, RunParts } from "./types.js";

export function looksIn(seen: Sightings): Pick<RunBasis, "looks" | "snapshot" | "process"> {
  const inOrder = <S extends Statement>(sightings: Sighting<S>[]): (S & { place: Place })[] =>
    sightings
      .map(({ statement, last }) => ({ ...statement, place: last }))
      .sort((a, b) => comparePlaces(a.place, b.place));
  const looks = inOrder(seen.all("snapshot"));
  return { looks, snapshot: looks.at(-1), process: inOrder(seen.all("process-state")).at(-1) };
}

/** A snapshot shows that something has happened, but not when. */
export function placeInSnapshot({ place }: Look, text: string): Place {
  return { source: place.source, line: place.line, kind: place.kind, text };
}

/** Only those that have run join the run's informers. */
export function joinInformers(index: InformerIndex, { snapshot, shows }: RunBasis): void {
  if (!snapshot) return;
  const unmatched = new Set(index.inStartOrder());
  const inState = (...states: string[]): InspectedInformer[] =>
    snapshot.informers.filter(({ state }) => states.includes(state));
  // One with selectors has the fewest matches. A stopped one may be garbage that another has replaced, and gets what is left.
  const running = inState("synced", "syncing", "started").sort((a, b) => selectorsOf(b) - selectorsOf(a));
  for (const inspected of [...running, ...inState("stopped")]) {
    const match = bestMatch(inspected, [...unmatched]);
    // The wire has shown it already, under the name that the snapshot lacks.
    if (!match && !isNamed(inspected.target) && shows.has("every-request")) continue;
    const place = placeInSnapshot(snapshot, inspected.text);
    const informer = match ?? index.add(inspected.target, place);
    unmatched.delete(informer);
    informer.inspected = inspected;
    informer.target = mergeKnown<Target>(inspected.target, informer.target);
    if (inspected.state === "synced") informer.synced ??= place;
    if (inspected.state === "stopped" && !match) informer.stopped = place;
  }
}

function selectorsOf({ target }: InspectedInformer): number {
  return Number(Boolean(target.labelSelector)) + Number(Boolean(target.fieldSelector));
}

/** Of several informers with one Kind and scope it is the one in the same state, and then of the same size. */
function bestMatch({ target, state, items, scope }: InspectedInformer, informers: Informer[]): Informer | undefined {
  const alike = informers.filter((it) => canBeSame(it.target, target) && !isWider(it));
  const preferences = [
    ({ stopped, synced }: Informer): boolean => state === (stopped ? "stopped" : synced ? "synced" : "syncing"),
    ({ objects }: Informer): boolean => objects === items,
  ];
  // A log names an informer of metadata or of unstructured objects by that Go type alone.
  const byType = informers.find((it) => !isNamed(it.target) && it.target.goType === target.goType);
  return preferences.reduce((left, test) => preferring(left, test), alike)[0] ?? byType;

  /** On the wire, a selector that is absent is none. */
  function isWider({ firstRequest, target: sent }: Informer): boolean {
    return (
      firstRequest !== undefined &&
      Boolean((scope?.labelSelector && !sent.labelSelector) || (scope?.fieldSelector && !sent.fieldSelector))
    );
  }
}

/** Adds the controllers that nothing else names, and moves on those that the snapshot shows to be further along. */
export function joinControllers(known: Controller[], run: RunBasis): Controller[] {
  const { snapshot } = run;
  if (!snapshot) return known;
  const controllers = [...known];
  // One that has not started may not have been asked to, as in a standby.
  const someWait = countInDump(run, "controller-waiter", "source-waiter", "source-starting") > 0;
  for (const { name, started } of snapshot.controllers) {
    const place = placeInSnapshot(snapshot, `controller ${name}: ${started ? "started" : "not started"}`);
    const controller = known.find((it) => it.name === name) ?? { name, state: "unknown", sources: [], timeouts: [] };
    if (!known.includes(controller)) controllers.push(controller);
    if (started && (controller.state === "unknown" || controller.state === "waiting")) {
      Object.assign(controller, { state: "running", working: place });
    } else if (someWait && controller.state === "unknown") {
      Object.assign(controller, { state: "waiting", began: place });
    }
  }
  return controllers;
}

/** The informers that the snapshot shows as only requested, and that were not seen to start after it. */
export function requestedInformers({ snapshot, informers }: RunParts): InspectedInformer[] {
  const hasStartedSince = ({ target }: InspectedInformer): boolean =>
    informers.some((it) => isSameKind(it.target, target) && isAfter(it.started, snapshot?.place));
  return snapshot?.informers.filter((it) => it.state === "requested" && !hasStartedSince(it)) ?? [];
}
