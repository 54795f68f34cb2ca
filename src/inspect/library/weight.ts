import type { Weight } from "../../model/snapshot.js";
import { Kind } from "../image/types.js";
import { attemptAsync, expect } from "../memory/memory.js";
import { FIELD_PATH } from "../names.js";
import type { Heap } from "../runtime/heap.js";
import { mapEntries, mapLength, walkMap } from "../runtime/maps.js";
import { Scale } from "../runtime/scale.js";
import type { Value } from "../runtime/value.js";
import type { Found } from "./informer.js";
import { objectsIn } from "./store.js";

/** For all stores together. */
const MOST_ALLOCATIONS = 40_000;
const SMALLEST_SAMPLE = 5;
const USUAL_SAMPLE = 200;
/** Beyond the usual sample, it goes on until the mean's standard error is this small a share of it. */
const STANDARD_ERROR = 0.07;
const MOST_FIELDS = 6;
const SMALLEST_SHARE = 0.02;
/** The keys of an unstructured object that may leave. Any other could be a user's own word. */
const KNOWN_KEYS =
  /^(?:spec|status|data|binaryData|stringData|rules|subjects|subsets|endpoints|webhooks|reports?|results|metadata\.(?:managedFields|annotations|labels|ownerReferences))$/;

/** Gives each informer that holds objects its weight. The small ones go first, and leave the rest more to spend. */
export async function weighStores(heap: Heap, informers: readonly Found[]): Promise<void> {
  const filled = informers.filter(({ snapshot }) => snapshot.items);
  filled.sort((a, b) => (a.snapshot.items ?? 0) - (b.snapshot.items ?? 0));
  let left = MOST_ALLOCATIONS;
  for (const [index, { snapshot, store }] of filled.entries()) {
    const scale = new Scale(heap);
    snapshot.weight = await attemptAsync(() => weigh(scale, store, left / (filled.length - index)));
    left -= scale.allocations;
  }
}

async function weigh(scale: Scale, store: Value, mostAllocations: number): Promise<Weight> {
  const objects = objectsIn(store);
  const byPath = new Map<string, number>();
  let [count, total, squares] = [0, 0, 0];
  for (const { key, value } of walkMap(objects)) {
    await store.image.memory.pace();
    const object = value.target.copied();
    let bytes = scale.behind(key) + scale.slot(object.type.size, true);
    for (const [path, field] of fieldsOf(object)) {
      const behind = scale.behind(field);
      if (behind > 0) byPath.set(path, (byPath.get(path) ?? 0) + behind);
      bytes += behind;
    }
    [count, total, squares] = [count + 1, total + bytes, squares + bytes ** 2];
    const isSettled = count >= USUAL_SAMPLE && squares / total ** 2 - 1 / count <= STANDARD_ERROR ** 2;
    if (isSettled || (count >= SMALLEST_SAMPLE && scale.allocations >= mostAllocations)) break;
  }
  const factor = mapLength(objects) / count;
  const heapBytes = Math.round(total * factor + scale.table(objects));
  expect(Number.isSafeInteger(heapBytes));
  const fields = [...byPath]
    .filter(([path, bytes]) => FIELD_PATH.test(path) && bytes > total * SMALLEST_SHARE)
    .map(([path, bytes]) => ({ path, bytes: Math.round(bytes * factor) }))
    .sort((a, b) => b.bytes - a.bytes);
  return { heapBytes, fields: fields.slice(0, MOST_FIELDS) };
}

/** All of an object, by JSON path. A struct such as `metadata` or `spec` is given field by field. */
function fieldsOf(object: Value): [string, Value][] {
  if (object.has("Object") && object.get("Object").type.kind === Kind.map) return keysOf(object.get("Object"));
  return jsonFieldsOf(object).flatMap(([name, field]): [string, Value][] =>
    field.type.kind === Kind.struct
      ? jsonFieldsOf(field).map(([inner, part]) => [`${name}.${inner}`, part])
      : [[name, field]],
  );
}

/** The map comes last and has no path, so that it adds only what its known keys have left. */
function keysOf(map: Value, prefix = ""): [string, Value][] {
  const known = mapEntries(map).flatMap(({ key, value }): [string, Value][] => {
    const path = prefix + key.unchecked();
    if (path === "metadata") return keysOf(value.concrete, "metadata.");
    return KNOWN_KEYS.test(path) ? [[path, value]] : [];
  });
  return [...known, ["", map]];
}

function jsonFieldsOf(struct: Value): [string, Value][] {
  return struct.fieldsInUse.map((field) => [field.json, struct.part(field)]);
}
