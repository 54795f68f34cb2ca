import type { ElectorSnapshot, Question, QueueSnapshot, Snapshot, SnapshotPart, Watched } from "../model/snapshot.js";
import { Census } from "./library/census.js";
import { IN_ELECTOR, readElector } from "./library/electors.js";
import type { Found } from "./library/informer.js";
import { Locator } from "./library/locate.js";
import { type FoundQueue, isShutDown, keysInProcess, lookUpInQueue, readQueue } from "./library/queues.js";
import { firstUids, lookUpInStore } from "./library/store.js";
import type { LibraryStructs } from "./library/structs.js";
import { Watches } from "./library/watches.js";
import { weighStores } from "./library/weight.js";
import { Workers } from "./library/workers.js";
import { attempt, attemptAsync } from "./memory/memory.js";
import type { Goroutine } from "./runtime/goroutines.js";
import { Heap } from "./runtime/heap.js";
import { heldIn } from "./runtime/roots.js";
import type { Runtime } from "./runtime/runtime.js";
import { StackGroups } from "./stacks.js";

const MOST_QUEUES = 2000;
const MOST_HOPS_TO_QUEUE = 2;
const MOST_ELECTORS = 1000;

/** When each key in process was first seen, in milliseconds, by the addresses that tell it from any other. */
export type KeySightings = Map<string, number>;

/** The steps of one snapshot, each of which has a budget. Where a step throws, what it found until then holds. */
export class ReadSteps {
  readonly stacks: StackGroups;
  readonly census: Census;
  readonly queues: QueueSnapshot[] = [];
  readonly sightings: KeySightings = new Map();
  private readonly heap: Heap;
  private readonly watches: Watches;
  private readonly workers: Workers;
  private readonly locator: Locator;
  private readonly electors = new Map<number, ElectorSnapshot>();

  constructor(
    private readonly runtime: Runtime,
    private readonly structs: LibraryStructs,
    private readonly question: Question | undefined,
  ) {
    this.stacks = new StackGroups(runtime);
    this.heap = new Heap(runtime.image, runtime.spans);
    this.watches = new Watches(runtime, structs, this.heap);
    this.workers = new Workers(runtime.image);
    this.locator = new Locator(runtime, structs, this.heap);
    this.census = new Census(runtime, structs, this.heap);
  }

  /** The parts in which something was found that could not be read. */
  get missed(): SnapshotPart[] {
    return [...this.census.missed, ...(this.watches.isComplete ? [] : (["watches"] as const))];
  }

  /** Says whether each could be read. */
  readGoroutines(): Promise<boolean> {
    return this.runtime.goroutines.visit((goroutine) => {
      const group = this.stacks.add(goroutine);
      if (!group) return;
      this.watches.note(goroutine);
      this.workers.note(goroutine, group);
      this.noteElector(goroutine);
      attempt(() => this.locator.note(goroutine));
    });
  }

  readHeap(): Promise<void> {
    return this.census.take(this.watches.reflectors);
  }

  async readQueues(before: KeySightings): Promise<void> {
    const all = [...this.census.queues.values()].filter(({ core }) => !attempt(() => isShutDown(core)));
    const indexes = new Map<number, number>();
    for (const queue of all) {
      const snapshot =
        this.queues.length < MOST_QUEUES && (await attemptAsync(() => this.readQueue(queue, all, before)));
      for (const address of snapshot ? queue.layers : []) indexes.set(address, this.queues.length);
      if (snapshot) this.queues.push(snapshot);
      else this.census.missed.add("queues");
    }
    for (const { snapshot, leadsTo = 0 } of this.census.informers.flatMap(({ handlers }) => handlers ?? [])) {
      snapshot.queue = this.onlyQueueNear(leadsTo, indexes);
      snapshot.controller = this.queues[snapshot.queue ?? -1]?.controller;
    }
  }

