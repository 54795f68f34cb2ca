import type { V1Container, V1ContainerStatus, V1Pod } from "@kubernetes/client-node";
import { apiPath } from "../../kube/paths.js";
import type { Micros } from "../../model/evidence.js";

/** One container of one pod. A pod that may not be read has nothing but its name, and `container` may then be "". */
export interface PodContainer {
  pod: V1Pod;
  container: string;
}

const SIDECAR =
  /^(?:kube-rbac-proxy.*|istio-(?:proxy|init)|linkerd-proxy|envoy(?:-sidecar)?|oauth2?-proxy|vault-agent|consul-dataplane|cloud-?sql-proxy|fluent-?bit|fluentd|filebeat|daprd|liveness-?probe)$/;
const CONTROLLER_NAME = /(?<!alert)manager|controller|operator|scheduler|autoscaler|provisioner/;
const SHORT_KINDS: Record<string, string> = { StatefulSet: "sts", DaemonSet: "ds", ReplicaSet: "rs", Job: "job" };

export function nameOf(pod: V1Pod): string {
  return pod.metadata?.name ?? "";
}

export function namespaceOf(pod: V1Pod): string {
  return pod.metadata?.namespace ?? "";
}

export function podPath(pod: V1Pod): string {
  return apiPath`/api/v1/namespaces/${namespaceOf(pod)}/pods/${nameOf(pod)}`;
}

export function processOf({ pod, container }: PodContainer): string {
  return [namespaceOf(pod), nameOf(pod), container].filter(Boolean).join("/");
}

export function ownerOf(pod: V1Pod): { kind: string; name: string } | undefined {
  return pod.metadata?.ownerReferences?.find(({ controller }) => controller);
}

/** TYPE/NAME as `attach` takes it. A Deployment names its ReplicaSets after itself and the pod's template hash. */
export function workloadOf(pod: V1Pod): string {
  const { kind = "", name = "" } = ownerOf(pod) ?? {};
  const suffix = `-${pod.metadata?.labels?.["pod-template-hash"]}`;
  if (kind === "ReplicaSet" && name.endsWith(suffix)) return `deploy/${name.slice(0, -suffix.length)}`;
  return Object.hasOwn(SHORT_KINDS, kind) ? `${SHORT_KINDS[kind]}/${name}` : `pod/${nameOf(pod)}`;
}

export function isReady(pod: V1Pod): boolean {
  return pod.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
}

/** Finished, evicted or being deleted. */
export function isOver(pod: V1Pod): boolean {
  return (
    Boolean(pod.metadata?.deletionTimestamp) || pod.status?.phase === "Succeeded" || pod.status?.phase === "Failed"
  );
}

export function hasStarted(pod: V1Pod): boolean {
  return runningContainers(pod).some(({ name }) => {
    const { state, lastState } = statusOf({ pod, container: name }) ?? {};
    return state?.running || state?.terminated || lastState?.terminated;
  });
}

export function containersOf(pod: V1Pod): V1Container[] {
  return [...(pod.spec?.containers ?? []), ...(pod.spec?.initContainers ?? [])];
}

/** The containers that run for as long as the pod does, which include native sidecars. */
export function runningContainers(pod: V1Pod): V1Container[] {
  const sidecars = (pod.spec?.initContainers ?? []).filter(({ restartPolicy }) => restartPolicy === "Always");
  return [...(pod.spec?.containers ?? []), ...sidecars];
}

export function specOf({ pod, container }: PodContainer): V1Container | undefined {
  return containersOf(pod).find(({ name }) => name === container);
}

export function statusOf({ pod, container }: PodContainer): V1ContainerStatus | undefined {
  const statuses = [...(pod.status?.containerStatuses ?? []), ...(pod.status?.initContainerStatuses ?? [])];
  return statuses.find(({ name }) => name === container);
}

/** Who the container runs as. With containerd 1.7 its status does not say, and then only its image may know. */
export function userOf(podContainer: PodContainer): { uid?: number; gid?: number } {
  const own = specOf(podContainer)?.securityContext;
  const shared = podContainer.pod.spec?.securityContext;
  const reported = statusOf(podContainer)?.user?.linux;
  return {
    uid: reported?.uid ?? own?.runAsUser ?? shared?.runAsUser,
    gid: reported?.gid ?? own?.runAsGroup ?? shared?.runAsGroup,
  };
}

/** As whom a debug container can signal it: its own user, or else root where the pod allows that. */
export function signallerOf(podContainer: PodContainer): number | undefined {
  const contexts = [specOf(podContainer)?.securityContext, podContainer.pod.spec?.securityContext];
  const mayBeRoot = podContainer.pod.spec && !contexts.some((context) => context?.runAsNonRoot);
  return userOf(podContainer).uid ?? (mayBeRoot ? 0 : undefined);
}

/** The containers that may be a controller, likeliest first. */
export function candidateContainers(pod: V1Pod): string[] {
  const all = runningContainers(pod);
  const own = all.filter(({ name }) => !SIDECAR.test(name));
  const preferred = pod.metadata?.annotations?.["kubectl.kubernetes.io/default-container"];
  const score = (container: V1Container): number =>
    (container.name === preferred ? 4 : 0) + (CONTROLLER_NAME.test(container.name) ? 2 : 0) + Number(elects(container));
  return (own.length > 0 ? own : all).toSorted((a, b) => score(b) - score(a)).map(({ name }) => name);
}

/** A guess from the spec alone. */
export function looksLikeController(podContainer: PodContainer): boolean {
  const spec = specOf(podContainer);
  return (
    CONTROLLER_NAME.test(`${workloadOf(podContainer.pod)} ${podContainer.container}`) ||
    (spec !== undefined && elects(spec))
  );
}

function elects(container: V1Container): boolean {
  return commandLineOf(container).includes("leader-elect");
}

/** The command and arguments as one line, with `$(NAME)` filled in where the spec gives the value. */
export function commandLineOf({ command = [], args = [], env = [] }: V1Container): string {
  const line = [...command, ...args].join(" ");
  return line.replace(/\$\((\w+)\)/g, (all, variable) => env.find(({ name }) => name === variable)?.value ?? all);
}

/** The account that the container acts as. One with a kubeconfig of its own may be anyone, in any cluster. */
export function accountOf(podContainer: PodContainer): string | undefined {
  const spec = specOf(podContainer);
  if (!spec || /(?:^| )--?(?!auth)(?:\w[\w-]*-)?kube-?config[= ](?![ -]|$)/.test(commandLineOf(spec))) return undefined;
  if (spec.env?.some(({ name, value, valueFrom }) => name === "KUBECONFIG" && (value || valueFrom))) return undefined;
  return `system:serviceaccount:${namespaceOf(podContainer.pod)}:${podContainer.pod.spec?.serviceAccountName || "default"}`;
}

/** client-node types the API's times as dates; in plain JSON they are strings. */
export function micros(time: Date | string | undefined): Micros | undefined {
  const ms = time ? new Date(time).getTime() : 0;
  return ms > 0 ? ms * 1000 : undefined;
}
