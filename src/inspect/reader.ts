import type { InformerSnapshot, Inspection, ReadOptions, Refusal, Snapshot, SnapshotPart } from "../model/snapshot.js";
import { readBuildInfo } from "./image/build-info.js";
import { readImage } from "./image/image.js";
import { layoutOf } from "./image/releases.js";
import { readSegments } from "./image/segments.js";
import { findStructs } from "./image/types.js";
import { refusal } from "./kernel.js";
import { LIBRARY_STRUCTS, type LibraryStructs, sortStructs } from "./library/structs.js";
import { UnstartedWatch } from "./library/unstarted.js";
import { type AddressSpace, attempt, attemptAsync, Memory, OutOfBudget } from "./memory/memory.js";
import { trace } from "./runtime/reachability.js";
import { findRuntime, RUNTIME_STRUCTS, type Runtime } from "./runtime/runtime.js";
import { type KeySightings, ReadSteps } from "./steps.js";

const MIB = 1024 * 1024;
/** How many bytes each task may read. */
const BUDGETS = {
  tables: 256 * MIB,
  goroutines: 256 * MIB,
  heap: 2048 * MIB,
  queues: 256 * MIB,
  stores: 512 * MIB,
  weights: 256 * MIB,
  lines: 256 * MIB,
  reachability: 512 * MIB,
};
const MOST_INFORMER_CHARACTERS = 1_200_000;
const STRUCTS = new RegExp(`${RUNTIME_STRUCTS.source}|${LIBRARY_STRUCTS.source}`);

export type Budgets = typeof BUDGETS;

interface Program extends Pick<Snapshot, "goVersion" | "libraries"> {
  runtime: Runtime;
  structs: LibraryStructs;
}

/** Takes snapshots of one address space, one at a time. What is fixed about the program is read once. */
export class Reader {
  private readonly memory: Memory;
  private readonly budgets: Budgets;
  private readonly unstarted = new UnstartedWatch();
  private sightings: KeySightings = new Map();
  private program: Program | undefined;

  constructor(
    space: AddressSpace,
    private readonly options: ReadOptions & { budgets?: Partial<Budgets> } = {},
  ) {
    this.memory = new Memory(space, options.timeoutMs);
    this.budgets = { ...BUDGETS, ...options.budgets };
  }

  async read(): Promise<Inspection> {
    const bytesBefore = this.memory.bytesRead;
    const program = this.program ?? (await this.within("tables", () => this.load()));
    if (!program) return refusal(this.memory.isOverdue ? "timed-out" : "unreadable");
    if ("refused" in program) return program;
    this.program = program;
    const { runtime, structs, goVersion, libraries } = program;
    const time = Date.now() * 1000;

    const steps = new ReadSteps(runtime, structs, this.options.question);
    const finishes = (budget: keyof Budgets, task: () => Promise<unknown>): Promise<boolean | undefined> =>
      this.within(budget, async () => (await task()) !== false);
    const sawAll = await finishes("goroutines", () => steps.readGoroutines());
    const counted = await finishes("heap", () => steps.readHeap());
    const queued = await finishes("queues", () => steps.readQueues(this.sightings));
    this.sightings = steps.sightings;
    const { watches, electors } = steps.tieWatches();
    await finishes("stores", () => steps.readStores());
    await finishes("weights", () => steps.weighStores());
    const memoryProfile = await this.within("lines", () => steps.locate());
    const reviewed = await this.unstarted.review(
      steps.census.informers,
      performance.now(),
      async (wanted, reached) => (await this.within("reachability", () => trace(runtime, wanted, reached))) ?? false,
    );
    const informers = thatFit(reviewed);
    const isWhole: Record<SnapshotPart, boolean | undefined> = {
      goroutines: sawAll,
      informers: counted && informers.length === reviewed.length,
      controllers: counted,
      watches: sawAll,
      queues: counted && queued,
      electors: sawAll,
    };
    return {
      informerDoctorSnapshot: 2,
      time,
      goVersion,
      libraries,
      informers,
      controllers: steps.census.controllers,
      watches,
      queues: steps.queues,
      electors,
      memoryProfile,
      incomplete: (Object.keys(isWhole) as SnapshotPart[]).filter(
        (part) => !isWhole[part] || steps.missed.includes(part),
      ),
      bytesRead: this.memory.bytesRead - bytesBefore,
      goroutines: steps.stacks.groups,
      frames: steps.stacks.frames,
    };
  }

  private async load(): Promise<Program | Refusal> {
    const { memory } = this;
    const segments = attempt(() => readSegments(memory));
    const build = segments && readBuildInfo(memory, segments);
    if (!segments || !build) return refusal("not-go");
    const { goVersion, libraries } = build;
    const layout = goVersion && layoutOf(goVersion);
    if (!goVersion || !layout) return refusal("unsupported-go", { goVersion });
    const image = readImage(memory, segments, layout);
    const structs = await findStructs(memory, image.types, image.module, STRUCTS);
    image.constants.forget();
    return { goVersion, libraries, runtime: findRuntime(image, structs), structs: sortStructs(structs) };
  }

  /** Undefined where the task could not be finished. */
  private async within<T>(budget: keyof Budgets, task: () => Promise<T>): Promise<T | undefined> {
    this.memory.allow(this.budgets[budget]);
    try {
      return await attemptAsync(task);
    } catch (error) {
      if (error instanceof OutOfBudget) return undefined;
      throw error;
    }
  }
}

/** Sorts by name, since the heap has no order. Where there are too many, the synced ones are the first to go. */
function thatFit(informers: InformerSnapshot[]): InformerSnapshot[] {
  const rank = ({ state, watched: { kind, resource, goType } }: InformerSnapshot): string =>
    `${Number(state === "synced")} ${kind ?? resource ?? goType?.split(".").pop()}`;
  let characters = 0;
  return informers
    .sort((a, b) => (rank(a) < rank(b) ? -1 : 1))
    .filter((informer) => {
      characters += JSON.stringify(informer).length;
      return characters <= MOST_INFORMER_CHARACTERS;
    });
}
