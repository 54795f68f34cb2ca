import type { V1DaemonSet, V1Deployment, V1StatefulSet } from "@kubernetes/client-node";
import type { Api } from "../../kube/api.js";
import { type AttachTarget, describeTarget, workloadPath } from "./workloads.js";

type Rolling = V1Deployment & V1StatefulSet & V1DaemonSet;

const ROLLING_KINDS = ["Deployment", "StatefulSet", "DaemonSet"];

/**
 * Says so while a workload has pods of an older template, or lacks some of the newest. It follows `kubectl rollout
 * status`, less readiness: https://github.com/kubernetes/kubectl/blob/v0.34.3/pkg/polymorphichelpers/rollout_status.go
 */
export async function unfinishedRollout(api: Api, target: AttachTarget): Promise<string | undefined> {
  if ("selector" in target || !ROLLING_KINDS.includes(target.type.kind)) return undefined;
  // Whoever may not read the workload is still shown its newest pods, and any other failure recurs when they are listed.
  const workload = await api.json<Rolling>(workloadPath(api, target)).catch(() => undefined);
  const remainder = workload && remainderOf(workload, target.type.kind);
  return remainder && `the rollout of ${describeTarget(target)} has not finished: ${remainder}`;
}

function remainderOf({ metadata, spec, status }: Rolling, kind: string): string | undefined {
  if (spec?.paused || spec?.updateStrategy?.type === "OnDelete") return undefined;
  if ((status?.observedGeneration ?? 0) < (metadata?.generation ?? 0)) return "it has yet to begin";
  const held = spec?.updateStrategy?.rollingUpdate?.partition ?? 0;
  const wanted = status?.desiredNumberScheduled ?? (spec?.replicas ?? 1) - held;
  const updated = status?.updatedNumberScheduled ?? status?.updatedReplicas ?? 0;
  if (updated < wanted) return `${updated} of ${wanted} pods are new`;
  return kind === "Deployment" && (status?.replicas ?? 0) > updated ? "old pods still run" : undefined;
}
