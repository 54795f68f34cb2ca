import { DEPLOYMENT_POD } from "../../../util/pod-names.js";
import type { ProcessName } from "../row.js";

const NAME = /^[a-z0-9][a-z0-9.-]*$/;
const POD_NAME = /^[a-z][a-z0-9.]*-[a-z0-9.-]+$/;
/** Kubernetes spells the end of a generated name without vowels, and a StatefulSet numbers its pods. */
const GENERATED_NAME = /-(?:[b-df-hj-np-tv-z2-9]{5}|\d+)$/;
const PROSE = /^(?:after|and|at|before|by|for|from|in|is|of|on|since|to|until|was|with)$/;
/** The kubelet's names for a container's log file, which shippers reuse. */
const KUBELET_FILES = [
  // /var/log/containers/orders-0_shop_manager-0a1b2c.log
  /(?:^|containers[./])(?<pod>[a-z0-9.-]{1,253})_(?<namespace>[a-z0-9-]{1,63})_(?<container>[a-z0-9-]{1,63})-[\da-f]{3,64}(?:\.log|$)/,
  // /var/log/pods/shop_orders-0_6f1c2a9e-51c8-4b7e-a2f0-6c19d3e8b7a4/manager/0.log
  /(?:^|\/)(?<namespace>[a-z0-9-]{1,63})_(?<pod>[a-z0-9.-]{1,253})_[\da-f-]{32,36}\/(?<container>[a-z0-9-]{1,63})\/\d{1,6}\.log/,
];
/** These write about the unit whose lines they stand among. */
const SYSTEM_UNITS = new Set(["systemd", "kernel"]);

export function processOfFile(path: string): ProcessName | undefined {
  return KUBELET_FILES.map((pattern) => pattern.exec(path)?.groups).find((names) => names);
}

export function processOfUnit(host: string | undefined, unit: string): ProcessName | undefined {
  return SYSTEM_UNITS.has(unit) ? undefined : { name: host ? `${host}/${unit}` : unit };
}

/** The process that stern, k9s, kubetail, Skaffold, Compose or a log store name before a line. A logger's name is none. */
export function processOfPrefix(prefix: string): ProcessName | undefined {
  const service = /^([\w.-]+) +\|$/.exec(prefix)?.[1];
  if (service) return { name: service };
  const words = prefix.replace(/^\[(.*)\]$/, "$1").split(/[ :]/);
  const [word = ""] = words;
  if (words.length === 1 && POD_NAME.test(word) && GENERATED_NAME.test(word)) return { pod: word };
  const stream = /[\da-f]{32}/.test(prefix) && /^[\w./-]+$/.test(prefix) ? { name: prefix } : undefined;
  const pod = DEPLOYMENT_POD.exec(prefix)?.[0];
  return containerOf(words) ?? processOfFile(prefix) ?? stream ?? (pod ? { pod } : undefined);
}

/** stern's prefix for a Deployment's pod is sure whatever follows it. */
export function isSternPrefix(prefix: string): boolean {
  return DEPLOYMENT_POD.test(prefix) && DEPLOYMENT_POD.test(containerOf(prefix.split(" "))?.pod ?? "");
}

function containerOf(words: string[]): ProcessName | undefined {
  const [container, pod = "", namespace] = words.toReversed();
  const areNames = words.length <= 3 && POD_NAME.test(pod) && words.every((it) => NAME.test(it) && !PROSE.test(it));
  return areNames ? { namespace, pod, container } : undefined;
}
