/** Where support bundles and nodes keep a container's log. */

export interface Container {
  namespace: string;
  pod: string;
  container: string;
}

export interface ContainerLog extends Container {
  layout: string;
  generation: number;
}

/** Generations of logs whose names give no restart count. */
export const PREVIOUS_RUN = 0;
export const CURRENT_RUN = 1_000_000;

const NAMESPACE = "(?<namespace>[a-z0-9-]{1,63})";
const POD = "(?<pod>[a-z0-9.-]{1,253})";
const CONTAINER = "(?<container>[a-z0-9-]{1,63}?)";

const LAYOUTS = Object.entries({
  troubleshoot: `cluster-resources/pods/logs/${NAMESPACE}/${POD}/${CONTAINER}(?<previous>-previous)?\\.log`,
  "must-gather": `namespaces/${NAMESPACE}/pods/${POD}/${CONTAINER}/\\k<container>/logs/(?:current|(?<previous>previous))(?:\\.insecure)?\\.log`,
  "kubelet pods": `${NAMESPACE}_${POD}_[\\da-f-]{32,36}/${CONTAINER}/(?<run>\\d{1,6})\\.log(?:\\.[\\d-]+)?`,
  "kubelet containers": `${POD}_${NAMESPACE}_${CONTAINER}-[\\da-f]{64}\\.log`,
}).map(([layout, pattern]) => ({ layout, pattern: new RegExp(`(?:^|/)${pattern}(?:\\.gz)?$`) }));

const IGNORED_FOLDERS = new Set([".git", "node_modules", "__MACOSX"]);
/** These hold a bundle's objects and its collectors' own notes. */
const OBJECT_FOLDERS = /(?:^|\/)(?:cluster-resources|cluster-scoped-resources|cluster-info|execution-data)\//;
const NOT_EVIDENCE =
  /(?:\.(?:ya?ml|html?|css|[jt]s|go|mod|sum|py|sh|toml|md|svg|pem|crt|key)|-errors\.(?:log|json)|(?:^|\/)(?:\.[^/]*|analysis\.json|timestamp|version|Makefile|Dockerfile|LICENSE))$/;

export function containerLogAt(path: string): ContainerLog | undefined {
  for (const { layout, pattern } of LAYOUTS) {
    const { namespace, pod, container, previous, run } = pattern.exec(path)?.groups ?? {};
    if (!namespace || !pod || !container) continue;
    const generation = previous ? PREVIOUS_RUN : run ? Number(run) : CURRENT_RUN;
    return { layout, namespace, pod, container, generation };
  }
  return undefined;
}

export function isIgnoredFolder(name: string): boolean {
  return IGNORED_FOLDERS.has(name);
}

/** Whether a file outside the known layouts is worth opening. */
export function mayBeEvidence(path: string): boolean {
  return !OBJECT_FOLDERS.test(path) && !NOT_EVIDENCE.test(path) && !path.split("/").some(isIgnoredFolder);
}

export function processInBundle({ namespace, pod, container }: Container): string {
  return `${namespace}/${pod}/${container}`;
}

/** `folder` is "" at the root. */
export function splitPath(path: string): { folder: string; file: string } {
  const at = path.lastIndexOf("/");
  return { folder: path.slice(0, Math.max(at, 0)), file: path.slice(at + 1) };
}
