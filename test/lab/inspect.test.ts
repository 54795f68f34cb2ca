import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";

import { findGoProcess } from "../../src/inspect/find.js";
import { Inspector } from "../../src/inspect/inspector.js";
import { openProcess } from "../../src/inspect/memory/process.js";
import { Reader } from "../../src/inspect/reader.js";
import { ERAS, Running } from "./harness/index.js";
import { specimenProgram } from "./harness/tools.js";

import { isEveryKindReady, LOCATING, snapshotWhen, startSpecimen } from "./inspect-support.js";

beforeAll(() => Promise.all(ERAS.map(specimenProgram)));

async function specimen(era, ...shape) {
  const running = await startSpecimen(era, ...shape);
  onTestFinished(() => void running.stop(0));
  return running.child.pid;
}

/** The second read is the one that looks for garbage. */
async function readTwice(pid, budgets) {
  const space = openProcess(pid);
  onTestFinished(() => space.close());
  const reader = new Reader(space, { budgets });
  return [await reader.read(), await reader.read()];
}

describe.for(ERAS)("%s era", (era) => {
  test("every kind of informer, in every state", async () => {
    const snapshot = await snapshotWhen(await specimen(era, "every-kind"), isEveryKindReady);
    const named = Object.fromEntries(
      snapshot.informers.map((each) => [each.watched.resource ?? each.watched.goType, each]),
    );
    expect(snapshot.informers).toHaveLength(7);
    expect(named).toMatchObject({
      secrets: {
        watched: { goPackage: "k8s.io/api/core/v1" },
        owner: "factory",
        state: "synced",
        items: 5,
        resourceVersion: "4711",
        handlers: [{ function: "main.neverReturn", backlog: 3 }],
      },
      nodes: { owner: "factory", state: "syncing", items: 0 },
      "*v1.DaemonSet": {
        owner: "factory",
        state: "requested",
        unstarted: { late: true, reachable: "yes", listerOnly: false },
      },
      pods: { owner: "none", state: "synced", items: 1 },
      "*v1.Service": { owner: "none", state: "stopped" },
      orders: { watched: { group: "shop.test", version: "v1" }, owner: "factory", state: "synced" },
      replicasets: { watched: { goType: "*v1.PartialObjectMetadata" }, state: "requested", unstarted: { late: false } },
    });
    expect(snapshot.incomplete).toEqual([]);
    expect(JSON.stringify(snapshot)).not.toContain("hush");
  });

  test("an abandoned factory is garbage, although the stack still has a pointer to it", async () => {
    const [first, second] = await readTwice(await specimen(era, "abandoned"));
    expect(first.informers.map(({ unstarted }) => unstarted)).toMatchObject(
      Array(2).fill({ seenForMs: 0, reachable: "unknown" }),
    );
    expect(second).toMatchObject({ informers: [], incomplete: [] });
  });

  test("a factory that only a local variable holds is not garbage", async () => {
    const [, second] = await readTwice(await specimen(era, "on-stack"));
    expect(second.informers).toMatchObject([
      { state: "requested", unstarted: { reachable: "yes", listerOnly: false } },
    ]);
  });
});

test("a number that equals a factory's address does not keep it", async () => {
  const [first, second] = await readTwice(await specimen("newest", "as-number"));
  expect(first.informers).toMatchObject([{ state: "requested" }]);
  expect(second).toMatchObject({ informers: [], incomplete: [] });
});

test("a factory is reached through objects of every size", async () => {
  const [, second] = await readTwice(await specimen("newest", "chained"));
  expect(second.informers).toMatchObject([{ unstarted: { reachable: "yes", listerOnly: false } }]);
});

test("where the search runs out of budget, garbage is kept as unknown", async () => {
  const [, second] = await readTwice(await specimen("newest", "large", "16"), { reachability: 8 * 1024 * 1024 });
  expect(second.informers.map(({ unstarted }) => unstarted.reachable)).toEqual(["unknown", "unknown"]);
});

