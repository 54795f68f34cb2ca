import { describe, expect, test } from "vitest";
import { diagnose, judged } from "../support/diagnose.js";
import {
  chatter,
  forbidden,
  HEALTHY_START,
  klog,
  leaseFailed,
  listFailed,
  log,
  REFUSED,
  reconcileFailed,
  repeat,
  request,
  seekingLease,
  synced,
  waiting,
  zap,
} from "../support/lines.js";

const KNOWN = [
  ["rbac-forbidden", forbidden("list", "pods")],
  ["unauthorized", "the server has asked for the client to provide credentials (get pods)"],
  ["tls-failed", request("tls: failed to verify certificate: x509: certificate signed by unknown authority")],
  ["apiserver-unreachable", request(REFUSED)],
  ["apiserver-unreachable", "the server is currently unable to handle the request (get pods)"],
  [
    "apiserver-unreachable",
    'an error on the server ("<html><title>502 Bad Gateway</title></html>") has prevented the request from succeeding (get pods)',
  ],
  ["kind-not-served", "the server could not find the requested resource (get invoices.billing.example)"],
  ["kind-not-served", 'no matches for kind "Invoice" in version "billing.example/v1"'],
  ["scheme-missing", 'no kind is registered for the type v1.Invoice in scheme "pkg/runtime/scheme.go:100"'],
  [
    "conversion-webhook-failed",
    `conversion webhook for billing.example/v1, Kind=Invoice failed: Post "https://billing.shop.svc:443/convert": ${REFUSED}`,
  ],
  ["aggregated-api-down", "the server is currently unable to handle the request (get pods.metrics.k8s.io)"],
  ["decode-failed", "json: cannot unmarshal string into Go struct field InvoiceSpec.items.spec.total of type int32"],
  ["list-rejected", "field label not supported: spec.owner"],
  [
    "list-too-slow",
    "the server was unable to return a response in the time allotted, but may still be processing the request (get pods)",
  ],
  ["throttled", "the server has received too many requests and has asked us to try again later (get pods)"],
  ["watch-cache-behind", "Timeout: Too large resource version: 9, current: 7"],
];
const WORDS = {
  "client-go's words": (at, error) => listFailed(at, "*v1.Pod", error),
  "a message": (at, error) => klog(at, `cannot refresh the inventory: ${error}`, "E"),
  "a field": (at, error) => zap(at, "inventory is out of date", { error }, "error"),
  "a warning": (at, error) => zap(at, `giving it another go: ${error}`, {}, "warn"),
};
const NOISE = Array.from({ length: 1500 }, () => chatter(30));
const afterGoodStart = (...lines) => judged(log(HEALTHY_START, ...lines));
const WARNED = ["healthy", "reconcile-failing confirmed warning"];

describe.for(Object.entries(WORDS))("in %s", ([, line]) => {
  test.for(KNOWN)("%s: %s", ([code, error]) => {
    const lines = repeat([1, 12, 25], (at) => line(at, error));
    const before = NOISE.slice(0, 400).map(() => chatter(0));
    expect(diagnose(log(before, lines, NOISE)).findings.map((it) => it.code)).toEqual([code]);
  });
});

test.for([
  "json: cannot unmarshal string into Go struct field Config.port of type int",
  "the registry says: 429 Too Many Requests",
  "etcdserver: request timed out",
  "failed to list services: cannot unmarshal the cloud's answer",
  'Get "https://vault.shop:8200/v1/sys": x509: certificate has expired',
  "push: 503 Service Unavailable",
  "the server is currently unable to handle the request (get services web:http)",
  "error trying to reach service: dial tcp 10.1.2.3:80: connect: connection refused",
  "the server could not find the requested resource (get pods.metrics.k8s.io)",
])("an error that nothing ties to a read from the API server gets no code of its own: %s", (error) => {
  expect(judged(klog(1, `no luck: ${error}`, "E"))).toEqual(["inconclusive"]);
});

test.for([
  ["tls-failed", "PKIX path building failed"],
  ["apiserver-unreachable", "Connection refused (os error 111)"],
])("%s in the words of another language, where only the URL shows whose it is", ([code, error]) => {
  const line = (url) => `2026-03-14 10:00:05,000 ERROR [a.Orders] (main) GET ${url} failed: ${error}`;
  expect(judged(line("https://10.96.0.1:443/api/v1/pods"))).toEqual(["broken", `${code} likely`]);
  expect(judged(line("https://billing.shop/api/v1/invoices"))).toEqual(["inconclusive"]);
});

