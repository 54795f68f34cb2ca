import type { Evidence, RunReport } from "../model/report.js";
import { quotePlace, quoteSighting } from "../rules/support/quotes.js";
import type { Place, Run } from "../startup/index.js";
import { groupBy } from "../util/group.js";

const MOST_ERRORS = 2;

/** Gives each part of a run's report the lines that show it. The parts stand in the order of the run's own. */
export function withEvidence(report: RunReport, run: Run): RunReport {
  const failures = groupBy(run.failures, ({ informer }) => informer);
  return {
    ...report,
    informers: report.informers.map((told, index) => {
      const informer = run.informers[index];
      const errors = (informer && failures.get(informer)?.slice(0, MOST_ERRORS)) ?? [];
      const places = [informer?.started ?? informer?.firstSeen, informer?.synced];
      return {
        ...told,
        evidence: quotes(
          places,
          errors.map(({ seen }) => quoteSighting(seen)),
        ),
      };
    }),
    controllers: report.controllers.map((told, index) => {
      const { began, workers, working, timeouts = [] } = run.controllers[index] ?? {};
      return { ...told, evidence: quotes([began, workers ?? working, timeouts[0]?.first]) };
    }),
    waiters: report.waiters.map((told, index) => {
      const { began, ended } = run.waiters[index] ?? {};
      return { ...told, evidence: quotes([began, ended]) };
    }),
    lease: report.lease && { ...report.lease, evidence: quotes([run.lease?.since, run.lease?.place]) },
  };
}

function quotes(places: (Place | undefined)[], more: Evidence[] = []): Evidence[] | undefined {
  const all = [...places.flatMap((place) => (place ? quotePlace(place) : [])), ...more];
  const once = [...new Map(all.map((quote) => [`${quote.source}:${quote.line}`, quote])).values()];
  return once.length > 0 ? once : undefined;
}
