import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readApiCall } from "../../src/kube/paths.js";
import { looksLikeTraffic, TRAFFIC_KEYWORDS } from "../../src/parse/traffic/index.js";
import { AGENT, audit, factsOf, LIST, PODS, recorded, story, USER } from "./traffic.js";

const events = readFileSync("test/fixtures/audit/watch-forbidden-cr0.24/audit.log", "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const unplaced = (records) => factsOf(records).map(({ line: _line, ...fact }) => fact);

const aksRow = (event, nested) => ({
  AuditId: event.auditID,
  Stage: event.stage,
  RequestUri: event.requestURI,
  Verb: event.verb,
  User: nested(event.user),
  UserAgent: event.userAgent,
  SourceIps: nested(event.sourceIPs),
  ResponseStatus: nested(event.responseStatus),
  Annotations: nested(event.annotations),
  RequestReceivedTime: event.requestReceivedTimestamp,
  StageReceivedTime: event.stageTimestamp,
});

describe("an export gives the same facts as the server's own log", () => {
  const text = JSON.stringify;
  test.for<[string, unknown[]]>([
    ["EventList", [{ kind: "EventList", items: events }]],
    ["array on one line", [text(events)]],
    ["EKS, filter-log-events", [{ events: events.map((event) => ({ timestamp: 1, message: text(event) })) }]],
    ["EKS, logs tail", events.map((event) => `2026-12-25T03:04:50 kube-apiserver-audit-5f ${text(event)}`)],
    ["EKS, Logs Insights", [{ results: events.map((event) => [{ field: "@message", value: text(event) }]) }]],
    ["AzureDiagnostics", events.map((event) => ({ Category: "kube-audit", log_s: text(event) }))],
    ["AKS, event hub", [{ records: events.map((event) => ({ properties: { log: text(event) } })) }]],
    ["AKSAudit", events.map((event) => aksRow(event, (value) => value))],
    ["AKSAudit, from az", events.map((event) => aksRow(event, (value) => text(value) ?? "None"))],
  ])("%s", ([, records]) => {
    expect(unplaced(records)).toEqual(unplaced(events));
    for (const record of records.map((one) => (typeof one === "string" ? one : text(one)))) {
      expect(looksLikeTraffic(record) && TRAFFIC_KEYWORDS.some((word) => record.includes(word))).toBe(true);
    }
  });

  test.for([
    ["1/5/2026, 12:00:01.250 AM", "2026-01-05T00:00:01.250Z"],
    ["12/25/2026, 12:30:00 PM", "2026-12-25T12:30:00Z"],
    ["1/5/2026, 9:00:00.001 PM", "2026-01-05T21:00:00.001Z"],
  ])("AKSAudit, from the portal, at %s", ([shown, meant]) => {
    const row = { ...aksRow(audit(0, "list", PODS + LIST)[0], text), RequestReceivedTime: shown };
    expect(factsOf([row])[0].time).toBe(Date.parse(meant) * 1000);
  });

  test("in any order, and with events delivered twice", () => {
    const shuffled = fc.shuffledSubarray([...events, ...events], { minLength: 2 * events.length });
    fc.assert(fc.property(shuffled, (some) => void expect(unplaced(some)).toEqual(unplaced(events))));
  });
});

describe("GKE", () => {
  const entry = (second, method, resourceName, operation, status = {}) => ({
    operation: { id: `${method}${second}`, producer: "k8s.io", ...operation },
    protoPayload: {
      authenticationInfo: { principalEmail: USER },
      methodName: `io.k8s.${method}`,
      requestMetadata: { callerIp: "10.0.0.7", callerSuppliedUserAgent: AGENT },
      resourceName,
      serviceName: "k8s.io",
      status,
    },
    timestamp: `2026-01-05T09:00:0${second}.000001Z`,
  });
  const whole = { first: true, last: true };

  test("a list and then a watch are an informer", () => {
    const facts = factsOf([
      entry(2, "core.v1.pods.watch", "core/v1/namespaces/shop/pods", { first: true }),
      entry(1, "core.v1.pods.list", "core/v1/namespaces/shop/pods", whole),
    ]);
    expect(facts.map(({ statement }) => statement.event)).toEqual([
      "started",
      "attempt",
      "synced",
      "watching",
      "alive",
    ]);
    expect(facts[0].statement.target).toEqual({ group: "", version: "v1", resource: "pods", namespace: "shop" });
  });

  test("a list that is refused again and again is an informer's, and names what to grant", () => {
    const denied = { code: 7, message: "PERMISSION_DENIED" };
    const lists = [1, 2, 4].map((second) =>
      entry(second, "apps.v1.daemonsets.list", "apps/v1/daemonsets", whole, denied),
    );
    expect(story(lists.slice(0, 1))).toEqual([]);
    const errors = factsOf(lists).filter(({ statement }) => statement.type === "informer-error");
    expect(errors.map(({ statement }) => statement.failure.denial)).toEqual(
      Array(3).fill({ verb: "list", user: USER, group: "apps", resource: "daemonsets", namespace: "" }),
    );
  });

  test("a row of a CSV export, where all is text and the operation may be left out, keeps its outcome", () => {
    const list = { ...entry(1, "core.v1.pods.list", "core/v1/pods", {}, { code: "0" }), operation: undefined };
    const watch = entry(2, "core.v1.pods.watch", "core/v1/pods", { last: "false" }, { code: "7" });
    expect(story([list, watch])).toEqual(["pods started", "pods synced", "pods watch forbidden"]);
  });

  test("another Google service's entries are not Kubernetes traffic", () => {
    const other = entry(1, "core.v1.pods.watch", "core/v1/pods", { first: true });
    other.protoPayload.serviceName = "compute.googleapis.com";
    expect(story([other])).toEqual([]);
  });
});

test("a log line that names an audit ID stays a log line", () => {
  expect(looksLikeTraffic('{"level":"error","msg":"Failed to watch","auditID":"5d1c"}')).toBe(false);
});

test("damaged records are a gap, and never a crash", () => {
  const samples = [audit(0, "list", PODS + LIST)[0], JSON.parse(recorded(0, "GET", PODS + LIST)[0])];
  const damaged = fc
    .constantFrom(...samples)
    .chain((sample) =>
      fc.dictionary(fc.constantFrom(...Object.keys(sample)), fc.jsonValue()).map((bad) => ({ ...sample, ...bad })),
    );
  fc.assert(fc.property(fc.array(damaged), (records) => void expect(() => factsOf(records)).not.toThrow()));
  expect(story([JSON.stringify(samples[0]).slice(0, -9)])).toEqual(["observation"]);
});

test.for<[string, string, object]>([
  ["GET", "/api/v1/namespaces", { verb: "list", ref: { resource: "namespaces", namespace: "" } }],
  ["GET", "/api/v1/namespaces/shop", { verb: "get", ref: { resource: "namespaces", name: "shop" } }],
  ["PUT", "/api/v1/namespaces/shop/finalize", { verb: "update", ref: { name: "shop", subresource: "finalize" } }],
  ["GET", "/apis/apps/v1/namespaces/shop/daemonsets?watch=1", { verb: "watch", ref: { group: "apps" } }],
  ["GET", "/api/v1/pods?watch=False", { verb: "list" }],
  ["GET", "/api/v1/watch/nodes/n1", { verb: "watch", options: { fieldSelector: "metadata.name=n1" } }],
  ["GET", "/api/v1/pods?labelSelector=app+in+%28a%2Cb%29", { options: { labelSelector: "app in (a,b)" } }],
  ["DELETE", "/api/v1/namespaces/shop/pods", { verb: "deletecollection" }],
  ["GET", "/api/v1/nodes/%zz", { verb: "get", ref: { name: "%zz" } }],
])("%s %s", ([method, uri, call]) => {
  expect(readApiCall(method, uri)).toMatchObject(call);
});
