/** client-go's work queue, and controller-runtime's priority queue. */
import type { KeyInProcess, Question, QueueSnapshot } from "../../model/snapshot.js";
import { Kind } from "../image/types.js";
import { attempt, expect, UNREADABLE, WORD } from "../memory/memory.js";
import { CONTROLLER_NAME, matching, OBJECT_KEY } from "../names.js";
import { type Entry, firstEntries, mapLength, walkMap } from "../runtime/maps.js";
import type { Value } from "../runtime/value.js";
import { cacheKey, searchKeys } from "./store.js";

const MOST_IN_PROCESS = 100;
const MOST_BUSY = 5000;
const MOST_LIMITERS = 20;
const MOST_LABELS = 20;
const DEEPEST_WRAPPING = 8;
const QUEUE_INTERFACE = /^(?:workqueue\.\w*Interface|priorityqueue\.PriorityQueue)\b/;
const TIME_WORDS = 3;

/** A queue, with the addresses that stay behind in the process. */
export interface FoundQueue {
  /** The queue proper, inside any that add delays and rate limits. */
  core: Value;
  /** The addresses by which a goroutine may hold it. */
  layers: Set<number>;
  rateLimiter?: Value;
  controller?: Pick<QueueSnapshot, "controller" | "maxWorkers">;
}

export interface BusyKey {
  snapshot: KeyInProcess;
  /** What a copy of this very key points at. */
  pointers: number[];
  /** The question is about it. */
  isAsked: boolean;
}

/** Each queue embeds the one that it adds to. The queue proper comes last. */
export function layersOf(queue: Value): Value[] {
  const layers = [queue.target];
  for (const layer of layers) {
    if (layer.has("processing") || layer.has("locked")) break;
    const inner = [...layer.type.fields].find(([, { type }]) => QUEUE_INTERFACE.test(type.name));
    expect(inner && layers.length < DEEPEST_WRAPPING);
    layers.push(layer.get(inner[0]).target);
  }
  return layers;
}

export function isShutDown(core: Value): boolean {
  return core.has("shuttingDown") ? core.get("shuttingDown").flag : core.get("shutdown", "v").count !== 0;
}

export function readQueue(queue: FoundQueue): Omit<QueueSnapshot, "inProcess"> {
  const { core, controller } = queue;
  return {
    name: attempt(() => nameOf(core)),
    ...controller,
    depth: depthOf(core),
    backingOff: attempt(() => mapLength(failuresOf(queue))),
  };
}

/** The oldest first. */
export function keysInProcess(core: Value, question: Question | undefined): BusyKey[] {
  const started = attempt(() => firstEntries(core.get("metrics", "processingStartTimes"), MOST_BUSY)) ?? [];
  const ages = new Map(
    started.map(({ key, value }) => [`${attempt(() => pointersOf(key))}`, attempt(() => value.ageMs)]),
  );
  const keys = firstEntries(core.either("processing", "locked"), MOST_BUSY).map(({ key }) => {
    const pointers = pointersOf(key);
    const text = attempt(() => textOf(key, (part) => part.text(/^/)));
    const ageMs = pointers.length > 0 ? ages.get(`${pointers}`) : undefined;
    const isAsked = question !== undefined && text === cacheKey(question);
    return { pointers, isAsked, snapshot: { key: matching(OBJECT_KEY, text), ageMs, seenForMs: 0 } };
  });
  return keys
    .sort((a, b) => (b.snapshot.ageMs ?? 0) - (a.snapshot.ageMs ?? 0))
    .filter(({ isAsked }, index) => index < MOST_IN_PROCESS || isAsked);
}

/**
 * Throws where the keys are not names of objects. `delays` is what the goroutine that times a delaying queue holds,
 * since no field leads to the delayed keys.
 */
export async function lookUpInQueue(
  queue: FoundQueue,
  question: Question,
  delays: number[] | undefined,
): Promise<NonNullable<QueueSnapshot["lookup"]>> {
  const { core } = queue;
  const find = (entries: Iterable<Entry>): Promise<Value | undefined> =>
    searchKeys(entries, (key) => textOf(key, (part) => part.unchecked()) === cacheKey(question));
  const failed = attempt(() => failuresOf(queue));
  const failures = failed && ((await find(walkMap(failed)))?.count ?? 0);
  const queued = await find(walkMap(core.either("dirty", "items")));
  for (const { key } of firstEntries(core.either("processing", "locked"), 1)) textOf(key, () => "");
  if (core.has("dirty")) {
    const delayed = delays && (await find(delayedEntries(core, delays))) !== undefined;
    return { waiting: queued !== undefined, delayed, failures };
  }
  const delayed = queued !== undefined && !queued.either("ReadyAt", "readyAt").isNil;
  return { waiting: queued !== undefined && !delayed, delayed, failures };
}

