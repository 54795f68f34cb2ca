import type { ProcessEvidence } from "../fold/processes.js";
import { assembleRuns } from "../fold/runs.js";
import type { Sightings } from "../fold/sightings.js";
import { firstOf, isAfter, type Seen } from "../sighting.js";
import { cacheUsesIn } from "./cache-uses.js";
import { type Collected, circumstancesOf, nowOf, observedOf } from "./circumstances.js";
import { withProgress } from "./completion.js";
import { buildControllers } from "./controllers.js";
import { deathOf } from "./death.js";
import { doubtAbout } from "./doubt.js";
import { trackFailures } from "./failures.js";
import { InformerIndex } from "./informers.js";
import { joinControllers, joinInformers, looksIn } from "./inspected.js";
import { electionsIn } from "./lease.js";
import { buildMetrics } from "./metrics.js";
import { byServer } from "./own-server.js";
import { identifyProgram } from "./program.js";
import { withStatus } from "./recovery.js";
import type { Run } from "./run.js";
import { currentSigns } from "./signs.js";
import type { Dump, ObservationOf, RunBasis, Visible } from "./types.js";
import { buildWaiters } from "./waiters.js";

/** The runs of one process as the evidence so far shows them, oldest first. */
export function buildRuns(evidence: ProcessEvidence): Run[] {
  const generations = observedOf(evidence, "container").flatMap(({ origin }) => origin.generation ?? []);
  const runs = assembleRuns(evidence.inputs, generations, nowOf(evidence));
  return runs.map((run) => buildRun(run.sightings, basisOf(run.sightings, circumstancesOf(evidence, run, runs))));
}

function basisOf(seen: Sightings, { coverage, ...circumstances }: Collected): RunBasis {
  const versionOf = (library: string): string | undefined =>
    seen.all("version").find(({ statement }) => statement.library === library)?.statement.version;
  const dumps = seen
    .all("dump")
    .slice(-2)
    .map(({ statement, first }) => ({ summary: statement.summary, place: first }));
  const shows = visibilityOf(seen, coverage, dumps);
  const { container, now } = circumstances;
  const watchedUntil = shows.has("silence") && seen.dated ? (container?.facts.finishedAt ?? now) : undefined;
  const shutdown = firstOf(seen.events("lifecycle", "shutdown"));
  return {
    ...circumstances,
    shows,
    start: seen.start,
    end: shutdown?.time ?? (seen.end === undefined ? undefined : Math.max(seen.end, watchedUntil ?? 0)),
    lastSeen: seen.end,
    dated: seen.dated,
    managerStart: firstOf(seen.all("manager")),
    signal: firstOf(seen.events("lifecycle", "signal")),
    shutdown,
    dumps,
    ...looksIn(seen),
    metrics: buildMetrics(seen),
    servers: seen.all("server"),
    checks: currentChecks(seen),
    unsynced: seen.all("informer-unsynced"),
    versions: { clientGo: versionOf("client-go"), controllerRuntime: versionOf("controller-runtime") },
    program: identifyProgram(seen, circumstances.program),
  };
}

function buildRun(seen: Sightings, living: RunBasis): Run {
  const basis = { ...living, death: deathOf(seen, living) };
  const index = new InformerIndex(seen, basis);
  const controllers = joinControllers(buildControllers(seen, basis, index), basis);
  const failures = trackFailures(seen, basis, index, controllers);
  joinInformers(index, basis);
  const progress = withProgress({
    ...basis,
    informers: index.inStartOrder(),
    controllers,
    waiters: buildWaiters(seen, basis, controllers),
    ...electionsIn(seen, basis),
  });
  const judged = withStatus(byServer(failures, progress), seen, progress);
  const run = {
    ...progress,
    failures: judged,
    signs: currentSigns(seen, progress, judged),
    requests: seen.all("request"),
    cacheUses: cacheUsesIn(seen),
  };
  return { ...run, doubt: doubtAbout(run) };
}

/** The health checks as they last answered, without the reasons for a failure that has since passed. */
function currentChecks(seen: Sightings): Seen<"health">[] {
  const checks = seen.all("health");
  const passed = checks.filter(({ statement }) => statement.ok);
  const hasPassedSince = ({ statement, last }: Seen<"health">): boolean =>
    passed.some((pass) => pass.statement.check === statement.check && !isAfter(last, pass.last));
  return checks.filter((check) => check.statement.ok || !hasPassedSince(check));
}

function visibilityOf(seen: Sightings, coverage: ObservationOf<"coverage">[], dumps: Dump[]): Set<Visible> {
  const covers = (of: "log" | "traffic"): boolean => coverage.findLast((entry) => entry.of === of)?.fromStart === true;
  const starts = seen.events("informer", "started").filter(({ first }) => first.kind !== "metrics");
  const tests: [Visible, boolean][] = [
    ["silence", coverage.length > 0],
    ["first-line", covers("log")],
    ["every-request", covers("traffic")],
    // In a paste, a single start may be a late informer's.
    ["every-start", starts.length > (covers("traffic") || covers("log") ? 0 : 1)],
    ["every-goroutine", dumps.at(-1)?.summary.whole === true],
  ];
  return new Set(tests.flatMap(([visible, holds]) => (holds ? visible : [])));
}
