/** What the two routes share: how the reader is started, what it is asked, and how its answer is taken. */
import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import type { V1AppArmorProfile, V1Node, V1SecurityContext } from "@kubernetes/client-node";
import type { Api } from "../../../kube/api.js";
import { apiPath } from "../../../kube/paths.js";
import type { Inspection, ReadRequest } from "../../../model/snapshot.js";
import type { MemoryRequest } from "../pod-memory.js";
import { type PodContainer, specOf, statusOf } from "../pods.js";
import { Obstacle } from "./obstacles.js";

export type InspectMode = "restricted" | "privileged" | "node";

export interface InspectOptions {
  mode: InspectMode;
  image: string;
  /** The bundle of `inspect/`, as JavaScript. */
  source: string;
  /** Where the node route makes its pods. */
  namespace: string;
  /** Adds an ephemeral container that may not fit, or that is expected to be refused. */
  force: boolean;
  /** Tells the user of a write before it is made. */
  announce(text: string): void;
}

export interface ReaderRoute extends AsyncDisposable {
  /** Throws an `Obstacle` where no reader could run. */
  inspect(request: MemoryRequest): Promise<Inspection[]>;
}

export const READER_NAME = "informer-doctor";
export const POLL_MS = 500;
/** Most of it is for pulling the image. */
export const PATIENCE_MS = 180_000;

/** For each step of a read. A node may be far busier than the user's own machine. */
const STEP_MS = 60_000;
const SMALL_HEAP = ["--max-old-space-size=48", "--max-semi-space-size=1"];

export const CONFINED: V1SecurityContext = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  seccompProfile: { type: "RuntimeDefault" },
};

/** A capability has no effect for a user other than root, and /proc/PID/mem may be opened only by its owner. */
export const AS_TRACER: V1SecurityContext = {
  runAsUser: 0,
  runAsGroup: 0,
  runAsNonRoot: false,
  capabilities: { drop: ["ALL"], add: ["SYS_PTRACE", "DAC_OVERRIDE"] },
};

export function newReaderName(): string {
  return `${READER_NAME}-${randomBytes(3).toString("hex")}`;
}

/** With no request, the reader answers one for each line of its input. */
export function readerCommand(source: string, request?: ReadRequest): string[] {
  const command = ["node", ...SMALL_HEAP, "-e", source, ...(request ? ["--", JSON.stringify(request)] : [])];
  // A kubelet expands $(NAME), and reads $$ as $.
  return command.map((word) => word.replaceAll("$", "$$$$"));
}

/** `seesOthers`: the reader sees the processes of other containers too, so only the id tells the controller's apart. */
export function requestFor({ target, question }: MemoryRequest, seesOthers: boolean): ReadRequest {
  const containerId = seesOthers ? statusOf(target)?.containerID?.split("://")[1] : undefined;
  if (seesOthers && !containerId) throw new Obstacle("the pod's status gives no id for the container");
  const program = specOf(target)?.command?.[0];
  return { containerId, command: program && posix.basename(program), question, timeoutMs: STEP_MS };
}

/** AppArmor lets a confined process read only those with its own profile. Undefined is the runtime's default. */
export function appArmorOf(target: PodContainer): V1AppArmorProfile | undefined {
  const own = specOf(target)?.securityContext;
  const profile = own?.privileged
    ? { type: "Unconfined" }
    : (own?.appArmorProfile ?? target.pod.spec?.securityContext?.appArmorProfile);
  return profile?.type === "RuntimeDefault" ? undefined : profile;
}

/** Throws unless the pod runs on Linux. Gives its node, where the user may read that. */
export async function linuxNodeOf(api: Api, { pod: { spec } }: PodContainer): Promise<V1Node | undefined> {
  const node = spec?.nodeName
    ? await api.json<V1Node>(apiPath`/api/v1/nodes/${spec.nodeName}`).catch(() => undefined)
    : undefined;
  const systems = [spec?.os?.name, spec?.nodeSelector?.["kubernetes.io/os"], node?.status?.nodeInfo?.operatingSystem];
  if (systems.includes("windows")) throw new Obstacle("it runs on Windows, and can be read only on Linux");
  return node;
}
