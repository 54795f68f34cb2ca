import { createInterface } from "node:readline";
import type { V1Pod, V1SelfSubjectAccessReview } from "@kubernetes/client-node";
import pLimit from "p-limit";
import { Api } from "../../../kube/api.js";
import { hasStatus } from "../../../kube/api-error.js";
import type { Connection } from "../../../kube/connection.js";
import { apiPath } from "../../../kube/paths.js";
import { Tunnel } from "../../../kube/port-forward.js";
import type { Inspection, ReadRequest } from "../../../model/snapshot.js";
import { describeError } from "../../../util/errors.js";
import { pause } from "../../../util/pause.js";
import { duration, joined, listed } from "../../../util/words.js";
import { receiveInspections } from "../../process/index.js";
import type { MemoryRequest } from "../pod-memory.js";
import { nameOf, namespaceOf, podPath } from "../pods.js";
import type { Session } from "../session.js";
import { announcement, CONTAINER, readerPod } from "./node-pod.js";
import { failureToStart, noSnapshot, Obstacle, refuserOf, USE_A_SHELL } from "./obstacles.js";
import {
  appArmorOf,
  type InspectOptions,
  linuxNodeOf,
  PATIENCE_MS,
  POLL_MS,
  type ReaderRoute,
  requestFor,
} from "./reader.js";

/** An attach over WebSocket needs `get`, and from Kubernetes 1.35 `create` as well. */
const RIGHTS = ["create pods", "get pods", "delete pods", "get pods/attach", "create pods/attach"];

/** Reads from a pod with `hostPID` on the controller's node: one pod for each node and AppArmor profile. */
export class NodeRoute implements ReaderRoute {
  private readonly readers = new Map<string, NodeReader>();
  /** Another pod would meet the same obstacle, so a command that looks again does not make one. */
  private readonly obstacles = new Map<string, Obstacle>();
  private readonly made: NodeReader[] = [];
  private readonly inTurn = pLimit(1);

  constructor(private readonly options: InspectOptions) {}

  inspect(request: MemoryRequest): Promise<Inspection[]> {
    return this.inTurn(() => this.inspectNow(request));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const remove = (reader: NodeReader): Promise<void> =>
      reader.remove().catch((error) => {
        const command = `kubectl delete pod ${nameOf(reader.pod)} -n ${namespaceOf(reader.pod)}`;
        this.options.announce(`The reader's pod could not be deleted: ${describeError(error)}. Run: ${command}`);
      });
    await this.inTurn(() => Promise.all(this.made.map(remove)));
  }

  private async inspectNow(request: MemoryRequest): Promise<Inspection[]> {
    const { session, target } = request;
    const key = JSON.stringify([target.pod.spec?.nodeName, appArmorOf(target)]);
    const obstacle = this.obstacles.get(key);
    if (obstacle) throw obstacle;
    const readRequest = requestFor(request, true);
    const used = this.readers.get(key);
    const reader = used ?? (await this.newReader(request));
    this.readers.set(key, reader);
    try {
      if (!used) await reader.start(session);
      return await reader.ask(readRequest, session.api);
    } catch (error) {
      this.readers.delete(key);
      // If this fails, it is tried again when the command ends.
      await reader.remove().catch(() => {});
      session.api.signal.throwIfAborted();
      // It has answered before, so it has reached its deadline or lost its connection.
      if (used) return await this.inspectNow(request);
      if (error instanceof Obstacle) this.obstacles.set(key, error);
      throw error;
    }
  }

  private async newReader({ session: { api }, target }: MemoryRequest): Promise<NodeReader> {
    const pod = readerPod(target, await linuxNodeOf(api, target), this.options);
    const reader = new NodeReader(api.connection, pod, this.options);
    this.made.push(reader);
    return reader;
  }
}

/** One reader pod, from its dry run to its deletion. */
class NodeReader {
  private mayExist = false;
  private attached: { tunnel: Tunnel; lines: AsyncIterator<string> } | undefined;

  constructor(
    private readonly connection: Connection,
    readonly pod: V1Pod,
    private readonly options: InspectOptions,
  ) {}

  async start({ api, progress }: Session): Promise<void> {
    const { pod } = this;
    await checkRights(api, pod);
    await createPod(api, pod, "All");
    api.signal.throwIfAborted();
    this.options.announce(announcement(pod));
    this.mayExist = true;
    await createPod(this.steadyApi(), pod);
    progress(`Waiting for pod ${namespaceOf(pod)}/${nameOf(pod)}`);
    await this.untilRunning(api);
    const tunnel = await Tunnel.attach(api, pod, CONTAINER);
    this.attached = { tunnel, lines: createInterface({ input: tunnel })[Symbol.asyncIterator]() };
    progress("Reading the controller's memory");
  }

