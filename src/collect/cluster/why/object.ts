/** Finds the object that `why` asks about. Only metadata is fetched, and never a Secret's. */

import type { V1ObjectMeta } from "@kubernetes/client-node";
import { distance } from "fastest-levenshtein";
import type { Api } from "../../../kube/api.js";
import { hasStatus } from "../../../kube/api-error.js";
import { type Discovery, discover } from "../../../kube/discovery.js";
import { apiPath } from "../../../kube/paths.js";
import { connectionFailure } from "../../../kube/reach.js";
import type { Observation, ServedResource } from "../../../model/evidence.js";
import type { Question } from "../../../model/snapshot.js";
import { describeError, UserError } from "../../../util/errors.js";
import { distinct } from "../../../util/known.js";
import { nameSelector } from "../../../util/selectors.js";
import { joined, someOf } from "../../../util/words.js";
import { acceptOnly, collectionPath, firstIn } from "../objects.js";

/** What is known of the object, for the diagnosis and for the reader of memory. */
export interface AskedObject {
  observations: Observation[];
  question: Question;
}

const MOST_NEAR_MATCHES = 4;
const MOST_NAMES_COMPARED = 2000;

/** `resource.group`, as kubectl prints it. */
export function qualifiedName({ resource, group }: ServedResource): string {
  return joined([resource, group], ".");
}

/** Takes a type as kubectl does: a resource, its singular, its Kind or a short name, perhaps with a version and a group. */
export async function resolveType(api: Api, spelling: string): Promise<ServedResource> {
  const discovery = await discover(api).catch((error) => Promise.reject(connectionFailure(api.connection, error)));
  const [word = "", ...suffix] = spelling.toLowerCase().split(".");
  const [versionWord, ...afterVersion] = suffix;
  const group = suffix.join(".");
  const { resources } = discovery;
  // Discovery lists the preferred group and version first. A full name wins over a short one.
  const named = [
    ...resources.filter(({ resource, kind }) => word === resource || word === kind.toLowerCase()),
    ...resources.filter((served) => aliasesOf(served, discovery).includes(word)),
  ];
  const found =
    named.find((it) => suffix.length > 1 && it.version === versionWord && it.group === afterVersion.join(".")) ??
    named.find((it) => it.group === group) ??
    named.find((it) => it.group.startsWith(group));
  if (found) return found;

  const unlisted = discovery.unknownGroups.length > 0 && `discovery fails for ${someOf(discovery.unknownGroups, 3)}`;
  const namesOf = (it: ServedResource): string[] => [it.resource, it.kind.toLowerCase(), ...aliasesOf(it, discovery)];
  const near = distinct(nearest(word, resources, namesOf).map(qualifiedName)).slice(0, MOST_NEAR_MATCHES);
  const hint = near.length > 0 ? `did you mean ${near.join(" or ")}?` : '"kubectl api-resources" lists them';
  throw new UserError(joined([`the server has no resource type "${spelling}"`, unlisted, hint], "; "));
}

function isSecret({ group, resource }: ServedResource): boolean {
  return group === "" && resource === "secrets";
}

/** In the connection's namespace, unless its type has none. */
export async function readObject(api: Api, type: ServedResource, name: string): Promise<AskedObject> {
  const { group, version, resource, kind } = type;
  const namespace = type.namespaced ? api.connection.namespace : "";
  const question = { group, resource, kind, namespace: namespace || undefined, name };
  const asked = { type: "question", ...question, namespace, version } as const;
  if (isSecret(type)) return { question, observations: [{ ...asked, time: api.now() }] };
  try {
    const path = collectionPath({ ...type, namespace }) + apiPath`/${name}`;
    const { metadata = {} } = await api.json<{ metadata?: V1ObjectMeta }>(path, {
      accept: acceptOnly("PartialObjectMetadata"),
    });
    const { uid, resourceVersion, labels = {} } = metadata;
    return { question, observations: [{ ...asked, time: api.now(), uid, resourceVersion, labels }] };
  } catch (error) {
    if (hasStatus(error, 404)) throw await notFound(api, type, namespace, name);
    if (!hasStatus(error, 403)) throw connectionFailure(api.connection, error);
    const remedy = `Ask for get on ${qualifiedName(type)}.`;
    const gap = { type: "gap", what: "the object's labels and version", why: describeError(error), remedy } as const;
    return { question, observations: [{ ...asked, time: api.now() }, gap] };
  }
}

/** The metadata of the first objects in a namespace, or in all. Empty where they may not be listed. */
export async function listObjects(
  api: Api,
  type: ServedResource & { namespace: string },
  fieldSelector?: string,
): Promise<V1ObjectMeta[]> {
  if (isSecret(type)) return [];
  const objects = await firstIn(api, { ...type, fieldSelector }, MOST_NAMES_COMPARED).catch(() => []);
  return objects.flatMap(({ metadata }) => metadata ?? []);
}

async function notFound(api: Api, type: ServedResource, namespace: string, name: string): Promise<UserError> {
  const [neighbours, namesakes] = await Promise.all([
    listObjects(api, { ...type, namespace }),
    namespace ? listObjects(api, { ...type, namespace: "" }, nameSelector(name)) : [],
  ]);
  const near = nearest(name, neighbours, (it) => [it.name ?? ""]).slice(0, MOST_NEAR_MATCHES);
  const elsewhere = namesakes.map((it) => `-n ${it.namespace}`);
  const parts = [
    `${qualifiedName(type)} "${name}" not found${namespace && ` in namespace ${namespace}`}`,
    elsewhere.length > 0 && `there is one of that name with ${someOf(elsewhere, MOST_NEAR_MATCHES)}`,
    near.length > 0 && `did you mean ${near.map((it) => it.name).join(" or ")}?`,
  ];
  return new UserError(joined(parts, "; "));
}

function aliasesOf(served: ServedResource, { aliases }: Discovery): string[] {
  return aliases.get(served) ?? [];
}

/** Those with a name that is a typing error away, or that begins with the word. The closest come first. */
function nearest<T>(word: string, candidates: readonly T[], namesOf: (candidate: T) => string[]): T[] {
  // Two letters that change places are two edits.
  const allowed = Math.max(word.length > 2 ? 2 : 0, Math.round(word.length / 3));
  const distanceOf = (name: string): number =>
    Math.min(distance(word, name), name.startsWith(word) ? allowed : Infinity);
  return candidates
    .map((candidate) => ({ candidate, edits: Math.min(...namesOf(candidate).map(distanceOf)) }))
    .filter(({ edits }) => edits <= allowed)
    .sort((a, b) => a.edits - b.edits)
    .map(({ candidate }) => candidate);
}
