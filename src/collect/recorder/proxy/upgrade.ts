import http from "node:http";
import { type Duplex, pipeline } from "node:stream";
import type { Exchange } from "../recording.js";
import { answerToFailure, headOf } from "./forward.js";
import { endToEnd, type Headers } from "./headers.js";
import { replyOf, type StatusError } from "./reply.js";
import type { Upstream } from "./upstream.js";

/** Its first byte. The API server's has two bytes of payload, and comes last in what it sends. */
const CLOSE_FRAME = 0x88;

export interface Upgrade {
  request: http.IncomingMessage;
  socket: Duplex;
  /** What the program sent after its headers. */
  early: Buffer;
}

/** Passes on a WebSocket or SPDY connection, as exec, attach and port-forward use. */
export async function tunnel(
  { request, socket, early }: Upgrade,
  upstream: Upstream,
  exchange: Exchange,
): Promise<void> {
  const hangUp = new AbortController();
  socket.on("close", () => {
    exchange.finish({ abandoned: true });
    hangUp.abort();
  });
  const fail = (error: unknown): void =>
    void answerToFailure(error, upstream, exchange).then((answer) => refuseUpgrade(socket, answer));
  const headers = { ...endToEnd(request.rawHeaders), connection: "Upgrade", upgrade: request.headers.upgrade ?? "" };
  const outgoing = { method: request.method ?? "GET", uri: request.url ?? "/", headers, signal: hangUp.signal };
  const onward = await upstream.openUpgrade(outgoing).catch(fail);
  if (!onward) return;

  onward.on("error", fail);
  onward.on("upgrade", (response, peer, peerEarly) => {
    const reply = replyOf(response);
    exchange.respond(headOf(reply));
    recordWhoCloses(socket, peer, exchange);
    socket.write(head(101, { ...reply.headers, connection: "Upgrade", upgrade: response.headers.upgrade ?? "" }));
    socket.write(peerEarly);
    peer.write(early);
    pour(socket, peer);
    pour(peer, socket);
  });
  onward.on("response", (response) => {
    const reply = replyOf(response);
    exchange.respond(headOf(reply));
    socket.write(head(reply.status, { ...reply.headers, connection: "close" }));
    response.on("data", exchange.data).on("end", () => exchange.finish());
    pipeline(response, socket, () => {});
  });
  onward.end();
}

/** A WebSocket's close frame is answered with another, so the first one tells. Without any, the first to hang up does. */
function recordWhoCloses(program: Duplex, server: Duplex, exchange: Exchange): void {
  const closed = (byProgram: boolean) => (): void => exchange.finish({ abandoned: byProgram });
  program.on("end", closed(true)).on("data", (chunk: Buffer) => chunk[0] === CLOSE_FRAME && closed(true)());
  server.on("data", (chunk: Buffer) => chunk.at(-4) === CLOSE_FRAME && chunk.at(-3) === 2 && closed(false)());
  server.on("end", closed(false)).on("close", closed(false));
}

function pour(from: Duplex, to: Duplex): void {
  from.on("error", () => to.destroy()).on("close", () => to.end());
  from.pipe(to);
}

export function refuseUpgrade(socket: Duplex, { status, body }: StatusError): void {
  socket.end(head(status.code, { "content-type": "application/json", connection: "close" }) + body);
}

function head(status: number, headers: Headers): string {
  const lines = Object.entries(headers).flatMap(([name, values]) =>
    [values].flat().map((value) => `${name}: ${value}`),
  );
  return [`HTTP/1.1 ${status} ${http.STATUS_CODES[status] ?? ""}`, ...lines, "", ""].join("\r\n");
}
