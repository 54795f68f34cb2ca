/** Asks whether objects exist. Only their metadata is fetched, and never a Secret's. */
import type { V1ObjectMeta } from "@kubernetes/client-node";
import type { Api } from "../../kube/api.js";
import { type Discovery, groupPath, servedMatches } from "../../kube/discovery.js";
import { apiPath } from "../../kube/paths.js";
import type { CheckOf, CheckResults } from "../../model/evidence.js";
import { micros } from "./pods.js";

interface PartialObject {
  metadata?: V1ObjectMeta;
}

export const acceptOnly = (kind: string): string => `application/json;as=${kind};g=meta.k8s.io;v=v1`;

export async function findObject(
  { group, resource, name, namespace }: CheckOf<"object">,
  api: Api,
  discovery: () => Promise<Discovery>,
): Promise<CheckResults["object"]> {
  refuseSecrets(resource);
  const [served] = servedMatches(await discovery(), { group, resource });
  if (!served) return { exists: false };
  const path = collectionPath({ ...served, resource, namespace: served.namespaced ? namespace : "" });
  const found =
    served.namespaced && !namespace
      ? await firstIn(api, path, byName(name))
      : await api.find<PartialObject>(path + apiPath`/${name}`, { accept: acceptOnly("PartialObjectMetadata") });
  const { metadata } = found ?? {};
  return {
    exists: found !== undefined,
    namespace: metadata?.namespace,
    createdAt: micros(metadata?.creationTimestamp),
  };
}

export async function findAnyObject(check: CheckOf<"any-object">, api: Api): Promise<CheckResults["any-object"]> {
  refuseSecrets(check.resource);
  return { exists: (await firstIn(api, collectionPath(check))) !== undefined };
}

/** The field selector for one name. */
export function byName(name: string): string {
  return `metadata.name=${name.replace(/[\\,=]/g, "\\$&")}`;
}

function refuseSecrets(resource: string): void {
  if (resource.toLowerCase() === "secrets") throw new Error("this tool never reads Secrets");
}

export function collectionPath(ref: { group: string; version: string; resource: string; namespace?: string }): string {
  const scope = ref.namespace ? apiPath`/namespaces/${ref.namespace}` : "";
  return groupPath(ref.group, ref.version) + scope + apiPath`/${ref.resource}`;
}

async function firstIn(api: Api, path: string, fieldSelector?: string): Promise<PartialObject | undefined> {
  const options = { query: { fieldSelector, limit: 1 }, accept: acceptOnly("PartialObjectMetadataList") };
  return (await api.json<{ items?: PartialObject[] }>(path, options)).items?.[0];
}
