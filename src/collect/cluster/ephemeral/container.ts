import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import type { V1EphemeralContainer, V1SecurityContext } from "@kubernetes/client-node";
import { type PodContainer, specOf, userOf } from "../pods.js";

export type InspectMode = "restricted" | "privileged" | "node";

export interface Reader {
  mode: InspectMode;
  image: string;
  /** The bundle of `inspect/`, as JavaScript. */
  source: string;
}

export interface Owner {
  uid: number;
  gid: number;
}

/** Distroless's `nonroot`, which kubebuilder's images use. */
const COMMON_UID = 65532;
const SMALL_HEAP = ["--max-old-space-size=48", "--max-semi-space-size=1"];
/** What a runtime gives by default, and Pod Security baseline admits: https://kubernetes.io/docs/concepts/security/pod-security-standards/ */
const ORDINARY_CAPABILITIES =
  /^(?:CAP_)?(?:AUDIT_WRITE|CHOWN|DAC_OVERRIDE|FOWNER|FSETID|KILL|MKNOD|NET_BIND_SERVICE|NET_RAW|SETFCAP|SETGID|SETPCAP|SETUID|SYS_CHROOT)$/i;

/** Who the controller runs as, or a guess where only its image knows. */
export function likelyOwner(target: PodContainer): Owner {
  const { uid = COMMON_UID, gid = uid } = userOf(target);
  return { uid, gid };
}

/** The kernel lets no process read one that has a capability which it lacks. Only root has any. */
export function needsPrivilege(target: PodContainer, { uid }: Owner): boolean {
  const { privileged, capabilities } = specOf(target)?.securityContext ?? {};
  const isExtraordinary = (name: string): boolean => !ORDINARY_CAPABILITIES.test(name);
  return uid === 0 && (privileged === true || (capabilities?.add ?? []).some(isExtraordinary));
}

export function readerContainer(target: PodContainer, owner: Owner, reader: Reader): V1EphemeralContainer {
  // Where a pod's containers share their processes, the program's name tells the controller from a sidecar.
  const program = (specOf(target)?.command ?? []).slice(0, 1).map((path) => posix.basename(path));
  const command = ["node", ...SMALL_HEAP, "-e", reader.source, "--", ...program];
  return {
    name: `informer-doctor-${randomBytes(3).toString("hex")}`,
    image: reader.image,
    targetContainerName: target.container,
    // A kubelet expands $(NAME), and reads $$ as $.
    command: command.map((word) => word.replaceAll("$", "$$$$")),
    securityContext: securityContext(target, owner, reader.mode),
  };
}

function securityContext(target: PodContainer, { uid, gid }: Owner, mode: InspectMode): V1SecurityContext {
  const { capabilities, seLinuxOptions, appArmorProfile } = specOf(target)?.securityContext ?? {};
  const confined = {
    allowPrivilegeEscalation: false,
    readOnlyRootFilesystem: true,
    seccompProfile: { type: "RuntimeDefault" },
    // Both let a process read only its peers.
    seLinuxOptions,
    appArmorProfile,
  };
  if (mode === "privileged") {
    // A capability has no effect for another user, and /proc/PID/mem is its owner's alone.
    const needed = { drop: ["ALL"], add: ["SYS_PTRACE", "DAC_OVERRIDE"] };
    return { ...confined, runAsUser: 0, runAsGroup: 0, runAsNonRoot: false, capabilities: needed };
  }
  const asOwner = { runAsUser: uid, runAsGroup: gid, runAsNonRoot: uid !== 0 };
  return { ...confined, ...asOwner, capabilities: uid === 0 ? capabilities : { drop: ["ALL"] } };
}