  async ask(request: ReadRequest, api: Api): Promise<Inspection[]> {
    const inspections = receiveInspections(await this.exchange(JSON.stringify(request), api.signal));
    if (inspections.length > 0) return inspections;
    // Where the container has ended, its status says why.
    await pause(4 * POLL_MS, api.signal);
    await this.untilRunning(api);
    const why = this.attached?.tunnel.failure ?? "its answer is not a valid snapshot";
    throw new Obstacle(`the reader gave no answer: ${describeError(why)}`, USE_A_SHELL);
  }

  async remove(): Promise<void> {
    this.attached?.tunnel.destroy();
    if (this.mayExist) await this.steadyApi().find(podPath(this.pod), { method: "DELETE" });
    this.mayExist = false;
  }

  /** Ctrl-C does not reach it: a create must end before the delete is sent, and the delete must be sent. */
  private steadyApi(): Api {
    return new Api(this.connection, new AbortController().signal);
  }

  /** An empty line ends each answer. A connection that fails gives what has come. */
  private async exchange(request: string, signal: AbortSignal): Promise<string> {
    if (!this.attached) return "";
    const { tunnel, lines } = this.attached;
    const late = new Obstacle(`timed out: the reader has not answered in ${duration(PATIENCE_MS)}`, USE_A_SHELL);
    const answer = async (): Promise<string> => {
      let text = "";
      for (let line = await lines.next(); line.value; line = await lines.next()) text += `${line.value}\n`;
      return text;
    };
    const answered = new AbortController();
    const patience = pause(PATIENCE_MS, AbortSignal.any([signal, answered.signal])).then(() => Promise.reject(late));
    tunnel.write(`${request}\n`);
    return await Promise.race([answer().catch(() => ""), patience]).finally(() => answered.abort());
  }

  private async untilRunning(api: Api): Promise<void> {
    for (const deadline = Date.now() + PATIENCE_MS; ; await pause(POLL_MS, api.signal)) {
      const pod = await api.find<V1Pod>(podPath(this.pod));
      if (!pod) throw new Obstacle("something deleted the reader's pod", USE_A_SHELL);
      const { phase, reason, message, containerStatuses } = pod.status ?? {};
      const { running, waiting, terminated } = containerStatuses?.find(({ name }) => name === CONTAINER)?.state ?? {};
      if (phase === "Failed" && reason) {
        throw new Obstacle(`the node did not run the reader: ${joined([reason, message], ": ")}`, USE_A_SHELL);
      }
      if (running) return;
      if (terminated) throw noSnapshot(terminated, USE_A_SHELL);
      const obstacle = waiting && failureToStart(waiting, this.options.image, USE_A_SHELL);
      if (obstacle) throw obstacle;
      if (Date.now() < deadline) continue;
      const why = `timed out: the reader's pod has not started in ${duration(PATIENCE_MS)}`;
      throw new Obstacle(why, `See the events in namespace ${namespaceOf(pod)}; the image may be slow to pull.`);
    }
  }
}

/** A dry run tries only the create. No pod is made that could not then be used and deleted. */
async function checkRights(api: Api, pod: V1Pod): Promise<void> {
  const namespace = namespaceOf(pod);
  const reviews = RIGHTS.map(async (right) => {
    const [verb, resource, subresource] = right.split(/[ /]/);
    const body = { spec: { resourceAttributes: { namespace, verb, resource, subresource } } };
    const path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
    const { status } = await api.json<V1SelfSubjectAccessReview>(path, { body });
    return status?.allowed ? [] : [right];
  });
  const missing = (await Promise.all(reviews)).flat();
  if (missing.length === 0) return;
  throw new Obstacle(
    `RBAC does not let you ${listed(missing, RIGHTS.length)} in namespace ${namespace}`,
    "Ask for those rights, or name a namespace where you have them with --inspect-namespace.",
  );
}

async function createPod(api: Api, pod: V1Pod, dryRun?: "All"): Promise<void> {
  try {
    await api.request(apiPath`/api/v1/namespaces/${namespaceOf(pod)}/pods`, { body: pod, query: { dryRun } });
  } catch (error) {
    // The name is random, so the pod that has it is this one, from a request that was sent again.
    if (hasStatus(error, 409)) return;
    const refuser = refuserOf(error);
    if (!refuser) throw error;
    throw new Obstacle(
      `${refuser} refused the reader's pod in namespace ${namespaceOf(pod)}: ${describeError(error)}`,
      "With --inspect-namespace, name one that admits it, such as a new one labelled pod-security.kubernetes.io/enforce=privileged.",
    );
  }
}