/** A queue keeps no name, but its metrics have one as a label. */
function nameOf(core: Value): string | undefined {
  const labels = core.get("metrics", "adds", "labelPairs").elements(MOST_LABELS);
  return labels
    .find((label) => label.get("Name").target.is("name"))
    ?.get("Value")
    .target.text(CONTROLLER_NAME);
}

function depthOf(core: Value): number {
  if (core.has("ready")) return core.get("ready", "length").count;
  if (core.has("items")) {
    const items = firstEntries(core.get("items"), MOST_BUSY);
    const delayed = items.filter(({ value }) => !value.either("ReadyAt", "readyAt").isNil);
    return Math.max(0, mapLength(core.get("items")) - delayed.length);
  }
  // A program may supply its own order. `dirty` also has the keys that were added again while in process.
  return attempt(() => core.get("queue").target.length) ?? mapLength(core.get("dirty"));
}

/** The map from each key to its count of failures. */
function failuresOf({ rateLimiter }: FoundQueue): Value {
  const limiters = rateLimiter ? [rateLimiter.target] : [];
  for (const limiter of limiters) {
    if (limiter.has("failures")) return limiter.get("failures");
    expect(limiters.length < MOST_LIMITERS);
    const inner = limiter.has("limiters") ? limiter.get("limiters").elements(MOST_LIMITERS) : [];
    limiters.push(
      ...[...inner, ...(limiter.has("limiter") ? [limiter.get("limiter")] : [])].map(({ target }) => target),
    );
  }
  throw UNREADABLE;
}

/** The delays are a slice of pointers to a key, a time and the entry's own index, by which it is known. */
function* delayedEntries(core: Value, held: number[]): Generator<Entry> {
  const { memory } = core.image;
  const keyType = core.get("dirty").type.element;
  const indexOf = (entry: number): number => memory.word(entry + (Math.ceil(keyType.size / WORD) + TIME_WORDS) * WORD);
  const lengthAt = (slice: number): number => {
    const [first, length, capacity] = [0, 1, 2].map((index) => memory.word(slice + index * WORD)) as [
      number,
      number,
      number,
    ];
    expect(length > 0 && length <= capacity && capacity < 2 ** 24);
    const last = memory.word(first + (length - 1) * WORD);
    expect(indexOf(last) === length - 1 && memory.word(last + Math.ceil(keyType.size / WORD) * WORD) >= 2 ** 63);
    return length;
  };
  for (const slice of new Set(held)) {
    const length = attempt(() => lengthAt(slice)) ?? 0;
    for (let index = 0; index < length; index++) {
      const entry = memory.word(memory.word(slice) + index * WORD);
      // An entry that is taken out leaves a nil behind.
      if (entry !== 0) yield { key: core.at(keyType, entry), value: core };
    }
  }
}

/** As client-go writes a key: NAMESPACE/NAME, or NAME. Throws for a key that is neither that nor a request. */
function textOf(key: Value, read: (part: Value) => string): string {
  const value = key.type.kind === Kind.interface ? key.concrete : key;
  if (value.type.kind === Kind.string) return read(value);
  const named = value.has("NamespacedName") ? value.get("NamespacedName") : value;
  expect(named.type.kind === Kind.struct);
  return cacheKey({ namespace: read(named.get("Namespace")), name: read(named.get("Name")) });
}

/** The worker has to give the key back, so its stack has these words. */
function pointersOf(key: Value): number[] {
  const { kind, fields } = key.type;
  if (kind === Kind.interface) return [key.wordAt(1)];
  if (kind === Kind.pointer) return [key.word];
  if (kind === Kind.string) return key.length > 0 ? [key.word] : [];
  return [...fields.keys()].flatMap((name) => pointersOf(key.get(name))).filter((word) => word !== 0);
}
