import { join } from "node:path";
import { LAB_SOURCE } from "./cache.js";
import type { Era, Patient } from "./catalogue/types.js";
import { patientProgram, tool } from "./tools.js";

export interface InvocationOptions {
  era?: Era;
  /** Off unless the patient needs it. */
  pprof?: boolean;
  verbosity?: number;
  /** Streaming lists; by default as the era has them: on in the newest alone. The oldest has none. */
  streaming?: boolean;
  /** More flags, which win over the patient's own. */
  args?: string[];
  /** More variables, such as DISABLE_HTTP2. */
  env?: Record<string, string>;
}

export interface Addresses {
  metrics: string;
  probe: string;
  pprof: string;
}

export interface Invocation {
  program: string[];
  args: string[];
  env: Record<string, string>;
}

export const isScheduler = (patient: Patient): boolean => patient.scenario === "kube-scheduler";

export const hasPprof = (patient: Patient, options: InvocationOptions): boolean =>
  options.pprof ?? patient.needs?.includes("pprof") ?? false;

function streamingEnv({ streaming, era }: InvocationOptions): Record<string, string> {
  if (streaming === undefined) return {};
  if (era === "middle") return streaming ? { ENABLE_CLIENT_GO_WATCH_LIST_ALPHA: "true" } : {};
  return { KUBE_FEATURE_WatchListClient: String(streaming) };
}

function commonArgs({ verbosity, args = [] }: InvocationOptions): string[] {
  return [...(verbosity ? [`-v=${verbosity}`] : []), ...args];
}

export async function schedulerInvocation(options: InvocationOptions, serving: string[]): Promise<Invocation> {
  const gates = options.streaming === undefined ? [] : [`--feature-gates=WatchListClient=${options.streaming}`];
  return {
    program: ["/bin/sh", join(LAB_SOURCE, "scheduler.sh"), await tool("kube-scheduler")],
    args: [...serving, ...gates, ...commonArgs(options)],
    env: {},
  };
}

export async function patientInvocation(
  patient: Patient,
  options: InvocationOptions,
  namespace: string,
  addresses: Addresses,
): Promise<Invocation> {
  const era = options.era ?? "newest";
  if (!patient.eras.includes(era)) throw new Error(`${patient.name} does not exist in the ${era} era`);
  return {
    program: [await patientProgram(era)],
    args: [
      `--scenario=${patient.scenario}`,
      `--metrics-bind-address=${addresses.metrics}`,
      `--health-probe-bind-address=${addresses.probe}`,
      ...(hasPprof(patient, options) ? [`--pprof-bind-address=${addresses.pprof}`] : []),
      ...(patient.args?.(namespace) ?? []),
      ...commonArgs(options),
    ],
    env: {
      POD_NAMESPACE: namespace,
      ...streamingEnv({ streaming: patient.streaming, ...options }),
      ...patient.env,
      ...options.env,
    },
  };
}
