import type { ControllerSnapshot, SnapshotPart } from "../../model/snapshot.js";
import { attempt } from "../memory/memory.js";
import { CONTROLLER_NAME } from "../names.js";
import type { Heap } from "../runtime/heap.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Value } from "../runtime/value.js";
import { type Found, readInformer, readReflector } from "./informer.js";
import { orphanedListers } from "./listers.js";
import { type Owner, readOwner } from "./owners.js";
import { type FoundQueue, layersOf } from "./queues.js";
import type { LibraryStructs } from "./structs.js";
import type { RunningReflector } from "./watches.js";

const MOST_CONTROLLERS = 2000;

type Role = keyof LibraryStructs;

/** Finds informers and queues on the heap and not from the stacks, since one that never started has no goroutine. */
export class Census {
  readonly informers: Found[] = [];
  readonly controllers: ControllerSnapshot[] = [];
  /** By the address of the queue proper. */
  readonly queues = new Map<number, FoundQueue>();
  /** The parts in which something was found that could not be read. */
  readonly missed = new Set<SnapshotPart>();
  private readonly owners: Owner[] = [];
  private readonly listers: Value[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly structs: LibraryStructs,
    private readonly heap: Heap,
  ) {}

  /** Where it throws, what was found until then still holds. */
  async take(reflectors: readonly RunningReflector[]): Promise<void> {
    const { heap, structs } = this;
    const readers: [Role[], (value: Value) => unknown, SnapshotPart?][] = [
      [["informer"], (value) => this.informers.push(readInformer(this.runtime, structs, value)), "informers"],
      [["factory", "lassoFactory", "manager", "oldManager"], (value) => this.owners.push(readOwner(value))],
      [["typedLister", "dynamicLister"], (value) => this.listers.push(value)],
      [["controller"], (value) => this.noteController(value), "controllers"],
      [["queue", "priorityQueue", "delayingQueue", "rateLimitingQueue"], (value) => this.noteQueue(value)],
    ];
    const byType = new Map(
      readers.flatMap(([roles, ...reader]) => roles.flatMap((role) => structs[role]).map((type) => [type, reader])),
    );
    if (byType.size === 0) return;
    await heap.survey();
    const visiting = heap.visit([...byType.keys()], (value) => {
      const [read, part] = byType.get(value.type) ?? [];
      if (!attempt(() => read?.(value.copied())) && part) this.missed.add(part);
    });
    await visiting.finally(() => this.assignOwners());
    // A missed informer would make its reflector look bare, and its lister orphaned.
    if (this.missed.has("informers")) return;
    await this.addUnshared(reflectors.map(({ reflector }) => reflector));
    this.informers.push(...(await orphanedListers(heap, structs, this.listers, this.informers)));
  }

  private async addUnshared(reflectors: Value[]): Promise<void> {
    const shared = new Set(this.informers.map(({ reflector }) => reflector));
    const others = reflectors.filter(({ address }) => !shared.has(address));
    if (others.length === 0) return;
    const loops = new Map<number | undefined, Value>();
    await this.heap.visit(this.structs.processLoop, (loop) =>
      loops.set(
        attempt(() => loop.get("reflector").word),
        loop,
      ),
    );
    this.informers.push(
      ...others.flatMap((each) => attempt(() => readReflector(this.heap, each, loops.get(each.address))) ?? []),
    );
  }

  private assignOwners(): void {
    const byAddress = new Map(this.informers.map((found) => [found.address, found]));
    for (const { kind, members, hasStarted } of this.owners) {
      const siblings = members.flatMap(({ informer }) => byAddress.get(informer) ?? []);
      // Knative and prometheus-operator call each informer's Run themselves.
      const late =
        kind === "factory" && (hasStarted || siblings.some(({ snapshot }) => snapshot.state !== "requested"));
      for (const { informer, watched } of members) {
        const found = byAddress.get(informer);
        if (!found) continue;
        Object.assign(found, { late, siblings });
        Object.assign(found.snapshot, { owner: kind, watched: { ...found.snapshot.watched, ...watched } });
      }
    }
  }

  // https://github.com/kubernetes-sigs/controller-runtime/blob/v0.22.0/pkg/internal/controller/controller.go
  private noteController(controller: Value): boolean {
    if (this.controllers.length >= MOST_CONTROLLERS) return false;
    const name = controller.get("Name").text(CONTROLLER_NAME);
    this.controllers.push({ name, started: controller.get("Started").flag });
    attempt(() => {
      const maxWorkers = controller.get("MaxConcurrentReconciles").count;
      this.noteQueue(controller.get("Queue")).controller = { controller: name, maxWorkers };
    });
    return true;
  }

  private noteQueue(outermost: Value): FoundQueue {
    const layers = layersOf(outermost);
    const core = layers.at(-1) ?? outermost;
    const queue = this.queues.get(core.address) ?? { core, layers: new Set() };
    this.queues.set(core.address, queue);
    for (const { address } of layers) queue.layers.add(address);
    queue.rateLimiter ??= layers.find((layer) => layer.has("rateLimiter"))?.get("rateLimiter");
    return queue;
  }
}
