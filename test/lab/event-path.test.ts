import { afterAll, beforeAll, describe, test, vi } from "vitest";
import { diagnose, lab } from "./attach-support.js";
import { order } from "./harness/catalogue/objects.js";
import { churn } from "./harness/churn.js";
import { type Era, type LocalOptions, local, patientNamed, waitFor } from "./harness/index.js";

// Most of each test's time is the tool's wait between two looks.
vi.setConfig({ maxConcurrency: 8 });

const inEachEra = (...names: string[]) =>
  names.flatMap((name) => patientNamed(name).eras.map((era) => ({ name, era })));
const onBoth = (name: string) => inEachEra(`manager-${name}`, `queue-${name}`);

async function start({ name, era }: { name: string; era: Era }, options: LocalOptions = {}) {
  const patient = await local(lab, name, { era, ...options });
  const running = patient.start();
  await running.waitForOutput(patient.patient.shown.log);
  const { namespace } = patient;
  return {
    namespace,
    write: (key: string, mode?, tier?) => lab.api.apply(order(namespace, key, mode, tier)),
    shows: (pattern: RegExp) => running.waitForOutput(pattern),
    stop: () => running.stop(0).then(patient.remove),
    async why(key = "web") {
      const { code, report } = await diagnose(["why", `cm/${key}`, "-n", namespace, "--pid", `${running.child.pid}`]);
      const steps = report.object?.steps ?? [];
      return {
        exit: code,
        codes: report.findings.map((finding) => finding.code),
        findings: report.findings,
        results: Object.fromEntries(steps.map(({ step, result }) => [step, result])),
        texts: Object.fromEntries(steps.map(({ step, text }) => [step, text])),
        failed: steps.find(({ result }) => result === "no"),
      };
    },
  };
}

async function started({ onTestFinished }, patient, options?: LocalOptions) {
  const program = await start(patient, options);
  onTestFinished(program.stop);
  return program;
}

// A worker counts as stuck after 30 s, so these start first and are looked at last.
const STUCK = inEachEra("manager-stuck", "manager-stuck-plain-queue");
const LOOK_ALIKES = [...onBoth("stuck-one-of-two"), ...onBoth("backlog")];
const aged = new Map();

beforeAll(async () => {
  for (const patient of [...STUCK, ...LOOK_ALIKES]) {
    const isBacklog = patient.name.endsWith("backlog");
    const program = await start(patient, isBacklog ? { bulk: 200, args: ["--work-time=3s"] } : {});
    await program.write("web");
    aged.set(patient, { program, since: Date.now() });
  }
});
afterAll(() => Promise.all([...aged.values()].map(({ program }) => program.stop())));

async function afterHalfAMinute(patient) {
  const { program, since } = aged.get(patient);
  await waitFor("the patient to age", () => Date.now() - since > 31_000);
  return program;
}

function isWatching(namespace: string): boolean {
  return lab
    .audit(`system:serviceaccount:${namespace}:controller`)
    .some(
      ({ verb, stage, objectRef }) =>
        verb === "watch" && stage === "ResponseStarted" && objectRef?.resource === "configmaps",
    );
}

async function expectStuck({ expect }, program) {
  const answer = await program.why();
  expect(answer.codes).toEqual(["worker-stuck"]);
  expect(answer.failed?.step).toBe("worker");
  expect(answer.failed?.text).toMatch(new RegExp(`${program.namespace}/s1.*fetchSources \\(orders.go:\\d+\\)`));
}

