import { containersOf } from "../../collect/cluster/pods.js";
import { listObjects, qualifiedName, resolveType } from "../../collect/cluster/why/object.js";
import { findType, parseController, parseTarget, podsOf } from "../../collect/cluster/workloads.js";
import { Api } from "../../kube/api.js";
import { openConnection } from "../../kube/connection.js";
import { discover } from "../../kube/discovery.js";
import type { ConnectionFlags } from "../../kube/kubeconfig.js";
import { loadKubeconfig } from "../../kube/kubeconfig-files.js";
import { apiPath } from "../../kube/paths.js";
import { distinct } from "../../util/known.js";
import type { Arguments } from "../arguments.js";
import attach from "../commands/attach.js";
import { flagValues } from "../flag-values.js";
import { connectionFlags, KUBECTL_FLAGS } from "../kubectl-flags.js";

/** Someone is waiting at a prompt. */
const PATIENCE_MS = 5000;
const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, application/json";

export function kubeconfigNames(list: "contexts" | "clusters" | "users", typed: Arguments): string[] {
  return [...loadKubeconfig(clusterFlags(typed).kubeconfig)[list].keys()];
}

export function namespaceNames(typed: Arguments): Promise<string[]> {
  return askCluster(typed, (api) => listNames(api, "/api/v1/namespaces"));
}

export async function workloadNames(spelling: string, typed: Arguments): Promise<string[]> {
  const type = findType(spelling);
  if (!type) return [];
  const base = type.group ? `/apis/${type.group}/v1` : "/api/v1";
  const resource = `${type.kind.toLowerCase()}s`;
  return askCluster(typed, (api) =>
    listNames(api, base + apiPath`/namespaces/${api.connection.namespace}/${resource}`),
  );
}

/** The server's types as `TYPE/`, and after the slash its objects. Secrets are never listed. */
export async function objectNames(partial: string, typed: Arguments): Promise<string[]> {
  const [spelling = "", name] = partial.split("/");
  const found = await askCluster(typed, async (api) => {
    if (name === undefined) return distinct((await discover(api)).resources.map(qualifiedName));
    const type = await resolveType(api, spelling);
    const objects = await listObjects(api, { ...type, namespace: type.namespaced ? api.connection.namespace : "" });
    return objects.flatMap((object) => object.name ?? []);
  });
  return found.map((word) => (name === undefined ? `${word}/` : `${spelling}/${word}`));
}

/** Those of the pods that `attach` would choose among. */
export function containerNames(typed: Arguments): Promise<string[]> {
  const selector = typed.given.get("selector")?.at(-1);
  const words = typed.operands.slice(typed.operands[0] === attach.name ? 1 : 0);
  const controller = typed.given.get("controller")?.at(-1);
  return askCluster(typed, async (api) => {
    const { namespace = api.connection.namespace, target } = controller
      ? parseController(controller)
      : { target: selector ? { selector } : parseTarget(words) };
    const pods = await podsOf(new Api({ ...api.connection, namespace }, api.signal), target);
    return distinct(pods.flatMap(containersOf).map(({ name }) => name));
  });
}

async function listNames(api: Api, path: string): Promise<string[]> {
  const { items } = await api.json<{ items: { metadata: { name: string } }[] }>(path, { accept: METADATA_ONLY });
  return items.map(({ metadata }) => metadata.name);
}

/** Empty where there is no cluster, or it refuses or is slow. */
async function askCluster(typed: Arguments, ask: (api: Api) => Promise<string[]>): Promise<string[]> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  let api: Api | undefined;
  try {
    api = new Api(openConnection(clusterFlags(typed), { signal }), signal);
    return (await ask(api)).filter((name) => /^[a-z0-9.-]+$/.test(name));
  } catch {
    return [];
  } finally {
    api?.close();
  }
}

function clusterFlags(typed: Arguments): ConnectionFlags {
  const given = new Map([...typed.given].filter(([name]) => name in KUBECTL_FLAGS));
  return connectionFlags(flagValues(attach, { given, valueless: undefined }));
}
