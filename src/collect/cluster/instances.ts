import type { V1ContainerStateTerminated } from "@kubernetes/client-node";
import type { Observation } from "../../model/evidence.js";
import { micros, type PodContainer, specOf, statusOf } from "./pods.js";

/** One start of a container, as the kubelet counts them, whose log it still has. */
export interface Instance {
  /** How many restarts came before it. */
  generation: number;
  /** Its log is the one that `kubectl logs --previous` shows. */
  previous: boolean;
  over: boolean;
  status: Extract<Observation, { type: "container" }>;
}

/** Oldest first. */
export function instancesOf(podContainer: PodContainer): Instance[] {
  if (!podContainer.pod.spec) return [{ generation: 0, previous: false, over: false, status: { type: "container" } }];
  const { state, lastState, restartCount: restarts = 0, ready } = statusOf(podContainer) ?? {};
  const common = { type: "container", restarts, memoryLimit: specOf(podContainer)?.resources?.limits?.memory } as const;
  const ended = (generation: number, end: V1ContainerStateTerminated): Instance => ({
    generation,
    previous: generation < restarts,
    over: true,
    status: {
      ...common,
      startedAt: micros(end.startedAt),
      finishedAt: micros(end.finishedAt),
      reason: end.reason,
      exitCode: end.exitCode,
      ready: false,
    },
  });
  const last = lastState?.terminated;
  const earlier = last && restarts > 0 ? [ended(restarts - 1, last)] : [];
  if (state?.terminated) return [...earlier, ended(restarts, state.terminated)];
  // While a crash loop backs off, both of the kubelet's logs are that of the instance that just ended.
  if (!state?.running) return last ? [ended(restarts, last)] : [];
  const status = { ...common, startedAt: micros(state.running.startedAt), ready };
  return [...earlier, { generation: restarts, previous: false, over: false, status }];
}

/** Why a container has not run yet, in the kubelet's or the scheduler's words. */
export function whyPending(podContainer: PodContainer): string {
  const { initContainerStatuses = [], conditions = [], reason, message, phase } = podContainer.pod.status ?? {};
  const init = initContainerStatuses.find(({ ready, name }) => !ready && name !== podContainer.container);
  if (init) return `it waits for the init container ${init.name}`;
  const unscheduled = conditions.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const cause = statusOf(podContainer)?.state?.waiting ?? unscheduled ?? { reason, message };
  return [cause.reason, cause.message].filter(Boolean).join(": ") || `the pod is ${phase ?? "Pending"}`;
}
