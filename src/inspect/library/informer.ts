import type { InformerSnapshot, Watched } from "../../model/snapshot.js";
import type { GoType } from "../image/types.js";
import { attempt, expect } from "../memory/memory.js";
import { printable, RESOURCE_VERSION } from "../names.js";
import type { Heap } from "../runtime/heap.js";
import { mapLength } from "../runtime/maps.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Value } from "../runtime/value.js";
import { type FoundHandler, readHandler, readHandlers } from "./handlers.js";
import { watchedAs } from "./owners.js";
import { objectsIn } from "./store.js";
import type { LibraryStructs } from "./structs.js";

/** An informer, with the addresses that stay behind in the process. */
export interface Found {
  snapshot: InformerSnapshot;
  /** Absent where there is no shared informer. */
  address?: number;
  store: Value;
  reflector?: number;
  handlers?: FoundHandler[];
  /** The informers of its factory. */
  siblings?: Found[];
  /** Its factory has been started. */
  late?: boolean;
}

// https://github.com/kubernetes/client-go/blob/v0.34.0/tools/cache/shared_informer.go
export function readInformer(runtime: Runtime, { adapter }: LibraryStructs, informer: Value): Found {
  const store = informer.get("indexer").target;
  const reflector = attempt(() => informer.get("controller", "reflector").target);
  const handlers = attempt(() => readHandlers(informer.get("processor", "listeners"), adapter)) ?? [];
  return {
    address: informer.address,
    store,
    reflector: reflector?.address,
    handlers,
    snapshot: {
      ...contentsOf(store, reflector, () => informer.get("objectType").concrete.type),
      state: stateOf(runtime, informer),
      handlers: handlers.map(({ snapshot }) => snapshot),
    },
  };
}

/** One that runs with no shared informer: alone, or inside the `controller` that `NewInformer` returns. */
export function readReflector(heap: Heap, reflector: Value, controller: Value | undefined): Found {
  const filled = reflector.get("store").target;
  const store = (controller && storeOf(heap, controller)) ?? filled;
  // A reflect.Type points at the type's descriptor.
  const contents = contentsOf(store, reflector, () =>
    reflector.image.types.at(reflector.get("expectedType").wordAt(1)),
  );
  const handler = controller && heap.capturedBy(controller.get("config", "Process"), "cache.ResourceEventHandler");
  const handlers = handler ? [readHandler(handler, [])] : [];
  const isSynced = controller ? isFilled(filled) : reflector.get("lastSyncResourceVersion").length > 0;
  return {
    store,
    reflector: reflector.address,
    handlers,
    snapshot: {
      ...contents,
      form: controller ? "controller" : "reflector",
      state: isSynced ? "synced" : "syncing",
      handlers: handlers.map(({ snapshot }) => snapshot),
    },
  };
}

/** Only a closure holds the store that a controller fills. */
export function storeOf(heap: Heap, controller: Value): Value | undefined {
  return heap.capturedBy(controller.get("config", "Process"), "cache.Store")?.target;
}

function contentsOf(
  store: Value,
  reflector: Value | undefined,
  type: () => GoType,
): Omit<InformerSnapshot, "state" | "handlers"> {
  const watched = {
    ...attempt(() => watchedBy(type())),
    ...attempt(() => reflector && watchedAs(reflector.get("expectedGVK").target)),
  };
  return {
    watched,
    metadataOnly: watched.goType?.endsWith(".PartialObjectMetadata") || undefined,
    owner: "none",
    items: attempt(() => mapLength(objectsIn(store))),
    resourceVersion: attempt(() => reflector?.get("lastSyncResourceVersion").text(RESOURCE_VERSION)),
  };
}

function watchedBy(type: GoType): Watched {
  expect(/^\*\w+\.\w+$/.test(type.name));
  return { goType: printable(type.name), goPackage: printable(type.element.packagePath) };
}

function stateOf(runtime: Runtime, informer: Value): InformerSnapshot["state"] {
  if (informer.get("stopped").flag) return "stopped";
  if (!informer.get("started").flag) return "requested";
  return attempt(() => (hasSynced(runtime, informer) ? "synced" : "syncing")) ?? "started";
}

/** As the informer's own `HasSynced` would answer. */
function hasSynced({ channelType }: Runtime, informer: Value): boolean {
  if (informer.has("synced")) return informer.at(channelType, informer.get("synced").word).get("closed").count !== 0;
  return isFilled(informer.get("controller", "config", "Queue"));
}

function isFilled(queue: Value): boolean {
  return queue.get("populated").flag && queue.get("initialPopulationCount").count === 0;
}
