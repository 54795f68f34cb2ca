import type { CoreV1Event } from "@kubernetes/client-node";
import type { Api } from "../../kube/api.js";
import { apiPath } from "../../kube/paths.js";
import type { Notes } from "./notes.js";
import { micros, nameOf, namespaceOf, type PodContainer } from "./pods.js";

/** Notes the pod's warnings and kills, which tell a failed liveness probe from a crash. */
export async function collectEvents(api: Api, notes: Notes, { pod, container }: PodContainer): Promise<void> {
  const uid = pod.metadata?.uid;
  const fieldSelector = `involvedObject.kind=Pod,involvedObject.${uid ? `uid=${uid}` : `name=${nameOf(pod)}`}`;
  let events: CoreV1Event[];
  try {
    events = await api.list(apiPath`/api/v1/namespaces/${namespaceOf(pod)}/events`, { fieldSelector });
  } catch (error) {
    return notes.failed("the pod's events", error, "list on events", { harmless: true });
  }
  for (const event of events) {
    const { type, reason = "", message = "", involvedObject } = event;
    const about = /\{([^{}]+)\}/.exec(involvedObject.fieldPath ?? "")?.[1] ?? container;
    if ((type !== "Warning" && reason !== "Killing") || (container !== "" && about !== container)) continue;
    const time = micros(event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime);
    notes.observe(`pod/${nameOf(pod)} events`, { type: "pod-event", reason, message, time });
  }
}
