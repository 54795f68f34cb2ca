import { findBuiltIn } from "../../kube/kinds.js";
import type { DumpSummary, GoroutineSummary, Role } from "../../model/dump.js";
import { type DumpedGoroutine, describeFrame, type Frame, isOwnFrame, shortName } from "./goroutine.js";
import { rolesOf } from "./roles.js";

const SAMPLES_PER_ROLE = 8;
// The smallest real program has its main goroutine, the one that dumps, and one more.
const FEWEST_GOROUTINES = 3;

const INFORMER_ROLES = new Set<Role>(["factory-informer", "manager-informer", "hand-informer"]);
const REFLECTOR_ROLES = new Set<Role>(["listing", "streaming", "watching", "retrying"]);

/** Folds goroutines one at a time, so that a dump of any size takes the same memory. */
export class Summariser {
  private readonly summary: DumpSummary = {
    goroutines: 0,
    informers: 0,
    reflectors: 0,
    whole: false,
    ageMinutes: 0,
    roles: {},
  };
  private hasMain = false;
  private allRunning = true;

  add(goroutine: DumpedGoroutine): void {
    const { summary } = this;
    summary.goroutines += goroutine.count;
    summary.ageMinutes = Math.max(summary.ageMinutes, goroutine.minutes);
    this.hasMain ||= goroutine.id === 1;
    this.allRunning &&= goroutine.state === "running";
    for (const role of rolesOf(goroutine)) {
      if (INFORMER_ROLES.has(role)) summary.informers += goroutine.count;
      if (REFLECTOR_ROLES.has(role)) summary.reflectors += goroutine.count;
      summary.roles[role] ??= { count: 0, samples: [] };
      const entry = summary.roles[role];
      entry.count += goroutine.count;
      if (entry.samples.length < SAMPLES_PER_ROLE) entry.samples.push(describeGoroutine(goroutine, role));
    }
  }

  /** Undefined where it was only the stack of the goroutine that printed it, as from a logger or a panic. */
  finish(cut: boolean, declaredTotal: number | undefined): DumpSummary | undefined {
    const { summary } = this;
    if (this.allRunning) return undefined;
    const hasAll = declaredTotal === undefined ? this.hasMain : summary.goroutines >= declaredTotal;
    // Each informer starts a reflector, which is printed after it.
    const addsUp = summary.reflectors >= summary.informers;
    return { ...summary, whole: !cut && hasAll && addsUp && summary.goroutines >= FEWEST_GOROUTINES };
  }
}

const ASLEEP = /^(?:chan |select|sleep|semacquire|sync\.)/;
const SLEEPING_PRIMITIVE = /^(?:runtime|sync|time|internal\/sync|internal\/runtime)[./]|\/util\/wait\./;
/** These libraries run informers of their own, and wait for them. */
const RUNS_OWN_INFORMERS = /k8s\.io\/(?:apiserver|client-go)[@/]/;
const LIBRARY_LANDMARK = /client-go\/tools\/|controller-runtime\//;

/** A module that the program depends on lies in the module cache, under its version, or is vendored. */
const OF_A_DEPENDENCY = /@v\d|(?:^|\/)vendor\//;

export function describeGoroutine(
  { id, state, minutes, frames, creator }: DumpedGoroutine,
  role: Role,
): GoroutineSummary {
  // A worker most often hangs in some client library, and the fix goes where the program calls that.
  const isOfProgram = (frame: Frame): boolean => isOwnFrame(frame) && !OF_A_DEPENDENCY.test(frame.location ?? "");
  const own =
    (role === "busy-worker" ? frames.find(isOfProgram) : undefined) ??
    frames.find(isOwnFrame) ??
    (role === "hand-informer" ? creator : undefined);
  const entry = frames.findLast(isOwnFrame);
  const shown = own ?? frames.find((frame) => LIBRARY_LANDMARK.test(frame.name)) ?? frames[0];
  const innermost = frames.find((frame) => !SLEEPING_PRIMITIVE.test(frame.name));
  const waited = minutes > 0 ? `, ${minutes} minutes` : "";
  const header = id === undefined ? "" : `goroutine ${id} [${state}${waited}]: `;
  return {
    id,
    minutes,
    parked: (state === undefined || ASLEEP.test(state)) && innermost === own,
    function: own && shortName(own),
    entry: entry && shortName(entry),
    inLibrary: own !== undefined && RUNS_OWN_INFORMERS.test(own.location ?? ""),
    location: own?.location,
    kind: kindOf(frames),
    line: shown?.line ?? 0,
    text: shown ? header + describeFrame(shown) : header,
  };
}

function kindOf(frames: Frame[]): string | undefined {
  for (const frame of frames) {
    const name = /\.New(?:Filtered|Typed)?([A-Z]\w{0,100}?)Informer(?:WithOptions)?\.func/.exec(frame.name)?.[1];
    if (name !== undefined) return findBuiltIn(name)?.kind ?? name;
  }
  return undefined;
}
