import type { InformerSnapshot, Watched } from "../../model/snapshot.js";
import { attempt } from "../memory/memory.js";
import { API_GROUP, API_VERSION, KIND, RESOURCE } from "../names.js";
import { mapEntries, mapLength } from "../runtime/maps.js";
import type { Value } from "../runtime/value.js";

/** What a factory or a manager's cache says about one of its informers. */
export interface Ownership {
  informer: number;
  owner: InformerSnapshot["owner"];
  watched: Watched;
  late: boolean;
}

// Where the dynamic and metadata factories, controller-runtime, and the typed informers of client-go 0.37 keep theirs.
const WRAPPED = ["informer", "Informer", "SharedIndexInformer"];
const DEEPEST_WRAPPING = 4;

export function ownedByFactory(factory: Value): Ownership[] {
  const late = mapLength(factory.get("startedInformers")) > 0;
  return entriesOf(factory.get("informers")).map((entry) => ({ ...entry, owner: "factory", late }));
}

export function ownedByManager(cache: Value): Ownership[] {
  const maps = cache.has("tracker")
    ? ["Structured", "Unstructured", "Metadata"].map((name) => cache.get("tracker", name))
    : [cache.get("informersByGVK")];
  return maps.flatMap(entriesOf).map((entry) => ({ ...entry, owner: "manager", late: false }));
}

/** From a GroupVersionKind, a GroupVersionResource or a GroupResource. */
export function watchedAs(key: Value): Watched {
  const part = (field: string, pattern: RegExp): string | undefined =>
    key.has(field) ? key.get(field).text(pattern) : undefined;
  return {
    group: part("Group", API_GROUP),
    version: part("Version", API_VERSION),
    kind: part("Kind", KIND),
    resource: part("Resource", RESOURCE),
  };
}

function entriesOf(map: Value): Pick<Ownership, "informer" | "watched">[] {
  return mapEntries(map).map(({ key, value }) => ({
    informer: unwrapped(value.target, 0).address,
    watched: attempt(() => watchedAs(key)) ?? {},
  }));
}

function unwrapped(value: Value, depth: number): Value {
  const field = depth < DEEPEST_WRAPPING && WRAPPED.find((name) => value.has(name));
  return field ? unwrapped(value.get(field).target, depth + 1) : value;
}
