import { expect, test } from "vitest";
import { shake } from "../../src/cli/run/shake.js";

/** `usesIn` gives what the program does too early, by the resource that is held back and the number of the run. */
async function shaken(usesIn: (held: string, run: number) => string[], mostRuns = 20, stopAfter = Number.NaN) {
  const names: string[] = [];
  const remarks: string[] = [];
  const interrupt = new AbortController();
  const informers = ["pods", "nodes", "pods", "services"].map((resource) => ({ resource, namespace: "" }));
  const attempt = async ({ name, number, delay, usual }) => {
    if (names.push(name) === stopAfter) interrupt.abort();
    const cacheUses = usesIn(name, number);
    const isWell = () => !delay || cacheUses.every((use) => usual.includes(use));
    const ended = {
      name,
      cacheUses,
      isWell,
      unawaited: [],
      report: () => ({ verdict: isWell() ? "healthy" : "broken", runs: [{ informers }] }),
      observe({ usualCacheUses }) {
        usual = usualCacheUses;
      },
      remark: (text) => remarks.push(text) && ended,
    };
    return ended;
  };
  const { name } = (await shake(attempt as never, mostRuns, interrupt.signal)) as never;
  return { reported: name, names, remarks: remarks.join(" ") };
}

test("each resource is held back once, and the plain run is reported", async () => {
  expect(await shaken(() => ["create configmaps"])).toMatchObject({
    reported: "plain",
    names: ["plain", "nodes", "pods", "services"],
    remarks: expect.stringContaining("held back 3 resources"),
  });
});

test("it stops at an early read that a second plain run lacks too", async () => {
  expect(await shaken((held) => (held === "pods" ? ["miss"] : []))).toMatchObject({
    reported: "pods",
    names: ["plain", "nodes", "pods", "plain"],
  });
});

test("a write that differs only because the first run left an object behind is no early read", async () => {
  expect(await shaken((_, run) => [run === 1 ? "create 201" : "create 409"])).toMatchObject({
    reported: "plain",
    names: ["plain", "nodes", "plain", "pods", "services"],
  });
});

test("it names what the limit, or Ctrl-C, left untried", async () => {
  expect((await shaken(() => [], 2)).remarks).toMatch(/did not try pods, services; --max-runs/);
  expect((await shaken(() => [], 20, 3)).remarks).toMatch(/did not try pods, services; it was interrupted/);
});
