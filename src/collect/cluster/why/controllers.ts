import type { V1Pod, V1PolicyRule } from "@kubernetes/client-node";
import pLimit from "p-limit";
import type { Api } from "../../../kube/api.js";
import { apiPath } from "../../../kube/paths.js";
import type { Question } from "../../../model/snapshot.js";
import { distinct } from "../../../util/known.js";
import { isOver, namespaceOf, workloadOf } from "../pods.js";
import { findGrants } from "../scan/bindings.js";

const CONCURRENCY = 8;

export interface Watchers {
  /** Each is NAMESPACE/TYPE/NAME, as `--controller` takes it. */
  workloads: string[];
  /** Why there may be more: a list of bindings, roles or pods failed. */
  failure?: unknown;
}

/**
 * The workloads whose account is bound to watch the object. Where there are none, those that may watch its resource in
 * other namespaces only, since that may be the fault.
 */
export async function findWatchers(api: Api, { group, resource, namespace, name }: Question): Promise<Watchers> {
  const names = (values: string[] | undefined, wanted: string): boolean =>
    values?.some((value) => value === wanted || value === "*") ?? false;
  const covers = ({ apiGroups, resources, resourceNames }: V1PolicyRule): boolean =>
    names(apiGroups, group) && names(resources, resource) && (!resourceNames?.length || resourceNames.includes(name));
  const { watchers, reaches } = await findGrants(api, { has: () => true }, api.connection.namespace, covers);
  let failure = reaches.find(({ error }) => error)?.error;

  const workloadsOf = async (account: string): Promise<string[]> => {
    const [home = "", serviceAccount] = account.split("/");
    try {
      const fieldSelector = `spec.serviceAccountName=${serviceAccount}`;
      const pods = await api.list<V1Pod>(apiPath`/api/v1/namespaces/${home}/pods`, { fieldSelector });
      return pods.filter((pod) => !isOver(pod)).map((pod) => `${namespaceOf(pod)}/${workloadOf(pod)}`);
    } catch (error) {
      failure ??= error;
      return [];
    }
  };
  const reachesObject = (watcher: { namespace?: string }): boolean =>
    !watcher.namespace || watcher.namespace === namespace;
  for (const bound of [watchers.filter(reachesObject), watchers.filter((it) => !reachesObject(it))]) {
    const found = await pLimit(CONCURRENCY).map(distinct(bound.map(({ account }) => account)), workloadsOf);
    if (found.flat().length > 0) return { workloads: distinct(found.flat()).sort(), failure };
  }
  return { workloads: [], failure };
}
