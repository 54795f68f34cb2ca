import type { V1Container, V1Pod } from "@kubernetes/client-node";
import { quantityToScalar } from "@kubernetes/client-node/dist/util.js";
import type { Api } from "../../../kube/api.js";
import { apiPath } from "../../../kube/paths.js";
import type { MemoryRequest } from "../pod-memory.js";
import { containersOf, micros, nameOf, namespaceOf, type PodContainer, runningContainers, statusOf } from "../pods.js";
import { Obstacle, USE_THE_NODE } from "./obstacles.js";

interface PodMetrics {
  timestamp?: string;
  containers?: { name: string; usage?: { memory?: string } }[];
}

const MIB = 2 ** 20;

/** Its own memory peaks at about 30 MiB, and at 51 MiB on a heap of a gigabyte. The rest is for the pages of Node's code. */
function readerNeed(controllerBytes: number): number {
  return 64 * MIB + Math.min(32 * MIB, controllerBytes / 32);
}

/** The kubelet sets no limit on a pod if any container lacks one, even an init container. */
export function memoryLimitOf(pod: V1Pod): number | undefined {
  const together = sum(runningContainers(pod).map((container) => limitOf(container) ?? 0));
  return bytesIn(pod.spec?.resources?.limits?.memory) ?? (containersOf(pod).every(limitOf) ? together : undefined);
}

/**
 * An ephemeral container has no limit of its own and counts against the pod's, so the kernel may kill the controller
 * to make room for it. A container whose use is not measured is taken to be full.
 */
export async function checkRoom(api: Api, target: MemoryRequest["target"]): Promise<void> {
  const { pod } = target;
  const limit = memoryLimitOf(pod);
  if (limit === undefined) return;
  const measured = await measuredUse(api, target);
  const uses = runningContainers(pod).map((container) => {
    const { name } = container;
    const bytes = Math.max(measured.get(name) ?? 0, (name === target.container && target.residentBytes) || 0);
    const wasKilled = statusOf({ pod, container: name })?.lastState?.terminated?.reason === "OOMKilled";
    const doubt = wasKilled ? `container ${name} was OOM-killed before` : `nothing measures what ${name} uses`;
    return bytes > 0 && !wasKilled ? { bytes } : { bytes: limitOf(container) ?? limit, doubt };
  });
  const use = sum(uses.map(({ bytes }) => bytes));
  const need = readerNeed(use);
  if (limit - use >= need) return;
  const inUse = uses.find(({ doubt }) => doubt)?.doubt ?? `${inMebibytes(use)} is in use`;
  throw new Obstacle(
    `the pod's memory limit is ${inMebibytes(limit)}, ${inUse}, and the reader needs ${inMebibytes(need)} more`,
    `${USE_THE_NODE} Or add --force, and risk that the controller is OOM-killed.`,
  );
}

/** By container, where the cluster has a metrics server and the user may ask it. */
async function measuredUse(api: Api, target: PodContainer): Promise<Map<string, number | undefined>> {
  const { pod } = target;
  const path = apiPath`/apis/metrics.k8s.io/v1beta1/namespaces/${namespaceOf(pod)}/pods/${nameOf(pod)}`;
  const { timestamp, containers = [] } = await api.json<PodMetrics>(path).catch((): PodMetrics => ({}));
  const isOfEarlierRun = Number(micros(timestamp)) < Number(micros(statusOf(target)?.state?.running?.startedAt));
  return new Map(isOfEarlierRun ? [] : containers.map(({ name, usage }) => [name, bytesIn(usage?.memory)]));
}

function limitOf({ resources }: V1Container): number | undefined {
  return bytesIn(resources?.limits?.memory);
}

function bytesIn(quantity = ""): number | undefined {
  return Number(quantityToScalar(quantity)) || undefined;
}

function sum(parts: number[]): number {
  return parts.reduce((total, part) => total + part, 0);
}

function inMebibytes(bytes: number): string {
  return `${Math.round(bytes / MIB)}Mi`;
}
