import type { ControllerSnapshot } from "../../model/snapshot.js";
import { attempt } from "../memory/memory.js";
import { CONTROLLER_NAME } from "../names.js";
import { Heap } from "../runtime/heap.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Value } from "../runtime/value.js";
import { type Found, readInformer } from "./informer.js";
import { orphanedListers } from "./listers.js";
import { type Ownership, ownedByFactory, ownedByManager } from "./owners.js";
import type { LibraryStructs } from "./structs.js";

const MOST_CONTROLLERS = 2000;

/** Finds informers on the heap and not from the stacks, since one that never started has no goroutine. */
export class Census {
  readonly informers: Found[] = [];
  readonly controllers: ControllerSnapshot[] = [];
  /** The parts in which something was found that could not be read. */
  readonly missed = new Set<"informers" | "controllers">();
  private readonly ownerships = new Map<number, Ownership>();
  private readonly listers: Value[] = [];

  constructor(
    private readonly runtime: Runtime,
    private readonly structs: LibraryStructs,
  ) {}

  /** Where it throws, what was found until then still holds. */
  async take(): Promise<void> {
    const { runtime, structs } = this;
    const { informer, factory, manager, oldManager, controller, typedLister, dynamicLister } = structs;
    if (informer.length === 0) return;
    const heap = await Heap.survey(runtime.image, runtime.spans);
    const owners = [...factory, ...manager, ...oldManager];
    const wanted = [...informer, ...owners, ...controller, ...typedLister, ...dynamicLister];
    await heap.visit(wanted, (value) => this.note(value)).finally(() => this.assignOwners());
    // A missed informer would make its lister look orphaned.
    if (this.missed.has("informers")) return;
    this.informers.push(...(await orphanedListers(heap, structs, this.listers, this.informers)));
  }

  private assignOwners(): void {
    for (const found of this.informers) {
      const ownership = this.ownerships.get(found.address ?? 0);
      if (!ownership) continue;
      found.late = ownership.late;
      found.snapshot.owner = ownership.owner;
      Object.assign(found.snapshot.watched, ownership.watched);
    }
  }

  private note(value: Value): void {
    const { informer, controller, factory } = this.structs;
    if (informer.includes(value.type)) {
      const found = attempt(() => readInformer(this.runtime, this.structs, value));
      if (found) this.informers.push(found);
      else this.missed.add("informers");
    } else if (controller.includes(value.type)) {
      const found = attempt(() => readController(value));
      if (found && this.controllers.length < MOST_CONTROLLERS) this.controllers.push(found);
      else this.missed.add("controllers");
    } else if (value.has("indexer")) {
      this.listers.push(value);
    } else {
      const read = factory.includes(value.type) ? ownedByFactory : ownedByManager;
      for (const ownership of attempt(() => read(value)) ?? []) this.ownerships.set(ownership.informer, ownership);
    }
  }
}

// https://github.com/kubernetes-sigs/controller-runtime/blob/v0.22.0/pkg/internal/controller/controller.go
function readController(controller: Value): ControllerSnapshot {
  return { name: controller.get("Name").text(CONTROLLER_NAME), started: controller.get("Started").flag };
}
