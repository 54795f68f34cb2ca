import { describe, test } from "vitest";
import { order } from "./harness/catalogue/objects.js";
import { ERAS, local, openLab } from "./harness/index.js";
import { LOCATING, snapshotWhen } from "./inspect-support.js";

const lab = await openLab();

/** Starts a patient. `look` polls until a check of the snapshot passes, with a question about the order `web`. */
async function start({ onTestFinished }, name, options) {
  const patient = await local(lab, name, options);
  const running = patient.start();
  onTestFinished(() => running.stop(0).then(() => patient.remove()));
  await running.waitForOutput(patient.patient.shown.log);
  const { namespace } = patient;
  const question = { group: "", resource: "configmaps", kind: "ConfigMap", namespace, name: "web" };
  const look = (check) =>
    snapshotWhen(
      running.child.pid,
      (snapshot) => {
        const orders = snapshot.informers.find(({ lookup }) => lookup);
        const spot = (indexes) => snapshot.frames[indexes?.[0]];
        check({ ...snapshot, orders, spot });
        return true;
      },
      { question },
    );
  return { namespace, look };
}

describe.concurrent.for(ERAS)("%s era", (era) => {
  test.for(["manager-stuck", "queue-stuck"])(
    "%s: the key in process, its worker, and a key behind it",
    async (name, context) => {
      const { expect } = context;
      const { namespace, look } = await start(context, name, { era });
      await lab.api.apply(order(namespace, "web"));
      const { metadata } = await lab.api.get(`/api/v1/namespaces/${namespace}/configmaps/web`);
      await look(({ orders, queues, goroutines, spot, incomplete }) => {
        const held = { key: `${namespace}/s1` };
        expect(queues).toMatchObject([{ depth: 1, idleWorkers: 0, inProcess: [held], lookup: { waiting: true } }]);
        const [{ inProcess, busyWorkers, controller, maxWorkers }] = queues;
        expect(busyWorkers.map((group) => spot(goroutines[group].stack).function)).toEqual(["main.fetchSources"]);
        expect(orders.lookup).toEqual({ cached: true, resourceVersion: metadata.resourceVersion, uid: metadata.uid });
        expect(orders.sampleUids).toContain(metadata.uid);
        expect(orders.handlers).toMatchObject([{ queue: 0 }]);
        expect(incomplete).toEqual([]);
        if (name === "queue-stuck") return;
        expect([controller, maxWorkers, orders.handlers[0].controller]).toEqual(["order", 1, "order"]);
        expect(inProcess[0].ageMs).toBeGreaterThan(0);
        expect(inProcess[0].ageMs).toBeLessThan(600_000);
      });
    },
  );

  test.for(["manager-backoff", "queue-backoff"])("%s: a key that fails", async (name, context) => {
    const { look } = await start(context, name, { era });
    await look(({ queues }) => {
      context
        .expect(queues)
        .toMatchObject([{ backingOff: 1, idleWorkers: 1, lookup: { waiting: false, delayed: true } }]);
      context.expect(queues[0].lookup.failures).toBeGreaterThan(2);
    });
  });

  test.for([
    ["HTTP/2", {}],
    ["HTTP/1.1", { DISABLE_HTTP2: "1" }],
  ])("the scope of a watch over %s", async ([, env], context) => {
    const { namespace, look } = await start(context, "queue-selector", { era, env });
    await look(({ orders, watches }) => {
      const scope = { namespace, labelSelector: "tier=gold", fieldSelector: "" };
      context.expect(watches).toMatchObject([{ resource: "configmaps", verb: "watch", answered: true, scope }]);
      context.expect(orders).toMatchObject({ watch: 0, scope, items: 1, lookup: { cached: false } });
    });
  });

  test("predicates", async (context) => {
    const { look } = await start(context, "manager-predicates", { era });
    const predicates = ["predicate.GenerationChangedPredicate", "main.isGold"];
    await look(({ orders }) => context.expect(orders.handlers).toMatchObject([{ predicates, queue: 0 }]));
  });

  test.for([
    ["bare-reflector", [{ form: "reflector", state: "synced", watch: 0, lookup: { cached: true } }]],
    [
      "new-informer",
      [{ form: "controller", state: "synced", watch: 0, handlers: [{ queue: 0 }], lookup: { cached: true } }],
    ],
    ["retry-watcher", []],
  ])("%s", async ([name, informers], context) => {
    const { namespace, look } = await start(context, name, { era });
    const watches = [{ resource: "configmaps", scope: { namespace } }];
    await look((snapshot) => context.expect(snapshot).toMatchObject({ informers, watches }));
  });

  test("one lease of two", async (context) => {
    const { namespace, look } = await start(context, "one-lease-of-two", { era });
    await look(({ electors }) =>
      context.expect(electors.toSorted((a, b) => a.name.localeCompare(b.name))).toMatchObject([
        { namespace, name: "orders", leads: false, holder: "other-replica", observedAgeMs: context.expect.any(Number) },
        { namespace, name: "services", leads: true },
      ]),
    );
  });

  test("the lines that requested a late lister, and that started its factory", async (context) => {
    const { look } = await start(context, "late-lister-silent", { era, env: LOCATING });
    await look(({ informers, spot, memoryProfile }) => {
      const late = informers.find(({ unstarted }) => unstarted?.late);
      const [requested, started] = [spot(late.requestedAt), spot(late.startedAt)];
      context.expect([memoryProfile, requested.function]).toEqual(["on", started.function]);
      context.expect([requested.function.startsWith("main."), requested.line]).toEqual([true, started.line + 1]);
    });
  });
});

test.concurrent.for(["istio-late", "lasso-late", "own-run-late"])(
  "%s: late beside its siblings",
  async (name, context) => {
    const { look } = await start(context, name);
    await look(({ orders }) =>
      context.expect(orders).toMatchObject({ owner: "factory", unstarted: { late: true, reachable: "yes" } }),
    );
  },
);
