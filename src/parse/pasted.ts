/** What `kubectl get pods` and `kubectl describe pod` print, which people paste beside a log. */

import type { Observation } from "../model/evidence.js";
import type { Statement } from "../model/facts.js";

export const PASTED_KEYWORDS = [
  "CrashLoopBackOff",
  "OOMKilled",
  "ImagePull",
  "Back-off restarting",
  "failed liveness",
  "failed startup",
];

// shop   orders-6c7d9f8b54-x2m4q   0/1   CrashLoopBackOff   812 (3m ago)   3d
const POD_ROW =
  /^\s{0,8}(?:[a-z0-9-]{1,63} {1,80})?(?:pod\/)?([a-z0-9][a-z0-9.-]{1,252})\s{1,80}\d{1,2}\/\d{1,2}\s{1,80}([A-Za-z]{4,40})\s{1,80}(\d{1,6})\s/;
//       Reason:       OOMKilled
const REASON = /^\s{0,16}[Rr]eason: {1,16}(CrashLoopBackOff|OOMKilled)/;
//   Warning  BackOff  2m (x812 over 3d)  kubelet  Back-off restarting failed container
const BACK_OFF = /^[\s\w]{0,20}Warning\s{1,20}BackOff\s.{0,400}Back-off restarting failed container/;
const PROBE_KILL = /Container \S{1,100} failed (?:liveness|startup) probe/;
const LOGS_COMMAND = /^\W{0,4}(?:\S{1,100}[$#] )?(?:kubectl|oc|k) .{0,200}\blogs\b/;
const FAULTS = /^(?:CrashLoopBackOff|OOMKilled|ImagePullBackOff|ErrImagePull|CreateContainerConfigError)$/;
const MOST_ROWS = 200;

/** Whether a pod's event says that the kubelet killed the container for its probes. */
export function isProbeKill(message: string): boolean {
  return /failed (?:liveness|startup) probe/.test(message);
}

export class PastedStatus {
  /** By the pod's name. */
  private readonly statuses = new Map<string, string>();
  private isOutOfMemory = false;

  read(text: string): Statement[] {
    const message = text.includes(" probe") ? PROBE_KILL.exec(text)?.[0] : undefined;
    if (message) return observed({ type: "pod-event", reason: "Killing", message });
    const reason = this.reasonIn(text);
    // The loop is only what follows from the kill.
    if (reason === undefined || (reason === "CrashLoopBackOff" && this.isOutOfMemory)) return [];
    this.isOutOfMemory = reason === "OOMKilled";
    return observed({ type: "container", reason });
  }

  private reasonIn(text: string): string | undefined {
    const [, pod, shown = "", restarts] = POD_ROW.exec(text) ?? [];
    if (pod !== undefined) {
      // Between two back-offs the row says only that the last run failed.
      const status = shown === "Error" && Number(restarts) > 1 ? "CrashLoopBackOff" : shown;
      if (this.statuses.size < MOST_ROWS) this.statuses.set(pod, status);
      return FAULTS.test(status) ? status : undefined;
    }
    // Of several pods, the log is that of the one which the command names.
    if (this.statuses.size > 1 && LOGS_COMMAND.test(text))
      return text.split(/[\s/]/).flatMap((word) => this.statuses.get(word) ?? [])[0];
    return BACK_OFF.test(text) ? "CrashLoopBackOff" : REASON.exec(text)?.[1];
  }
}

function observed(observation: Observation): Statement[] {
  return [{ type: "observation", observation }];
}
