import type { V1Pod } from "@kubernetes/client-node";
import pLimit from "p-limit";
import type { Api } from "../../../kube/api.js";
import { apiPath } from "../../../kube/paths.js";
import { connectionFailure } from "../../../kube/reach.js";
import type { EvidenceSink } from "../../../model/evidence.js";
import { describeError, UserError } from "../../../util/errors.js";
import { collectGarbage } from "../../../util/garbage.js";
import { groupBy } from "../../../util/group.js";
import { MEMORY } from "../../process/gaps.js";
import { Checker, type NotedContainer } from "../checks.js";
import { collectEvents } from "../events.js";
import { Notes } from "../notes.js";
import type { PodMemory } from "../pod-memory.js";
import { isOver, nameOf, namespaceOf, processOf, statusOf, workloadOf } from "../pods.js";
import type { Sample } from "../sample.js";
import type { Session } from "../session.js";
import { Examiner, needsInspection } from "./examiner.js";
import { type ProgramOf, takeSurvey } from "./survey.js";
import { gap, listGaps, pageGaps, Tally } from "./tally.js";

interface ScanOptions {
  /** Absent for the whole cluster. */
  namespace?: string;
  selector?: string;
  programOf: ProgramOf;
  /** Opens a way into the memory of the rows that are not judged. One is opened for each node. */
  openMemory?: () => PodMemory | undefined;
}

/** What `attach` takes to show a row in full. */
export interface RowDetails {
  target: string[];
  /** Only the controller's memory can settle it, or has settled it. */
  needsMemory: boolean;
}

const CONCURRENCY = 8;
const NODES_AT_ONCE = 3;
/** Each log leaves buffers behind, which would otherwise set the peak of a large scan. */
const WORKLOADS_PER_COLLECTION = 40;
const ORIGIN = { source: "cluster" };

/** Collects one container of each workload that may be a controller. The result is by process. */
export async function scan(session: Session, options: ScanOptions): Promise<Map<string, RowDetails>> {
  const { api, sink, progress } = session;
  const tally = new Tally();
  progress("Listing pods");
  const pods = await livePods(api, options);
  const workloads = [...groupBy(pods, (pod) => `${namespaceOf(pod)}/${workloadOf(pod)}`).values()];
  progress("Listing leases, bindings and accounts");
  const survey = await takeSurvey(api, pods, options);
  const examiner = new Examiner(session, survey);
  const details = new Map<string, RowDetails>();
  const containers = new Map<string, NotedContainer>();
  const unjudged: Sample[] = [];

  async function report(row: Sample): Promise<void> {
    const { pod, container } = row;
    const notes = new Notes(api, sink, processOf(row));
    row.replay(row.failure ? withoutGaps(sink) : sink);
    containers.set(notes.process, { pod, container, notes });
    if (statusOf(row)?.lastState?.terminated && !api.signal.aborted) await collectEvents(api, notes, row);
  }

  await pLimit(CONCURRENCY).map(workloads, async (replicas, index) => {
    if (api.signal.aborted) return;
    progress(`Reading logs: workload ${index + 1} of ${workloads.length}`);
    if ((index + 1) % WORKLOADS_PER_COLLECTION === 0) collectGarbage();
    const { samples, row } = await examiner.examine(replicas);
    tally.add({ samples, row }, api.signal.aborted);
    if (!row) return;
    const target = samples.length > 1 ? [`pod/${nameOf(row.pod)}`, "-c", row.container] : [workloadOf(row.pod)];
    const needsMemory = needsInspection(row);
    details.set(processOf(row), { target: [...target, "-n", namespaceOf(row.pod)], needsMemory });
    if (needsMemory && options.openMemory) unjudged.push(row);
    else await report(row);
  });

  if (tally.read === 0) failIfNothingToReport(api, tally);
  const nodes = [...groupBy(unjudged, ({ pod }) => pod.spec?.nodeName).values()];
  await pLimit(NODES_AT_ONCE).map(nodes, async (rows, index) => {
    await using memory = options.openMemory?.();
    for (const row of rows) {
      progress(`Reading memory: node ${index + 1} of ${nodes.length}`);
      const inspected = memory ? await row.withMemory(memory) : row;
      const own = details.get(processOf(row));
      // The gap says why it failed, and the same command would fail again.
      if (own && inspected.report.gaps.some(({ what }) => what === MEMORY)) own.needsMemory = false;
      await report(inspected);
    }
  });

  const unfinished = `${workloads.length - tally.finished} of ${workloads.length} workloads`;
  const closingNotes = [
    ...(tally.finished < workloads.length
      ? [{ ...gap(unfinished, describeError(api.signal.reason)), undermines: true }]
      : []),
    ...tally.logGaps(),
    ...(pods.length > 0 ? listGaps(survey.reaches) : []),
    ...pageGaps(examiner.pagesRefused),
    ...tally.remarks(workloads.length, options, unjudged.length > 0),
  ];
  for (const note of closingNotes) sink.observe(ORIGIN, note);
  progress("Checking against the cluster");
  await new Checker(session).answer(containers);
  if (workloads.length >= WORKLOADS_PER_COLLECTION) collectGarbage();
  return details;
}

/** Most of a pod's size is in fields that say nothing here, and a large cluster's pods are all held at once. */
async function livePods(api: Api, { namespace, selector }: ScanOptions): Promise<V1Pod[]> {
  const path = namespace ? apiPath`/api/v1/namespaces/${namespace}/pods` : "/api/v1/pods";
  const pods: V1Pod[] = [];
  try {
    for await (const pod of api.items<V1Pod>(path, { query: { labelSelector: selector } })) {
      const { managedFields: _managed, ...metadata } = pod.metadata ?? {};
      const { volumes: _volumes, affinity: _affinity, ...spec } = pod.spec ?? { containers: [] };
      if (!isOver(pod)) pods.push({ metadata, spec, status: pod.status });
    }
  } catch (error) {
    throw connectionFailure(api.connection, error);
  }
  return pods;
}

function failIfNothingToReport(api: Api, { rows, unread: [first] }: Tally): void {
  api.interrupt.throwIfAborted();
  if (api.signal.aborted) throw connectionFailure(api.connection, api.signal.reason);
  if (rows === 0 && first) throw new UserError(`cannot read the log of any pod: ${first.why}`);
}

/** The tally tells of logs that could not be read, a few by name and the rest as a count. */
function withoutGaps(sink: EvidenceSink): EvidenceSink {
  return {
    open: (origin) => sink.open(origin),
    observe: (origin, observation) => void (observation.type === "gap" || sink.observe(origin, observation)),
  };
}
