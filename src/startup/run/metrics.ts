import type { Cause, MetricName } from "../../model/facts.js";
import { groupBy } from "../../util/group.js";
import type { Sightings } from "../fold/sightings.js";
import { type Seen, secondsBetween } from "../sighting.js";
import { allWatch } from "./completion.js";
import { countInDump } from "./dumps.js";
import { SILENCE_SECONDS } from "./patience.js";
import type { CountedFailure, Metric, RunBasis, TrackedFailure } from "./types.js";

/** A 404 or a 429 is an answer that healthy programs get too. */
const COUNTED_CAUSES = new Set<Cause | undefined>(["unreachable", "unauthorized", "forbidden"]);

/** Each metric as the last page has it, its series added up, such as the responses of one status from several hosts. */
export function buildMetrics(seen: Sightings): Metric[] {
  const pages = [...groupBy(seen.all("metric"), ({ last }) => last.source).values()];
  const byMetric = groupBy(seen.all("metric"), ({ statement: { name, of } }) => `${name} ${of}`);
  return [...byMetric.values()].map((samples) => {
    const { statement, last } = samples.at(-1) ?? samples[0];
    const sumOn = (source: string): number =>
      samples.reduce((sum, sample) => sum + (sample.last.source === source ? sample.statement.value : 0), 0);
    const age = ([first]: Seen<"metric">[]): number | undefined => secondsBetween(first?.last.takenAt, last.takenAt);
    const own = pages.findIndex(([first]) => first.last.source === last.source);
    const earlier = pages.slice(0, own).filter((page) => page.some((it) => it.statement.name === statement.name));
    // A reflector retries within a minute, so what has not grown for longer than that is over.
    const baseline = earlier.findLast((page) => (age(page) ?? 0) >= SILENCE_SECONDS.blip) ?? earlier[0];
    const value = sumOn(last.source);
    const growth = baseline && value - sumOn(baseline[0].last.source);
    return {
      name: statement.name,
      of: statement.of,
      cause: statement.cause,
      value,
      growth,
      watchedSeconds: baseline && age(baseline),
      place: last,
    };
  });
}

export function metricsNamed({ metrics }: RunBasis, name: MetricName): Metric[] {
  return metrics.filter((metric) => metric.name === name);
}

export function countedFailures(run: RunBasis, failures: TrackedFailure[]): CountedFailure[] {
  const isOver = ({ value, growth, watchedSeconds = 0 }: Metric): boolean =>
    value === 0 || (growth === 0 && watchedSeconds >= SILENCE_SECONDS.blip) || allWatch(run);
  return metricsNamed(run, "responses")
    .filter((metric) => COUNTED_CAUSES.has(metric.cause) && !isOver(metric))
    .sort((a, b) => (b.growth ?? 0) - (a.growth ?? 0) || b.value - a.value)
    .flatMap((metric) => {
      const { cause } = metric;
      const isGrowing = (metric.growth ?? 0) > 0;
      // The log dates what the counter cannot.
      const logged = failures.filter(({ failure }) => failure.cause === cause);
      const isPast = !isGrowing && logged.length > 0 && logged.every(({ status }) => status === "recovered");
      return cause && (!isPast || countInDump(run, "retrying") > 0) ? { cause, metric, isGrowing } : [];
    });
}
