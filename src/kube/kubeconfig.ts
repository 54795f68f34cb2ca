import { existsSync, readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { UserError } from "../util/errors.js";
import {
  type ClusterEntry,
  type ContextEntry,
  defaultKubeconfigFiles,
  loadKubeconfig,
  type UserEntry,
} from "./kubeconfig-files.js";
import { proxyFor } from "./proxy.js";

/** kubectl's connection flags. */
export interface ConnectionFlags {
  namespace?: string;
  kubeconfig?: string;
  context?: string;
  cluster?: string;
  user?: string;
  server?: string;
  as?: string;
  asGroups?: string[];
  asUid?: string;
  /** Each is KEY=VALUE. */
  asExtras?: string[];
  token?: string;
  username?: string;
  password?: string;
  clientCertificate?: string;
  clientKey?: string;
  certificateAuthority?: string;
  tlsServerName?: string;
  insecure?: boolean;
  proxyUrl?: string;
  kuberc?: string;
  /** 0 waits for ever. */
  requestTimeoutMs?: number;
}

/** The one cluster and user that the kubeconfig and the flags select. */
export interface ChosenContext {
  server: URL;
  proxy?: URL;
  cluster: ClusterEntry;
  user: UserEntry;
  namespace: string;
  /** The file that --kuberc names. */
  kuberc?: string;
}

interface Entries {
  cluster: ClusterEntry;
  user: UserEntry;
  namespace?: string;
}

export function selectCluster(flags: ConnectionFlags, env: NodeJS.ProcessEnv): ChosenContext {
  const entries = configuredEntries(flags, env);
  const cluster = clusterWithFlags(entries.cluster, flags);
  const user = { ...userWithFlags(entries.user, flags), ...impersonation(flags) };
  const server = serverUrl(cluster, user);
  checkEntries(server, cluster, user);
  const namespace = flags.namespace || String(entries.namespace || inPodEntries(env)?.namespace || "default");
  return { server, proxy: proxyFor(server, cluster["proxy-url"], env), cluster, user, namespace, kuberc: flags.kuberc };
}

function configuredEntries(flags: ConnectionFlags, env: NodeJS.ProcessEnv): Entries {
  const config = loadKubeconfig(flags.kubeconfig, env);
  const context: ContextEntry = named(config.contexts, "context", flags.context || config.currentContext);
  // With --server, the context's cluster need not exist.
  const isReplaced = flags.server && !config.clusters.has(String(context.cluster));
  const cluster = named(config.clusters, "cluster", flags.cluster || (isReplaced ? undefined : context.cluster));
  const user = flags.user ? named(config.users, "user", flags.user) : (config.users.get(String(context.user)) ?? {});
  const { namespace } = context;
  if (cluster.server || flags.server) return { cluster, user, namespace };
  const inPod = flags.kubeconfig ? undefined : inPodEntries(env);
  if (inPod) return { ...inPod, namespace };
  if (env.KUBERNETES_MASTER) return { cluster: { ...cluster, server: env.KUBERNETES_MASTER }, user, namespace };
  if (config.contexts.size > 0) throw new UserError("the kubeconfig selects no cluster; choose one with --context");
  const files = flags.kubeconfig ?? defaultKubeconfigFiles(env).join(", ");
  throw new UserError(`no kubeconfig with a cluster at ${files}; set KUBECONFIG or pass --kubeconfig`);
}

function named<T>(entries: Map<string, T>, what: string, name: string | undefined): Partial<T> {
  if (!name) return {};
  const entry = entries.get(String(name));
  if (entry) return entry;
  const known = entries.size > 0 ? `it has ${[...entries.keys()].slice(0, 8).join(", ")}` : `it has no ${what}s`;
  throw new UserError(`the kubeconfig has no ${what} "${name}"; ${known}`);
}

function clusterWithFlags(configured: ClusterEntry, flags: ConnectionFlags): ClusterEntry {
  const cluster = { ...configured, server: flags.server || configured.server };
  if (flags.proxyUrl) cluster["proxy-url"] = flags.proxyUrl;
  if (flags.server || flags.tlsServerName) cluster["tls-server-name"] = flags.tlsServerName;
  if (flags.insecure || flags.certificateAuthority) {
    cluster["insecure-skip-tls-verify"] = flags.insecure;
    cluster["certificate-authority"] = flags.certificateAuthority;
    cluster["certificate-authority-data"] = undefined;
  }
  return cluster;
}

function userWithFlags(configured: UserEntry, flags: ConnectionFlags): UserEntry {
  return {
    ...configured,
    ...(flags.token && { token: flags.token, tokenFile: undefined }),
    ...(flags.username && { username: flags.username }),
    ...(flags.password && { password: flags.password }),
    ...(flags.clientCertificate && {
      "client-certificate": flags.clientCertificate,
      "client-certificate-data": undefined,
    }),
    ...(flags.clientKey && { "client-key": flags.clientKey, "client-key-data": undefined }),
  };
}

function impersonation({ as, asUid, asGroups, asExtras }: ConnectionFlags): UserEntry {
  const extras = new Map<string, string[]>();
  for (const extra of asExtras ?? []) {
    const [, key, value = ""] = /^([^=]+)=(.*)$/.exec(extra) ?? [];
    if (!key) throw new UserError(`--as-user-extra takes KEY=VALUE, not "${extra}"`);
    extras.set(key, [...(extras.get(key) ?? []), value]);
  }
  return {
    ...(as && { as }),
    ...(asUid && { "as-uid": asUid }),
    ...(asGroups?.length && { "as-groups": asGroups }),
    ...(extras.size > 0 && { "as-user-extra": Object.fromEntries(extras) }),
  };
}

function serverUrl(cluster: ClusterEntry, user: UserEntry): URL {
  const server = String(cluster.server);
  const hasTlsSettings =
    cluster["certificate-authority"] ||
    cluster["certificate-authority-data"] ||
    cluster["insecure-skip-tls-verify"] ||
    user["client-certificate"] ||
    user["client-certificate-data"];
  const address = server.includes("://") ? server : `${hasTlsSettings ? "https" : "http"}://${server}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new UserError(`the API server's address "${server}" is not an http or https URL`);
}

/**
 * Refuses what kubectl refuses, where going on would mean guessing whom to trust or whom to act as.
 * https://github.com/kubernetes/client-go/blob/v0.37.2/tools/clientcmd/validation.go
 */
function checkEntries(server: URL, cluster: ClusterEntry, user: UserEntry): void {
  if (!user.as && (user["as-groups"]?.length || user["as-uid"] || user["as-user-extra"])) {
    throw new UserError("impersonating a group, a UID or an extra needs a user too; add --as");
  }
  if (server.protocol !== "https:") return;
  const { "certificate-authority": caFile, "certificate-authority-data": caData } = cluster;
  const conflicts: [unknown, string][] = [
    [(caFile || caData) && cluster["insecure-skip-tls-verify"], "a certificate authority and insecure-skip-tls-verify"],
    [caFile && caData, "certificate-authority and certificate-authority-data"],
    [user["client-certificate"] && user["client-certificate-data"], "client-certificate and client-certificate-data"],
    [(user.token || user.tokenFile) && user.username, "a token and a username"],
    [user.exec && user["auth-provider"], "exec and auth-provider"],
  ];
  const [, both] = conflicts.find(([applies]) => applies) ?? [];
  if (both) throw new UserError(`the kubeconfig sets both ${both}; keep one`);
  const hasCertificate = user["client-certificate"] || user["client-certificate-data"];
  if (hasCertificate && !user["client-key"] && !user["client-key-data"]) {
    throw new UserError("the client certificate needs a client-key too");
  }
}

const SERVICE_ACCOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

/** The pod's own cluster and account, where this program runs in one. */
function inPodEntries(
  env: NodeJS.ProcessEnv,
): { cluster: ClusterEntry; user: UserEntry; namespace: string } | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port || !existsSync(`${SERVICE_ACCOUNT}/token`)) return undefined;
  const namespaceFile = `${SERVICE_ACCOUNT}/namespace`;
  return {
    cluster: {
      server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
      "certificate-authority": `${SERVICE_ACCOUNT}/ca.crt`,
    },
    user: { tokenFile: `${SERVICE_ACCOUNT}/token` },
    namespace: env.POD_NAMESPACE || (existsSync(namespaceFile) ? readFileSync(namespaceFile, "utf8").trim() : ""),
  };
}
