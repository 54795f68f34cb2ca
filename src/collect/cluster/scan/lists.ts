import type { KubernetesObject } from "@kubernetes/client-node";
import type { Api } from "../../../kube/api.js";
import { hasStatus } from "../../../kube/api-error.js";
import { apiPath } from "../../../kube/paths.js";

export interface ListRequest {
  /** Such as `/apis/coordination.k8s.io/v1`. */
  base: string;
  resource: string;
  /** The namespaces to try, in turn while the list is forbidden; `undefined` is the whole cluster. */
  scopes: (string | undefined)[];
  accept?: string;
  fieldSelector?: string;
}

/** How far one list got. */
export interface Reach {
  resource: string;
  /** Whether every object of this namespace was seen; with none, of the cluster. */
  covers(namespace?: string): boolean;
  /** Why it does not cover the first of its scopes. */
  error?: unknown;
  /** The narrower scope that was listed in its place. */
  only?: string;
}

/** Hands over each object of one list, a page at a time. A list that fails is no reason to end the scan. */
export async function listEach<T extends KubernetesObject>(
  api: Api,
  { base, resource, scopes, accept, fieldSelector }: ListRequest,
  visit: (item: T) => void,
): Promise<Reach> {
  let error: unknown;
  for (const scope of new Set(scopes)) {
    const path = `${base}${scope ? apiPath`/namespaces/${scope}` : ""}/${resource}`;
    try {
      for await (const item of api.items<T>(path, { accept, query: { fieldSelector } })) visit(item);
      return { resource, covers: (namespace) => !scope || scope === namespace, error, only: error ? scope : undefined };
    } catch (failure) {
      error = failure;
      if (!hasStatus(failure, 403)) break;
    }
  }
  return { resource, covers: () => false, error };
}

/** NAMESPACE/NAME, with nothing before the slash for an object of the cluster. */
export function keyOf({ namespace = "", name }: { namespace?: string; name?: string } = {}): string {
  return `${namespace}/${name}`;
}
