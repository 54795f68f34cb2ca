import { type Admission, type AdmissionOptions, admit, SERVICE_ACCOUNT } from "./admission.js";
import { patientNamed } from "./catalogue/index.js";
import type { Patient } from "./catalogue/types.js";
import { type InvocationOptions, isScheduler, patientInvocation, schedulerInvocation } from "./invocation.js";
import type { Lab } from "./lab.js";
import { freePort } from "./ports.js";
import { Running } from "./process.js";

export interface LocalOptions extends AdmissionOptions, InvocationOptions {
  /** Where it dials the API server: a relay's `server`. */
  server?: string;
}

export interface LocalPatient extends Admission {
  patient: Patient;
  /** Complete, its own variables included; it takes only KUBECONFIG from its environment. */
  command: string[];
  /** Signs in as the patient's service account, with a token. */
  kubeconfig: string;
  /** Where it will listen, as http://127.0.0.1:PORT; pprof only if that is on. kube-scheduler listens nowhere. */
  urls: { metrics: string; probe: string; pprof: string };
  /** Runs the command with that kubeconfig. */
  start(): Running;
}

const freeAddress = async (): Promise<string> => `127.0.0.1:${await freePort()}`;

/** Prepares the cluster for a patient, and gives the command that runs it on this machine. */
export async function local(lab: Lab, name: string, options: LocalOptions = {}): Promise<LocalPatient> {
  const patient = patientNamed(name);
  const admission = await admit(lab, patient, options);
  const { namespace } = admission;
  await lab.api.apply(...(patient.localObjects?.(namespace) ?? []));
  const at = { metrics: await freeAddress(), probe: await freeAddress(), pprof: await freeAddress() };
  const { program, args, env } = isScheduler(patient)
    ? await schedulerInvocation(options, ["--secure-port=0"])
    : await patientInvocation(patient, options, namespace, at);
  const variables = Object.entries({ ...env, HOSTNAME: "laptop" }).map((pair) => pair.join("="));
  const command = ["/usr/bin/env", ...variables, ...program, ...args];
  const kubeconfig = lab.kubeconfigFor({ token: await lab.token(namespace, SERVICE_ACCOUNT) }, options.server);
  return {
    ...admission,
    patient,
    command,
    kubeconfig,
    urls: { metrics: `http://${at.metrics}`, probe: `http://${at.probe}`, pprof: `http://${at.pprof}` },
    start: () => new Running(command, { env: lab.env(kubeconfig) }),
  };
}
