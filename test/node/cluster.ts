/** Runs the lab's patients on the guest's node. */
import type { V1PodSpec } from "@kubernetes/client-node";
import { API_ADDRESS_IN_GUEST } from "../lab/harness/credentials.js";
import { type DeployOptions, deploy, type Lab, type Workload, waitFor } from "../lab/harness/index.js";
import { GUEST_NODE, GUEST_TAINT } from "./guest.js";
import { BUSYBOX, PATIENT } from "./images.js";

export const SLOW_MS = 600_000;

const ON_GUEST = { nodeName: GUEST_NODE, tolerations: [GUEST_TAINT] };

function moveToGuest(spec: V1PodSpec): void {
  Object.assign(spec, ON_GUEST);
  for (const container of spec.containers) {
    // Each probe costs the emulated kubelet dearly.
    Object.assign(container, { command: [PATIENT], imagePullPolicy: "Never", readinessProbe: undefined });
    container.env?.push({ name: "KUBERNETES_SERVICE_HOST", value: API_ADDRESS_IN_GUEST });
  }
}

export async function deployOnGuest(lab: Lab, name: string, options: DeployOptions = {}): Promise<Workload> {
  const workload = await deploy(lab, name, {
    kind: "Pod",
    security: "restricted",
    // The lab runs no controller that publishes it.
    objects: (namespace) => [
      {
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { name: "kube-root-ca.crt", namespace },
        data: { "ca.crt": lab.info.ca.cert },
      },
    ],
    ...options,
    wait: false,
    edit(spec) {
      moveToGuest(spec);
      options.edit?.(spec);
    },
  });
  workload.pod = workload.name;
  const isUp = async (): Promise<boolean> => {
    const [pod] = await workload.pods();
    return (
      pod?.status?.phase === "Running" &&
      (options.wait === false || workload.patient.shown.log.test(await workload.log()))
    );
  };
  await waitFor(async () => `${name} to start: ${JSON.stringify((await workload.pods())[0]?.status)}`, isUp, SLOW_MS);
  return workload;
}

/** Gives the function that runs a command as root in the guest, in a privileged pod that sees all of its processes. */
export async function guestShell(lab: Lab): Promise<(command: string) => Promise<string>> {
  const container = {
    name: "shell",
    image: BUSYBOX,
    command: ["sleep", "infinity"],
    securityContext: { privileged: true },
  };
  const spec = { ...ON_GUEST, hostPID: true, automountServiceAccountToken: false, containers: [container] };
  await lab.api.apply({ apiVersion: "v1", kind: "Pod", metadata: { name: "shell", namespace: "default" }, spec });
  await lab.kubectl(["wait", "--for=condition=Ready", "pod/shell", `--timeout=${SLOW_MS}ms`]);
  return async (command) => {
    const { code, stdout, stderr } = await lab.kubectl(["exec", "shell", "--", "sh", "-c", command]);
    if (code !== 0) throw new Error(`${command}: ${stderr}`);
    return stdout;
  };
}
