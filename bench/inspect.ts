import { join } from "node:path";
import { build as esbuild } from "esbuild";
import { ROOT } from "../scripts/bundle.js";
import { kernelFile } from "../src/inspect/kernel.js";
import { type Lab, openLab, Running } from "../test/lab/harness/index.js";
import { LOCATING, snapshotWhen, startComponent, startSpecimen } from "../test/lab/inspect-support.js";
import type { Bench, BenchCase, Build, Figure } from "./case.js";
import { type Contender, describe, measure, PLAIN_ENV, race } from "./measure.js";

const ROUNDS = 5;
const HEAP_MIB = 1024;
const LARGE_STORE = 100_000;
/** GNU time counts in hundredths of a second, which is too coarse for one start of Node. */
const IDLE_STARTS = 10;
const POD_FLAGS = ["--max-old-space-size=48", "--max-semi-space-size=1"];
const POD_LOOKS = 10;
const READER = `
  import { Inspector } from "./src/inspect/inspector.js";
  const [pid, options, looks] = process.argv.slice(2).map((word) => JSON.parse(word));
  const inspector = new Inspector(pid, options);
  for (let look = 0; look < looks; look++) inspector.read().then((snapshot) => console.log(JSON.stringify(snapshot)));`;

/** The reader alone, as a command that prints snapshots. */
type ReaderCommand = (pid: number, options?: object, looks?: number, flags?: string[]) => string[];

function attach({ command }: Build, pid: number, prints: RegExp): Contender {
  return { command: [...command, "attach", "--pid", String(pid), "-o", "json"], prints };
}

async function cpuRatio(label: string, ours: Contender): Promise<Figure> {
  const idle = { command: ["sh", "-c", `for i in $(seq ${IDLE_STARTS}); do "$0" -e 0; done`, process.execPath] };
  const costs = await race({ idle, ours }, ROUNDS);
  const idleSeconds = costs.idle.cpuSeconds / IDLE_STARTS;
  return {
    label,
    value: costs.ours.cpuSeconds / idleSeconds,
    unit: "× node -e 0",
    detail: `${describe(costs.ours)} against CPU ${idleSeconds.toFixed(3)} s; ${costs.ours.megabytes.toFixed(0)} MB`,
  };
}

/** A memory limit cannot reclaim anonymous pages, while it can those of Node's own file. */
async function roomInPod(label: string, reader: ReaderCommand, pid: number): Promise<Figure> {
  const running = new Running(reader(pid, {}, POD_LOOKS, POD_FLAGS), { env: PLAIN_ENV });
  let kibibytes = 0;
  const polling = setInterval(() => {
    const [, now = 0] = /^RssAnon:\s+(\d+)/m.exec(kernelFile(`/proc/${running.child.pid}/status`)) ?? [];
    kibibytes = Math.max(kibibytes, Number(now));
  }, 5);
  const { stdout, stderr } = await running.done.finally(() => clearInterval(polling));
  if (stdout.match(/"goVersion"/g)?.length !== POD_LOOKS) throw new Error(`The reader failed: ${stderr}`);
  return {
    label: `${label}: room in a pod`,
    value: kibibytes / 1024,
    unit: "MiB",
    detail: `anonymous, over ${POD_LOOKS} looks`,
  };
}

/** In clock ticks, until it has started its controllers. */
async function cpuToStart(lab: Lab, env: NodeJS.ProcessEnv): Promise<number> {
  const { running, pid } = await startComponent(lab, "kube-controller-manager", env);
  const [user, system] = kernelFile(`/proc/${pid}/stat`).split(" ").slice(13, 15);
  await running.stop(0);
  return Number(user) + Number(system);
}

