import type { V1Node, V1Pod, V1Toleration } from "@kubernetes/client-node";
import { duration, joined } from "../../../util/words.js";
import { nameOf, namespaceOf, type PodContainer } from "../pods.js";
import {
  AS_TRACER,
  appArmorOf,
  CONFINED,
  type InspectOptions,
  newReaderName,
  READER_NAME,
  readerCommand,
} from "./reader.js";

export const CONTAINER = "reader";
/** A command that runs longer makes a new pod. */
const DEADLINE_SECONDS = 30 * 60;

/** The pod that reads the target from its node. `node` is absent where the user may not read it. */
export function readerPod(target: PodContainer, node: V1Node | undefined, options: InspectOptions): V1Pod {
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: newReaderName(),
      namespace: options.namespace,
      labels: { "app.kubernetes.io/managed-by": READER_NAME, "sidecar.istio.io/inject": "false" },
      annotations: { "linkerd.io/inject": "disabled" },
    },
    spec: {
      nodeName: target.pod.spec?.nodeName,
      hostPID: true,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      restartPolicy: "Never",
      activeDeadlineSeconds: DEADLINE_SECONDS,
      terminationGracePeriodSeconds: 0,
      tolerations: node ? tolerationsFor(node) : target.pod.spec?.tolerations,
      containers: [
        {
          name: CONTAINER,
          image: options.image,
          command: readerCommand(options.source),
          // Its input closes with the connection, so it exits even if this process is killed.
          stdin: true,
          stdinOnce: true,
          // With no requests it fits on a full node, and is the first to go if the node runs out of memory.
          resources: { requests: { cpu: "0", memory: "0" }, limits: { cpu: "1", memory: "256Mi" } },
          securityContext: { ...CONFINED, ...AS_TRACER, appArmorProfile: appArmorOf(target) },
        },
      ],
    },
  };
}

function tolerationsFor({ spec }: V1Node): V1Toleration[] | undefined {
  return spec?.taints?.map(({ key, effect }) => ({ key, effect, operator: "Exists" }));
}

export function announcement(pod: V1Pod): string {
  const { image, securityContext } = pod.spec?.containers[0] ?? {};
  const powers = joined([
    "as root with hostPID, SYS_PTRACE and DAC_OVERRIDE",
    securityContext?.appArmorProfile?.type === "Unconfined" && "unconfined by AppArmor as the controller is",
  ]);
  return (
    `Creating pod ${namespaceOf(pod)}/${nameOf(pod)} on node ${pod.spec?.nodeName}: ${image}, ${powers}. ` +
    "It could read any process on that node, and is asked only for the controller. " +
    `It is deleted afterwards, and stops by itself within ${duration(DEADLINE_SECONDS * 1000)}.`
  );
}
