/** What a process that was killed for memory would have cached, ranked by what the cluster has of each. */

import type { Check, CheckOf, CheckResults } from "../../model/evidence.js";
import type { Evidence } from "../../model/report.js";
import type { Target } from "../../model/target.js";
import {
  answerTo,
  completeTarget,
  findBuiltIn,
  isNamed,
  isSameKind,
  isSecrets,
  kindOf,
  type Run,
} from "../../startup/index.js";
import { mergeKnown } from "../../util/known.js";
import { byteSize, counted, joined } from "../../util/words.js";
import { qualified } from "./phrases.js";
import { quoteAnswer } from "./quotes.js";

type Stored = CheckResults["storage"]["resources"][number];

const STORAGE: CheckOf<"storage"> = { type: "storage" };
/** Its rights are asked about these, and about the largest in the server's metrics, which may be refused or out of date. */
const OFTEN_LARGE = ["pods", "configmaps", "replicasets", "events", "nodes", "endpointslices", "services", "jobs"];
const MOST_REVIEWS = 12;
const MOST_RANKED = 5;

function heaviestFirst(a: Partial<Stored>, b: Partial<Stored>): number {
  return (a.bytes !== undefined && b.bytes !== undefined ? b.bytes - a.bytes : 0) || (b.count ?? 0) - (a.count ?? 0);
}

function loggedTargets({ informers }: Run): Target[] {
  const named = informers.map(({ target }) => target).filter(isNamed);
  return named.map((target) =>
    completeTarget({ ...findBuiltIn(kindOf(target), target.group), ...mergeKnown<Target>(target) }),
  );
}

function reviews(run: Run): CheckOf<"access">[] {
  const stored = answerTo(run, STORAGE)?.resources.toSorted(heaviestFirst).slice(0, MOST_REVIEWS);
  const usual = OFTEN_LARGE.flatMap((name) => findBuiltIn(name) ?? []);
  const resources = [...usual, ...(stored ?? []).filter((it) => !usual.some((other) => isSameKind(it, other)))];
  return resources.map(({ group, resource }) => ({ type: "access", verb: "watch", group, resource, namespace: "" }));
}

/** Its log names them, or else its rights hint at them. */
function watchedBy(run: Run): Target[] {
  const logged = loggedTargets(run);
  return logged.length > 0 ? logged : reviews(run).filter((review) => answerTo(run, review)?.allowed);
}

function countCheck(target: Target): CheckOf<"object-count"> | undefined {
  const { kind, resource, group, namespace = "" } = target;
  return isSecrets(target) ? undefined : { type: "object-count", kind, resource, group, namespace };
}

export function rankingChecks(run: Run): (Check | undefined)[] {
  return [STORAGE, ...(loggedTargets(run).length > 0 ? [] : reviews(run)), ...watchedBy(run).map(countCheck)];
}

/** Undefined where the cluster gave no counts. */
export function ranking(run: Run): { detail: string; evidence: Evidence[] } | undefined {
  const stored = answerTo(run, STORAGE)?.resources ?? [];
  const ranked = watchedBy(run)
    .map((target) => {
      const inMetrics = stored.find((it) => isSameKind(it, target));
      const count = answerTo(run, countCheck(target))?.count ?? inMetrics?.count;
      const bytes = inMetrics?.bytes && count !== undefined ? (inMetrics.bytes * count) / inMetrics.count : undefined;
      return { name: qualified(inMetrics ?? target) ?? kindOf(target), count, bytes };
    })
    .filter(({ count }) => count)
    .sort(heaviestFirst)
    .slice(0, MOST_RANKED)
    .map(({ name, count = 0, bytes }) =>
      joined([counted(count, name, name), bytes !== undefined && `(${byteSize(bytes)} stored)`], " "),
    );
  if (ranked.length === 0) return undefined;
  const what = loggedTargets(run).length > 0 ? "its log shows that it watches" : "its account may watch cluster-wide";
  return {
    detail: `Of what ${what}, the cluster has ${ranked.join(", ")}. A selector would make a cache smaller than that.`,
    evidence: [quoteAnswer(ranked.join(", "))],
  };
}
