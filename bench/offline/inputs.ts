import { closeSync, openSync, writeSync } from "node:fs";

const START_MS = Date.UTC(2026, 0, 15, 9);
/** Every generated log spans this long, whatever its size, so that its fault is still current at its end. */
const SPAN_MS = 100_000;
const BATCH = 200;

const KINDS = ["ServiceAccount", "ConfigMap", "Secret", "Service", "Pod", "Node", "Namespace", "Event"];
const REFLECTOR = "pkg/mod/k8s.io/client-go@v0.29.2/tools/cache/reflector.go:229";
const MESSAGES = [
  "handled request",
  "updated order status",
  "cache hit for customer profile",
  "sending notification to subscriber",
  "object is up to date, nothing to do",
  "retrying payment after a failed attempt",
  "list of invoices exported",
  "waiting for the shipment to become ready",
];

/** Writes lines until the file has `megabytes`. `progress` runs from 0 to 1. */
function writeLines(path: string, megabytes: number, line: (index: number, progress: number) => string): string {
  const fd = openSync(path, "w");
  const total = megabytes * 1e6;
  for (let written = 0, index = 0; written < total; ) {
    const lines = Array.from({ length: BATCH }, () => line(index++, written / total));
    written += writeSync(fd, `${lines.join("\n")}\n`);
  }
  closeSync(fd);
  return path;
}

function scramble(index: number): number {
  return Math.imul(index + 1, 0x9e3779b1) >>> 0;
}

function pick(list: string[], index: number): string {
  return list[(scramble(index) >>> 16) % list.length] ?? "";
}

function timeAt(progress: number): string {
  return new Date(START_MS + progress * SPAN_MS).toISOString();
}

function resourceOf(kind: string): string {
  return `${kind.toLowerCase()}s`;
}

function refusal(kind: string): string {
  const resource = resourceOf(kind);
  return (
    `${REFLECTOR}: Failed to watch *v1.${kind}: failed to list *v1.${kind}: ` +
    `${resource} is forbidden: User "system:serviceaccount:shop:manager" cannot list resource "${resource}" in API group "" at the cluster scope`
  );
}

function applicationLine(index: number, progress: number): string {
  const id = scramble(index).toString(16).padStart(8, "0");
  const context =
    index % 3 === 0
      ? `"controller":"order","controllerKind":"Order","namespace":"shop","name":"order-${index % 9973}","reconcileID":"${id}-51c8-4b7e-a2f0-6c19${id}"`
      : `"logger":"http","method":"GET","path":"/api/v2/orders/${index}","status":200,"duration":0.00${index % 997},"trace_id":"${id}${id}"`;
  const level = index % 50 === 0 ? "error" : "info";
  return `{"level":"${level}","ts":"${timeAt(progress)}","msg":"${pick(MESSAGES, index)}",${context}}`;
}

const ORDER = { controller: "order", controllerGroup: "shop.example.com", controllerKind: "Order" };
/** What controller-runtime logs as it starts. */
const START = [
  { logger: "setup", msg: "starting manager" },
  { msg: "starting server", name: "health probe", addr: "[::]:8081" },
  ...["Order", "Service", "ConfigMap"].map((kind) => ({
    msg: "Starting EventSource",
    ...ORDER,
    source: `kind source: *v1.${kind}`,
  })),
  { msg: "Starting Controller", ...ORDER },
  { msg: "Starting workers", ...ORDER, "worker count": 1 },
];

/**
 * JSON records of a busy program, with twenty refused lists in the middle, all behind the prefix of line 0. Before
 * them, so many `starts` take turns line by line.
 */
export function writeNoisyLog(
  path: string,
  megabytes: number,
  prefix: (index: number) => string = () => "",
  starts = 0,
): string {
  let refusals = 0;
  return writeLines(path, megabytes, (index, progress) => {
    const start = START[Math.floor(index / starts)];
    if (start) return prefix(index) + JSON.stringify({ level: "info", ts: timeAt(progress), ...start });
    if (progress < 0.5 || refusals === 20) return prefix(index) + applicationLine(index, progress);
    refusals++;
    return prefix(0) + JSON.stringify({ level: "error", ts: timeAt(progress), msg: refusal("Secret") });
  });
}

function klogHeader(index: number, progress: number): string {
  const clock = `${timeAt(progress).slice(11, 23)}${String(index % 1000).padStart(3, "0")}`;
  return `E0115 ${clock}       1 reflector.go:147]`;
}

function reflectorError(index: number, progress: number): string {
  return `${klogHeader(index, progress)} ${refusal(pick(KINDS, index))}`;
}

type ErrorRecord = (name: string, index: number) => object;

