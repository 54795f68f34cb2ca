import { expect, test } from "vitest";
import { diagnose, judged, outcome } from "../support/diagnose.js";
import {
  chatter,
  crashed,
  gotLease,
  HEALTHY_START,
  klog,
  leaseFailed,
  listFailed,
  log,
  REFUSED,
  repeat,
  request,
} from "../support/lines.js";

test("a refused connection", () => {
  const report = diagnose(log(repeat([1, 3], (s) => listFailed(s, "*v1.Pod", request(REFUSED)))));
  expect(outcome(report)).toEqual(["broken", "apiserver-unreachable confirmed"]);
  expect(report.findings[0].title).toBe("API server unreachable at 10.96.0.1:443");
});

test("a first request that gets no answer is only likely", () => {
  expect(
    judged(crashed(32, `failed to get server groups: ${request("context deadline exceeded", "/api?timeout=32s")}`)),
  ).toEqual(["broken", "apiserver-unreachable likely"]);
});

test("the fallback to localhost is a missing configuration", () => {
  const error = 'Get "http://localhost:8080/api/v1/pods": dial tcp [::1]:8080: connect: connection refused';
  expect(diagnose(listFailed(1, "*v1.Pod", error)).findings[0].fix).toMatch(/no configuration/);
});

test("silent on a database that is down", () => {
  expect(
    judged(log(HEALTHY_START, klog(5, "ping failed: dial tcp 10.0.0.7:5432: connect: connection refused", "E"))),
  ).toEqual(["healthy"]);
});

test("silent on a restart of the API server that has passed", () => {
  expect(
    judged(
      log(
        HEALTHY_START,
        repeat([50, 53], (s) => listFailed(s, "*v1.Pod", request(REFUSED))),
        chatter(140),
      ),
    ),
  ).toEqual(["healthy"]);
});

test("silent when a leader outlives one failed renewal", () => {
  expect(judged(log(gotLease(0), HEALTHY_START, leaseFailed(50, request(REFUSED)), chatter(90)))).toEqual(["healthy"]);
});

test.for(["Failed to sync cluster", "Cannot read the state"])("another cluster is told by its host: %s", (words) => {
  const failed = (host) =>
    klog(5, `${words}: ${request(REFUSED, "/version?timeout=32s").replaceAll("10.96.0.1:443", host)}`, "E");
  expect(judged(failed("10.96.0.1:443"))).toEqual(["broken", "apiserver-unreachable likely"]);
  expect(judged(failed("edge.example:6443"))).toEqual(["inconclusive"]);
  expect(diagnose(failed("edge.example:6443")).processes[0].summary).toContain("edge.example:6443");
  expect(judged(failed("edge.example:6443").replace(/^E/, "F"))).toEqual(["broken", "apiserver-unreachable likely"]);
});

test("a quote and its fix come from one line", () => {
  const lookup = request("dial tcp: lookup api.example on 10.96.0.10:53: no such host");
  const [finding] = diagnose(
    log(listFailed(1, "*v1.Pod", lookup), listFailed(3, "*v1.Pod", request(REFUSED))),
  ).findings;
  expect([finding.evidence[0].line, finding.fix]).toEqual([2, expect.stringMatching(/^Nothing accepts/)]);
  const [other] = diagnose(log(listFailed(1, "*v1.Pod", request(REFUSED)), listFailed(3, "*v1.Pod", lookup))).findings;
  expect([other.evidence[0].line, other.fix]).toEqual([2, expect.stringContaining("does not resolve")]);
});

const ONE_OBJECT = "/apis/shop.example/v1/ledgers/main";
const late = (seconds, error = request("context deadline exceeded", ONE_OBJECT), level = "E") =>
  klog(seconds, `cannot check the ledger: ${error}`, level);

test("reads of one object that keep missing their deadline, before a start or after it", () => {
  expect(judged(log(late(10), late(40)))).toEqual(["broken", "apiserver-unreachable likely"]);
  expect(judged(log(HEALTHY_START, late(10), late(40), late(70)))).toEqual(["broken", "apiserver-unreachable likely"]);
});

test("deadlines that a working server can miss are no outage", () => {
  const deadline = request("context deadline exceeded", ONE_OBJECT);
  const thrice = (error, level = "E") => repeat([10, 40, 70], (s) => late(s, error, level));
  expect(judged(late(10))).toEqual(["inconclusive"]);
  for (const lines of [repeat([10, 10, 11], (s) => late(s)), thrice(deadline, "I")])
    expect(judged(log(HEALTHY_START, lines))).toEqual(["healthy"]);
  for (const lines of [
    repeat([10, 900, 1800], (s) => late(s)),
    thrice(deadline.replace("Get", "Put")),
    thrice(request("context deadline exceeded")),
    thrice(deadline.replace("10.96.0.1:443", "edge.example:6443")),
  ])
    expect(judged(log(HEALTHY_START, lines))).toEqual(["healthy", "reconcile-failing confirmed warning"]);
});

test.for(["read tcp 10.1.0.4:4000->10.96.0.1:443: read: connection reset by peer", "EOF"])(
  "connections that keep ending in %s",
  (error) => {
    const reset = request(error, ONE_OBJECT);
    expect(judged(log(HEALTHY_START, late(5, reset), late(9, reset)))).toEqual([
      "broken",
      "apiserver-unreachable likely",
    ]);
    expect(judged(log(HEALTHY_START, late(5, reset)))).toEqual(["healthy"]);
  },
);

test.for(["Forbidden", "Proxy Authentication Required", "Service Unavailable", "Gateway Timeout"])(
  "%s right after the URL is a proxy's answer, and asks for no right",
  (phrase) => {
    const { findings } = diagnose(log(repeat([1, 3], (s) => listFailed(s, "*v1.Pod", request(phrase)))));
    expect(findings).toMatchObject([{ code: "apiserver-unreachable", fix: expect.stringContaining("NO_PROXY") }]);
  },
);

test("a process that has no socket left is not told to open the network", () => {
  const error = request("dial tcp 10.96.0.1:443: socket: too many open files");
  expect(diagnose(listFailed(1, "*v1.Pod", error)).findings[0].fix).toMatch(/file descriptors/);
});

test("a web page in place of the list is no object that fails to decode", () => {
  const { findings } = diagnose(listFailed(1, "*v1.Pod", "invalid character '<' looking for beginning of value"));
  expect(findings).toMatchObject([{ code: "apiserver-unreachable", fix: expect.stringContaining("web page") }]);
});

test.for([
  "Internal error occurred: failed to decrypt DEK: dial unix /run/kms.sock: connect: no such file or directory",
  'rpc error: code = Unavailable desc = "transport: Error while dialing: dial tcp 127.0.0.1:2379: connect: connection refused"',
  'an error on the server ("Internal Server Error: "/api/v1/pods": Post "https://authz.example": x509: unknown authority")',
])("silent on what the API server itself could not reach: %s", (error) => {
  expect(judged(log(repeat([1, 3, 8], (s) => listFailed(s, "*v1.Pod", error))))).toEqual([
    "broken",
    "sync-stalled likely",
  ]);
});

test("one connection reset confirms no outage, even in client-go's own record", () => {
  const reset = (seconds) => listFailed(seconds, "*v1.Pod", request("read: connection reset by peer"));
  expect(judged(reset(1))).toEqual(["broken", "apiserver-unreachable likely"]);
  expect(judged(log(reset(1), reset(3)))).toEqual(["broken", "apiserver-unreachable confirmed"]);
});
