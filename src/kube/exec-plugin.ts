import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { describeError, UserError } from "../util/errors.js";
import { isObject } from "../util/json.js";
import type { ClusterEntry, ExecEntry } from "./kubeconfig-files.js";
import { yamlDocuments } from "./yaml-files.js";

/** What a plugin or a provider hands out, in the fields of an ExecCredential's status. */
export interface Issued {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** Keeps a spinner from drawing over a credential plugin's prompt, until the returned function is called. */
  lendTerminal?: () => () => void;
}

/** With nobody at the terminal to log in, a plugin that takes this long is stuck. */
const UNATTENDED_TIMEOUT_MS = 60_000;

/**
 * Runs a credential plugin as client-go does. client-node's runner hides the plugin's prompts, leaves out
 * KUBERNETES_EXEC_INFO, cannot be stopped, and runs the plugin again for every request.
 */
export async function runExecPlugin(
  exec: ExecEntry,
  cluster: ClusterEntry,
  { env, signal, lendTerminal }: Surroundings,
): Promise<Issued> {
  const interactive = exec.interactiveMode !== "Never" && process.stdin.isTTY === true;
  const takeTerminalBack = lendTerminal?.();
  try {
    if (exec.interactiveMode === "Always" && !interactive) throw new Error("it needs a terminal on stdin");
    const pluginEnv = {
      ...env,
      ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: execInfo(exec, cluster, interactive),
    };
    return credentialIn(await outputOf(exec, pluginEnv, interactive, signal));
  } catch (error) {
    const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
    const why = missing ? ["it is not installed", exec.installHint].filter(Boolean).join(". ") : describeError(error);
    throw new UserError(`the credential plugin ${exec.command} failed: ${why}`);
  } finally {
    takeTerminalBack?.();
  }
}

function outputOf(
  exec: ExecEntry,
  env: NodeJS.ProcessEnv,
  interactive: boolean,
  signal?: AbortSignal,
): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawn(String(exec.command), (exec.args ?? []).map(String), {
      env,
      signal,
      stdio: [interactive ? "inherit" : "ignore", "pipe", "inherit"],
    });
    const fail = (error: Error): void => {
      clearTimeout(timer);
      child.kill("SIGKILL");
      child.stdout.destroy();
      reject(error);
    };
    const timer = process.stderr.isTTY
      ? undefined
      : setTimeout(() => fail(new Error(`no answer in ${UNATTENDED_TIMEOUT_MS / 1000}s`)), UNATTENDED_TIMEOUT_MS);
    const chunks: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
    child.on("error", fail);
    child.on("close", (code, killedBy) => {
      clearTimeout(timer);
      if (code === 0) resolve(Buffer.concat(chunks).toString());
      else reject(new Error(killedBy ? `it was ended by ${killedBy}` : `it exited with code ${code}`));
    });
  });
}

function execInfo(exec: ExecEntry, cluster: ClusterEntry, interactive: boolean): string {
  const caFile = cluster["certificate-authority"];
  const clusterInfo = (): object => ({
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"],
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"],
    "certificate-authority-data": caFile ? readFileSync(caFile, "base64") : cluster["certificate-authority-data"],
    "proxy-url": cluster["proxy-url"],
    config: cluster.extensions?.find(({ name }) => name === "client.authentication.k8s.io/exec")?.extension,
  });
  const spec = { interactive, cluster: exec.provideClusterInfo ? clusterInfo() : undefined };
  return JSON.stringify({ kind: "ExecCredential", apiVersion: exec.apiVersion, spec });
}

/** client-go reads it as YAML, of which JSON is a part. */
function credentialIn(output: string): Issued {
  const [document] = yamlDocuments(output);
  const credential = document?.errors.length === 0 ? document.toJS() : undefined;
  // The parser's message is left out, since the output may be the secret itself.
  if (!isObject(credential)) throw new Error("its output is not JSON");
  const status = credential.status as Issued | undefined;
  if (status?.token || (status?.clientCertificateData && status.clientKeyData)) return status;
  throw new Error("its output holds neither a token nor a certificate and key");
}
