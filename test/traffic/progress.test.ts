import { expect, test } from "vitest";
import { LookSchedule, SyncWait } from "../../src/collect/recorder/progress.js";

const SYNCED = { state: "synced", syncedMs: 5 };
const WAITING = [{ state: "waiting" }];

/** The second at which it ends, given the run as it stands each second. The last stands for ten more. */
function endsAt(...runs: object[]) {
  const wait = new SyncWait();
  const healthy = { verdict: "healthy", informers: [SYNCED], waiters: [], controllers: [] };
  return [...runs, ...Array(10).fill(runs.at(-1))].findIndex((run, second) =>
    wait.isDone({ runs: [{ ...healthy, ...run }] } as never, second * 1000),
  );
}

test("--until-synced ends 3s after the last informer began, or the last doubt went", () => {
  expect(endsAt({})).toBe(3);
  expect(endsAt({}, {}, { informers: [SYNCED, SYNCED] })).toBe(5);
  expect(endsAt({}, {}, { verdict: "inconclusive" }, { verdict: "standby" })).toBe(5);
  expect(endsAt({ verdict: "broken", informers: [SYNCED, { state: "never-started" }] })).toBe(3);
});

test.for([
  { informers: [] },
  { informers: [SYNCED, { state: "syncing" }] },
  { verdict: "inconclusive" },
  { verdict: "broken", waiters: WAITING },
  { verdict: "broken", controllers: WAITING },
])("--until-synced goes on with %j", (run) => {
  expect(endsAt(run)).toBe(-1);
});

function looks() {
  const schedule = new LookSchedule();
  let second = 0;
  /** The seconds at which it looks, while the run stays as it is. */
  return (seconds: number, informers: object[], pid = 7) =>
    Array.from({ length: seconds }, () => ++second).filter((at) => {
      schedule.note({ informers, controllers: [], waiters: [] } as never, pid, at * 1000);
      return schedule.isDue(at * 1000);
    });
}

test("it looks inside once the start stands still, then ever more seldom", () => {
  expect(looks()(200, [])).toEqual([2, 4, 8, 16, 31, 60, 118, 178]);
});

test("it looks at once when the caches first sync; progress or a new process makes it look soon, a retry does not", () => {
  const during = looks();
  during(20, [{ startedMs: 0, state: "syncing" }]);
  expect(during(5, [{ startedMs: 0, state: "failing" }])).toEqual([]);
  const synced = { startedMs: 0, syncedMs: 25_000 };
  expect(during(2, [synced])).toEqual([26]);
  expect(during(2, [synced, synced])).toEqual([29]);
  expect(during(2, [synced, synced], 8)).toEqual([31]);
});
