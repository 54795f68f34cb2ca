import { attempt } from "../memory/memory.js";
import { API_VERSION } from "../names.js";
import type { Heap } from "../runtime/heap.js";
import { mapLength } from "../runtime/maps.js";
import type { Value } from "../runtime/value.js";
import { type Found, storeOf } from "./informer.js";
import { watchedAs } from "./owners.js";
import { objectsIn } from "./store.js";
import type { LibraryStructs } from "./structs.js";

// Every informer gives its store this key function. A store that a program fills by hand has no use for it.
const INFORMER_KEYS = /\/cache\.DeletionHandlingMetaNamespaceKeyFunc$/;

/**
 * A lister keeps only the store, so an informer that never started is collected once its factory is dropped, while the
 * fault remains. These are the listers over an informer's empty store that nothing feeds.
 */
export async function orphanedListers(
  heap: Heap,
  structs: LibraryStructs,
  listers: readonly Value[],
  informers: readonly Found[],
): Promise<Found[]> {
  const fed = new Set(informers.map(({ store }) => store.address));
  const orphans = new Map<number, Found>();
  for (const lister of listers) {
    const orphan = attempt(() => asOrphan(lister, fed));
    if (orphan) orphans.set(orphan.store.address, orphan);
  }
  if (orphans.size === 0) return [];
  // A bare reflector and `NewIndexerInformer` fill a store too, and may be about to run.
  await heap.visit([...structs.processLoop, ...structs.reflector], (feeder) => {
    const store = attempt(() => (feeder.has("store") ? feeder.get("store").target : storeOf(heap, feeder)));
    if (store) orphans.delete(store.address);
  });
  return [...orphans.values()];
}

function asOrphan(lister: Value, fed: ReadonlySet<number>): Found | undefined {
  const store = lister.get("indexer").target;
  if (fed.has(store.address) || mapLength(objectsIn(store)) > 0) return undefined;
  if (!INFORMER_KEYS.test(store.get("keyFunc").functionName)) return undefined;
  const watched = watchedAs(lister.get(lister.has("gvr") ? "gvr" : "resource"));
  // A dynamic lister has the shape of a typed one, with its version where that has its resource.
  if (API_VERSION.test(watched.resource ?? "")) return undefined;
  return { store, snapshot: { watched, owner: "none", state: "requested", items: 0, handlers: [] } };
}