/** Each record has an object's name that no other has, or one of 300 namespaces. */
export const ERROR_LOGS: Record<string, { record: ErrorRecord; prints: RegExp }> = {
  reconciler: {
    record: (name, index) => ({
      msg: "Reconciler error",
      controller: "order",
      controllerKind: "Order",
      Order: { name, namespace: "shop" },
      namespace: "shop",
      name,
      reconcileID: `${scramble(index).toString(16)}-51c8-4b7e-a2f0-6c19${scramble(index + 1).toString(16)}`,
      error: `cannot charge order ${name}: the payment service answered with status 502`,
    }),
    prints: /reconcile-failing/,
  },
  lister: {
    record: (name) => ({
      caller: "drain/drain.go:112",
      msg: "Cannot drain the node",
      error: `daemonset for shop/${name}-x2k4p is not present, err: daemonset.apps "${name}" not found`,
    }),
    prints: /informer-never-started/,
  },
  throttling: {
    record: (name, index) => ({
      level: "info",
      caller: "rest/request.go:697",
      msg: `Waited for ${10 + (scramble(index) % 9e6) / 1e6}s due to client-side throttling, not priority and fairness, request: GET:https://10.96.0.1:443/api/v1/namespaces/shop/configmaps/${name}`,
    }),
    prints: /throttled/,
  },
  "403s": {
    record: (_, index) => ({
      caller: "cache/reflector.go:147",
      msg: refusal(pick(KINDS, index)).replace("at the cluster scope", `in the namespace "team-${index % 300}"`),
    }),
    prints: /rbac-forbidden/,
  },
};

export function writeErrorLog(path: string, megabytes: number, record: ErrorRecord): string {
  return writeLines(path, megabytes, (index, progress) =>
    JSON.stringify({ level: "error", ts: timeAt(progress), ...record(`order-${scramble(index).toString(36)}`, index) }),
  );
}

function javaFrames(library: string, count: number): string[] {
  return Array.from({ length: count }, (_, depth) => {
    const name = `${pick(KINDS, depth)}Handler`;
    return `\tat ${library}.${name}.handle${pick(KINDS, depth + 99)}(${name}.java:${40 + depth * 7}) ~[library-7.4.1.jar:?]`;
  });
}

const POOL_FRAMES = [
  "\tat java.base/java.util.concurrent.ThreadPoolExecutor.runWorker(ThreadPoolExecutor.java:1136) [?:?]",
  "\tat java.base/java.lang.Thread.run(Thread.java:840) [?:?]",
];

type JavaTrace = (name: string) => string[];

/** A record after its time, with 40 frames and a cause. The program's own each name an object that no other does. */
export const JAVA_LOGS: Record<string, { trace: JavaTrace; prints: RegExp }> = {
  "own errors": {
    trace: (name) => [
      `ERROR Billing:88 - Cannot charge ${name}`,
      `java.lang.IllegalStateException: ${name} has no invoice`,
      ...javaFrames("com.example.shop.billing", 28),
      ...POOL_FRAMES,
      "Caused by: java.util.NoSuchElementException: No value present",
      ...javaFrames("com.example.shop.store", 10),
      "\t... 30 more",
    ],
    prints: /reconcile-failing/,
  },
  "403s": {
    trace() {
      const refusal = `io.fabric8.kubernetes.client.KubernetesClientException: Failure executing: GET at: https://10.96.0.1:443/api/v1/secrets?resourceVersion=0. Message: secrets is forbidden: User "system:serviceaccount:shop:manager" cannot list resource "secrets" in API group "" at the cluster scope.`;
      return [
        `ERROR Reflector:168 - listSyncAndWatch failed for v1/secrets, will retry`,
        refusal,
        ...javaFrames("io.fabric8.kubernetes.client.dsl.internal", 28),
        ...POOL_FRAMES,
        `Caused by: ${refusal}`,
        ...javaFrames("io.fabric8.kubernetes.client.http", 10),
        "\t... 30 more",
      ];
    },
    prints: /rbac-forbidden/,
  },
};

export function writeJavaLog(path: string, megabytes: number, trace: JavaTrace): string {
  return writeLines(path, megabytes, (index, progress) => {
    const time = timeAt(progress).slice(0, 23).replace("T", " ");
    return `${time} ${trace(`order-${scramble(index).toString(36)}`).join("\n")}`;
  });
}

export function smallPaste(): string {
  return Array.from({ length: 12 }, (_, index) => `${reflectorError(index, index / 12)}\n`).join("");
}

/** Repeats the goroutines of a real dump under new numbers. */
export function writeDump(path: string, megabytes: number, recorded: string): string {
  const goroutines = recorded.trim().split("\n\n");
  return writeLines(path, megabytes, (index) => {
    const goroutine = goroutines[index % goroutines.length] ?? "";
    return `${index < goroutines.length ? goroutine : goroutine.replace(/^goroutine \d+/, `goroutine ${10_000 + index}`)}\n`;
  });
}