test("a relayed dial error is the server's, and its 502 page is no matter of egress", () => {
  const relayed = (inner, resource) =>
    `an error on the server ("${inner}") has prevented the request from succeeding (get ${resource})`;
  const first = (error) => diagnose(listFailed(1, "*v1.Pod", error)).findings[0];
  expect(first(relayed(REFUSED, "pods.metrics.k8s.io")).code).toBe("aggregated-api-down");
  expect(first(relayed("<html>502 Bad Gateway</html>", "pods")).fix).toMatch(/^A load balancer or proxy/);
  expect(first(relayed("unable to decode an event from the watch stream: i/o timeout", "pods")).fix).toMatch(/egress/);
});

describe("an error that goes on", () => {
  const failing = (times, text = "cannot charge", level = "E") =>
    repeat(times, (at) => klog(at, `${text} order o-${at}: status ${at}`, level));

  test("is quoted, whatever names and numbers it holds", () => {
    expect(afterGoodStart(failing([10, 15, 20]))).toEqual(WARNED);
    expect(afterGoodStart(failing([10, 70, 130], "failed to charge", "W"), chatter(180))).toEqual(WARNED);
    expect(judged(log(seekingLease(0), failing([10, 15, 20])))).toEqual([
      "standby",
      WARNED[1],
      "leader-election-waiting likely note",
    ]);
  });

  test("is quoted below a fault of another cause", () => {
    const refused = listFailed(20, "*v1.Pod", forbidden("list", "pods"));
    expect(judged(log(failing([5, 10, 15]), refused))).toEqual(["broken", "rbac-forbidden confirmed", WARNED[1]]);
  });

  test("is found after thousands of others", () => {
    const word = (n) => [...`${n}`].map((digit) => "abcdefghij"[digit]).join("");
    const others = Array.from({ length: 2000 }, (_, n) => klog(5, `${word(n)} broke: context deadline exceeded`, "E"));
    expect(afterGoodStart(others, failing([10, 15, 20]))).toEqual(WARNED);
  });

  test.for([
    ["it came twice", failing([10, 30])],
    ["it lasted a moment", failing([10, 11, 12])],
    ["it has stopped", [...failing([10, 15, 20]), chatter(60)]],
    ["it is an info", failing([10, 15, 20], "failed to charge", "I")],
    ["it is a warning of no failure", failing([10, 15, 20], "late", "W")],
    ["it is a deprecation notice", failing([10, 15, 20], "v1 Endpoints is deprecated, and will fail for", "W")],
    ["it is harmless", failing([10, 15, 20], "too old resource version for")],
    ["each is another", ["no price", "cannot ship", "lost track"].map((text, n) => klog(10 + 10 * n, text, "E"))],
  ])("is not where %s", ([, lines]) => {
    expect(afterGoodStart(lines)).toEqual(["healthy"]);
  });

  test.for(["already exists", "not found"])("points at the cache's scope where an object %s", (what) => {
    const lines = repeat([10, 15, 20], (at) => klog(at, `order shop/first: deployments.apps "web" ${what}`, "E"));
    const [{ confirm }] = diagnose(log(HEALTHY_START, lines)).findings;
    expect(confirm).toContain("kubectl informer-doctor why deployments.apps/web -n shop");
  });
});

test("the end of a wait clears only an error whose retry was due", () => {
  const after = (seconds) =>
    judged(log(waiting(0), listFailed(1, "*v1.Pod", forbidden("list", "pods")), synced(1 + seconds)));
  expect(after(0.6)).toEqual(["broken", "rbac-forbidden confirmed"]);
  expect(after(0.9)).toEqual(["healthy"]);
});

