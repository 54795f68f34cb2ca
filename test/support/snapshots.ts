/** Snapshots as the reader writes them, and a cluster that answers between them. */

import { Diagnosis } from "../../src/diagnose/diagnosis.js";
import { at } from "./diagnose.js";

const CACHE = "k8s.io/client-go/tools/cache";
const STACKS = {
  main: ["main.main"],
  informer: [`${CACHE}.(*sharedIndexInformer).Run`, "k8s.io/client-go/informers.(*sharedInformerFactory).Start.func1"],
  watching: [`${CACHE}.handleAnyWatch`, `${CACHE}.(*Reflector).watch`, `${CACHE}.(*Reflector).ListAndWatch`],
  listing: [`${CACHE}.(*Reflector).list`, `${CACHE}.(*Reflector).ListAndWatch`],
  retrying: ["k8s.io/apimachinery/pkg/util/wait.BackoffUntil", `${CACHE}.(*Reflector).Run`],
  waiter: [`${CACHE}.WaitForCacheSync`, "main.runPodController"],
  standby: ["k8s.io/client-go/tools/leaderelection.(*LeaderElector).acquire"],
  source: [`${CACHE}.WaitForCacheSync`, "sigs.k8s.io/controller-runtime/pkg/internal/source.(*Kind[...]).Start.func1"],
  fetching: ["net/http.(*Client).Do", "example.test/retry.(*Client).Do", "main.fetchSources", "main.worker"],
  blocked: ["main.fetchSources", "main.onAdd", `${CACHE}.(*processorListener).run`],
};
const FILES = {
  "example.test/retry.(*Client).Do": "example.test/retry@v1.2.0/client.go",
  "main.fetchSources": "app/fetch.go",
};

/** The goroutine group of the first role after `watching`. */
export const FIRST_OTHER = 3;

export function snapshot({ seconds = 5, roles = ["watching"], frames = [], ...parts }) {
  const stacks = ["main", "informer", ...roles].map((role) => STACKS[role]);
  const names = stacks.flat();
  const named = names.map((name) => ({ function: name, file: FILES[name] ?? "main.go", line: 88 }));
  return `${JSON.stringify({
    informerDoctorSnapshot: 2,
    time: at(seconds),
    goVersion: "go1.26.8",
    libraries: {},
    informers: [],
    controllers: [],
    watches: [],
    queues: [],
    electors: [],
    incomplete: [],
    bytesRead: 1,
    goroutines: stacks.map((stack, index) => ({
      id: index + 1,
      count: 1,
      state: "select",
      minutes: 0,
      stack: stack.map((name) => frames.length + names.indexOf(name)),
    })),
    frames: [...frames, ...named],
    ...parts,
  })}\n`;
}

/** A synced informer on ConfigMaps. */
export const orders = ({ scope = {}, ...more } = {}) => ({
  watched: { goType: "*v1.ConfigMap", group: "", version: "v1", resource: "configmaps" },
  owner: "factory",
  state: "synced",
  items: 1,
  resourceVersion: "812",
  handlers: [{ function: "main.enqueue", backlog: 0 }],
  scope: { namespace: "shop", labelSelector: "", fieldSelector: "", ...scope },
  sampleUids: ["5f0c1a52-0000-4000-8000-000000000001"],
  ...more,
});
export const UID = orders().sampleUids[0];

export const queue = (more = {}) => ({ name: "order", depth: 0, inProcess: [], idleWorkers: 1, ...more });

/** Its only worker has had shop/s1 for that long. */
export const heldQueue = (ageMs, more = {}) =>
  queue({
    depth: 5,
    idleWorkers: 0,
    inProcess: [{ key: "shop/s1", ageMs, seenForMs: 0, goroutine: FIRST_OTHER }],
    ...more,
  });

export const WEB = {
  group: "",
  version: "v1",
  resource: "configmaps",
  kind: "ConfigMap",
  namespace: "shop",
  name: "web",
};

const QUIET = { "change-since": () => ({}), "first-objects": () => ({ uids: [UID] }) };

/** As `attach --pid` would: each look, and then the cluster's answers by the type of check. */
export function looked(looks, { answers = {}, question, log } = {}) {
  const diagnosis = new Diagnosis();
  const process = "pid 7";
  const observe = (observation) => diagnosis.observe({ source: "cluster", process }, observation);
  const read = (source, text) => {
    const input = diagnosis.open({ source, process });
    input.write(Buffer.from(text));
    input.end();
  };
  if (question)
    observe({ type: "question", time: at(0), uid: UID, resourceVersion: "812", labels: {}, ...WEB, ...question });
  if (log) read("log", log);
  const asked = [];
  for (const [index, look] of looks.entries()) {
    read(`memory #${index + 1}`, snapshot(look));
    for (let round = 0; round < 3; round++) {
      for (const { check } of diagnosis.pendingChecks()) {
        const result = { ...QUIET, ...answers }[check.type]?.(check);
        // The cluster's clock is an hour off, which must not matter.
        if (result) observe({ type: "answer", time: at(-3600), check, result });
        asked.push(check);
      }
    }
  }
  return { ...diagnosis.report(), asked, nextLookMs: diagnosis.nextLookMs(process) };
}

export const stepsOf = (steps) => steps.map(({ step, result }) => `${step} ${result}`).join(", ");
