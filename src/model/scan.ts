/** Times here are in microseconds since the Unix epoch. */

import * as v from "valibot";

const [text, number] = [v.string(), v.number()];
const { optional } = v;

/** A Lease whose holder is the pod. */
const HELD_LEASE = v.object({
  /** NAMESPACE/NAME. */
  name: text,
  holder: text,
  renewedAt: optional(number),
  durationSeconds: optional(number),
});

/** Both are as kubectl takes them, such as `clusterrolebinding/dns` or `role/reader -n shop`. */
const BINDING = v.object({ binding: text, role: text });

/**
 * What a scan of the cluster's objects says about one container, without its log. A field is absent both where there
 * is nothing to say and where it could not be looked for.
 */
export const STANDING = v.object({
  /** When the objects were read, by the cluster's clock. */
  time: number,
  /** The well-known controller that its image or command names. */
  program: optional(text),
  leases: optional(v.array(HELD_LEASE)),
  /** A pod of the same workload that is shown to be a controller, where this one is not Ready and shows nothing. */
  controllerReplica: optional(text),
  /** Names its account itself, not a group, and grants `watch`. */
  watchBinding: optional(BINDING),
  /** They name its account, and a role that does not exist. */
  danglingBindings: optional(v.array(BINDING)),
  /** NAMESPACE/NAME of the ServiceAccount whose token it mounts, where that has been deleted. */
  missingAccount: optional(text),
  /** The container runs, and has not been Ready since then. */
  notReadySince: optional(number),
});

export type HeldLease = v.InferOutput<typeof HELD_LEASE>;
export type Binding = v.InferOutput<typeof BINDING>;
export type Standing = { type: "standing" } & v.InferOutput<typeof STANDING>;
