import { describe, expect, test } from "vitest";
import { attached, diagnose, judged, outcome } from "../support/diagnose.js";
import {
  boot,
  forbidden,
  HEALTHY_START,
  klog,
  leaseFailed,
  listFailed,
  log,
  repeat,
  seekingLease,
  source,
  synced,
  timedOut,
  waiting,
  watchFailed,
  workers,
} from "../support/lines.js";

const refusal = (seconds) => listFailed(seconds, "*v1.Deployment", forbidden("list", "deployments.apps"));
const SOURCES = [boot(0), source(0, "*v1.ConfigMap"), source(0, "*v1.Deployment")];

test("the time-out is its effect, and names an innocent Kind", () => {
  const report = diagnose(log(SOURCES, repeat([1, 5, 20], refusal), timedOut(30, "*v1.ConfigMap")));
  expect(outcome(report)).toEqual(["broken", "rbac-forbidden confirmed"]);
  expect(report.findings[0]).toMatchObject({
    title: "Deployment list forbidden by RBAC",
    evidence: [{ source: "input-1", line: 4, count: 3, spanSeconds: 19 }],
    effects: ['Controller "order" gave up after 30s.', "The time-out names ConfigMap, which is not at fault."],
    fix: "Grant system:serviceaccount:shop:orders list and watch on deployments.apps, cluster-wide.",
  });
});

test("a refused watch has not recovered although the caches synced", () => {
  const refused = (seconds) => watchFailed(seconds, "*v1.Pod", "unknown (get pods)");
  expect(judged(log(waiting(0), refused(0.05), synced(0.1), refused(2)))).toEqual(["broken", "rbac-forbidden likely"]);
});

test("a refused lease is no standby", () => {
  const report = diagnose(log(seekingLease(0), leaseFailed(1, forbidden("get", "leases.coordination.k8s.io", "shop"))));
  expect(outcome(report)).toEqual(["broken", "rbac-forbidden confirmed"]);
  expect(report.findings[0].fix).toBe(
    "Grant system:serviceaccount:shop:orders get and update on leases.coordination.k8s.io/orders in shop; create on leases.coordination.k8s.io in shop.",
  );
});

test("reviews find the scope of a watch that an old library does not name", () => {
  const answer = (check) => ({ allowed: check.verb === "list" && check.namespace === "shop" });
  const report = attached([watchFailed(1, "*v1.Pod", "unknown (get pods)")], { now: 5, answer });
  expect(outcome(report)).toEqual(["broken", "rbac-forbidden confirmed"]);
  expect(report.findings[0].denials).toMatchObject([{ verb: "watch", resource: "pods", namespace: "shop" }]);
});

describe("a stalled start whose log shows no refusal", () => {
  const stalled = [log(SOURCES, timedOut(120, "*v1.ConfigMap"))];
  const cluster = (refused) => (check) => {
    if (check.type === "access") return { allowed: !refused.includes(check.resource) };
    const group = check.kind === "Deployment" ? "apps" : "";
    return {
      matches: [{ kind: check.kind, group, version: "v1", resource: `${check.kind.toLowerCase()}s`, namespaced: true }],
    };
  };

  test("is explained by a review", () => {
    const report = attached(stalled, { now: 125, answer: cluster(["deployments"]) });
    expect(outcome(report)).toEqual(["broken", "rbac-forbidden likely"]);
    expect(report.findings[0].subject.kinds).toEqual(["Deployment"]);
  });

  test("is not blamed on RBAC where the operator may watch another namespace", () => {
    const report = attached(stalled, { now: 125, answer: cluster(["deployments", "configmaps"]) });
    expect(outcome(report)).toEqual(["broken", "sync-stalled confirmed"]);
  });
});

test("refusals that only the metrics count are possible", () => {
  expect(judged('rest_client_requests_total{code="403",host="10.96.0.1:443",method="GET"} 12')).toEqual([
    "broken",
    "rbac-forbidden possible",
  ]);
});

test("silent when workers start after the last refusal", () => {
  expect(judged(log(SOURCES, refusal(1), workers(4)))).toEqual(["healthy"]);
});

test("silent when the right has since been granted", () => {
  const report = attached([log(SOURCES, refusal(1))], { now: 5, answer: () => ({ allowed: true }) });
  expect(outcome(report)).toEqual(["inconclusive"]);
});

test("silent on an optional read", () => {
  expect(
    judged(
      log(
        klog(0, `Unable to get configmap: ${forbidden("get", "configmaps", "kube-system")}`, "W"),
        waiting(1),
        synced(2),
      ),
    ),
  ).toEqual(["healthy"]);
});

test("a read of its own is a warning, where it gets no further or keeps asking", () => {
  const refused = (s) => klog(s, `cannot read the settings: ${forbidden("get", "configmaps", "shop")}`, "E");
  const warning = "rbac-forbidden possible warning";
  expect(judged(refused(0))).toEqual(["inconclusive", warning]);
  expect(judged(log(HEALTHY_START, refused(5), refused(15), refused(25)))).toEqual(["healthy", warning]);
  expect(judged(log(refused(0), HEALTHY_START))).toEqual(["healthy"]);
  expect(judged(log(HEALTHY_START, refused(5)))).toEqual(["healthy"]);
  const optional = refused(0).replace("configmaps is", 'configmaps "extension-apiserver-authentication" is');
  expect(judged(optional)).toEqual(["inconclusive"]);
});

test("a refused path that ends the process is named, and one that it can do without is not", () => {
  const refusal = 'no luck: forbidden: User "system:serviceaccount:shop:orders" cannot get path "/apis"';
  expect(diagnose(klog(1, refusal, "F")).findings).toMatchObject([
    { code: "rbac-forbidden", fix: "Grant system:serviceaccount:shop:orders get on /apis." },
  ]);
  expect(
    judged(
      log(
        HEALTHY_START,
        [5, 6, 7].map((at) => klog(at, refusal, "E")),
      ),
    ),
  ).toEqual(["healthy"]);
});

test("nothing is granted in a namespace that the provider keeps for itself", () => {
  const refusal = `leases.coordination.k8s.io is forbidden: User "system:serviceaccount:shop:orders" cannot create resource "leases" in API group "coordination.k8s.io" in the namespace "kube-system": GKE Warden authz [denied by managed-namespaces-limitation]: the namespace "kube-system" is managed and the request's verb "create" is denied`;
  const [finding] = diagnose(klog(1, `error initially creating leader election record: ${refusal}`, "E")).findings;
  expect(finding).toMatchObject({ code: "rbac-forbidden", fix: expect.stringContaining("use another namespace") });
  expect(finding.denials.map(({ grant }) => grant)).toEqual([undefined]);
});
