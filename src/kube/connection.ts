import type { TLSSocket } from "node:tls";
import { isDeepStrictEqual } from "node:util";
import { type Login, loadIdentity, unusableCredentials } from "./credentials.js";
import type { Surroundings } from "./exec-plugin.js";
import { type ConnectionFlags, selectCluster } from "./kubeconfig.js";
import { Transport } from "./transport.js";

export const DEFAULT_TIMEOUT_MS = 10_000;

/** What a request to the API server needs. */
export interface Credentials {
  /** Holds the TLS settings and the proxy. It stays the same object until a certificate changes. */
  agent: Transport;
  /** Authorization and impersonation. */
  headers: Login["headers"];
  /** A new, verified connection to an HTTPS server, for a caller that speaks HTTP/2 over it. */
  dial(protocols: string[]): Promise<TLSSocket>;
}

export interface Connection {
  /** May end in a path, as with Rancher; `url` allows for that. */
  server: URL;
  /** From -n, else the context, else `default`. */
  namespace: string;
  /** 0 waits for ever. */
  timeoutMs: number;
  /** The address of an API path such as `/api/v1/pods?watch=true`. */
  url(path: string): URL;
  /** Renewed when they expire. */
  credentials(): Promise<Credentials>;
  /** Renews them once for all who were refused. True if they are now different, so that another try may succeed. */
  renewAfter401(refused: Credentials): Promise<boolean>;
  /** Closes every socket. */
  close(): void;
}

/** Selects a cluster as kubectl would. Nothing is dialled, and no plugin runs, before the first request. */
export function openConnection(
  flags: ConnectionFlags,
  { env = process.env, ...hooks }: Partial<Surroundings> = {},
): Connection {
  const selection = selectCluster(flags, env);
  const { server, proxy, namespace } = selection;
  const timeoutMs = flags.requestTimeoutMs ?? DEFAULT_TIMEOUT_MS;
  const transports: Transport[] = [];
  let current: Promise<Credentials> | undefined;
  let latest: Credentials | undefined;
  let expiresAt = 0;

  function transportFor({ tls }: Login): Transport {
    if (latest && isDeepStrictEqual(latest.agent.settings, tls)) return latest.agent;
    const transport = new Transport({ server, proxy, timeoutMs }, tls, env);
    transports.push(transport);
    return transport;
  }

  async function renew(): Promise<Credentials> {
    try {
      const identity = await loadIdentity(selection, { env, ...hooks });
      const agent = transportFor(identity);
      expiresAt = identity.expiresAt;
      latest = { agent, headers: identity.headers, dial: (protocols) => agent.dial(protocols) as Promise<TLSSocket> };
      return latest;
    } catch (error) {
      current = undefined;
      throw unusableCredentials(error);
    }
  }

  function credentials(): Promise<Credentials> {
    if (current && Date.now() < expiresAt) return current;
    expiresAt = Number.POSITIVE_INFINITY;
    current = renew();
    return current;
  }

  return {
    server,
    namespace,
    timeoutMs,
    url: (path) => new URL(`${server.origin}${server.pathname.replace(/\/$/, "")}${path}`),
    credentials,
    async renewAfter401(refused): Promise<boolean> {
      const asked = current;
      if ((await asked) === refused && asked === current) current = undefined;
      const { agent, headers } = await credentials();
      return agent !== refused.agent || !isDeepStrictEqual(headers, refused.headers);
    },
    close(): void {
      for (const transport of transports) transport.destroy();
    },
  };
}
