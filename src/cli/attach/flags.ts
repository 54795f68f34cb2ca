import type { InspectMode } from "../../collect/cluster/memory/reader.js";
import { UserError } from "../../util/errors.js";
import { type Flags, type Invocation, REPORT_FLAGS } from "../command.js";
import { KUBECTL_FLAGS, parseDuration, SAVE_FLAG } from "../kubectl-flags.js";

export type AttachFlags = Invocation<typeof ATTACH_FLAGS>["flags"];

export const DEFAULT_IMAGE = "docker.io/library/node:24-alpine";
export const DEFAULT_READER_NAMESPACE = "kube-system";
export const DEFAULT_WAIT_MS = 5 * 60_000;

const group = "Debug endpoint flags:";
const MEMORY = "Flags for reading the controller's memory:";

function portFlag(name: string, page: string) {
  const coerce = (port: number): number => {
    if (Number.isInteger(port) && port > 0 && port < 65536) return port;
    throw new UserError(`--${name} takes a port from 1 to 65535, not ${port}`);
  };
  return { group, type: "number", describe: `Port of the pod that serves ${page}`, coerce } as const;
}

function parsePid(pid: number): number {
  if (Number.isInteger(pid) && pid > 0) return pid;
  throw new UserError(`--pid takes the id of a process, not ${pid}`);
}

function parseInspectMode(word: string): InspectMode {
  if (word === "restricted" || word === "privileged" || word === "node") return word;
  throw new UserError(`give --inspect or --inspect=privileged or --inspect=node, not --inspect=${word}`);
}

export const INSPECT_FLAGS = {
  inspect: {
    group: MEMORY,
    type: "string",
    bare: "restricted",
    describe:
      "Read it from an ephemeral container, which cannot be removed; =privileged adds SYS_PTRACE; =node reads it from a short-lived hostPID pod",
    coerce: parseInspectMode,
  },
  "inspect-namespace": {
    group: MEMORY,
    type: "string",
    defaultDescription: DEFAULT_READER_NAMESPACE,
    describe: "Namespace of the pod that --inspect=node makes",
  },
  "inspect-image": {
    group: MEMORY,
    type: "string",
    defaultDescription: DEFAULT_IMAGE,
    describe: "Image of the reader, with Node 20 or later",
  },
  force: { group: MEMORY, type: "boolean", describe: "Add the ephemeral container even if it may not fit or work" },
} as const satisfies Flags;

export const ATTACH_FLAGS = {
  ...REPORT_FLAGS,
  selector: { alias: "l", type: "string", describe: "Choose among the pods that match this label selector" },
  container: { alias: "c", type: "string", describe: "Container to look at; by default the controller's" },
  follow: {
    alias: "f",
    type: "boolean",
    describe: "Show the start as it happens, until it completes or a fault is confirmed",
  },
  "until-healthy": {
    type: "boolean",
    describe: "Wait for proof that the controller is well, past faults and restarts",
  },
  timeout: {
    type: "string",
    defaultDescription: "5m",
    describe: "How long --until-healthy waits, such as 90s; 0 waits for ever",
    coerce: (text: string): number => (text === "0" ? 0 : parseDuration(text, "--timeout")),
  },
  since: {
    type: "string",
    describe: "Read only this much of the log, such as 10m",
    coerce: (text: string): number | undefined => parseDuration(text, "--since") || undefined,
  },
  ...SAVE_FLAG,
  pid: {
    group: MEMORY,
    type: "number",
    describe: "Read this process of this machine, or the controller that it started",
    coerce: parsePid,
  },
  ...INSPECT_FLAGS,
  url: { group, type: "string", array: true, describe: "Debug endpoint to dial directly; can be repeated" },
  "pprof-port": portFlag("pprof-port", "/debug/pprof"),
  "metrics-port": portFlag("metrics-port", "/metrics"),
  "health-port": portFlag("health-port", "/readyz"),
  "endpoint-token": { group, type: "string", describe: "Bearer token for a protected endpoint" },
  "endpoint-token-file": { group, type: "string", describe: "File that holds that token" },
  "endpoint-cert": { group, type: "string", describe: "Client certificate file for a protected endpoint" },
  "endpoint-key": { group, type: "string", describe: "Key file of that certificate" },
  "endpoint-ca": { group, type: "string", describe: "File of the certificate authority of --url" },
  "endpoint-insecure": { group, type: "boolean", describe: "Do not check the certificate of --url" },
  ...KUBECTL_FLAGS,
} as const satisfies Flags;

export const WHY_FLAGS = {
  controller: {
    type: "string",
    defaultDescription: "the one workload that may watch the object",
    describe: "The controller that should act on the object, as [NAMESPACE/]TYPE/NAME",
  },
  ...ATTACH_FLAGS,
  selector: {
    ...ATTACH_FLAGS.selector,
    describe: "Choose the controller among the pods that match this label selector",
  },
  namespace: { ...ATTACH_FLAGS.namespace, describe: "Namespace of the object; by default the context's" },
} as const satisfies Flags;
