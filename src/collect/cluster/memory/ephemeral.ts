import type {
  V1ContainerState,
  V1ContainerStateTerminated,
  V1EphemeralContainer,
  V1Pod,
} from "@kubernetes/client-node";
import type { Api } from "../../../kube/api.js";
import type { Inspection, Refusal } from "../../../model/snapshot.js";
import { describeError } from "../../../util/errors.js";
import { pause } from "../../../util/pause.js";
import { duration } from "../../../util/words.js";
import { receiveInspections } from "../../process/index.js";
import type { MemoryRequest } from "../pod-memory.js";
import { nameOf, type PodContainer, podPath, specOf, userOf } from "../pods.js";
import { failureToStart, noSnapshot, Obstacle, refuserOf, USE_THE_NODE } from "./obstacles.js";
import {
  AS_TRACER,
  appArmorOf,
  CONFINED,
  type InspectOptions,
  linuxNodeOf,
  newReaderName,
  PATIENCE_MS,
  POLL_MS,
  READER_NAME,
  type ReaderRoute,
  readerCommand,
  requestFor,
} from "./reader.js";
import { checkRoom, memoryLimitOf } from "./room.js";

type Owner = NonNullable<Refusal["owner"]>;

/** Long enough to see a cache stay behind, or a worker stay on one key. */
const AGAIN_FOR_MS = 40_000;
const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;
/** Distroless's `nonroot`, which kubebuilder's images use. */
const NONROOT = 65532;
/** Most images give these users a group of the same number. A user that the image does not list gets group 0. */
const LISTED_USERS = [NONROOT, 65534];
/** What a runtime gives by default, and Pod Security baseline admits: https://kubernetes.io/docs/concepts/security/pod-security-standards/ */
const ORDINARY_CAPABILITIES =
  /^(?:CAP_)?(?:AUDIT_WRITE|CHOWN|DAC_OVERRIDE|FOWNER|FSETID|KILL|MKNOD|NET_BIND_SERVICE|NET_RAW|SETFCAP|SETGID|SETPCAP|SETUID|SYS_CHROOT)$/i;

/** Reads from a container in the controller's own pod. It can never be removed, so none is added that cannot work. */
export class EphemeralRoute implements ReaderRoute {
  private added: V1EphemeralContainer | undefined;

  constructor(private readonly options: InspectOptions) {}

  async inspect(request: MemoryRequest): Promise<Inspection[]> {
    const { target } = request;
    const { api } = request.session;
    const { force, mode } = this.options;
    if (this.added) return await nextAnswer(api, target.pod, this.added);
    await linuxNodeOf(api, target);
    const earlier = await earlierReaders(api, target);
    if (!force) {
      const known = earlier.find(({ mayTrace, answer }) => wouldRecur(answer, mayTrace || mode === "restricted"));
      if (known?.answer) return [known.answer];
      await checkRoom(api, target);
      await this.awaitUnfinishedReaders(request);
    }
    const inspections = await this.run(request, likelyOwner(target, earlier));
    const [first] = inspections;
    // Only the image may know the user. The refusal names the right one.
    const owner = first && "refused" in first && !first.ptraceScope && mode === "restricted" && first.owner;
    return owner ? await this.run(request, owner) : inspections;
  }

  async [Symbol.asyncDispose](): Promise<void> {}

  /** One that cannot pull this image throws, as a new one would. One that still runs takes the room that was found. */
  private async awaitUnfinishedReaders({ session, target: { pod } }: MemoryRequest): Promise<void> {
    for (const reader of readersIn(pod)) {
      const { running, waiting } = stateOf(pod, reader.name);
      const cannotPull = waiting?.reason?.includes("Image") && reader.image === this.options.image;
      const isInTheWay = cannotPull || (running && memoryLimitOf(pod) !== undefined);
      if (!isInTheWay) continue;
      session.progress(`Waiting for container ${reader.name} of an earlier look`);
      await readLogUntil(session.api, pod, reader, () => false);
    }
  }

