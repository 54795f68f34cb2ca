import { expect, test } from "vitest";
import { diagnose, judged } from "../support/diagnose.js";
import { log } from "../support/lines.js";
import { kopf, log4j, traceback, tracing } from "./lines.js";

const THRICE = [300, 310, 325];
const JAVA_START = log4j(1, "INFO", "Started event processing for controller: loom");
const RUST_START = tracing(1, "DEBUG", "kube_runtime::controller: store is ready, starting runner");
const PYTHON_START = kopf(1, "INFO", "[shop/a] Handler 'create_fn' succeeded.");

test("fabric8's watch that cannot reconnect is a fault, and one that is cut while idle is none", () => {
  const warning = (at, exception) =>
    log4j(at, "WARN", "Exec Failure", exception).replace("Main", "WatchConnectionManager");
  const failing = (exception) => log(JAVA_START, ...THRICE.map((at) => warning(at, exception)));
  expect(judged(failing("java.net.ConnectException: Failed to connect to /10.96.0.1:443"))).toEqual([
    "broken",
    "apiserver-unreachable confirmed",
  ]);
  expect(judged(failing("java.io.EOFException"))).toEqual(["healthy"]);
  expect(judged(failing("java.net.SocketException: Connection reset"))).toEqual(["healthy"]);
});

test("kube-rs's bare failure to connect counts when it repeats, unless another line says why", () => {
  const bare = THRICE.map((at) =>
    tracing(at, "ERROR", "kube_client::client::builder: failed with error client error (Connect)"),
  );
  const why = THRICE.map((at) =>
    tracing(at + 30, "WARN", "mill::watch: error=WatchStartFailed(Error(Connect, InvalidCertificate(UnknownIssuer)))"),
  );
  expect(judged(log(RUST_START, bare.slice(0, 1)))).toEqual(["healthy"]);
  expect(judged(log(RUST_START, bare))).toEqual(["broken", "apiserver-unreachable likely"]);
  expect(judged(log(RUST_START, bare, why))).toEqual(["broken", "tls-failed likely"]);
});

test("a Python thread that dies in its watch has stopped for good, even of a 410", () => {
  const gone = ["kubernetes.client.exceptions.ApiException: (410)", "Reason: Expired: too old resource version: 5 (9)"];
  const dying = (file) => log(PYTHON_START, "Exception in thread Thread-1:", traceback(file, "stream", ...gone));
  expect(diagnose(dying("/lib/kubernetes/watch/watch.py")).findings).toMatchObject([{ title: "Informer has stopped" }]);
  expect(judged(dying("/app/report.py"))).toEqual(["healthy"]);
});

test("a proxy that refuses Python's tunnel asks for no right", () => {
  const refused =
    "urllib3.exceptions.MaxRetryError: HTTPSConnectionPool(host='10.96.0.1', port=443): Max retries exceeded with url: /api/v1/pods (Caused by ProxyError('Unable to connect to proxy', OSError('Tunnel connection failed: 403 Forbidden')))";
  expect(diagnose(traceback("a.py", "<module>", refused)).findings).toMatchObject([
    { code: "apiserver-unreachable", fix: expect.stringContaining("NO_PROXY") },
  ]);
});
