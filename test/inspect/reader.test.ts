import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseInspection } from "../../src/inspect/format.js";
import { Reader } from "../../src/inspect/reader.js";
import { MemoryImage, QUESTIONS } from "./image.js";

const image = MemoryImage.load();

async function readTwice(space, budgets, question) {
  const reader = new Reader(space, { budgets, question });
  await reader.read();
  return await reader.read();
}

const statesOf = ({ informers }) =>
  informers.map(({ watched, state }) => `${watched.resource ?? watched.goType} ${state}`).sort();

test("reads a recorded process", async () => {
  const snapshot = await readTwice(image);
  expect(snapshot).toMatchObject({
    goVersion: expect.stringMatching(/^go1\.26/),
    libraries: { clientGo: "v0.37.2" },
    incomplete: [],
  });
  expect(statesOf(snapshot)).toEqual([
    "*v1.DaemonSet requested",
    "*v1.Service stopped",
    "nodes syncing",
    "orders synced",
    "pods synced",
    "replicasets requested",
    "secrets synced",
  ]);
  const [main] = snapshot.goroutines;
  expect(main).toMatchObject({ id: 1, state: "sleep", creator: undefined });
  expect(main.stack.map((index) => snapshot.frames[index].function)).toEqual(["time.Sleep", "main.ready", "main.main"]);
});

test("reads each open watch, and ties it to its informer", async () => {
  const { watches, informers } = await readTwice(image);
  const everything = { namespace: "", labelSelector: "", fieldSelector: "" };
  expect(watches).toMatchObject([
    {
      group: "batch",
      resource: "jobs",
      scope: { namespace: "shop", labelSelector: "tier in (gold)", fieldSelector: "metadata.name=web" },
    },
    { resource: "nodes", verb: "list", answered: false, scope: everything },
    { group: "shop.test", version: "v1", resource: "orders", verb: "watch", answered: true },
    { resource: "pods", verb: "watch", answered: false },
    { resource: "secrets", verb: "watch", answered: true, resourceVersion: "4711", scope: everything },
  ]);
  const tied = informers.filter(({ watch }) => watch !== undefined);
  expect(tied.map(({ watched, watch }) => `${watched.goType} ${watches[watch].resource}`).sort()).toEqual([
    "*unstructured.Unstructured orders",
    "*v1.Node nodes",
    "*v1.Pod pods",
    "*v1.Secret secrets",
  ]);
});

test("reads a plain queue, its workers and an elector", async () => {
  const { queues, electors, goroutines, frames } = await readTwice(image);
  expect(queues).toMatchObject([{ depth: 1, backingOff: 1, idleWorkers: 0 }]);
  const [{ inProcess, busyWorkers }] = queues;
  expect(inProcess.map(({ key }) => key).sort()).toEqual(["shop/s1", undefined]);
  expect(inProcess[0].seenForMs).toBeGreaterThan(0);
  const places = busyWorkers.map((group) => frames[goroutines[group].stack[0]].function);
  expect(places).toEqual(["main.holdWork.func1", "main.holdWork.func1"]);
  expect(electors).toMatchObject([
    { namespace: "shop", name: "shop-lead", holder: "other-replica", leads: false, leaseDurationMs: 3 * 3600_000 },
  ]);
});

describe("answers a question", () => {
  const uid = (number) => `00000000-0000-0000-0000-00000000000${number}`;
  const absent = { waiting: false, delayed: false, failures: 0 };
  test.for([
    ["typed", { cached: true, resourceVersion: "3", uid: uid(3) }, absent],
    ["unstructured", { cached: true, resourceVersion: "0", uid: uid(0) }, absent],
    ["inProcess", { cached: false }, { ...absent, inProcess: expect.objectContaining({ key: "shop/s1" }) }],
    ["waiting", { cached: false }, { ...absent, waiting: true }],
    ["failing", { cached: false }, { ...absent, delayed: true, failures: 1 }],
  ])("%s", async ([name, inStore, inQueue]) => {
    const { informers, queues } = await readTwice(image, {}, QUESTIONS[name]);
    const answers = informers.flatMap(({ watched, lookup }) => (lookup ? [[watched.resource, lookup]] : []));
    expect(answers).toEqual([[QUESTIONS[name].resource, inStore]]);
    expect(queues[0].lookup).toEqual(inQueue);
  });
});

test("gives UIDs to tell the cluster by, but none of Secrets", async () => {
  const { informers } = await readTwice(image);
  const withUids = informers.filter(({ sampleUids }) => sampleUids?.length > 0);
  expect(withUids.map(({ watched }) => watched.resource).sort()).toEqual(["orders", "pods"]);
});

test("what is planted is in memory, and in no snapshot", async () => {
  const planted = ["-token", "-value", "-identity", "-waits", "-fails", " is no object", "/api/v1"];
  for (const text of [
    ...planted.map((end) => `hush-hush${end}`),
    "signature=hush",
    "labelSelector=hush",
    "hushField",
  ]) {
    expect(image.find(text), text).not.toEqual([]);
  }
  for (const question of Object.values(QUESTIONS)) {
    expect(JSON.stringify(await readTwice(image, {}, question))).not.toContain("hush");
  }
});

