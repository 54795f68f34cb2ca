import { allow } from "../rbac.js";
import { heldLease, order } from "./objects.js";
import { ERAS, type Expected, type Patient } from "./types.js";

type Sketch = Pick<Patient, "name" | "summary"> & Partial<Patient>;

const WATCHED = allow("get list watch", "configmaps", "services", "deployments.apps");
const HEALTHY: Expected = { verdict: "healthy" };
const WORKING = { log: /Start(ed|ing) workers/ };
const FETCHING = { log: /Fetching sources/ };

const own =
  (...more: string[]) =>
  (): string[] => ["--namespaced", ...more];

const patient = (sketch: Sketch): Patient => ({
  eras: ERAS,
  scenario: "queue",
  args: own(),
  expected: HEALTHY,
  needs: ["memory"],
  rights: { cluster: WATCHED },
  objects: (namespace) => [order(namespace, "web")],
  shown: WORKING,
  ...sketch,
});

/** As `manager-NAME` on controller-runtime, and as `queue-NAME` on a factory and a plain queue with no name. */
const onBoth = (sketch: Sketch, managerEras: Patient["eras"] = ERAS): Patient[] => [
  patient({ ...sketch, name: `manager-${sketch.name}`, scenario: "manager", eras: managerEras }),
  patient({ ...sketch, name: `queue-${sketch.name}` }),
];

const stuck = {
  summary: "Its one worker hangs on the order s1, in main.fetchSources; orders written after that wait",
  expected: { verdict: "healthy", code: "worker-stuck" },
  objects: (namespace) => [order(namespace, "s1", "hang")],
  shown: FETCHING,
} satisfies Partial<Patient>;

/**
 * Programs that start well, and then lose an event or only seem to. Each watches ConfigMaps, its orders, in its own
 * namespace. Most have the order "web", with the label tier=tin.
 */
export const EVENT_PATIENTS: Patient[] = [
  ...onBoth({ name: "quiet", summary: "Healthy, with nothing to do" }),
  ...onBoth({
    name: "backlog",
    summary: "Healthy, and works through 2,000 orders at five a second",
    args: own("--work-time=200ms"),
    bulk: 2000,
    bulkOf: "configmaps",
  }),
  ...onBoth({
    name: "wrong-namespace",
    summary: "Watches kube-public, and its orders are elsewhere",
    args: () => ["--watch-namespace=kube-public"],
  }),
  ...onBoth({
    name: "missing-namespace",
    summary: "Watches a namespace that does not exist",
    args: (namespace) => [`--watch-namespace=${namespace}s`],
    expected: { verdict: "healthy", code: "scope-empty" },
  }),
  ...onBoth(
    {
      name: "selector",
      summary: "Watches only the orders with tier=gold, such as vip",
      args: own("--selector=tier=gold"),
      objects: (namespace) => [order(namespace, "web"), order(namespace, "vip", "fast", "gold")],
    },
    ["newest", "middle"],
  ),
  ...onBoth({
    name: "frozen",
    summary: "Never pings its connection, so behind a frozen relay its watch stays open and silent",
    env: { HTTP2_READ_IDLE_TIMEOUT_SECONDS: "0" },
    expected: { verdict: "broken", code: "cache-stale" },
  }),
  ...onBoth({ ...stuck, name: "stuck" }),
  patient({
    ...stuck,
    name: "manager-stuck-plain-queue",
    summary: "The same with client-go's queue, in the era whose default is the priority queue",
    eras: ["newest"],
    scenario: "manager",
    args: own("--priority-queue=false"),
  }),
  ...onBoth({
    ...stuck,
    name: "stuck-one-of-two",
    summary: "One worker hangs on s1, and the other is free",
    args: own("--workers=2"),
    expected: HEALTHY,
  }),
  ...onBoth({
    name: "backoff",
    summary: "Fails on the order web, and retries ever more slowly",
    objects: (namespace) => [order(namespace, "web", "fail")],
    expected: { verdict: "healthy", code: "reconcile-failing" },
  }),
  patient({
    name: "queue-handler-blocked",
    summary:
      "Healthy until an order with the mode block-handler is written; its handler then hangs in main.fetchSources",
    expected: { verdict: "broken", code: "handler-blocked" },
  }),
  patient({
    name: "manager-predicates",
    summary: "Its predicates, GenerationChangedPredicate and main.isGold, drop every event of web",
    scenario: "predicates",
  }),
  patient({
    name: "bare-reflector",
    summary: "A reflector and a store, with no informer or queue",
    scenario: "reflector",
    shown: { log: /Serving orders/ },
  }),
  patient({ name: "new-informer", summary: "cache.NewInformer and a plain queue", scenario: "new-informer" }),
  patient({ name: "retry-watcher", summary: "A RetryWatcher and a plain queue", scenario: "retry-watcher" }),
  patient({
    name: "one-lease-of-two",
    summary: "Leads for its controller 'services', while another replica holds the lease of 'orders'",
    scenario: "two-leases",
    expected: { verdict: "healthy", code: "leader-election-waiting" },
    rights: { cluster: WATCHED, namespaced: allow("get create update", "leases.coordination.k8s.io") },
    objects: (namespace) => [order(namespace, "web"), heldLease(namespace)],
  }),
];
