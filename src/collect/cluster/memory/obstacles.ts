/**
 * Why an inspection failed, and what to try next. Advice goes one way only, so that it never returns to what has failed:
 * ephemeral container, then a pod on the node, then a shell on the node.
 */
import type { V1ContainerStateTerminated, V1ContainerStateWaiting } from "@kubernetes/client-node";
import { hasStatus } from "../../../kube/api-error.js";
import type { Refusal } from "../../../model/snapshot.js";
import { describeError } from "../../../util/errors.js";
import { joined } from "../../../util/words.js";
import { gapOf } from "../../process/index.js";

export class Obstacle extends Error {
  constructor(
    why: string,
    readonly remedy?: string,
  ) {
    super(why);
  }
}

export const USE_THE_NODE = "Use --inspect=node, which reads it from a short-lived pod on its node.";
export const USE_A_SHELL = "As root on the pod's node, attach --pid reads it with no container.";

const STARTING = ["ContainerCreating", "PodInitializing"];

/** RBAC and admission both answer 403, and differ only in their words. */
export function refuserOf(error: unknown): "Pod Security" | "RBAC" | "the API server" | undefined {
  if (!hasStatus(error, 400, 403, 404, 422)) return undefined;
  const message = describeError(error);
  if (message.includes("violates PodSecurity")) return "Pod Security";
  return /cannot \w+ resource "/.test(message) ? "RBAC" : "the API server";
}

/** Why the kubelet cannot start the reader, unless it is merely starting it. */
export function failureToStart(
  { reason, message }: V1ContainerStateWaiting,
  image: string,
  next: string,
): Obstacle | undefined {
  if (!reason || STARTING.includes(reason)) return undefined;
  const words = joined([reason, message], ": ");
  if (!reason.includes("Image")) return new Obstacle(`the kubelet cannot start the reader: ${words}`, next);
  const remedy = "Name an image of Node 20 or later that the node can pull, with --inspect-image.";
  return new Obstacle(`the image ${image} cannot be pulled: ${words}`, remedy);
}

/** What else the reader printed is not quoted: only what fits the snapshot's schema may leave the cluster. */
export function noSnapshot({ exitCode, reason, message }: V1ContainerStateTerminated, next: string): Obstacle {
  const ending = joined([`exit code ${exitCode}`, reason, message]);
  const remedy = reason === "OOMKilled" ? next : "Check that --inspect-image has Node 20 or later as node.";
  return new Obstacle(`the reader gave no valid snapshot (${ending})`, remedy);
}

/** The reader ran, and got no snapshot. `gapOf` has the remedies for a process of the user's own machine. */
export function readersRefusal(refusal: Refusal, { mayTrace = false, next = USE_THE_NODE }): Obstacle {
  const { refused, ptraceScope = 0 } = refusal;
  if (refused === "no-process") {
    return new Obstacle("no Go program was found: it is not one, or the container runtime hides its processes", next);
  }
  if (refused === "timed-out") return new Obstacle(gapOf(refusal).why, next);
  if (refused !== "denied" || ptraceScope >= 3) {
    const { why, remedy } = gapOf(refusal);
    return new Obstacle(why, remedy);
  }
  if (mayTrace) return new Obstacle("the kernel refused even with SYS_PTRACE, as AppArmor or SELinux may", next);
  const yama = `the node's kernel.yama.ptrace_scope is ${ptraceScope}, so reading it takes SYS_PTRACE`;
  return new Obstacle(ptraceScope > 0 ? yama : gapOf(refusal).why, next);
}
