import { get } from "node:https";
import { text } from "node:stream/consumers";
import { Inspector } from "../../src/inspect/inspector.js";
import type { ReadOptions, Snapshot } from "../../src/model/snapshot.js";
import { allow, type Era, freePort, type Lab, Running, tool, waitFor } from "./harness/index.js";
import { specimenProgram } from "./harness/tools.js";

/** What `run --locate` sets. */
export const LOCATING = { GODEBUG: "memprofilerate=1,tracebackancestors=10" };

export interface Component {
  running: Running;
  pid: number;
  user: string;
  pprof(): Promise<string>;
}

/** The real program with all its controllers, under an account that may only read, so that it disturbs no other test. */
export async function startComponent(
  lab: Lab,
  name: "kube-scheduler" | "kube-controller-manager",
  env: NodeJS.ProcessEnv = {},
): Promise<Component> {
  const { name: user, kubeconfig } = await lab.user({ cluster: allow("get list watch", "*.*") });
  const port = await freePort();
  const running = new Running(
    [
      await tool(name),
      `--kubeconfig=${kubeconfig}`,
      "--leader-elect=false",
      "--bind-address=127.0.0.1",
      `--secure-port=${port}`,
      "--authorization-always-allow-paths=/debug/pprof/*",
      ...(name === "kube-scheduler" ? [] : [`--flex-volume-plugin-dir=${lab.tempDir()}`]),
    ],
    { env },
  );
  const pprof = (): Promise<string> =>
    new Promise((resolve, reject) => {
      const url = `https://127.0.0.1:${port}/debug/pprof/goroutine?debug=2`;
      get(url, { rejectUnauthorized: false, agent: false }, (reply) => resolve(text(reply))).on("error", reject);
    });
  await running.waitForOutput(name === "kube-scheduler" ? /Serving securely/ : /Proceeding to collect garbage/);
  return { running, pid: running.child.pid ?? 0, user, pprof };
}

export async function startSpecimen(era: Era, ...shape: string[]): Promise<Running> {
  const running = new Running([await specimenProgram(era), ...shape]);
  await running.waitForOutput(/ready/);
  return running;
}

/** The `every-kind` specimen has come to rest, and this is not the first read. */
export function isEveryKindReady({ informers, watches = [], queues, electors }: Snapshot): boolean {
  const isBehind = informers.some(({ handlers }) => handlers[0]?.backlog === 3);
  const isWatching = watches.length === 5 && watches.filter(({ answered }) => answered).length === 3;
  const isWorking = queues?.[0]?.busyWorkers?.length === 2 && electors?.[0]?.holder !== undefined;
  return isBehind && isWatching && isWorking && informers.every(({ unstarted }) => unstarted?.seenForMs !== 0);
}

/** The first snapshot of the process that `isReady`, which may throw until it is. */
export async function snapshotWhen(
  pid: number,
  isReady: (snapshot: Snapshot) => unknown,
  options?: ReadOptions,
): Promise<Snapshot> {
  const inspector = new Inspector(pid, options);
  let latest = "";
  const next = async (): Promise<Snapshot | undefined> => {
    const inspection = await inspector.read();
    latest = JSON.stringify({ ...inspection, goroutines: undefined, frames: undefined });
    try {
      return "refused" in inspection || !isReady(inspection) ? undefined : inspection;
    } catch (error) {
      latest = `one with ${error}: ${latest}`;
      return undefined;
    }
  };
  return await waitFor(() => `a better snapshot than ${latest}`, next).finally(() => inspector.close());
}

/** One line for each goroutine: its state, and the function, file and line of each frame and of its creator. */
export function stacksOfSnapshot({ goroutines, frames }: Snapshot): string[] {
  const spot = (index: number): string => `${frames[index]?.function} ${frames[index]?.file}:${frames[index]?.line}`;
  return goroutines.flatMap(({ count, state, stack, creator }) => {
    const lines = [state, ...stack.map(spot), ...(creator === undefined ? [] : [`created by ${spot(creator)}`])];
    return Array(count).fill(lines.join(" | "));
  });
}

export function stacksOfPprof(dump: string): string[] {
  return dump
    .trim()
    .split("\n\n")
    .map((goroutine) =>
      goroutine
        .replace(/^goroutine \d+ \[([^,\]]+).*/, "$1")
        .replace(/(?:\([^()]*\)| in goroutine \d+)?\n\t(\S+).*/g, " $1")
        .replaceAll("\n", " | "),
    );
}
