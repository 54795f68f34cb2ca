/** What is asked of the objects in an informer's store. No key and no value leaves. */
import type { InformerSnapshot, Question } from "../../model/snapshot.js";
import { attempt } from "../memory/memory.js";
import { RESOURCE_VERSION, UID } from "../names.js";
import { type Entry, mapLength, mapValue, walkMap } from "../runtime/maps.js";
import type { Value } from "../runtime/value.js";

const KEYS_PER_TURN = 256;
const MOST_KEYS_SORTED = 2000;
const SAMPLED_UIDS = 3;

export function cacheKey({ namespace, name }: Pick<Question, "namespace" | "name">): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** The map from each key to its object. */
export function objectsIn(store: Value): Value {
  return store.get("cacheStorage", "items");
}

/** The value of the first entry whose key passes the test. */
export async function searchKeys(entries: Iterable<Entry>, test: (key: Value) => boolean): Promise<Value | undefined> {
  let seen = 0;
  for (const { key, value } of entries) {
    if (test(key)) return value;
    if (++seen % KEYS_PER_TURN === 0) await key.image.memory.pace();
  }
  return undefined;
}

export async function lookUpInStore(store: Value, question: Question): Promise<InformerSnapshot["lookup"]> {
  const wanted = cacheKey(question);
  const object = await searchKeys(walkMap(objectsIn(store)), (key) => key.is(wanted));
  if (!object) return { cached: false };
  return {
    cached: true,
    resourceVersion: attempt(() => metadata(object, "ResourceVersion", "resourceVersion").text(RESOURCE_VERSION)),
    uid: attempt(() => uidOf(object)),
  };
}

/** Those of the objects that the server lists first. */
export function firstUids(store: Value): string[] | undefined {
  const objects = objectsIn(store);
  if (mapLength(objects) > MOST_KEYS_SORTED) return undefined;
  return Array.from(walkMap(objects), ({ key, value }) => ({ key: key.unchecked(), value }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .slice(0, SAMPLED_UIDS)
    .flatMap(({ value }) => attempt(() => uidOf(value)) ?? []);
}

function uidOf(object: Value): string {
  return metadata(object, "UID", "uid").text(UID);
}

/** A typed object has a field for it, and an unstructured one a key. */
function metadata({ target }: Value, field: string, key: string): Value {
  if (target.has("ObjectMeta")) return target.get("ObjectMeta", field);
  return mapValue(mapValue(target.get("Object"), "metadata").concrete, key).concrete;
}
