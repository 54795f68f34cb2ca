import { type BuiltIn, findBuiltIn, stem } from "../../kube/kinds.js";
import type { Target } from "../../model/facts.js";
import type { InspectedInformer } from "../../model/memory.js";
import type { Snapshot, Watched } from "../../model/snapshot.js";
import type { Stacks } from "./goroutines.js";

const HOLDS_ANY_KIND = /\.(?:Unstructured|PartialObjectMetadata)$/;
const KUBERNETES_PACKAGE =
  /(?:^|\/vendor\/)k8s\.io\/(?:api|apiextensions-apiserver|kube-aggregator)\/(?:.*\/)?(\w+)\/v\w+$/;

const FORMS = { controller: "informer", reflector: "reflector", watch: "watch" };

/** The informers, and then the watches that belong to none, as a `RetryWatcher`'s or the program's own. */
export function inspectedInformers({ informers, watches = [] }: Snapshot, stacks: Stacks): InspectedInformer[] {
  const found = informers.map(({ watched, requestedAt, startedAt, ...informer }) =>
    described(watched, {
      ...informer,
      requestedAt: stacks.codeLine(requestedAt),
      startedAt: stacks.codeLine(startedAt),
    }),
  );
  const untied = new Set(
    found.filter(({ watch, state }) => watch === undefined && state !== "requested" && state !== "stopped"),
  );
  const bare = watches.flatMap(({ verb, answered, scope, group, version, resource }, watch) => {
    if (verb !== "watch" || !answered || informers.some((informer) => informer.watch === watch)) return [];
    const owner = [...untied].find(({ target }) => mayHold(target, resource));
    if (owner && untied.delete(owner)) return [];
    return described(
      { group, version, resource },
      { form: "watch", owner: "none", state: "synced", handlers: [], scope, watch },
    );
  });
  return [...found, ...bare];
}

function mayHold({ kind, resource }: Target, watched: string): boolean {
  const name = resource ?? kind;
  return name === undefined || stem(name) === stem(watched);
}

function described(watched: Watched, informer: Omit<InspectedInformer, "target" | "text">): InspectedInformer {
  const { namespace, labelSelector, fieldSelector } = informer.scope ?? {};
  const target = {
    ...targetOf(watched),
    namespace,
    labelSelector: labelSelector || undefined,
    fieldSelector: fieldSelector || undefined,
    metadataOnly: informer.metadataOnly,
  };
  const name = target.kind ?? target.resource ?? target.goType ?? "unnamed";
  return { ...informer, target, text: `${name} ${FORMS[informer.form ?? "controller"]}: ${describe(informer)}` };
}

export function targetOf(watched: Watched): Target {
  const { goType, goPackage, resource } = watched;
  const kind = watched.kind ?? (goType && !HOLDS_ANY_KIND.test(goType) ? goType.split(".").pop() : undefined);
  const builtIn = builtInOf(kind ?? resource ?? "", watched);
  const version = watched.version ?? (builtIn && goPackage?.split("/").pop());
  if (builtIn) return { goType, version, ...builtIn };
  // A typed lister has its Kind in lower case where the resource belongs.
  const isSingular = resource !== undefined && watched.version === undefined;
  return { goType, version, group: watched.group, ...(isSingular ? { kind: resource } : { kind, resource }) };
}

/** A program's own type may share its name with a built-in Kind. */
function builtInOf(name: string, { group, goPackage = "" }: Watched): BuiltIn | undefined {
  if (group !== undefined) return findBuiltIn(name, group);
  const folder = KUBERNETES_PACKAGE.exec(goPackage)?.[1];
  if (folder === undefined) return undefined;
  return findBuiltIn(name, folder) ?? findBuiltIn(name, `${folder}.k8s.io`) ?? findBuiltIn(name);
}

function describe({
  form,
  state,
  items,
  resourceVersion,
  unstarted,
  scope,
}: Omit<InspectedInformer, "target" | "text">): string {
  const parts = [
    state === "requested" ? "requested, not started" : form === "watch" ? "open" : state,
    scope?.namespace && `in ${scope.namespace}`,
    scope?.labelSelector && `labels ${scope.labelSelector}`,
    scope?.fieldSelector && `fields ${scope.fieldSelector}`,
    items !== undefined && `${items} ${items === 1 ? "item" : "items"}`,
    resourceVersion && `resource version ${resourceVersion}`,
    unstarted?.late && "its factory has started others",
    unstarted?.listerOnly && "only its lister is still held",
  ];
  return parts.filter(Boolean).join(", ");
}