async function controllerManager(lab: Lab, builds: readonly Build[], reader: ReaderCommand): Promise<Figure[]> {
  const { running, pid } = await startComponent(lab, "kube-controller-manager");
  try {
    await snapshotWhen(pid, ({ informers }) => informers.every(({ state }) => state === "synced"));
    // A new inspector, so that the program's tables are counted.
    const { bytesRead, informers, goroutines, queues } = await snapshotWhen(pid, () => true);
    const count = goroutines.reduce((sum, group) => sum + group.count, 0);
    const detail = `${informers.length} informers, ${queues?.length} queues, ${count} goroutines`;
    const figures: Figure[] = [
      { label: "kube-controller-manager: read", value: bytesRead / 1e6, unit: "MB", atMost: 30, detail },
      { ...(await cpuRatio("one snapshot, CPU", { command: reader(pid), prints: /"daemonsets"/ })), atMost: 30 },
      await roomInPod("kube-controller-manager", reader, pid),
    ];
    for (const build of builds) {
      figures.push(
        await cpuRatio(`${build.name}: all of attach --pid, CPU`, attach(build, pid, /"kind": "DaemonSet"/)),
      );
    }
    return figures;
  } finally {
    await running.stop(0);
  }
}

/** The key is absent and as long as every other, so that each one has to be read. */
async function store(reader: ReaderCommand, objects: number): Promise<Figure[]> {
  const specimen = await startSpecimen("newest", "store", String(objects), "pods");
  const pid = specimen.child.pid ?? 0;
  const question = { group: "", resource: "pods", kind: "Pod", namespace: "shop", name: "web-absent" };
  try {
    const { unweighed, plain, asked } = await race(
      {
        unweighed: { command: reader(pid, { budgets: { weights: 0 } }), prints: /^(?!.*heapBytes).*"items"/ },
        plain: { command: reader(pid), prints: /"heapBytes"/ },
        asked: { command: reader(pid, { question }), prints: /"cached":false/ },
      },
      ROUNDS,
    );
    const label = `${objects.toLocaleString("en")} Pods`;
    const weighing = {
      label: `${label}: weighing, CPU`,
      value: plain.cpuSeconds / unweighed.cpuSeconds,
      unit: "× without",
      atMost: 1.5,
      detail: describe(plain),
    };
    const room = await roomInPod(label, reader, pid);
    if (objects < LARGE_STORE) return [weighing, room];
    return [
      weighing,
      {
        label: `${label}: one key, CPU`,
        value: asked.cpuSeconds / plain.cpuSeconds,
        unit: "× a snapshot",
        atMost: 3,
        detail: describe(asked),
      },
      { label: `${label}: one key, memory`, value: asked.megabytes, unit: "MB", atMost: 150 },
      room,
    ];
  } finally {
    await specimen.stop(0);
  }
}

/** The worst case: the heap is all pointers, and an informer that has not started sets off the search through it. */
async function largeHeap(builds: readonly Build[], reader: ReaderCommand): Promise<Figure[]> {
  const specimen = await startSpecimen("newest", "large", String(HEAP_MIB));
  const pid = specimen.child.pid ?? 0;
  try {
    const figures = [await roomInPod("1 GB heap", reader, pid)];
    for (const build of builds) {
      const cost = await measure(attach(build, pid, /"kind": "DaemonSet"/));
      figures.push({
        label: `${build.name}: memory, 1 GB heap`,
        value: cost.megabytes,
        unit: "MB",
        atMost: 200,
        detail: describe(cost),
      });
    }
    return figures;
  } finally {
    await specimen.stop(0);
  }
}

async function run({ builds, scratch }: Bench): Promise<Figure[]> {
  const outfile = join(scratch, "reader.cjs");
  await esbuild({ stdin: { contents: READER, resolveDir: ROOT }, bundle: true, platform: "node", outfile });
  const reader: ReaderCommand = (pid, options = {}, looks = 1, flags = []) => [
    process.execPath,
    ...flags,
    outfile,
    ...[pid, options, looks].map((word) => JSON.stringify(word)),
  ];
  const figures: Figure[] = [];
  const lab = await openLab();
  try {
    figures.push(...(await controllerManager(lab, builds, reader)));
    const value = (await cpuToStart(lab, LOCATING)) / (await cpuToStart(lab, {}));
    figures.push({ label: "its start under --locate, CPU", value, unit: "× a plain start" });
  } finally {
    await lab.stop();
  }
  for (const objects of [1000, LARGE_STORE]) figures.push(...(await store(reader, objects)));
  return [...figures, ...(await largeHeap(builds, reader))];
}

export default { title: "reading a process's memory", run } satisfies BenchCase;
