import { describe, expect, test } from "vitest";
import { diagnose, judged, outcome } from "../support/diagnose.js";
import {
  chatter,
  gotLease,
  HEALTHY_START,
  klog,
  leaseFailed,
  listFailed,
  log,
  lostLease,
  reconcileFailed,
  repeat,
  request,
  zap,
} from "../support/lines.js";

test("a 401 explains a lost lease", () => {
  const report = diagnose(log(gotLease(0), leaseFailed(60, "Unauthorized"), lostLease(70)));
  expect(outcome(report)).toEqual(["broken", "unauthorized confirmed"]);
  expect(report.findings[0].effects).toEqual(["The lease could not be renewed, so the process stopped leading."]);
});

test("a failing credential plugin gets its own fix", () => {
  expect(
    diagnose(listFailed(1, "*v1.Pod", request("getting credentials: exec: exit status 1"))).findings[0].fix,
  ).toMatch(/credential plugin/);
});

test("silent on another service's 401", () => {
  expect(
    judged(log(HEALTHY_START, reconcileFailed(5, "POST https://billing.example/charge: 401 Unauthorized"))),
  ).toEqual(["healthy"]);
});

test("silent when the errors stopped long ago", () => {
  expect(judged(log(HEALTHY_START, listFailed(100, "*v1.Pod", "Unauthorized"), chatter(900)))).toEqual(["healthy"]);
});

test("a bare 401 counts in discovery, and not from just anywhere", () => {
  const failed = (words) => judged(zap(0, words, { error: "Unauthorized" }, "error"));
  expect(failed("Failed to get API Group-Resources")).toEqual(["broken", "unauthorized confirmed"]);
  expect(failed("Failed to push the image")).toEqual(["inconclusive"]);
});

describe("a 401 that names no server", () => {
  const plain = (seconds) => klog(seconds, `failed to update order-${seconds}: Unauthorized`, "E");
  const structured = (seconds) => zap(seconds, "Failed to update the status", { error: "Unauthorized" }, "error");
  const afterGoodStart = (...lines) => judged(log(HEALTHY_START, ...lines));

  test.for([plain, structured])("puts a good start in doubt while it recurs", (line) => {
    expect(afterGoodStart(...repeat([100, 110, 120], line))).toEqual(["inconclusive", "unauthorized possible warning"]);
  });

  test.for([
    ["it is rare", repeat([100, 110], plain)],
    ["it has stopped", [...repeat([100, 110, 120], plain), chatter(900)]],
    ["the program thinks it no error", repeat([100, 110, 120], (at) => klog(at, "denied a caller: Unauthorized"))],
  ])("does not where %s", ([, lines]) => {
    expect(afterGoodStart(...lines)).toEqual(["healthy"]);
  });

  test("is only an error that goes on, where it is in another client's words", () => {
    const lines = repeat([100, 110, 120], (at) => klog(at, "push: 401 Unauthorized", "E"));
    expect(afterGoodStart(...lines)).toEqual(["healthy", "reconcile-failing confirmed warning"]);
  });
});

test("a credential plugin that fails is not titled as a 401", () => {
  const error = request("getting credentials: exec: executable aws failed with exit code 255");
  expect(diagnose(listFailed(1, "*v1.Pod", error)).findings).toMatchObject([
    { code: "unauthorized", title: "No credentials from the kubeconfig's plugin" },
  ]);
});

test("a token that cannot be refreshed is no fault of the way to the API server", () => {
  const error = request(
    'failed to refresh token: Post "https://sso.example/token": dial tcp: lookup sso.example: no such host',
  );
  expect(judged(listFailed(1, "*v1.Pod", error))).toEqual(["broken", "unauthorized confirmed"]);
});
