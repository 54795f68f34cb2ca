import type { V1Pod } from "@kubernetes/client-node";
import type { Report } from "../../model/report.js";
import { pause } from "../../util/pause.js";
import { NotYetError } from "../live/until-healthy.js";
import { hasConfirmedFault, watch } from "../live/watch.js";
import { chooseContainer } from "./choose.js";
import { nameOf } from "./pods.js";
import { newestRevisions } from "./replicas.js";
import type { Session } from "./session.js";
import { Visit, type VisitOptions } from "./visit.js";
import { type AttachTarget, describeTarget, podsOf, unfinishedRollout } from "./workloads.js";

export interface AttachOptions extends VisitOptions {
  target: AttachTarget;
  container?: string;
}

const POLL_MS = 1000;
const WAIT_FOR_PODS_MS = 30_000;
/** A long wait is polled less often. */
const BRISK_MS = 120_000;

/** Collects everything about one container, once. */
export async function attach(session: Session, options: AttachOptions): Promise<void> {
  using visit = await beginVisit(session, await awaitPods(session, options.target, 0), options);
  await visit.gather();
  await visit.finish();
}

/** Like `attach`, but a pod that is on its way out proves nothing about the controller. Says so if there is one. */
export async function attachToNewest(session: Session, options: AttachOptions): Promise<string | undefined> {
  // Asked first: once a rollout has finished, the pods that are listed next are its own.
  const rollout = await unfinishedRollout(session.api, options.target);
  using visit = await beginVisit(session, newestRevisions(await awaitPods(session, options.target, 0)), options);
  await visit.gather();
  await visit.finish();
  return rollout ?? (visit.isGone ? `pod/${nameOf(visit.pod)} is going away` : undefined);
}

/** Goes on collecting until the start completes, a fault is confirmed, there is nothing left to watch, or Ctrl-C. */
export async function follow(
  session: Session,
  options: AttachOptions,
  show: (pod: string, report: Report, whyPending: string | undefined) => void,
): Promise<void> {
  const { api, advisor } = session;
  const pods = await awaitPods(session, options.target, WAIT_FOR_PODS_MS);
  using visit = await beginVisit(session, newestRevisions(pods), options);
  let hasWaited = false;
  await watch({
    gather: () => visit.gather().then(() => (api.signal.aborted ? undefined : advisor.report())),
    confirm: (report) => visit.confirm(hasConfirmedFault(report)).then(() => advisor.report()),
    until: (report) => report.verdict === "healthy" || hasConfirmedFault(report),
    show: (report) => report && show(nameOf(visit.pod), report, visit.whyPending),
    isOver: () => api.signal.aborted || visit.isOver,
    wait(elapsedMs) {
      hasWaited = true;
      return pause(elapsedMs < BRISK_MS ? POLL_MS : 5 * POLL_MS, api.signal).catch(() => {});
    },
  });
  if (api.interrupt.aborted && hasWaited) visit.abandon();
  else await visit.finish();
}

async function beginVisit(session: Session, pods: V1Pod[], options: AttachOptions): Promise<Visit> {
  return new Visit(session, await chooseContainer(session, pods, options), options);
}

/** Right after `kubectl apply`, a workload has no pods yet. */
async function awaitPods(session: Session, target: AttachTarget, patienceMs: number): Promise<V1Pod[]> {
  const deadline = Date.now() + patienceMs;
  for (session.progress(`Finding ${describeTarget(target)}`); ; await pause(POLL_MS, session.api.interrupt)) {
    try {
      return await podsOf(session.api, target);
    } catch (error) {
      if (!(error instanceof NotYetError) || Date.now() >= deadline) throw error;
      session.progress(`Waiting: ${error.message}`);
    }
  }
}
