/** `healthy` is about now: an open wait or an outage after a good start takes it away, and a later success gives it back. */
import { describe, expect, test } from "vitest";
import { Diagnosis } from "../../src/diagnose/diagnosis.js";
import { at, attached, diagnose, feed, judged, outcome } from "../support/diagnose.js";
import { dump, informer, LISTING, RETRYING, WAITER, WATCHING } from "../support/dumps.js";
import {
  chatter,
  forbidden,
  gaveUp,
  HEALTHY_START,
  klog,
  leaseFailed,
  listFailed,
  log,
  populated,
  REFUSED,
  reconcileFailed,
  repeat,
  request,
  seekingLease,
  started,
  synced,
  waiting,
} from "../support/lines.js";

describe("a wait whose end the program may never log", () => {
  const OPEN = [
    klog(0, "Waiting for informer caches to sync"),
    started(0, "*v1.Pod"),
    started(0, "*v1.Node"),
    populated(1, "*v1.Pod"),
    populated(1, "*v1.Node"),
    chatter(300),
  ];

  test("is a suspect, and no fault", () => {
    expect(judged(log(OPEN))).toEqual(["inconclusive", "informer-never-started possible warning"]);
  });

  test("is a fault where a dump shows the waiter", () => {
    expect(judged(log(OPEN), dump(informer(), WATCHING, WAITER))).toEqual(["broken", "informer-never-started likely"]);
  });

  test("ends with the first sign of work, not the last", () => {
    const work = repeat([301, 400], (seconds) => klog(seconds, "Successfully synced 'shop/orders'"));
    expect(diagnose(log(OPEN, work)).runs[0].waiters).toMatchObject([{ state: "done", endedMs: 301_000 }]);
  });

  test("is ended by a reconcile, or by a dump in which nobody waits", () => {
    expect(judged(log(OPEN, klog(301, "Successfully synced 'shop/orders'")))).toEqual(["healthy"]);
    const report = diagnose(log(OPEN), dump(informer(), WATCHING));
    expect([outcome(report), report.runs[0].waiters]).toMatchObject([["healthy"], [{ state: "done" }]]);
  });
});

test("a lease that cannot be read is no standby", () => {
  expect(judged(log(seekingLease(0), leaseFailed(10, "context deadline exceeded")))).toEqual(["inconclusive"]);
});

describe("after a good start", () => {
  const refused = (seconds) => reconcileFailed(seconds, request(REFUSED));

  test("a dial error counts once it repeats, until it has gone quiet", () => {
    expect(judged(log(HEALTHY_START, refused(50)))).toEqual(["healthy"]);
    expect(judged(log(HEALTHY_START, repeat([50, 53], refused)))).toEqual(["broken", "apiserver-unreachable likely"]);
    expect(judged(log(HEALTHY_START, repeat([50, 53], refused), chatter(140)))).toEqual(["healthy"]);
  });

  test("another cluster's does not", () => {
    const other = log(repeat([50, 53, 58], refused)).replaceAll("10.96.0.1:443", "edge.example:6443");
    expect(judged(log(HEALTHY_START) + other)).toEqual(["healthy", "reconcile-failing confirmed warning"]);
  });

  const counters = (counts) =>
    log(
      Object.entries(counts).map(
        ([code, count]) => `rest_client_requests_total{code="${code}",host="a",method="GET"} ${count}`,
      ),
    );

  test("a reflector that backs off is not healthy, and the counters say why", () => {
    const asleep = [log(HEALTHY_START), dump(informer(), RETRYING)];
    expect(judged(...asleep)).toEqual(["inconclusive"]);
    expect(judged(...asleep, counters({ 200: 40, 401: 9 }))).toEqual(["broken", "unauthorized likely"]);
  });

  test("reflectors that list again are not healthy, unless it is one among others for an instant", () => {
    const one = dump(informer(), LISTING, informer(), WATCHING);
    expect(judged(log(HEALTHY_START), dump(informer(), LISTING))).toEqual(["inconclusive"]);
    expect(judged(log(HEALTHY_START), one)).toEqual(["healthy"]);
    expect(judged(log(HEALTHY_START), one, one)).toEqual(["inconclusive"]);
  });

  test("counters alone may be old, and a second sample tells", () => {
    const first = counters({ 200: 37, "<error>": 121 });
    expect(diagnose(log(HEALTHY_START), first).processes).toMatchObject([
      { verdict: "inconclusive", summary: expect.stringContaining("old") },
    ]);
    expect(judged(log(HEALTHY_START), first, counters({ 200: 37, "<error>": 125 }))).toEqual([
      "broken",
      "apiserver-unreachable likely",
    ]);
    expect(judged(log(HEALTHY_START), first, dump(informer(), WATCHING))).toEqual(["healthy"]);
    expect(judged(log(HEALTHY_START), counters({ 200: 900, "<error>": 4 }))).toEqual(["healthy"]);
  });

  test("counters are old where the log shows those failures, and their end", () => {
    const fixed = log(waiting(0), listFailed(1, "*v1.Pod", forbidden("list", "pods")), synced(9));
    expect(judged(fixed, counters({ 200: 4, 403: 6 }))).toEqual(["healthy"]);
  });

  test("counters that stand still for longer than a retry are old", () => {
    const diagnosis = feed(new Diagnosis(), [log(HEALTHY_START)]);
    const verdicts = [100, 110, 200].map((seconds) => {
      const origin = { source: `metrics at ${seconds}` };
      diagnosis.observe(origin, { type: "now", time: at(seconds) });
      return feed(diagnosis, [counters({ 200: 37, "<error>": 121 })], origin).report().verdict;
    });
    expect(verdicts).toEqual(["inconclusive", "inconclusive", "healthy"]);
  });
});

describe("a refusal", () => {
  const REFUSALS = repeat([1, 20], (seconds) => listFailed(seconds, "*v1.Pod", forbidden("list", "pods")));

  test("is over for a silent program once a later dump shows every reflector watching", () => {
    const look = (reflector) =>
      outcome(attached([log(REFUSALS), dump(informer(), reflector)], { now: 50, answer: () => ({ allowed: true }) }));
    expect([look(RETRYING), look(WATCHING)]).toEqual([["inconclusive"], ["healthy"]]);
  });

  test("that ended a wait does not expire", () => {
    expect(outcome(attached([log(waiting(0), REFUSALS, gaveUp(30))], { now: 630 }))).toEqual([
      "broken",
      "rbac-forbidden confirmed",
    ]);
  });
});

test("a paste of nothing but routine noise is told so", () => {
  const noise = klog(0, "reflector.go:229: watch of *v1.Pod ended with: too old resource version: 7 (9)", "W");
  expect(diagnose(noise).processes).toMatchObject([
    { verdict: "inconclusive", summary: expect.stringContaining("routine") },
  ]);
});

test("a health check that passes at last is cleared, whatever its name", () => {
  expect(judged("[-]OrderCacheWarm failed: reason withheld\n[+]OrderCacheWarm ok\n")).toEqual(["healthy"]);
});
