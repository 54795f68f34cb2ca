import { attempt, WORD, wordsOf } from "../memory/memory.js";
import { API_VERSION } from "../names.js";
import type { Heap } from "../runtime/heap.js";
import type { Value } from "../runtime/value.js";
import { type Found, itemsIn } from "./informer.js";
import { watchedAs } from "./owners.js";
import type { LibraryStructs } from "./structs.js";

// Every informer gives its store this key function. A store that a program fills by hand has no use for it.
const INFORMER_KEYS = /\/cache\.DeletionHandlingMetaNamespaceKeyFunc$/;
const CLOSURE_SIZE = 16 * WORD;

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
  const fed = new Set(informers.map(({ store }) => store));
  const orphans = new Map<number, Found>();
  for (const lister of listers) {
    const orphan = attempt(() => asOrphan(lister, fed));
    if (orphan) orphans.set(orphan.store, orphan);
  }
  if (orphans.size === 0) return [];
  await heap.visit([...structs.processLoop, ...structs.reflector], (feeder) => {
    for (const store of attempt(() => fedBy(feeder)) ?? []) orphans.delete(store);
  });
  return [...orphans.values()];
}

function asOrphan(lister: Value, fed: ReadonlySet<number>): Found | undefined {
  const store = lister.get("indexer").target;
  if (fed.has(store.address) || itemsIn(store) > 0) return undefined;
  if (!INFORMER_KEYS.test(store.get("keyFunc").functionName)) return undefined;
  const watched = watchedAs(lister.get(lister.has("gvr") ? "gvr" : "resource"));
  // A dynamic lister has the shape of a typed one, with its version where that has its resource.
  if (API_VERSION.test(watched.resource ?? "")) return undefined;
  return { store: store.address, snapshot: { watched, owner: "none", state: "requested", items: 0, handlers: [] } };
}

/**
 * A bare reflector and `NewIndexerInformer` fill a store with no shared informer. The second holds it only in a closure,
 * which has no type, so each of the words that it may have captured counts.
 */
function fedBy(feeder: Value): number[] {
  if (feeder.has("store")) return [feeder.get("store").target.address];
  return wordsOf(feeder.image.memory.bytes(feeder.get("config", "Process").word, CLOSURE_SIZE));
}
