import type { Target } from "../model/facts.js";
import { caught, completeTarget, type Run, type Seen } from "../startup/index.js";
import { isCutOff } from "./support/counters.js";
import { lasting } from "./support/failures.js";
import { kindsOf, subjectOf, titled } from "./support/phrases.js";
import { quoteAll, quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

const PATIENCE_SECONDS = 25;

/** The warning names no type, but a source that gave up on its own informer does. */
function suspectsOf(run: Run, warnings: Seen<"bookmark-missing">[]): Target[] {
  const lists = [
    warnings.flatMap(({ statement }) => (statement.target ? completeTarget(statement.target) : [])),
    run.unsynced.map(({ statement }) => statement.target),
    run.informers.some(({ synced }) => synced)
      ? run.informers.filter((it) => it.started && !it.synced).map(({ target }) => target)
      : [],
    run.stalls.length === 1 ? run.stalls.flatMap(({ named }) => named) : [],
  ];
  return lists.find((targets) => targets.length > 0) ?? [];
}

/** https://github.com/kubernetes/client-go/blob/v0.38.0/features/known_features.go */
function howToStopStreaming({ versions, program }: Run): string {
  const minor = Number(versions.clientGo?.split(".")[1]);
  const then = "it then syncs with a plain list";
  if (minor >= 38)
    return "This client-go cannot turn streaming off. Run it against the API server with no proxy between: it then syncs.";
  if (minor < 30) return `Unset ENABLE_CLIENT_GO_WATCH_LIST_ALPHA in the controller's environment: ${then}.`;
  const how = program?.hasFeatureGates
    ? `Start ${program.name} with --feature-gates=WatchListClient=false`
    : "Set KUBE_FEATURE_WatchListClient=false in the controller's environment";
  return `${how}: ${then}.${Number.isNaN(minor) ? " That works up to client-go 0.37." : ""}`;
}

export const watchListStalled: Rule = {
  code: "watch-list-stalled",
  rank: 255,
  explains: ["stall", "slowness"],
  judge(run): Draft | undefined {
    const warnings = run.signs.missingBookmarks;
    const streams = caught(run, "streaming").filter(({ goroutine }) => goroutine.minutes > 0);
    // A connection that is frozen or lost holds up a streaming list too.
    if (warnings.length + streams.length === 0 || isCutOff(run)) return undefined;
    const targets = suspectsOf(run, warnings);
    // A server may take a while to send a first event.
    const hasLasted =
      run.stalls.length + streams.length > 0 ||
      warnings.some(({ count, statement }) => count > 2 || (statement.seconds ?? 0) > PATIENCE_SECONDS);
    return {
      title: titled(kindsOf(targets), "streaming list never ends"),
      severity: hasLasted ? "error" : "warning",
      confidence: hasLasted ? "likely" : "possible",
      subject: subjectOf(targets),
      evidence: [...quoteAll(warnings), ...streams.map(({ place }) => quotePlace(place))],
      detail:
        "The server accepted a streaming list but has not sent the bookmark that ends it, so the informer cannot sync.",
      fix: "Upgrade the API server, aggregated API or proxy that does not support sendInitialEvents.",
      confirm: howToStopStreaming(run),
      symptom: lasting(run, "unreachable").length > 0 ? { type: "slowness" } : undefined,
    };
  },
};