describe("a paste", () => {
  const row = (name, status) => `${name}   0/1     ${status}    812 (3m ago)   3d`;
  const event = "  Warning  BackOff  2m (x812 over 3d)  kubelet  Back-off restarting failed container manager";

  test("has its pod's row and events as evidence", () => {
    for (const line of [row("orders-0", "CrashLoopBackOff"), `shop   ${row("orders-0", "Error")}`, event])
      expect(judged(log(line, chatter(1)))).toEqual(["broken", "crashed likely"]);
    expect(diagnose(log("      Reason:       OOMKilled", event)).findings[0].title).toMatch(/OOM/);
  });

  test("is not judged by the row of another pod than that whose log it shows", () => {
    const rows = [row("orders-0", "Running"), row("web-0", "CrashLoopBackOff")];
    expect(judged(log(rows, "$ kubectl logs -n shop orders-0", HEALTHY_START))).toEqual(["healthy"]);
  });

  test("reads the same with Markdown's emphasis", () => {
    const line = listFailed(1, "*v1.Pod", forbidden("list", "pods"));
    const marked = [
      `**${line}**`,
      `\`${line}\``,
      `_${line}_`,
      line.replace("pods is forbidden", "**$&**"),
      line.replaceAll("*v1.Pod", "**$&**"),
    ];
    const gist = (text) =>
      diagnose(log(text)).findings.map(({ title, confidence, denials }) => [title, confidence, denials]);
    for (const text of marked) expect(gist(text)).toEqual(gist(line));
  });

  // An aggregated API is told only by the last words of its line.
  test.for(KNOWN.filter(([code]) => code !== "aggregated-api-down"))(
    "that is cut at any column never makes %s another fault: %s",
    ([code, error]) => {
      const line = listFailed(1, "*v1.Pod", error);
      const cuts = Array.from(line, (_, length) => line.slice(0, length));
      const isWrong = (it) => it.severity === "error" && it.code !== code;
      expect(cuts.filter((cut) => diagnose(log(cut)).findings.some(isWrong)).map((cut) => cut.slice(-40))).toEqual([]);
    },
  );
});

describe("advice fits the evidence", () => {
  const told = (text) => JSON.stringify(diagnose(text));

  test.for([
    "2026-03-14 10:00:05,000 INFO  [a.Orders] (main) Waiting for informers to sync",
    "2026-03-14T10:00:05.000000Z  INFO index{kind=pod}: orders::cache: waiting for caches to sync",
    '{"timestamp":"2026-03-14T10:00:05Z","level":"INFO","fields":{"message":"waiting for caches to sync"},"target":"orders::cache"}',
    '{"@timestamp":"2026-03-14T10:00:05Z","level":"INFO","message":"Waiting for informers to sync","logger_name":"a.Orders","thread_name":"main"}',
  ])("with nothing of Go's for %s", (line) => {
    expect(told(line)).not.toMatch(/--inspect|klog|pprof/);
  });

  test("for a read with no namespace", () => {
    expect(told(klog(1, "unable to get: /north because of unknown namespace for the cache", "E"))).toContain(
      "names no namespace",
    );
  });

  test("for a log that is thrown away", () => {
    expect(told("[controller-runtime] log.SetLogger(...) was never called; logs will not be displayed.")).toContain(
      "ctrl.SetLogger",
    );
  });

  test("for Python's strict check of certificates", () => {
    const error =
      "SSLError(SSLCertVerificationError(1, '[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: Missing Authority Key Identifier'))";
    const line = `WARNING:urllib3.connectionpool:Retrying (Retry(total=2)) after connection broken by '${error}': /api/v1/pods?watch=True`;
    expect(diagnose(line).findings).toMatchObject([{ code: "tls-failed", fix: expect.stringContaining("3.13") }]);
  });
});

test("a program that keeps asking for a CRD, and starts nothing, needs it", () => {
  const asking = (times) => repeat(times, (at) => klog(at, "invoices.billing.example CRD not found, retrying"));
  expect(diagnose(log(asking([1, 2, 3]))).findings).toMatchObject([
    { code: "kind-not-served", subject: { resource: "invoices" } },
  ]);
  expect(judged(log(asking([1])))).toEqual(["inconclusive"]);
  expect(afterGoodStart(asking([5, 6, 7]))).toEqual(["healthy"]);
});

test("lease errors that lie hours apart are each a single one", () => {
  const failing = (times) =>
    judged(
      log(
        seekingLease(0),
        repeat(times, (at) => leaseFailed(at, request("unexpected EOF"))),
      ),
    )[0];
  expect([failing([10, 7000]), failing([10, 7000, 7002])]).toEqual(["inconclusive", "broken"]);
});

test("a failed reconcile that is all the proof of a start is quoted, whatever its cause", () => {
  const line = reconcileFailed(
    1,
    "the server could not find the requested resource (put invoices.billing.example first)",
  );
  expect(judged(line)).toEqual(["healthy", "reconcile-failing possible warning"]);
});