describe("refuses", () => {
  const [buildInfo] = image.find("\xff Go buildinf:");
  const changed = (offset, text) => {
    const copy = image.copy();
    copy.write(buildInfo + offset, Buffer.from(text, "latin1"));
    return new Reader(copy).read();
  };

  test("a program in another language", async () => {
    expect(await changed(2, "No")).toMatchObject({ refused: "not-go" });
  });

  test("a Go release that is newer than its table", async () => {
    expect(await changed(33, "go1.99.0")).toMatchObject({ refused: "unsupported-go", goVersion: "go1.99.0" });
  });

  test("a Go release from before 1.18", async () => {
    expect(await changed(15, "\0")).toEqual({ informerDoctorSnapshot: 2, refused: "unsupported-go" });
  });

  test("a read that takes too long, as a time-out", async () => {
    expect(await new Reader(image, { timeoutMs: -1 }).read()).toMatchObject({ refused: "timed-out" });
  });

  test("tables that are not those of the release", async () => {
    expect(await changed(33, "go1.19.0")).toMatchObject({ refused: "unreadable" });
  });
});

describe("says what a budget cut short", () => {
  test.for([
    ["goroutines", ["goroutines", "watches", "electors"]],
    ["heap", ["informers", "controllers", "queues"]],
    ["queues", ["queues"]],
  ])("%s", async ([task, parts]) => {
    expect((await readTwice(image, { [task]: 64 })).incomplete).toEqual(parts);
  });

  test("reachability", async () => {
    const reachable = ({ informers }) => informers.flatMap(({ unstarted }) => unstarted?.reachable ?? []);
    expect(reachable(await readTwice(image))).toEqual(["yes", "yes"]);
    expect(reachable(await readTwice(image, { reachability: 4096 }))).toEqual(["unknown", "unknown"]);
  });
});

describe("in corrupted memory", async () => {
  // Most bytes matter to nothing, so the damage goes where a sound read looks closely.
  const spots = new Set();
  const values = new Set();
  await readTwice(
    {
      programHeaders: image.programHeaders,
      fill(into, address) {
        for (let at = 0; at < into.length && into.length <= 512; at += 8) spots.add(address + at);
        values.add(address);
        return image.fill(into, address);
      },
    },
    {},
    QUESTIONS.failing,
  );
  const pages = [...image.pages.keys()];
  const among = (all) => fc.nat(all.length - 1).map((index) => all[index]);
  const word = fc.oneof(
    fc.constantFrom(0n, 1n, 255n, 2n ** 31n, 2n ** 47n, 2n ** 63n, 2n ** 64n - 1n),
    fc.bigInt(0n, 2n ** 64n - 1n),
    among([...values]).map(BigInt),
    among(image.find("hush-hush")).map(BigInt),
  );
  const anywhere = fc.tuple(among(pages), fc.nat(511)).map(([page, index]) => page + index * 8);
  const damage = (spot, most) =>
    fc.record({
      words: fc.array(fc.tuple(spot, word), { minLength: 1, maxLength: most, size: "max" }),
      lost: fc.array(among(pages), { maxLength: 2 }),
    });

  function corrupt(copy, { words, lost }) {
    for (const [address, value] of words) copy.write(address, new Uint8Array(BigUint64Array.of(value).buffer));
    for (const page of lost) copy.pages.delete(page);
  }

  function expectSound(inspection) {
    expect(parseInspection(JSON.stringify(inspection))).toEqual(inspection);
    // A pointer to a secret in just the place of one of these would be followed; no other string can be one.
    const fromHeap = ["group", "version", "kind", "resource", "namespace", "name", "holder", "key"];
    expect(JSON.stringify(inspection, (key, value) => (fromHeap.includes(key) ? "" : value))).not.toContain("hush");
  }

  const numRuns = Number(process.env.INSPECT_RUNS ?? 40);
  const options = { numRuns, endOnFailure: true };

  test("the tables give a snapshot or a refusal, within the schema", { timeout: numRuns * 3000 }, async () => {
    const property = fc.asyncProperty(damage(anywhere, 200), async (harm) => {
      const copy = image.copy();
      corrupt(copy, harm);
      expectSound(await readTwice(copy));
    });
    await fc.assert(property, options);
  });

  test("a process that changes between reads still gives a snapshot", { timeout: numRuns * 3000 }, async () => {
    const property = fc.asyncProperty(damage(among([...spots]), 100), async (harm) => {
      const copy = image.copy();
      const reader = new Reader(copy, { question: QUESTIONS.failing });
      await reader.read();
      corrupt(copy, harm);
      const snapshot = await reader.read();
      expect(snapshot).not.toHaveProperty("refused");
      expectSound(snapshot);
    });
    await fc.assert(property, options);
  });
});
