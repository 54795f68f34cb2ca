import type { GoType } from "../image/types.js";

/** Each role's name, and a field that tells it from a struct that only shares the name. */
const ROLES = {
  informer: [/^cache\.sharedIndexInformer$/, "indexer"],
  factory: [/^\w+\.\w*[iI]nformerFactory$/, "startedInformers"],
  /** controller-runtime's cache from 0.15, and before. */
  manager: [/^internal\.Informers$/, "tracker"],
  oldManager: [/^internal\.specificInformersMap$/, "informersByGVK"],
  controller: [/^controller\.Controller(?:$|\[(?!go\.shape))/, "Started"],
  /** What controller-runtime puts between an informer and a handler. */
  adapter: [/^internal\.EventHandler(?:$|\[(?!go\.shape))/, "handler"],
  typedLister: [/^listers\.ResourceIndexer\[(?!go\.shape)/, "resource"],
  dynamicLister: [/^(?:dynamic|metadata)lister\.\w+Lister$/, "gvr"],
  /** What client-go calls a controller: the loop that moves objects from a reflector into a store. */
  processLoop: [/^cache\.controller$/, "config"],
  reflector: [/^cache\.Reflector$/, "store"],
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
    const types = structs.filter((type) => name.test(type.name) && type.fields.has(field));
    // A lister's layout is the same for every type argument, and there are hundreds.
    return [role, role === "typedLister" ? types.slice(0, 1) : types];
  });
  return Object.fromEntries(sorted);
}
