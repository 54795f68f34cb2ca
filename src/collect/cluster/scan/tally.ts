import { hasStatus } from "../../../kube/api-error.js";
import type { Observation } from "../../../model/evidence.js";
import { describeError } from "../../../util/errors.js";
import { counted, joined, listed, someOf } from "../../../util/words.js";
import { hasStarted, looksLikeController, nameOf, namespaceOf, workloadOf } from "../pods.js";
import { type Examination, needsInspection } from "./examiner.js";
import type { Reach } from "./lists.js";

const UNREAD_NAMED = 5;
const QUIET_NAMED = 20;

/** Counts what a scan saw and missed, to say it in a few lines however large the cluster is. */
export class Tally {
  rows = 0;
  private wantsInspection = false;
  /** Workloads of which a log was read, and those that were looked at to the end. */
  read = 0;
  finished = 0;
  readonly unread: { pod: string; why: string }[] = [];
  private readonly quiet: string[] = [];

  add({ samples, row }: Examination, wasCutShort: boolean): void {
    if (row) this.rows++;
    if (row && needsInspection(row)) this.wantsInspection = true;
    if (samples.some(({ pod, failure }) => !failure && hasStarted(pod))) this.read++;
    // What ended the scan is told once, not for each log.
    if (wasCutShort) return;
    this.finished++;
    for (const { pod, failure } of samples) {
      if (failure) this.unread.push({ pod: `${namespaceOf(pod)}/${nameOf(pod)}`, why: failure });
    }
    const suspect = row ? undefined : samples.find(looksLikeController);
    if (suspect) this.quiet.push(`${namespaceOf(suspect.pod)}/${workloadOf(suspect.pod)}`);
  }

  logGaps(): Observation[] {
    const unread = this.unread.toSorted((a, b) => a.pod.localeCompare(b.pod));
    const named = unread.slice(0, UNREAD_NAMED).map(({ pod, why }) => gap(`the log of ${pod}`, why));
    const next = unread[UNREAD_NAMED];
    if (!next) return named;
    return [
      ...named,
      gap(`the logs of ${unread.length - UNREAD_NAMED} more containers`, `for ${next.pod}, ${next.why}`),
    ];
  }

  remarks(
    workloads: number,
    { namespace, selector }: { namespace?: string; selector?: string },
    hasInspected: boolean,
  ): Observation[] {
    const scope = `${namespace ? `namespace ${namespace}` : "the cluster"}${selector ? ` with ${selector}` : ""}`;
    const among = `${counted(workloads, "workload")} in ${scope}`;
    const others = "a Lease, a binding to watch, a well-known program or informers in its log";
    const found = joined(
      [
        workloads === 0 && `No pod is running in ${scope}.`,
        workloads > 0 && `Looked at ${among} for ${others}, and found ${this.rows || "none"}.`,
        this.rows < workloads && "A controller with none of these is not found; attach to it by name.",
        this.wantsInspection &&
          !hasInspected &&
          "--inspect reads a Go program's memory from an ephemeral container, which stays listed in the pod. scan --inspect=node reads all that are not judged, from a short-lived pod on each node.",
        this.rows === 0 && namespace !== undefined && "-A scans every namespace.",
      ],
      " ",
    );
    const quiet = `Quiet, but by name or flags perhaps controllers: ${someOf(this.quiet.toSorted(), QUIET_NAMED)}.`;
    return [found, ...(this.quiet.length > 0 ? [quiet] : [])].map((text) => ({ type: "remark", text }));
  }
}

/** One gap for each thing that could not be looked for, however many lists it takes. */
export function listGaps(reaches: Record<string, Reach[]>): Observation[] {
  return Object.entries(reaches).flatMap(([what, lists]) => {
    const short = lists.filter(({ error }) => error !== undefined);
    const broken = short.find(({ error }) => !hasStatus(error, 403));
    if (broken) return gap(what, `the list of ${broken.resource} failed: ${describeError(broken.error)}`);
    if (short.length === 0) return [];
    const names = short.map(({ resource, only }) => (only ? `${resource} outside ${only}` : resource));
    const rights = short.map(({ resource }) => resource);
    // These rights are optional, whereas a list that breaks was asked for and not got.
    return {
      ...gap(what, `you may not list ${listed(names, 4)}`, `Ask for list on ${listed(rights, 4)}.`),
      harmless: true,
    };
  });
}

export function pageGaps(refused: ReadonlyMap<string, string>): Observation[] {
  const [why] = refused.values();
  const what = `the metrics and goroutines of those in doubt, in ${someOf([...refused.keys()].sort(), 3)}`;
  // The rows that these pages would have settled are still shown as not judged.
  return why === undefined
    ? []
    : [{ ...gap(what, why, "Ask for get and create on pods/portforward."), harmless: true }];
}

export function gap(what: string, why: string, remedy?: string): Extract<Observation, { type: "gap" }> {
  return { type: "gap", what, why, remedy };
}
