import type { Evidence } from "../model/report.js";
import {
  type Freshness,
  freshnessChecks,
  freshnessOf,
  type Informer,
  placeInSnapshot,
  type Run,
} from "../startup/index.js";
import { joined } from "../util/words.js";
import { deadWatch } from "./support/dead-watch.js";
import { inSeconds, kindsOf, subjectOf, titled } from "./support/phrases.js";
import { quoteAnswer, quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

type Stale = Extract<Freshness, { state: "stale" }> & { informer: Informer };

const MOST_QUOTED = 5;

function quotes({ informer: { inspected, target }, change }: Stale, { snapshot, question }: Run): Evidence[] {
  const onServer = change
    ? `${change.key} was ${change.type.toLowerCase()} at version ${change.resourceVersion}`
    : `${joined([question?.namespace, question?.name], "/")} is at version ${question?.resourceVersion}`;
  return [
    ...(snapshot && inspected ? [quotePlace(placeInSnapshot(snapshot, inspected.text))] : []),
    quoteAnswer(`${target.resource} ${onServer}`),
  ];
}

function fromMemory(run: Run): Draft | undefined {
  const stale = run.informers.flatMap((informer): Stale | [] => {
    const freshness = freshnessOf(informer, run);
    return freshness.state === "stale" ? { ...freshness, informer } : [];
  });
  const [first] = stale;
  if (!first) return undefined;
  const targets = stale.map(({ informer }) => informer.target);
  const isOpen = first.informer.inspected?.watch !== undefined;
  return {
    title: titled(kindsOf(targets), "cache is stale"),
    confidence: "confirmed",
    subject: subjectOf(targets),
    evidence: stale.slice(0, MOST_QUOTED).flatMap((it) => quotes(it, run)),
    detail: joined(
      [
        `The server had a change in the informer's scope, and ${inSeconds(first.seconds)} later the informer still lacked it.`,
        isOpen && "Its watch is open, and nothing comes through it.",
      ],
      " ",
    ),
    fix: "Restart it to get a new watch. Then look for what drops a quiet connection, or holds back a stream, on the way to the API server: a load balancer, a proxy or a NAT.",
  };
}

export const cacheStale: Rule = {
  code: "cache-stale",
  rank: 345,
  explains: [],
  judge: (run): Draft | undefined => fromMemory(run) ?? deadWatch(run),
  checks: freshnessChecks,
};