test.for(ERAS)("a lister whose informer was collected is named, %s era", async (era) => {
  const [, second] = await readTwice(await specimen(era, "lister-only"));
  const unstarted = { reachable: "yes", listerOnly: true };
  // Before client-go 0.31 a typed lister holds no name.
  const typed = era === "newest" ? [{ watched: { group: "apps", resource: "daemonset" }, unstarted }] : [];
  const dynamic = { watched: { group: "shop.test", version: "v1", resource: "orders" }, unstarted };
  expect(second.informers).toMatchObject([...typed, dynamic]);
});

test("a lister over an empty store that something else fills is no unstarted informer", async () => {
  const [first] = await readTwice(await specimen("newest", "own-stores"));
  expect(first).toMatchObject({ informers: [{ form: "controller", state: "synced", items: 0 }], incomplete: [] });
});

test.for(["secrets", "pods", "secrets:unstructured", "pods:unstructured"])(
  "the weight of %s is within 25%% of Go's own count",
  async (form) => {
    const running = await startSpecimen("newest", "store", "3000", form);
    onTestFinished(() => void running.stop(0));
    const [, grew] = await running.waitForOutput(/grew (\d+)/);
    const [{ informers }] = await readTwice(running.child.pid);
    const [{ heapBytes, fields }] = informers.map(({ weight }) => weight);
    expect(Math.abs(heapBytes / Number(grew) - 1)).toBeLessThan(0.25);
    expect(fields.map(({ path }) => path)).toEqual(
      expect.arrayContaining(["metadata.managedFields", expect.stringMatching(/^(?:data|spec)/)]),
    );
  },
);

test("a watcher that is wrapped, as controller-runtime wraps that of metadata, is still tied to its informer", async () => {
  const { informers } = await snapshotWhen(await specimen("newest", "wrapped"), ({ watches }) => watches[0]?.answered);
  expect(informers).toMatchObject([{ watch: 0, watched: { resource: "secrets" } }]);
});

test("where the linker has left the memory profile out, only the line of Start is known", async () => {
  const running = new Running([await specimenProgram("newest"), "every-kind"], { env: LOCATING });
  onTestFinished(() => void running.stop(0));
  const { informers, frames, memoryProfile } = await snapshotWhen(running.child.pid, isEveryKindReady);
  const { requestedAt, startedAt } = informers.find(({ unstarted }) => unstarted?.late);
  expect([memoryProfile, requestedAt, frames[startedAt[0]].function]).toEqual(["off", undefined, "main.holdEveryKind"]);
});

test("a factory that has been collected still has its line of Start", async () => {
  const running = new Running([await specimenProgram("oldest"), "dropped"], { env: LOCATING });
  onTestFinished(() => void running.stop(0));
  await running.waitForOutput(/ready/);
  const { informers, frames } = await snapshotWhen(running.child.pid, ({ watches }) => watches[0]?.verb === "watch");
  const { owner, requestedAt, startedAt } = informers.find(({ unstarted }) => unstarted);
  expect([owner, frames[requestedAt[0]].line - frames[startedAt[0]].line]).toEqual(["none", 1]);
});

test("an informer that is about to start is given time to", async () => {
  const pid = await specimen("newest", "slow");
  const inspector = new Inspector(pid);
  onTestFinished(() => inspector.close());
  const settling = inspector.settle();
  // Reads take turns, so this one ends after the first of the two that settle makes.
  expect((await inspector.read()).informers).toMatchObject([{ state: "requested" }]);
  process.kill(pid, "SIGUSR1");
  expect((await settling).informers).toEqual([expect.not.objectContaining({ state: "requested" })]);
});

test("finds the controller under a shell, and skips Go's own tools", async () => {
  const dir = mkdtempSync(join(tmpdir(), "informer-doctor-"));
  const program = await specimenProgram("oldest");
  copyFileSync(program, join(dir, "compile"));
  const script = `"$1" slow & sh -c '"$0" slow & echo "pid $!"; wait' "$2"; wait`;
  const shell = new Running(["sh", "-c", script, "sh", join(dir, "compile"), program]);
  onTestFinished(() => shell.stop(0).then(() => rmSync(dir, { recursive: true })));
  const [, pid] = await shell.waitForOutput(/pid (\d+)/);
  await shell.waitForOutput(/ready[\s\S]*ready/);
  expect(findGoProcess(shell.child.pid)).toBe(Number(pid));
});