  /** Gives each informer what its watch says about it. */
  tieWatches(): Required<Pick<Snapshot, "watches" | "electors">> {
    const watches = this.watches.all;
    const running = new Map(this.watches.reflectors.map((each) => [each.reflector.address, each]));
    for (const { snapshot, reflector = 0 } of this.census.informers) {
      const { watch, lastEventAgeMs } = running.get(reflector) ?? {};
      if (!watch) continue;
      const { group, version, resource, scope } = watch;
      Object.assign(snapshot.watched, { group, version, resource });
      Object.assign(snapshot, { scope, watch: watches.indexOf(watch), lastEventAgeMs });
    }
    return { watches, electors: [...this.electors.values()] };
  }

  async readStores(): Promise<void> {
    const { question } = this;
    for (const { snapshot, store } of this.census.informers) {
      if (question && isAbout(snapshot.watched, question)) {
        snapshot.lookup = await attemptAsync(() => lookUpInStore(store, question));
      }
    }
    for (const { snapshot, store } of this.census.informers.filter(hasUids)) {
      await this.runtime.image.memory.pace();
      snapshot.sampleUids = attempt(() => firstUids(store));
    }
  }

  weighStores(): Promise<void> {
    return weighStores(this.heap, this.census.informers);
  }

  /** Gives each informer its lines of code, where the process has been told to record them. */
  locate(): Promise<Snapshot["memoryProfile"]> {
    return this.locator.locate(this.census.informers, this.stacks);
  }

  /** A program's handler has captured its queue, or the controller that holds it. */
  private onlyQueueNear(start: number, indexes: ReadonlyMap<number, number>): number | undefined {
    for (let [addresses, hops] = [[start], 0]; ; hops++) {
      const near = new Set(addresses.flatMap((address) => indexes.get(address) ?? []));
      if (near.size > 0 || hops === MOST_HOPS_TO_QUEUE) return near.size === 1 ? [...near][0] : undefined;
      addresses = this.heap.wordsIn(addresses).map(({ word }) => word);
    }
  }

  private noteElector(goroutine: Goroutine): void {
    const elector = this.heap.firstAmong(heldIn(this.runtime.image, goroutine, IN_ELECTOR), this.structs.elector);
    if (!elector) return;
    const snapshot = this.electors.size < MOST_ELECTORS && attempt(() => readElector(elector));
    if (snapshot) this.electors.set(elector.address, snapshot);
    else this.census.missed.add("electors");
  }

  private async readQueue(queue: FoundQueue, all: FoundQueue[], before: KeySightings): Promise<QueueSnapshot> {
    const { question, workers } = this;
    await this.runtime.image.memory.pace();
    const now = performance.now();
    const keys = keysInProcess(queue.core, question);
    for (const { snapshot, pointers } of keys) {
      const holder = workers.holderOf(pointers, queue, all);
      const identity = `${queue.core.address} ${pointers}`;
      const since = (pointers.length > 0 ? before.get(identity) : undefined) ?? now;
      this.sightings.set(identity, since);
      // The key may have been finished, and taken again.
      snapshot.seenForMs = Math.ceil(Math.min(now - since, snapshot.ageMs ?? now));
      snapshot.goroutine = holder && this.stacks.numberOf(holder);
    }
    const busyWorkers = keys.flatMap(({ snapshot }) => snapshot.goroutine ?? []);
    const lookup = question && (await attemptAsync(() => lookUpInQueue(queue, question, workers.delaysOf(queue))));
    return {
      ...readQueue(queue),
      inProcess: keys.map(({ snapshot }) => snapshot),
      idleWorkers: workers.idleOn(queue),
      busyWorkers: busyWorkers.length === keys.length ? busyWorkers : undefined,
      lookup: lookup && { ...lookup, inProcess: keys.find(({ isAsked }) => isAsked)?.snapshot },
    };
  }
}

/** An informer whose watch is not known may have only a Kind, or a lister's name for it. */
function isAbout({ group, version, resource, kind, goType }: Watched, question: Question): boolean {
  if (group !== undefined && group !== question.group) return false;
  if (resource && version) return resource === question.resource;
  return (kind ?? resource ?? goType?.split(".").pop())?.toLowerCase() === question.kind.toLowerCase();
}

/** The server is never asked about Secrets, so theirs would prove nothing. */
function hasUids({ snapshot: { watched, items } }: Found): boolean {
  return Boolean(items) && watched.resource !== undefined && watched.resource !== "secrets";
}
