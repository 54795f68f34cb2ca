import { expect, test } from "vitest";
import { at, attached, diagnose, judged, outcome } from "../support/diagnose.js";
import { gotLease, klog, leaseFailed, log, repeat, request, seekingLease, source, workers } from "../support/lines.js";
import { looked, orders, stepsOf } from "../support/snapshots.js";

const lease = (holderAlive, renewed) => () => ({
  exists: true,
  holder: "orders-1",
  holderAlive,
  renewedAt: at(renewed),
  durationSeconds: 15,
});
const standby = (now, answer) => outcome(attached([seekingLease(0)], { now, answer }));

test("a standby is no fault", () => {
  expect(judged(seekingLease(0))).toEqual(["standby", "leader-election-waiting likely note"]);
  expect(standby(600, lease(true, 599))).toEqual(["standby", "leader-election-waiting confirmed note"]);
});

test("a dead holder is one, once the lease should have passed on", () => {
  expect(standby(600, lease(false, -5))).toEqual(["broken", "leader-election-waiting confirmed"]);
  expect(standby(5, lease(false, -5))[0]).toBe("standby");
});

test("requests that keep failing are no standby", () => {
  const failing = repeat([10, 22], (s) => leaseFailed(s, "context deadline exceeded"));
  expect(judged(log(seekingLease(0), failing))).toEqual(["broken", "leader-election-waiting likely"]);
});

test("silent once the lease is won", () => {
  expect(judged(log(seekingLease(0), gotLease(16), source(16, "*v1.Pod"), workers(17)))).toEqual(["healthy"]);
});

test("requests that get no answer are sent to the server, not to the lease", () => {
  const confirm = (error) =>
    diagnose(log(seekingLease(0), leaseFailed(5, error), leaseFailed(12, error))).findings[0].confirm;
  expect(confirm(request("context deadline exceeded"))).toContain("https://10.96.0.1:443/readyz");
  expect(confirm("etcdserver: no leader")).toContain("kubectl get lease orders -n shop");
});

test("a leader for life has no Lease to look at", () => {
  expect(diagnose(klog(0, "Not the leader. Waiting.")).findings[0].confirm).toContain("ConfigMap");
  expect(diagnose(seekingLease(0)).findings[0].confirm).not.toContain("ConfigMap");
});

test("a lease that is held elsewhere, beside one that it holds, is named", () => {
  const elector = (name, leads) => ({
    namespace: "shop",
    name,
    holder: leads ? "me" : "old-pod",
    leads,
    leaseDurationMs: 1,
    renewDeadlineMs: 1,
  });
  const report = looked([{ informers: [orders()], electors: [elector("orders", false), elector("services", true)] }]);
  expect(report.verdict).toBe("healthy");
  expect(report.findings).toMatchObject([{ severity: "note", subject: { lease: "shop/orders", holder: "old-pod" } }]);
  expect(stepsOf(report.processes[0].path)).toContain("queue no");
  expect(
    looked([{ informers: [orders()], electors: [elector("orders", true), elector("services", true)] }]).findings,
  ).toEqual([]);
});
