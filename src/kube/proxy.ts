import http from "node:http";
import { BlockList, isIP, type Socket } from "node:net";
import { unescape as percentDecoded } from "node:querystring";
import { SocksClient } from "socks";
import { UserError } from "../util/errors.js";
import { basicAuthorization, hostOf, portOf } from "./address.js";

/** `configured` is the kubeconfig's or the flag's, which applies to every host. */
export function proxyFor(url: URL, configured: string | undefined, env: NodeJS.ProcessEnv): URL | undefined {
  const address = configured || proxyFromEnvironment(url, env);
  if (!address) return undefined;
  if (/^(?:https?|socks5h?):\/\/./i.test(address) && URL.canParse(address)) return new URL(address);
  // The address may hold a password, so it is not quoted.
  throw new UserError(`${configured ? "proxy-url" : "the environment's proxy"} is not an http, https or socks5 URL`);
}

/**
 * The proxy that kubectl would take from the environment. Go's rules differ from those of the npm libraries: loopback
 * is never proxied, NO_PROXY takes CIDR ranges, and a domain there covers its subdomains.
 */
function proxyFromEnvironment(url: URL, env: NodeJS.ProcessEnv): string | undefined {
  const secure = url.protocol === "https:";
  const proxy = secure ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  if (!proxy) return undefined;
  const host = hostOf(url);
  const port = String(portOf(url));
  const exceptions = ["localhost", "127.0.0.0/8", "::1", ...(env.NO_PROXY || env.no_proxy || "").split(",")];
  if (exceptions.some((exception) => covers(exception.trim().toLowerCase(), host, port))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

function covers(exception: string, host: string, port: string): boolean {
  if (exception === "*") return true;
  const [network = "", bits] = exception.split("/");
  if (isIP(network)) return inNetwork(host, network, bits);
  const [, name = exception, onlyPort = port] = /^\[?(.+?)\]?:(\d+)$/.exec(exception) ?? [];
  if (name === "" || onlyPort !== port) return false;
  const domain = name.replace(/^\*\./, ".");
  return domain.startsWith(".") ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inNetwork(host: string, network: string, bits: string | undefined): boolean {
  if (isIP(host) !== isIP(network)) return false;
  const [family, allBits] = isIP(host) === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  if (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= allBits)) return false;
  const range = new BlockList();
  range.addSubnet(network, Number(bits ?? allBits), family);
  return range.check(host, family);
}

export function isSocks(proxy: URL): boolean {
  return proxy.protocol.startsWith("socks");
}

export function proxyHeaders(proxy: URL): Record<string, string> {
  const authorization = basicAuthorization(proxy);
  return authorization ? { "Proxy-Authorization": authorization } : {};
}

/** Has the proxy at the other end of `socket` connect it to the server. The proxy resolves the server's name. */
export async function tunnelThrough(proxy: URL, socket: Socket, server: URL): Promise<void> {
  if (!isSocks(proxy)) return await httpConnect(proxy, socket, server);
  const login = { userId: percentDecoded(proxy.username), password: percentDecoded(proxy.password) };
  await SocksClient.createConnection({
    command: "connect",
    existing_socket: socket,
    proxy: { type: 5, host: hostOf(proxy), port: portOf(proxy), ...login },
    destination: { host: hostOf(server), port: portOf(server) },
  });
}

function httpConnect(proxy: URL, socket: Socket, server: URL): Promise<void> {
  // A URL's `hostname` keeps the brackets of an IPv6 address, which CONNECT needs.
  const path = `${server.hostname}:${portOf(server)}`;
  const headers = { Host: path, Connection: "keep-alive", ...proxyHeaders(proxy) };
  return new Promise((resolve, reject) => {
    const request = http.request({ method: "CONNECT", path, headers, createConnection: () => socket });
    request.on("connect", ({ statusCode = 0 }) => {
      if (statusCode === 200) resolve();
      else reject(new Error(`it answered ${statusCode} ${http.STATUS_CODES[statusCode] ?? ""}`));
    });
    request.on("error", reject).end();
  });
}
