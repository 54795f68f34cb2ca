import type { GoType } from "../image/types.js";

/** Matches a struct with or without type arguments, but not the compiler's own shape of it. */
const generic = (name: string): RegExp => new RegExp(`^${name}(?:$|\\[(?!go\\.shape))`);

/** Each role's name, and a field that tells it from a struct that only shares the name. */
const ROLES = {
  informer: [/^cache\.sharedIndexInformer$/, "indexer"],
  factory: [/^\w+\.\w*[iI]nformerFactory$/, "startedInformers"],
  lassoFactory: [/^cache\.sharedCacheFactory$/, "startedCaches"],
  /** controller-runtime's cache from 0.15, and before. */
  manager: [/^internal\.Informers$/, "tracker"],
  oldManager: [/^internal\.specificInformersMap$/, "informersByGVK"],
  controller: [generic("controller\\.Controller"), "Started"],
  /** What controller-runtime puts between an informer and a handler. */
  adapter: [generic("internal\\.EventHandler"), "handler"],
  typedLister: [generic("listers\\.ResourceIndexer"), "resource"],
  dynamicLister: [/^(?:dynamic|metadata)lister\.\w+Lister$/, "gvr"],
  /** What client-go calls a controller: the loop that moves objects from a reflector into a store. */
  processLoop: [/^cache\.controller$/, "config"],
  reflector: [/^cache\.Reflector$/, "store"],
  eventClock: [/^cache\.initialEventsEndBookmarkTicker$/, "lastEventObserveTime"],
  streamWatcher: [/^watch\.StreamWatcher$/, "source"],
  request: [/^http\.Request$/, "URL"],
  response: [/^http\.Response$/, "Trailer"],
  http1Body: [/^http\.bodyEOFSignal$/, "body"],
  /** x/net's, and net/http's own. */
  http2Stream: [/^(?:http2\.|http\.http2)clientStream$/, "resTrailer"],
  queue: [generic("workqueue\\.Typed?"), "processing"],
  priorityQueue: [generic("priorityqueue\\.priorityqueue"), "locked"],
  delayingQueue: [generic("workqueue\\.delayingType"), "waitingForAddCh"],
  rateLimitingQueue: [generic("workqueue\\.rateLimitingType"), "rateLimiter"],
  elector: [/^leaderelection\.LeaderElector$/, "observedRecord"],
} as const;

export type LibraryStructs = Record<keyof typeof ROLES, GoType[]>;

export const LIBRARY_STRUCTS = new RegExp(
  Object.values(ROLES)
    .map(([name]) => name.source)
    .join("|"),
);

/** What to read goes by which fields there are, since Kubernetes' own programs record no library version. */
export function sortStructs(structs: readonly GoType[]): LibraryStructs {
  const sorted = Object.entries(ROLES).map(([role, [name, field]]) => {
    const types = [...new Set(structs)].filter((type) => name.test(type.name) && type.fields.has(field));
    // A lister's layout is the same for every type argument, and there are hundreds.
    return [role, role === "typedLister" ? types.slice(0, 1) : types];
  });
  return Object.fromEntries(sorted);
}
