import type { InformerSnapshot, Watched } from "../../model/snapshot.js";
import { attempt, expect } from "../memory/memory.js";
import { printable, RESOURCE_VERSION } from "../names.js";
import { mapLength } from "../runtime/maps.js";
import type { Runtime } from "../runtime/runtime.js";
import type { Value } from "../runtime/value.js";
import { readHandlers } from "./handlers.js";
import type { LibraryStructs } from "./structs.js";

/** An informer, with the addresses that stay behind in the process. */
export interface Found {
  snapshot: InformerSnapshot;
  /** Absent where only a lister is left. */
  address?: number;
  store: number;
  /** Its factory has started informers. */
  late?: boolean;
}

// https://github.com/kubernetes/client-go/blob/v0.34.0/tools/cache/shared_informer.go
export function readInformer(runtime: Runtime, { adapter }: LibraryStructs, informer: Value): Found {
  const store = informer.get("indexer").target;
  return {
    address: informer.address,
    store: store.address,
    snapshot: {
      watched: attempt(() => watchedBy(informer)) ?? {},
      owner: "none",
      state: stateOf(runtime, informer),
      items: attempt(() => itemsIn(store)),
      resourceVersion: attempt(() =>
        informer.get("controller", "reflector", "lastSyncResourceVersion").text(RESOURCE_VERSION),
      ),
      handlers: attempt(() => readHandlers(informer.get("processor", "listeners"), adapter)) ?? [],
    },
  };
}

export function itemsIn(store: Value): number {
  return mapLength(store.get("cacheStorage", "items"));
}

function watchedBy(informer: Value): Watched {
  const { type } = informer.get("objectType").concrete;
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
  const queue = informer.get("controller", "config", "Queue");
  return queue.get("populated").flag && queue.get("initialPopulationCount").count === 0;
}
