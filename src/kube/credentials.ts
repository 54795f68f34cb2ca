import { readFileSync } from "node:fs";
import http from "node:http";
import type { RequestOptions } from "node:https";
// The package's index takes twice as long to load, for typed clients that are not used here.
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
import { describeError, UserError } from "../util/errors.js";
import { basicAuthorization } from "./address.js";
import { type Issued, runExecPlugin, type Surroundings } from "./exec-plugin.js";
import type { ChosenContext } from "./kubeconfig.js";
import type { ClusterEntry, UserEntry } from "./kubeconfig-files.js";
import { idToken } from "./oidc.js";
import { checkPluginPolicy } from "./plugin-policy.js";
import type { TlsSettings } from "./transport.js";

/** Who the user is and whom they trust, as of now. */
export interface Login {
  tls: TlsSettings;
  headers: Record<string, string | string[]>;
  /** In milliseconds since the epoch. */
  expiresAt: number;
}

/** Files of tokens and certificates change underneath a long run. */
const REREAD_MS = 60_000;
/** kubectl dropped these in 1.26; client-node still has them. */
const LIBRARY_PROVIDERS = ["gcp", "azure"];

export async function loadIdentity(selection: ChosenContext, surroundings: Surroundings): Promise<Login> {
  // Like kubectl, never send the user's secrets over plain HTTP.
  const { user, cluster } = selection.server.protocol === "https:" ? selection : { user: {}, cluster: {} };
  const issued = await issue({ ...selection, user }, surroundings);
  const { ca, cert, key, auth, headers } = await libraryOptions(cluster, user, issued ?? {});
  const authorization =
    basicAuthorization(selection.server) ??
    (headers as Record<string, string>).Authorization ??
    (auth ? `Basic ${Buffer.from(auth).toString("base64")}` : undefined);
  if (authorization) http.validateHeaderValue("Authorization", authorization);
  const { "insecure-skip-tls-verify": insecure, "tls-server-name": serverName }: ClusterEntry = cluster;
  return {
    tls: { ca: ca?.toString(), cert: cert?.toString(), key: key?.toString(), insecure, serverName },
    headers: { ...(authorization && { Authorization: authorization }), ...impersonationHeaders(selection.user) },
    expiresAt: issued ? Date.parse(issued.expirationTimestamp ?? "") || Infinity : Date.now() + REREAD_MS,
  };
}

export function unusableCredentials(error: unknown): UserError {
  if (error instanceof UserError) return error;
  const file = (error as NodeJS.ErrnoException).path;
  return new UserError(`cannot load the cluster credentials${file ? ` from ${file}` : ""}: ${describeError(error)}`);
}

/** Asks a plugin or a provider, unless the kubeconfig has credentials that client-go would use first. */
async function issue(selection: ChosenContext, surroundings: Surroundings): Promise<Issued | undefined> {
  const { user, cluster, kuberc } = selection;
  const { exec, "auth-provider": provider } = user;
  if (user.token || user.tokenFile || user.username) return undefined;
  if (exec) {
    if (hasCertificate(user)) return undefined;
    checkPluginPolicy(String(exec.command), kuberc, surroundings.env);
    return await runExecPlugin(exec, cluster, surroundings);
  }
  if (provider?.name === "oidc") return await idToken(selection, surroundings);
  if (provider && !LIBRARY_PROVIDERS.includes(provider.name)) {
    throw new UserError(`the kubeconfig names the unknown auth-provider "${provider.name}"`);
  }
  const helper = provider?.config?.["cmd-path"];
  if (helper) checkPluginPolicy(helper, kuberc, surroundings.env);
  return undefined;
}

async function libraryOptions(cluster: ClusterEntry, user: UserEntry, issued: Issued): Promise<RequestOptions> {
  const base64 = (pem: string | undefined): string | undefined => pem && Buffer.from(pem).toString("base64");
  const { "certificate-authority": caFile, "certificate-authority-data": caData } = cluster;
  const certificate = hasCertificate(user)
    ? {
        certFile: user["client-certificate"],
        certData: user["client-certificate-data"],
        keyFile: user["client-key"],
        keyData: user["client-key-data"],
      }
    : { certData: base64(issued.clientCertificateData), keyData: base64(issued.clientKeyData) };
  const { username, password = "", "auth-provider": provider } = user;
  const token = ownToken(user) || issued.token;
  const authProvider = !token && !username && LIBRARY_PROVIDERS.includes(provider?.name ?? "") ? provider : undefined;
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    // The library is asked only to load; its agent, which would use the address, is not used.
    { name: "selected", server: "https://unused.invalid", caFile, caData, skipTLSVerify: false },
    { name: "selected", ...certificate, token, username, password, authProvider },
  );
  const options: RequestOptions = { headers: {} };
  await config.applyToHTTPSOptions(options);
  return options;
}

function hasCertificate(user: UserEntry): boolean {
  return Boolean(user["client-certificate"] || user["client-certificate-data"]);
}

/** The file wins; `token` stands in while that is missing or empty. */
function ownToken({ token, tokenFile }: UserEntry): string | undefined {
  try {
    return (tokenFile && readFileSync(tokenFile, "utf8").trim()) || token?.trim();
  } catch (error) {
    if (token) return token.trim();
    throw error;
  }
}

function impersonationHeaders(user: UserEntry): Login["headers"] {
  if (!user.as) return {};
  const extras = Object.entries(user["as-user-extra"] ?? {});
  // Go sends a name as UTF-8, and Node takes each character of a header for one byte.
  const asBytes = (text: string): string => Buffer.from(String(text)).toString("latin1");
  return {
    "Impersonate-User": asBytes(user.as),
    ...(user["as-uid"] && { "Impersonate-Uid": user["as-uid"] }),
    ...(user["as-groups"]?.length && { "Impersonate-Group": user["as-groups"].map(asBytes) }),
    ...Object.fromEntries(
      extras.map(([key, values]) => [`Impersonate-Extra-${encodeURIComponent(key)}`, values.map(asBytes)]),
    ),
  };
}
