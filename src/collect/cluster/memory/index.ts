import type { V1Pod } from "@kubernetes/client-node";
import type { Snapshot } from "../../../model/snapshot.js";
import { describeError } from "../../../util/errors.js";
import { MEMORY } from "../../process/gaps.js";
import type { MemoryReading, MemoryRequest, PodMemory } from "../pod-memory.js";
import { podPath, statusOf } from "../pods.js";
import { EphemeralRoute } from "./ephemeral.js";
import { NodeRoute } from "./node.js";
import { Obstacle, readersRefusal, USE_A_SHELL, USE_THE_NODE } from "./obstacles.js";
import type { InspectOptions, ReaderRoute } from "./reader.js";

/** Reads controllers' memory from inside the cluster. These readers are all that the tool ever adds to one. */
export class ClusterMemory implements PodMemory {
  readonly repeats: boolean;
  private readonly route: ReaderRoute;

  constructor(private readonly options: InspectOptions) {
    this.repeats = options.mode === "node";
    this.route = this.repeats ? new NodeRoute(options) : new EphemeralRoute(options);
  }

  async read(request: MemoryRequest): Promise<MemoryReading> {
    const { session, target, notes } = request;
    try {
      session.api.signal.throwIfAborted();
      if (!target.pod.spec) throw new Obstacle("you may not read the pod", "Ask for get on pods.");
      if (!statusOf(target)?.state?.running) throw new Obstacle("the container is not running");
      return { snapshots: await this.snapshots(request).finally(() => this.throwIfItEnded(request)) };
    } catch (error) {
      notes.observe("cluster", { type: "identity", inspectionFailed: true });
      const remedy = error instanceof Obstacle ? error.remedy : undefined;
      return { snapshots: [], gap: { type: "gap", what: MEMORY, why: describeError(error), remedy } };
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.route[Symbol.asyncDispose]();
  }

  private async snapshots(request: MemoryRequest): Promise<Snapshot[]> {
    const { mode } = this.options;
    const inspections = await this.route.inspect(request);
    const [first] = inspections;
    if (first && "refused" in first) {
      const next = mode === "node" ? USE_A_SHELL : USE_THE_NODE;
      throw readersRefusal(first, { mayTrace: mode !== "restricted", next });
    }
    return inspections.flatMap((inspection) => ("refused" in inspection ? [] : [inspection]));
  }

  /** A death explains any other failure, and a snapshot from before it must not pass for the present. */
  private async throwIfItEnded({ session, target }: MemoryRequest): Promise<void> {
    const pod = await session.api.find<V1Pod>(podPath(target.pod));
    if (!pod || pod.metadata?.uid !== target.pod.metadata?.uid) throw new Obstacle("the pod was deleted");
    const { state, lastState, restartCount } = statusOf({ pod, container: target.container }) ?? {};
    if (state?.running && restartCount === statusOf(target)?.restartCount) return;
    const { reason = "for an unknown reason" } = state?.terminated ?? lastState?.terminated ?? {};
    if (reason !== "OOMKilled" || this.repeats) throw new Obstacle(`the controller ended during the look (${reason})`);
    throw new Obstacle(
      "the controller was OOM-killed during the look; the reader shares its pod's memory limit, and may be the cause",
      USE_THE_NODE,
    );
  }
}
