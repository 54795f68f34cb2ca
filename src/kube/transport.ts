import http from "node:http";
import net from "node:net";
import tls from "node:tls";
import { describeError } from "../util/errors.js";
import { hostOf, portOf } from "./address.js";
import { LONGEST_TIMER_MS, TimeoutError } from "./http.js";
import { isSocks, proxyHeaders, tunnelThrough } from "./proxy.js";
import { authorities, checkServerName } from "./trust.js";

/** Certificates and the key are in PEM. */
export interface TlsSettings {
  ca?: string;
  cert?: string;
  key?: string;
  insecure?: boolean;
  serverName?: string;
}

export interface Route {
  server: URL;
  proxy?: URL;
  /** For a whole dial, handshakes included; 0 waits for ever. */
  timeoutMs: number;
}

/** Node gives up each of a host's addresses but the last after 250 ms, which a distant cluster can take to answer. */
const ADDRESS_TIMEOUT_MS = 2000;

/**
 * Dials one server as Go's http.Transport does, and keeps the connections for further requests. client-node's agents
 * resolve names ahead of a SOCKS proxy, and check an HTTPS proxy against other authorities than the cluster's.
 */
export class Transport extends http.Agent {
  declare protocol: string;
  declare defaultPort: number;
  private readonly dialled = new Set<net.Socket>();
  private readonly secureContext: tls.SecureContext | undefined;

  constructor(
    private readonly route: Route,
    readonly settings: TlsSettings,
    env: NodeJS.ProcessEnv,
  ) {
    super({ keepAlive: true });
    this.protocol = route.server.protocol;
    this.defaultPort = this.protocol === "https:" ? 443 : 80;
    if (this.protocol !== "https:" && route.proxy?.protocol !== "https:") return;
    const { cert, key, insecure } = settings;
    const ca = insecure ? undefined : authorities(settings.ca, env);
    // Go takes any certificate in the pool as an anchor: an intermediate, or the server's own.
    this.secureContext = tls.createSecureContext({ ca, cert, key, allowPartialTrustChain: true });
  }

  /** A new connection, past any proxy and handshake. `protocols` are offered by ALPN. */
  dial(protocols?: string[]): Promise<net.Socket> {
    const { server, proxy, timeoutMs } = this.route;
    const first = proxy ?? server;
    const address = { host: hostOf(first), port: portOf(first), autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT_MS };
    const socket = this.own(net.connect({ ...address, noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 }));
    let timer: NodeJS.Timeout | undefined;
    return new Promise<net.Socket>((resolve, reject) => {
      if (timeoutMs > 0) timer = setTimeout(reject, Math.min(timeoutMs, LONGEST_TIMER_MS), new TimeoutError(timeoutMs));
      socket.once("close", () => clearTimeout(timer));
      this.reachServer(socket, protocols).then(resolve, reject);
    })
      .catch((error) => {
        socket.destroy();
        throw error;
      })
      .finally(() => clearTimeout(timer));
  }

  override createConnection(_options: unknown, done?: (error: Error | null, socket: net.Socket) => void): undefined {
    this.dial().then(
      (socket) => done?.(null, socket),
      (error) => done?.(error, undefined as never),
    );
  }

  /** Node calls this for each request, before its head is written. */
  addRequest(request: http.ClientRequest, ...more: unknown[]): void {
    const { server, proxy } = this.route;
    if (proxy && this.isForwardedBy(proxy)) {
      request.path = server.origin + request.path;
      for (const [name, value] of Object.entries(proxyHeaders(proxy))) request.setHeader(name, value);
    }
    Reflect.get(http.Agent.prototype, "addRequest").call(this, request, ...more);
  }

  override destroy(): void {
    super.destroy();
    for (const socket of this.dialled) socket.destroy();
  }

  /** An HTTP proxy is handed plain requests whole; many refuse a CONNECT for them. */
  private isForwardedBy(proxy: URL): boolean {
    return this.protocol === "http:" && !isSocks(proxy);
  }

  private async reachServer(socket: net.Socket, protocols?: string[]): Promise<net.Socket> {
    const { server, proxy } = this.route;
    const plain = await (proxy ? this.passProxy(socket, proxy) : whenReady(socket, "connect"));
    return this.protocol === "https:" ? await this.shakeHands(plain, server, protocols) : plain;
  }

  private async passProxy(socket: net.Socket, proxy: URL): Promise<net.Socket> {
    try {
      await whenReady(socket, "connect");
      const toProxy = proxy.protocol === "https:" ? await this.shakeHands(socket, proxy) : socket;
      if (!this.isForwardedBy(proxy)) await tunnelThrough(proxy, toProxy, this.route.server);
      return toProxy;
    } catch (error) {
      throw new Error(`the proxy at ${proxy.host} failed: ${describeError(error)}`);
    }
  }

  /** As in Go, a proxy is checked with the server's settings, even its name where one is set. */
  private shakeHands(socket: net.Socket, peer: URL, ALPNProtocols?: string[]): Promise<net.Socket> {
    const host = (this.settings.serverName || hostOf(peer)).replace(/\.$/, "");
    const secured = tls.connect({
      socket,
      host,
      servername: net.isIP(host) ? undefined : host,
      secureContext: this.secureContext,
      rejectUnauthorized: !this.settings.insecure,
      checkServerIdentity: (_name, certificate) => checkServerName(host, certificate),
      ALPNProtocols,
    });
    return whenReady(this.own(secured), "secureConnect");
  }

  /** An error that comes while a socket changes hands shows again when it is used. */
  private own(socket: net.Socket): net.Socket {
    this.dialled.add(socket);
    return socket.on("error", () => {}).once("close", () => this.dialled.delete(socket));
  }
}

function whenReady(socket: net.Socket, event: "connect" | "secureConnect"): Promise<net.Socket> {
  return new Promise((resolve, reject) => {
    socket.once(event, () => resolve(socket)).once("error", reject);
    socket.once("close", () => reject(new Error("the connection was closed")));
  });
}