  private async run(request: MemoryRequest, owner: Owner): Promise<Inspection[]> {
    const { api, progress } = request.session;
    const { pod } = request.target;
    const container = this.containerFor(request, owner);
    api.signal.throwIfAborted();
    this.options.announce(announcement(pod, container));
    await addContainer(api, pod, container);
    this.added = container;
    progress(`Waiting for container ${container.name}`);
    const isAnswer = (found: Inspection[]): boolean => found.length > 1 || found.some((one) => "refused" in one);
    const { inspections, ending } = await readLogUntil(api, pod, container, isAnswer);
    if (ending && inspections.length === 0) throw noSnapshot(ending, USE_THE_NODE);
    return inspections;
  }

  private containerFor(request: MemoryRequest, { uid, gid }: Owner): V1EphemeralContainer {
    const { target } = request;
    const { mode, force, image, source } = this.options;
    if (mode === "restricted" && !force && hasMoreCapabilities(target, uid)) {
      throw new Obstacle("it has added capabilities, so the kernel would refuse a reader without them", USE_THE_NODE);
    }
    const { capabilities, seLinuxOptions } = specOf(target)?.securityContext ?? {};
    const asOwner = {
      runAsUser: uid,
      runAsGroup: gid,
      runAsNonRoot: uid !== 0,
      capabilities: uid === 0 ? capabilities : { drop: ["ALL"] },
    };
    const seesOthers = Boolean(target.pod.spec?.shareProcessNamespace || target.pod.spec?.hostPID);
    // A reader that may not fit must be gone before the controller is reported to be alive.
    const looks = { twice: true, againForMs: force ? 0 : AGAIN_FOR_MS };
    return {
      name: newReaderName(),
      image,
      targetContainerName: target.container,
      command: readerCommand(source, { ...requestFor(request, seesOthers), ...looks }),
      securityContext: {
        ...CONFINED,
        ...(mode === "privileged" ? AS_TRACER : asOwner),
        seLinuxOptions,
        appArmorProfile: appArmorOf(target),
      },
    };
  }
}

function readersIn({ spec }: V1Pod): V1EphemeralContainer[] {
  return (spec?.ephemeralContainers ?? []).filter(({ name }) => name.startsWith(`${READER_NAME}-`));
}

function stateOf({ status }: V1Pod, reader: string): V1ContainerState {
  return status?.ephemeralContainerStatuses?.find(({ name }) => name === reader)?.state ?? {};
}

interface EarlierReader {
  container: V1EphemeralContainer;
  mayTrace: boolean;
  answer?: Inspection;
}

/** The latest reader of each mode that an earlier run added for this container. Its log still holds its answer. */
async function earlierReaders(api: Api, { pod, container: target }: PodContainer): Promise<EarlierReader[]> {
  const readers = readersIn(pod)
    .filter(({ targetContainerName }) => targetContainerName === target)
    .map((container) => ({
      container,
      mayTrace: container.securityContext?.capabilities?.add?.includes("SYS_PTRACE") ?? false,
    }));
  const latest = [false, true].flatMap((mode) => readers.findLast(({ mayTrace }) => mayTrace === mode) ?? []);
  return await Promise.all(
    latest.map(async (reader) => {
      const [answer] = await latestInLog(api, pod, reader.container.name).catch(() => []);
      return { ...reader, answer };
    }),
  );
}

/** `hadAsMuch`: the reader that got this answer had all the rights that a new one would have. */
function wouldRecur(answer: Inspection | undefined, hadAsMuch: boolean): boolean {
  if (!answer || !("refused" in answer)) return false;
  const { refused, ptraceScope = 0, owner } = answer;
  if (refused !== "denied") return refused === "not-go" || refused === "unsupported-go";
  return ptraceScope >= 3 || (hadAsMuch && (ptraceScope > 0 || !owner));
}

/** Who the controller runs as: what an earlier reader found, else what the pod says, else a guess. */
function likelyOwner(target: PodContainer, earlier: EarlierReader[]): Owner {
  const { container, answer } = earlier.find(({ mayTrace }) => !mayTrace) ?? {};
  if (answer && "refused" in answer && answer.owner) return answer.owner;
  const { runAsUser, runAsGroup } = (answer && container?.securityContext) ?? {};
  const stated = userOf(target);
  const uid = runAsUser ?? stated.uid ?? NONROOT;
  return { uid, gid: runAsGroup ?? stated.gid ?? (LISTED_USERS.includes(uid) ? uid : 0) };
}

