import type { V1Pod } from "@kubernetes/client-node";
import pLimit from "p-limit";
import { UserError } from "../../util/errors.js";
import { whyPending } from "./instances.js";
import {
  candidateContainers,
  containersOf,
  hasStarted,
  isOver,
  isReady,
  nameOf,
  type PodContainer,
  runningContainers,
} from "./pods.js";
import { leaseHolders, shortlist } from "./replicas.js";
import { type Sample, takeSample } from "./sample.js";
import type { Session } from "./session.js";

export interface Choice extends PodContainer {
  /** Why this one, where there were several. */
  remarks: string[];
  /** What was read of it to make the choice. */
  sample?: Sample;
}

const MOST_REPLICAS = 6;
const CONCURRENCY = 8;

/** Picks the replica and the container to look at. Where there is a choice, a sample of each log helps. */
export async function chooseContainer(
  session: Session,
  all: V1Pod[],
  { container, object }: { container?: string; object?: unknown },
): Promise<Choice> {
  const pods = container ? withContainer(all, container) : all;
  const { api } = session;
  const holdsLease = pods.length > 1 ? await leaseHolders(api, api.connection.namespace) : () => false;
  const candidates = shortlist(pods, holdsLease, MOST_REPLICAS).flatMap((pod) => containersToRead(pod, container));
  const samples =
    candidates.length > 1 ? await pLimit(CONCURRENCY).map(candidates, (one) => takeSample(session, one)) : [];
  const leads = ({ pod, report }: Sample): boolean => holdsLease(pod) || report.runs.at(-1)?.lease?.state === "held";
  const reasons: [string, (sample: Sample) => boolean][] = [
    // Only the leader works on an object.
    ["is the leader", (sample) => object !== undefined && leads(sample)],
    ["is not Ready", ({ pod, report }) => !isReady(pod) && report.verdict !== "standby"],
    ["is the leader", leads],
    ["logs a fault", ({ report }) => report.verdict === "broken"],
  ];
  const best = bestOfEachPod(samples);
  const [reason = "is the newest", applies = () => true] = reasons.find(([, test]) => best.some(test)) ?? [];
  const sample = best.find(applies);
  const chosen = sample ?? candidates[0];
  if (!chosen) throw new UserError("the pod has no containers");
  const others = best.filter((other) => other !== chosen);
  const remarks = [
    ...(pods.length > 1 ? [`Of ${pods.length} pods, looked at ${nameOf(chosen.pod)}, which ${reason}.`] : []),
    ...others.flatMap((other) => aboutOther(other, leads(other))),
    ...aboutUnstarted(pods, chosen),
    ...(container ? [] : aboutContainer(chosen)),
  ];
  return { pod: chosen.pod, container: chosen.container, remarks, sample };
}

export function containersToRead(pod: V1Pod, container?: string): PodContainer[] {
  if (container || !pod.spec) return [{ pod, container: container ?? "" }];
  return candidateContainers(pod).map((name) => ({ pod, container: name }));
}

/** A broken container says most, then any that runs informers. */
export function mostTelling(samples: readonly Sample[]): Sample | undefined {
  const controllers = samples.filter(({ isController }) => isController);
  return (
    samples.find(({ report }) => report.verdict === "broken") ??
    controllers.find(({ report }) => report.verdict !== "standby") ??
    controllers[0] ??
    samples[0]
  );
}

function bestOfEachPod(samples: readonly Sample[]): Sample[] {
  const pods = new Set(samples.map(({ pod }) => nameOf(pod)));
  return [...pods].flatMap((name) => mostTelling(samples.filter(({ pod }) => nameOf(pod) === name)) ?? []);
}

function withContainer(pods: V1Pod[], container: string): V1Pod[] {
  const namesIn = (pod: V1Pod): string[] => containersOf(pod).map(({ name }) => name);
  const having = pods.filter((pod) => !pod.spec || namesIn(pod).includes(container));
  if (having.length > 0) return having;
  throw new UserError(
    `there is no container "${container}"; choose from ${[...new Set(pods.flatMap(namesIn))].join(", ")}`,
  );
}

function aboutOther({ pod, report }: Sample, leads: boolean): string[] {
  const name = `pod/${nameOf(pod)}`;
  if (report.verdict === "broken") return [`The log of ${name} shows a fault; attach to it for the details.`];
  return leads ? [`The leader is ${name}.`] : [];
}

function aboutUnstarted(pods: V1Pod[], { pod: chosen, container }: PodContainer): string[] {
  const pod = pods.find((other) => nameOf(other) !== nameOf(chosen) && !hasStarted(other) && !isOver(other));
  return pod ? [`pod/${nameOf(pod)} has not started: ${whyPending({ pod, container })}.`] : [];
}

function aboutContainer({ pod, container }: PodContainer): string[] {
  const others = runningContainers(pod)
    .map(({ name }) => name)
    .filter((name) => name !== container);
  return others.length > 0 ? [`Looked at container ${container}; -c picks another: ${others.join(", ")}.`] : [];
}
