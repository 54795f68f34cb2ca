import type { Watched } from "../../model/snapshot.js";
import { attempt } from "../memory/memory.js";
import { API_GROUP, API_VERSION, KIND, RESOURCE } from "../names.js";
import { mapEntries, mapLength } from "../runtime/maps.js";
import type { Value } from "../runtime/value.js";

/** A factory, or controller-runtime's cache. */
export interface Owner {
  kind: "factory" | "manager";
  /** The address of each informer, and what its key says about it. */
  members: { informer: number; watched: Watched }[];
  hasStarted: boolean;
}

// Where the dynamic and metadata factories, Istio, lasso, controller-runtime and client-go 0.37 keep an informer.
const WRAPPED = ["informer", "Informer", "SharedIndexInformer"];
const DEEPEST_WRAPPING = 4;
const KEY_PARTS = {
  group: ["Group", API_GROUP],
  version: ["Version", API_VERSION],
  kind: ["Kind", KIND],
  resource: ["Resource", RESOURCE],
} as const;

export function readOwner(owner: Value): Owner {
  if (owner.has("informersByGVK"))
    return { kind: "manager", members: membersOf(owner.get("informersByGVK")), hasStarted: false };
  if (owner.has("tracker")) {
    const maps = ["Structured", "Unstructured", "Metadata"].map((name) => owner.get("tracker", name));
    return { kind: "manager", members: maps.flatMap(membersOf), hasStarted: false };
  }
  const hasStarted = mapLength(owner.either("startedInformers", "startedCaches")) > 0;
  return { kind: "factory", members: membersOf(owner.either("informers", "caches")), hasStarted };
}

/** From a GroupVersionKind, a GroupVersionResource or a GroupResource. */
export function watchedAs(key: Value): Watched {
  const parts = Object.entries(KEY_PARTS).filter(([, [field]]) => key.has(field));
  return Object.fromEntries(parts.map(([part, [field, pattern]]) => [part, key.get(field).text(pattern)]));
}

function membersOf(map: Value): Owner["members"] {
  return mapEntries(map).map(({ key, value }) => ({
    informer: unwrapped(value.target, 0).address,
    // Istio's key has selectors beside the resource.
    watched: attempt(() => watchedAs(key.has("gvr") ? key.get("gvr") : key)) ?? {},
  }));
}

function unwrapped(value: Value, depth: number): Value {
  const field = depth < DEEPEST_WRAPPING && WRAPPED.find((name) => value.has(name));
  return field ? unwrapped(value.get(field).target, depth + 1) : value;
}
