import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type http from "node:http";
import http2 from "node:http2";
import type { AddressInfo, Socket } from "node:net";
import type { Duplex } from "node:stream";
import { generate } from "selfsigned";
import type { Connection } from "../../../kube/connection.js";
import { readApiCall } from "../../../kube/paths.js";
import type { ApiCall } from "../../../model/traffic.js";
import type { Hold } from "../delays.js";
import type { Exchange, Recording } from "../recording.js";
import { forward, type Incoming, refuse } from "./forward.js";
import { endToEnd, traitsOf } from "./headers.js";
import type { Link } from "./link.js";
import { StatusError } from "./reply.js";
import { SESSION_OPTIONS } from "./sessions.js";
import { refuseUpgrade, tunnel } from "./upgrade.js";
import { Upstream } from "./upstream.js";

const LOOPBACK = "127.0.0.1";
const WRONG_TOKEN = new StatusError({
  code: 401,
  message: "the recording proxy takes only the token in the kubeconfig that it made",
});
const CLOCK_SLACK_MS = 3_600_000;

export interface RecordingProxy extends Disposable {
  url: string;
  /** In PEM; it is its own authority. */
  certificate: string;
  token: string;
  /** Requests that came without the token, and were not passed on. */
  readonly turnedAway: number;
}

/** Serves the user's cluster on a loopback port, to whoever holds a token made for this run. */
export async function startProxy(
  connection: Connection,
  link: Link,
  recording: Recording,
  holdFor: (call: ApiCall) => Hold | undefined = () => undefined,
): Promise<RecordingProxy> {
  const upstream = new Upstream(connection, link);
  await upstream.warmUp();
  const { cert, private: key } = await makeCertificate();
  const token = randomBytes(32).toString("base64url");
  const sockets = new Set<Socket>();
  let turnedAway = 0;

  const admits = ({ headers, url }: Incoming): boolean => {
    const admitted = isSame(headers.authorization ?? "", `Bearer ${token}`) && url?.startsWith("/") === true;
    if (!admitted) turnedAway++;
    return admitted;
  };
  const begin = ({ method = "GET", url = "/", rawHeaders }: Incoming): Exchange =>
    recording.begin(method, url, traitsOf(endToEnd(rawHeaders)));

  const server = http2.createSecureServer({ ...SESSION_OPTIONS, cert, key, allowHTTP1: true }, (request, response) => {
    if (!admits(request)) return refuse(response, WRONG_TOKEN);
    void forward(request, response, upstream, begin(request), holdFor(readApiCall(request.method, request.url)));
  });
  server.on("upgrade", (request: http.IncomingMessage, socket: Duplex, early: Buffer) => {
    socket.on("error", () => socket.destroy());
    if (admits(request)) void tunnel({ request, socket, early }, upstream, begin(request));
    else refuseUpgrade(socket, WRONG_TOKEN);
  });
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.setNoDelay(true).once("close", () => sockets.delete(socket)));
  });
  await once(server.listen(0, LOOPBACK), "listening");

  return {
    url: `https://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    certificate: cert,
    token,
    get turnedAway(): number {
      return turnedAway;
    },
    [Symbol.dispose](): void {
      server.close();
      for (const socket of sockets) socket.destroy();
      upstream.close();
    },
  };
}

/** Not marked as an authority: rustls refuses such a certificate from a server. Its key never leaves memory. */
function makeCertificate(): Promise<{ cert: string; private: string }> {
  return generate([{ name: "commonName", value: "informer-doctor" }], {
    keyType: "ec",
    algorithm: "sha256",
    notBeforeDate: new Date(Date.now() - CLOCK_SLACK_MS),
    extensions: [
      { name: "basicConstraints", cA: false },
      { name: "extKeyUsage", serverAuth: true },
      { name: "subjectAltName", altNames: [{ type: 7, ip: LOOPBACK }] },
    ],
  });
}

function isSame(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}