describe.concurrent("why names the step that loses the event", () => {
  // A queue with no name keeps no times, so the tool itself looks for 30 s. That goes on beside the other tests.
  test.for(inEachEra("queue-stuck"))("worker: $name, $era", async (patient, context) => {
    const program = await started(context, patient);
    await program.write("web");
    await expectStuck(context, program);
  });

  test.for(onBoth("wrong-namespace"))("watch: $name, $era", async (patient, context) => {
    const answer = await (await started(context, patient)).why();
    context.expect(answer).toMatchObject({ exit: 1, failed: { step: "watch" } });
    context.expect(answer.failed?.text).toContain("kube-public");
    context.expect(answer.codes[0]).toBe("object-out-of-scope");
  });

  test.for([...onBoth("selector"), ...inEachEra("bare-reflector", "new-informer", "retry-watcher")])(
    "watch, with a selector: $name, $era",
    async (patient, context) => {
      const answer = await (await started(context, patient, { args: ["--selector=tier=gold"] })).why();
      context.expect(answer).toMatchObject({ exit: 1, failed: { step: "watch" } });
      context.expect(answer.failed?.text).toMatch(/tier=gold.*tier=tin/);
      context.expect(answer.codes[0]).toBe("object-out-of-scope");
    },
  );

  test.for(onBoth("frozen"))("cache: $name, $era", async (patient, context) => {
    const { relay } = await lab.relay();
    context.onTestFinished(() => relay.close());
    const program = await started(context, patient, { server: relay.server });
    // Without a streaming list, the watch opens just after the sync.
    await waitFor("the watch", () => isWatching(program.namespace));
    relay.freeze();
    await program.write("web", "fast", "gold");
    const answer = await program.why();
    context.expect(answer).toMatchObject({ exit: 1, results: { watch: "yes" }, failed: { step: "cache" } });
    context.expect(answer.codes[0]).toBe("cache-stale");
  });

  test.for(inEachEra("queue-handler-blocked"))("handler: $name, $era", async (patient, context) => {
    const program = await started(context, patient);
    await program.write("b1", "block-handler");
    await program.shows(/Fetching sources/);
    await program.write("web", "fast", "gold");
    const answer = await program.why();
    context.expect(answer).toMatchObject({ exit: 1, results: { cache: "yes" }, failed: { step: "handler" } });
    context.expect(answer.codes[0]).toBe("handler-blocked");
  });

  test.for(inEachEra("manager-predicates"))("handler: $name, $era", async (patient, context) => {
    const answer = await (await started(context, patient)).why();
    context.expect(answer).toMatchObject({ codes: [], failed: undefined, results: { cache: "yes" } });
    context.expect(answer.texts.handler).toMatch(/GenerationChangedPredicate.*isGold/);
  });

  test.for(onBoth("backoff"))("queue: $name, $era", async (patient, context) => {
    const answer = await (await started(context, patient)).why();
    context.expect(answer.failed?.step).toBe("queue");
    context.expect(answer.failed?.text).toMatch(/failed \d+ times/);
  });

  test.for(inEachEra("one-lease-of-two"))("queue: $name, $era", async (patient, context) => {
    const answer = await (await started(context, patient)).why();
    context.expect(answer.codes).toEqual(["leader-election-waiting"]);
    context.expect(JSON.stringify(answer.findings)).toMatch(/\/orders.*other-replica/);
  });

  test.for(onBoth("quiet"))("none, while the object keeps changing: $name, $era", async (patient, context) => {
    const program = await started(context, patient);
    const stop = churn(lab, (round) => [order(program.namespace, "web", "fast", `t${round}`)]);
    const answer = await program.why().finally(stop);
    context.expect(answer).toMatchObject({ exit: 0, codes: [], failed: undefined });
    context.expect(answer.results).toMatchObject({ watch: "yes", cache: "yes" });
  });

  test.for(STUCK)("worker: $name, $era", async (patient, context) => {
    await expectStuck(context, await afterHalfAMinute(patient));
  });

  test.for(LOOK_ALIKES)("none, after half a minute: $name, $era", async (patient, { expect }) => {
    const answer = await (await afterHalfAMinute(patient)).why();
    expect(answer).toMatchObject({ exit: 0, codes: [], failed: undefined, results: { watch: "yes", cache: "yes" } });
  });
});
