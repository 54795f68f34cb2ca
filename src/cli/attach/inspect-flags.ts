import { ClusterMemory } from "../../collect/cluster/memory/index.js";
import type { PodMemory } from "../../collect/cluster/pod-memory.js";
import { UserError } from "../../util/errors.js";
import type { Invocation } from "../command.js";
import { INSPECTOR_SOURCE } from "../inspector-source.js";
import { DEFAULT_IMAGE, DEFAULT_READER_NAMESPACE, type INSPECT_FLAGS } from "./flags.js";

/** The way into pods that the flags ask for. It does nothing until its first read. */
export function podMemory(
  flags: Partial<Invocation<typeof INSPECT_FLAGS>["flags"]>,
  announce: (text: string) => void,
): PodMemory | undefined {
  const { inspect: mode, "inspect-image": image, "inspect-namespace": namespace, force = false } = flags;
  if (namespace !== undefined && mode !== "node") throw new UserError("--inspect-namespace needs --inspect=node");
  if (force && mode === "node") throw new UserError("--force is for an ephemeral container, not for --inspect=node");
  if (!mode && (force || image !== undefined))
    throw new UserError(`--${force ? "force" : "inspect-image"} needs --inspect`);
  return (
    mode &&
    new ClusterMemory({
      mode,
      image: image || DEFAULT_IMAGE,
      namespace: namespace || DEFAULT_READER_NAMESPACE,
      force,
      source: INSPECTOR_SOURCE,
      announce,
    })
  );
}
