import type { ByteSink, EvidenceSink, Origin } from "../../model/evidence.js";
import { concatBytes } from "../../util/bytes.js";
import { deploymentOfPod } from "../../util/pod-names.js";
import { decodeText } from "../../util/text.js";
import { type Container, processInBundle } from "./layouts.js";

/** What kubectl or the kubelet writes in place of a log. */
const REFUSAL = /^(?:unable to retrieve container logs for |Request log error: |failed to try resolving symlinks )/;
const MAX_REFUSAL_BYTES = 1024;

/** Opens the log of one run of a container. A collector's error in its place becomes a gap. */
export function openContainerLog(sink: EvidenceSink, place: Omit<Origin, "process">, of: Container): ByteSink {
  const { namespace, pod, container } = of;
  const origin = { ...place, process: processInBundle(of) };
  const deployment = deploymentOfPod(pod);
  const workload = deployment && `deploy/${deployment}`;
  sink.observe(origin, { type: "identity", namespace, pod, container, workload });
  const log = sink.open(origin);
  let head: Uint8Array | undefined = new Uint8Array();
  return {
    write(chunk): void {
      const bytes = head ? concatBytes([head, chunk]) : chunk;
      head = head && bytes.length <= MAX_REFUSAL_BYTES ? bytes : undefined;
      if (!head) log.write(bytes);
    },
    flush: () => log.flush(),
    end(): void {
      const why = head ? decodeText(head).trim() : "";
      if (REFUSAL.test(why)) sink.observe(origin, { type: "gap", what: `the log of ${origin.process}`, why });
      else if (head) log.write(head);
      log.end();
    },
  };
}
