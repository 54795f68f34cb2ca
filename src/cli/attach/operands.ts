import { readFileSync, statSync } from "node:fs";
import { createSecureContext } from "node:tls";
import { type AttachTarget, findType, parseTarget } from "../../collect/cluster/workloads.js";
import type { EndpointAccess } from "../../collect/url/pages.js";
import { describeError, UserError } from "../../util/errors.js";
import type { AttachFlags } from "./flags.js";

/** What the command line names: a workload, or else the files that go with `--url` and `--pid`. */
interface Operands {
  target?: AttachTarget;
  files: string[];
  /** A process of this machine is checked against a cluster only if a flag names one. */
  namesCluster: boolean;
}

const NAMES_A_CLUSTER = ["kubeconfig", "context", "cluster", "server"] as const;
const FOR_THE_API_SERVER = {
  token: "endpoint-token",
  "client-certificate": "endpoint-cert",
  "client-key": "endpoint-key",
  "certificate-authority": "endpoint-ca",
  "insecure-skip-tls-verify": "endpoint-insecure",
} as const;
const FOR_A_POD = ["follow", "since", "container", "pprof-port", "metrics-port", "health-port", "inspect"] as const;

export function readOperands(words: string[], flags: AttachFlags): Operands {
  const target = targetOf(words, flags);
  const files = target ? [] : words;
  const namesCluster = target !== undefined || (flags.pid !== undefined && NAMES_A_CLUSTER.some((name) => flags[name]));
  refuseUnusedFlags(flags, { hasPod: target !== undefined, namesCluster, files });
  return { target, files, namesCluster };
}

/** Refuses a flag that would do nothing, which its user would not expect. */
export function refuseUnusedFlags(
  flags: AttachFlags,
  { hasPod, namesCluster, files }: Operands & { hasPod: boolean },
): void {
  if (flags.timeout !== undefined && !flags["until-healthy"]) throw new UserError("--timeout needs --until-healthy");
  if (flags.inspect && flags.pid) throw new UserError("give either --inspect or --pid: both read the same memory");
  if (hasPod) return;
  const way = flags.url ? "--url" : "--pid";
  for (const [name, instead] of Object.entries(namesCluster ? {} : FOR_THE_API_SERVER)) {
    if (Reflect.get(flags, name))
      throw new UserError(`with ${way} use --${instead}, not --${name}, which is for the API server`);
  }
  const podFlag = FOR_A_POD.find((name) => flags[name]);
  const workload = "controller" in flags ? "--controller" : "TYPE/NAME";
  if (podFlag) throw new UserError(`--${podFlag} needs a pod; give ${workload} or -l SELECTOR as well as ${way}`);
  const stream = flags["until-healthy"] && files.find(isStream);
  if (stream) throw new UserError(`--until-healthy reads the log again and again, so ${stream} must be a file`);
}

/** Beside `--url` or `--pid`, a word is a log file unless it is plainly TYPE/NAME. */
function targetOf(words: string[], { selector, url, pid }: AttachFlags): AttachTarget | undefined {
  const [first] = words;
  const isLocal = url !== undefined || pid !== undefined;
  if (selector && first !== undefined) throw new UserError(`give either "${first}" or -l SELECTOR, not both`);
  if (selector) return { selector };
  if (first === undefined && !isLocal)
    throw new UserError("attach needs TYPE/NAME, POD, -l SELECTOR, --url URL or --pid PID");
  if (first === undefined) return undefined;
  const [type = "", name] = first.split("/");
  const isFile = statSync(first, { throwIfNoEntry: false })?.isFile() === true;
  if (isLocal) return name !== undefined && findType(type) && !isFile ? parseTarget(words) : undefined;
  if (isFile && /\.(?:log|txt|json)$/.test(first))
    throw new UserError(`${first} is a file; use analyze, or add --url or --pid`);
  return parseTarget(words);
}

function isStream(name: string): boolean {
  return name === "-" || statSync(name, { throwIfNoEntry: false })?.isFIFO() === true;
}

export function endpointAccess(flags: AttachFlags): EndpointAccess {
  const read = (name: "endpoint-token-file" | "endpoint-ca" | "endpoint-cert" | "endpoint-key"): Buffer | undefined => {
    const file = flags[name];
    try {
      return file === undefined ? undefined : readFileSync(file);
    } catch (error) {
      throw new UserError(`cannot read --${name} ${file}: ${describeError(error)}`);
    }
  };
  const token = (flags["endpoint-token"] ?? read("endpoint-token-file")?.toString())?.trim();
  if (token !== undefined && !/^[!-~]+$/.test(token)) throw new UserError("the endpoint's token must be one word");
  const [cert, key] = [read("endpoint-cert"), read("endpoint-key")];
  if (cert || key) checkKeyPair(cert, key);
  return { token, cert, key, ca: read("endpoint-ca"), insecure: flags["endpoint-insecure"] };
}

function checkKeyPair(cert: Buffer | undefined, key: Buffer | undefined): void {
  if (!cert || !key) throw new UserError("--endpoint-cert and --endpoint-key go together");
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw new UserError(`cannot use --endpoint-cert and --endpoint-key: ${describeError(error)}`);
  }
}
