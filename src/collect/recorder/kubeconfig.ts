import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type ConnectionFlags, selectCluster } from "../../kube/kubeconfig.js";
import {
  type ClusterEntry,
  defaultKubeconfigFiles,
  loadKubeconfig,
  type UserEntry,
} from "../../kube/kubeconfig-files.js";
import { describeError, UserError } from "../../util/errors.js";
import type { RecordingProxy } from "./proxy/index.js";

const NAME = "informer-doctor";
const PATH_FLAGS = ["certificate-authority", "client-certificate", "client-key"];

/** An environment that names a kubeconfig, which lasts until this is disposed of. */
export interface KubeconfigEnv extends Disposable {
  env: NodeJS.ProcessEnv;
}

/**
 * Writes a kubeconfig that leads to the proxy alone. Its context has the name of the user's own, for programs that are
 * told which context to use.
 */
export function writeKubeconfig(
  { url, certificate, token }: Pick<RecordingProxy, "url" | "certificate" | "token">,
  { name = NAME, namespace }: { name?: string; namespace: string },
  env: NodeJS.ProcessEnv,
): KubeconfigEnv & { file: string } {
  const authority = Buffer.from(certificate).toString("base64");
  const written = writeTemporary({
    clusters: [{ name: NAME, cluster: { server: url, "certificate-authority-data": authority } }],
    users: [{ name: NAME, user: { token } }],
    contexts: [{ name, context: { cluster: NAME, user: NAME, namespace } }],
    "current-context": name,
  });
  // kubectl would otherwise leave a discovery cache behind for every port that a proxy ever had.
  const own = { KUBECONFIG: written.file, KUBECACHEDIR: join(dirname(written.file), "cache") };
  return { ...written, env: { ...env, ...directTo(url, env), ...own } };
}

/**
 * The cluster, credentials and namespace that the flags choose. A file in front of the user's own gives them, since the
 * first file to name a context wins.
 */
export function usersKubeconfig(flags: ConnectionFlags, env: NodeJS.ProcessEnv): KubeconfigEnv {
  const { kubeconfig, kuberc, requestTimeoutMs: _, ...choices } = flags;
  const files = (kubeconfig ? [resolve(kubeconfig)] : defaultKubeconfigFiles(env)).filter(existsSync);
  const own = { ...env, ...(kubeconfig && { KUBECONFIG: files[0] }), ...(kuberc && { KUBERC: resolve(kuberc) }) };
  if (!Object.values(choices).some(Boolean)) return { env: own, [Symbol.dispose](): void {} };

  const { server, cluster, user, namespace } = selectCluster(flags, env);
  const config = loadKubeconfig(kubeconfig, env);
  const name = flags.context || config.currentContext || NAME;
  // A user that no flag changes is not copied, so that a refreshed token is saved where it belongs.
  const original = user.definedIn && isDeepStrictEqual(user, config.users.get(user.definedIn.name)) && user.definedIn;
  const written = writeTemporary({
    clusters: [{ name: NAME, cluster: asEntry({ ...cluster, server: server.href.replace(/\/$/, "") }) }],
    users: original ? [] : [{ name: NAME, user: asEntry(user) }],
    contexts: [{ name, context: { cluster: NAME, user: original ? original.name : NAME, namespace } }],
    "current-context": name,
  });
  return { ...written, env: { ...own, KUBECONFIG: [written.file, ...files].join(delimiter) } };
}

/** A path from a flag is relative to the working directory, and one in a kubeconfig to that file. */
function asEntry(fields: ClusterEntry | UserEntry): object {
  const kept = Object.entries(fields).filter(([key, value]) => key !== "definedIn" && value);
  return Object.fromEntries(kept.map(([key, value]) => [key, PATH_FLAGS.includes(key) ? resolve(value) : value]));
}

/** In a directory that only the user can read. */
function writeTemporary(config: object): Disposable & { file: string } {
  try {
    const directory = mkdtempSync(join(tmpdir(), `${NAME}-`));
    const remove = (): void => {
      process.off("exit", remove);
      rmSync(directory, { recursive: true, force: true });
    };
    process.on("exit", remove);
    const file = join(directory, "kubeconfig");
    writeFileSync(file, JSON.stringify({ apiVersion: "v1", kind: "Config", ...config }, null, 2), { mode: 0o600 });
    return { file, [Symbol.dispose]: remove };
  } catch (error) {
    throw new UserError(`cannot write a kubeconfig in ${tmpdir()}: ${describeError(error)}`);
  }
}

/** Go never sends loopback through HTTPS_PROXY, but other languages' clients do. */
function directTo(url: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  if (!env.HTTPS_PROXY && !env.https_proxy) return {};
  const exceptions = [env.NO_PROXY || env.no_proxy, new URL(url).hostname].filter(Boolean).join(",");
  return { NO_PROXY: exceptions, no_proxy: exceptions };
}
