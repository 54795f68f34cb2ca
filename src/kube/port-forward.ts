import type { IncomingMessage } from "node:http";
import { Duplex } from "node:stream";
import type { V1Pod } from "@kubernetes/client-node";
import WebSocket from "ws";
import { type Api, USER_AGENT } from "./api.js";
import { ApiError } from "./api-error.js";
import { apiPath } from "./paths.js";

const PROTOCOL = "v4.channel.k8s.io";
const INPUT = 0;
/** A load balancer closes a connection that is idle for a minute. */
const PING_MS = 20_000;

/** Each message starts with the number of its channel. Whatever is not output is an error. */
interface Channels {
  output: number;
  /** How many bytes at the start of each channel are not data. */
  prefixBytes: number;
}

/** A stream to a pod, through the API server. client-node's own never end their output, and drop errors. */
export class Tunnel extends Duplex {
  /** Why it broke. A TLS layer on top would report only that it was closed. */
  failure: Error | undefined;
  private readonly unskipped: number[] = [];

  /** One TCP connection to a port. Each channel starts with the port's number. */
  static async open(api: Api, pod: V1Pod, port: number): Promise<Tunnel> {
    return new Tunnel(await dial(api, pod, "portforward", { ports: String(port) }), { output: 0, prefixBytes: 2 });
  }

  /** The standard input and output of a container. */
  static async attach(api: Api, pod: V1Pod, container: string): Promise<Tunnel> {
    const socket = await dial(api, pod, "attach", { container, stdin: "true", stdout: "true" });
    const pings = setInterval(() => socket.readyState === WebSocket.OPEN && socket.ping(), PING_MS).unref();
    socket.on("close", () => clearInterval(pings));
    return new Tunnel(socket, { output: 1, prefixBytes: 0 });
  }

  private constructor(
    private readonly socket: WebSocket,
    private readonly channels: Channels,
  ) {
    super();
    this.on("error", () => {});
    socket.on("message", (message: Buffer) => this.receive(message));
    socket.on("unexpected-response", (_request, response) => this.refused(response));
    socket.on("error", (error) => this.fail(error));
    socket.on("close", () => this.push(null));
  }

  override _read(): void {}

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error | null) => void): void {
    // A send fails only on a closed socket, which the reading side reports with its cause.
    const send = (): void => this.socket.send(Buffer.concat([Buffer.of(INPUT), chunk]), () => done());
    if (this.socket.readyState === WebSocket.CONNECTING) this.socket.once("open", send);
    else send();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.socket.terminate();
    done(error);
  }

  private receive(message: Buffer): void {
    const [channel = 0] = message;
    const unskipped = this.unskipped[channel] ?? this.channels.prefixBytes;
    const skip = Math.min(unskipped, Math.max(0, message.length - 1));
    this.unskipped[channel] = unskipped - skip;
    const payload = message.subarray(1 + skip);
    if (payload.length === 0) return;
    if (channel === this.channels.output) this.push(payload);
    else this.finishWith(payload.toString());
  }

  /** The kubelet also complains when the pod hangs up after a whole answer, so what has arrived is still read. */
  private finishWith(complaint: string): void {
    this.failure ??= new Error(
      /connection refused/i.test(complaint) ? "nothing listens there" : complaint.slice(0, 300),
    );
    this.socket.terminate();
  }

  private refused(response: IncomingMessage): void {
    const chunks: Buffer[] = [];
    const fail = (): void => this.fail(new ApiError({ status: response.statusCode ?? 0, body: Buffer.concat(chunks) }));
    response.on("data", (chunk: Buffer) => chunks.push(chunk));
    response.on("end", fail).on("error", fail);
  }

  private fail(error: Error): void {
    if (this.destroyed) return;
    this.failure ??= error;
    this.destroy(error);
  }
}

async function dial(api: Api, pod: V1Pod, subresource: string, query: Record<string, string>): Promise<WebSocket> {
  const { namespace = "", name = "" } = pod.metadata ?? {};
  const url = api.connection.url(apiPath`/api/v1/namespaces/${namespace}/pods/${name}/${subresource}`);
  for (const [key, value] of Object.entries(query)) url.searchParams.set(key, value);
  const { agent, headers } = await api.connection.credentials();
  // ws types header values as strings, but hands them to Node, which takes lists too.
  const allHeaders = { ...(headers as Record<string, string>), "User-Agent": USER_AGENT };
  return new WebSocket(url.href.replace(/^http/, "ws"), PROTOCOL, {
    agent,
    headers: allHeaders,
    perMessageDeflate: false,
  });
}
