import { expect, test } from "vitest";
import { Sampler } from "../../src/collect/live/sampler.js";
import { runCli } from "../cli/run-cli.js";
import { SYNCED_LOG } from "./fake-cluster.js";
import { serve, spySink, tempFile } from "./support.js";

const SNAPSHOT = {
  ...{ informerDoctorSnapshot: 1, time: 1, goVersion: "go1.26.0", libraries: {}, bytesRead: 1 },
  ...{ frames: [], goroutines: [], informers: [], controllers: [], incomplete: [] },
};

function setUp({ repeats = true, isInDoubt = false, nextLooks = [] as number[] } = {}) {
  const steps: string[] = [];
  const times: number[] = [];
  const exit = new AbortController();
  const advisor = {
    report: () => ({ findings: [], processes: [{ id: "agent" }] }),
    wantsSecondSample: () => isInDoubt,
    nextLookMs: () => nextLooks[times.length - 1],
  };
  const read = async () => {
    steps.push("look");
    times.push(performance.now());
    return { snapshots: [SNAPSHOT] };
  };
  const feed = {
    ...{ pages: [], endpoints: () => [], life: () => ({}), signal: exit.signal },
    memory: { name: "memory", repeats, read },
    ask: async () => void steps.push("ask"),
  };
  const sampler = new Sampler({ sink: spySink().sink, advisor, progress() {} } as never, feed as never);
  return { sampler, steps, times, exit };
}

test("a doubt gets a second look after a pause, and no third", async () => {
  const { sampler, steps, times } = setUp({ isInDoubt: true });
  await sampler.search();
  await sampler.settle();
  expect(steps).toEqual(["look", "ask", "look", "ask"]);
  expect(times[1] - times[0]).toBeGreaterThan(1900);
});

test("it looks again after the cluster's answers for as long as that settles something in time", async () => {
  const { sampler, steps } = setUp({ nextLooks: [0, 20, 60_000] });
  await sampler.search();
  await sampler.settle();
  expect(steps).toEqual(["look", "ask", "look", "ask", "look", "ask"]);
});

test("a process that has ended is not looked at again", async () => {
  const { sampler, steps, exit } = setUp({ isInDoubt: true, nextLooks: [0] });
  await sampler.search();
  exit.abort();
  await sampler.settle();
  expect(steps).toEqual(["look", "ask"]);
});

test("a way in that does not last is kept for the end", async () => {
  const { sampler, steps } = setUp({ repeats: false, isInDoubt: true });
  await sampler.search();
  await sampler.settle();
  await sampler.finish();
  expect(steps).toEqual(["ask", "look", "ask"]);
});

test.for([
  ["serves metrics alone", 0, (url) => (url === "/metrics" ? 200 : 404)],
  ["serves none of the pages", 3, () => 404],
  ["refuses one page", 3, (url) => (url === "/metrics" ? 200 : 401)],
] as const)("beside a good log, a --url that %s gives exit code %i", async ([, exitCode, statusOf]) => {
  const { url } = await serve((request, response) => {
    const status = statusOf(request.url);
    response.writeHead(status).end(status === 200 ? "go_threads 7\n" : "");
  });
  expect((await runCli(["attach", "--url", url, tempFile(SYNCED_LOG)])).code).toBe(exitCode);
});