/**
 * The kernel lets no process read one that has a capability which it lacks. A root reader can be given the ordinary
 * ones. Another user gets them only from its binary's file capabilities, as CoreDNS does, and the reader's has none.
 */
function hasMoreCapabilities(target: PodContainer, uid: number): boolean {
  const { privileged, capabilities: { add = [] } = {} } = specOf(target)?.securityContext ?? {};
  if (privileged && (userOf(target).uid ?? 0) === 0) return true;
  return add.some((name) => uid !== 0 || !ORDINARY_CAPABILITIES.test(name));
}

function announcement(pod: V1Pod, { name, image, securityContext = {} }: V1EphemeralContainer): string {
  const { runAsUser, capabilities } = securityContext;
  const added = capabilities?.add?.join(" and ") || "no capabilities";
  const rights = capabilities?.drop?.includes("ALL") ? added : "the controller's capabilities";
  return (
    `Adding ephemeral container ${name} to pod/${nameOf(pod)}: ${image}, as uid ${runAsUser} with ${rights}. ` +
    "It reads the controller's memory and exits. It cannot be removed, and stays listed until the pod is replaced."
  );
}

async function addContainer(api: Api, pod: V1Pod, container: V1EphemeralContainer): Promise<void> {
  // The uid keeps the patch from a pod that has since taken this one's name.
  const body = { metadata: { uid: pod.metadata?.uid }, spec: { ephemeralContainers: [container] } };
  const contentType = "application/strategic-merge-patch+json";
  try {
    await api.request(`${podPath(pod)}/ephemeralcontainers`, { method: "PATCH", contentType, body });
  } catch (error) {
    const refuser = refuserOf(error);
    if (!refuser) throw new Obstacle(`the container may or may not have been added: ${describeError(error)}`);
    const askForPatch = "Ask for patch on pods/ephemeralcontainers; the built-in admin and edit roles lack it.";
    const remedy = refuser === "RBAC" ? askForPatch : USE_THE_NODE;
    throw new Obstacle(`${refuser} refused the container: ${describeError(error)}`, remedy);
  }
}

/** A snapshot that began after this call, which the next one in the log may not have. None once the reader has ended. */
async function nextAnswer(api: Api, pod: V1Pod, container: V1EphemeralContainer): Promise<Inspection[]> {
  const timeOf = (one: Inspection): number => ("refused" in one ? 0 : one.time);
  const before = Math.max(...(await latestInLog(api, pod, container.name)).map(timeOf));
  const hasTwoNew = (found: Inspection[]): boolean => found.filter((one) => timeOf(one) > before).length > 1;
  const { inspections } = await readLogUntil(api, pod, container, hasTwoNew);
  return hasTwoNew(inspections) ? inspections.slice(-1) : [];
}

/** Waits until the end of the reader's log is enough, or the reader has ended. */
async function readLogUntil(
  api: Api,
  pod: V1Pod,
  { name, image = "" }: V1EphemeralContainer,
  isEnough: (inspections: Inspection[]) => boolean,
): Promise<{ inspections: Inspection[]; ending?: V1ContainerStateTerminated }> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await pause(POLL_MS, api.signal)) {
    const now = await api.json<V1Pod>(podPath(pod));
    if (now.metadata?.uid !== pod.metadata?.uid) throw new Obstacle("the pod was replaced");
    const { running, waiting, terminated } = stateOf(now, name);
    const inspections = running || terminated ? await latestInLog(api, pod, name) : [];
    if (terminated || isEnough(inspections)) return { inspections, ending: terminated };
    const obstacle = waiting && failureToStart(waiting, image, USE_THE_NODE);
    if (obstacle) throw obstacle;
    if (Date.now() < deadline) continue;
    const why = `timed out: container ${name} has not ${running ? "answered" : "started"} in ${duration(PATIENCE_MS)}`;
    throw new Obstacle(why, running ? USE_THE_NODE : "See the pod's events; the image may be slow to pull.");
  }
}

/** The last two. An empty line follows each answer. */
async function latestInLog(api: Api, pod: V1Pod, container: string): Promise<Inspection[]> {
  const query = { container, tailLines: 4, limitBytes: MAX_OUTPUT_BYTES };
  const { body } = await api.request(`${podPath(pod)}/log`, { query, maxBytes: MAX_OUTPUT_BYTES });
  return receiveInspections(body.toString());
}
