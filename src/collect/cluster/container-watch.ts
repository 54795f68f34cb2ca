import type { V1Pod } from "@kubernetes/client-node";
import type { Api } from "../../kube/api.js";
import { hasStatus } from "../../kube/api-error.js";
import { pause } from "../../util/pause.js";
import { type Excerpt, InstanceLog, type LogBounds } from "./instance-log.js";
import { type Instance, instancesOf, whyPending } from "./instances.js";
import { secondAt } from "./log-cursor.js";
import type { Notes } from "./notes.js";
import { accountOf, nameOf, namespaceOf, type PodContainer, podPath, signallerOf, specOf, workloadOf } from "./pods.js";

interface Reading {
  instance: Instance;
  excerpt?: Excerpt;
  error?: unknown;
}

const ATTEMPTS = 4;
/** A pod's status trails the kubelet, which serves the logs. */
const STATUS_LAG_MS = 300;

/** Collects the status and the logs of one container; each `poll` brings them up to date, across restarts. */
export class ContainerWatch {
  /** The pod has been deleted, or is being deleted. */
  gone = false;
  /** Why the current log could not be read at the last poll. */
  logError: unknown;
  private readonly logs = new Map<number, InstanceLog>();

  constructor(
    private readonly api: Api,
    private readonly notes: Notes,
    public podContainer: PodContainer,
    private readonly bounds: LogBounds,
  ) {
    const { pod, container } = podContainer;
    const identity = { namespace: namespaceOf(pod), pod: nameOf(pod), workload: workloadOf(pod) };
    notes.observe("cluster", {
      type: "identity",
      ...identity,
      container: container || undefined,
      user: accountOf(podContainer),
      uid: signallerOf(podContainer),
      image: specOf(podContainer)?.image,
      sharesProcesses: pod.spec?.shareProcessNamespace || pod.spec?.hostPID || undefined,
    });
    if (!pod.spec) notes.gap("the pod's status, ports and account", "you may not read the pod", "Ask for get on pods.");
  }

  /** Whether asking for the log again is pointless. */
  get barred(): boolean {
    return hasStatus(this.logError, 401, 403);
  }

  get hasRead(): boolean {
    return [...this.logs.values()].some(({ isEmpty }) => !isEmpty);
  }

  get whyPending(): string | undefined {
    return this.logs.size === 0 ? whyPending(this.podContainer) : undefined;
  }

  /** `trustStatus` saves asking again for a pod that has never restarted. */
  async poll({ trustStatus = false } = {}): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      const now = this.api.now();
      const before = this.podContainer;
      const readings = await Promise.all(instancesOf(before).map((instance) => this.read(instance)));
      const steady = readings.every(({ instance, error }) => !instance.over && !error);
      if (!trustStatus || !steady) await this.refresh();
      const restarted = signature(before) !== signature(this.podContainer);
      const settled = !restarted && !readings.some(isOfLaterInstance);
      if (settled || this.gone || attempt === ATTEMPTS) return this.deliver(readings, now);
      if (!restarted) await pause(STATUS_LAG_MS, this.api.signal).catch(() => {});
      if (this.api.signal.aborted) return this.deliver(readings, now);
    }
  }

  end(): void {
    for (const log of this.logs.values()) log.end();
    const reason = this.whyPending;
    if (reason === undefined) return;
    this.notes.observe(`pod/${nameOf(this.podContainer.pod)} status`, { type: "container", reason, ready: false });
    this.notes.gap("the log", `the container has not started: ${reason}`);
  }

  private async read(instance: Instance): Promise<Reading> {
    const log = this.logOf(instance);
    try {
      return { instance, excerpt: log.ended ? undefined : await log.fetch(this.podContainer, instance) };
    } catch (error) {
      return { instance, error };
    }
  }

  private logOf({ generation }: Instance): InstanceLog {
    const log = this.logs.get(generation) ?? new InstanceLog(this.api, this.notes, this.bounds);
    this.logs.set(generation, log);
    return log;
  }

  private async refresh(): Promise<void> {
    const { pod, container } = this.podContainer;
    if (!pod.spec) return;
    try {
      const fresh = await this.api.find<V1Pod>(podPath(pod));
      const same = fresh !== undefined && fresh.metadata?.uid === pod.metadata?.uid;
      if (same) this.podContainer = { pod: fresh, container };
      this.gone = !same || Boolean(fresh.metadata?.deletionTimestamp);
    } catch (error) {
      this.notes.failed("the pod's latest status", error, "get on pods");
    }
  }

  private deliver(readings: Reading[], now: number): void {
    const pod = `pod/${nameOf(this.podContainer.pod)}`;
    for (const reading of readings) {
      const { instance, excerpt, error } = reading;
      const what = instance.previous ? "the previous log" : "the log";
      if (this.podContainer.pod.spec) this.notes.observe(`${pod} status`, instance.status, instance.generation);
      if (isOfLaterInstance(reading)) this.notes.gap(what, "the container restarted while it was read");
      else if (excerpt) this.logOf(instance).accept(this.podContainer, instance, excerpt);
      if (hasStatus(error, 404) && !this.podContainer.pod.spec) this.gone = true;
      // The latest run sets the verdict, and the status says how the one before it ended.
      if (error && !this.gone) this.notes.failed(what, error, "get on pods/log", { harmless: instance.previous });
    }
    // Silence means something only in a log that was read to its end.
    const latest = readings.at(-1);
    this.logError = latest?.error;
    if (latest && !latest.error && !latest.excerpt?.failure) {
      this.notes.sink.observe({ source: "cluster", process: this.notes.process }, { type: "now", time: now });
    }
    if (this.gone)
      this.notes.gap("the rest of the evidence", `${pod} was deleted`, "Attach to the pod that replaces it.");
  }
}

function signature(podContainer: PodContainer): string {
  return JSON.stringify(instancesOf(podContainer).map(({ generation, over }) => [generation, over]));
}

/** The container restarted before its status said so, and the kubelet served the next instance's log. */
function isOfLaterInstance({ instance, excerpt }: Reading): boolean {
  const { finishedAt } = instance.status;
  return excerpt !== undefined && finishedAt !== undefined && secondAt(excerpt.text, 0) > finishedAt / 1000 + 1000;
}
