import type http from "node:http";
import http2 from "node:http2";
import type { Writable } from "node:stream";
import type { ResponseHead } from "../bodies/index.js";
import type { Hold } from "../delays.js";
import { type Exchange, UNANSWERED } from "../recording.js";
import { endToEnd, type Headers } from "./headers.js";
import { RefusedStream, StatusError, stored, type UpstreamReply } from "./reply.js";
import type { Upstream } from "./upstream.js";

export type Incoming = http.IncomingMessage | http2.Http2ServerRequest;
export type Response = http.ServerResponse | http2.Http2ServerResponse;

/** The server is made to wait once the program is this far behind. */
const MOST_UNSENT_BYTES = 1024 * 1024;

/** Passes one request to the API server, and its answer back as it comes. Resolves once the answer has begun. */
export async function forward(
  from: Incoming,
  to: Response,
  upstream: Upstream,
  exchange: Exchange,
  hold?: Hold,
): Promise<void> {
  const hangUp = new AbortController();
  const out: Writable = "stream" in to ? to.stream : to;
  const abandon = (): void => {
    exchange.finish({ abandoned: true });
    hangUp.abort();
  };
  if (out.destroyed) return abandon();
  out.on("error", () => {}).on("close", abandon);
  try {
    await hold?.request?.();
    if (hangUp.signal.aborted) return;
    let reply = await upstream.send({
      method: from.method ?? "GET",
      uri: from.url ?? "/",
      headers: endToEnd(from.rawHeaders),
      body: hasBody(from) ? from : undefined,
      signal: hangUp.signal,
    });
    if (hold?.answer) {
      reply = await stored(reply);
      await hold.answer();
      if (hangUp.signal.aborted) return;
    }
    exchange.respond(headOf(reply));
    sendHead(to, reply.status, reply.headers);
    relay(reply, out, exchange);
  } catch (error) {
    if (hangUp.signal.aborted) return;
    if (error instanceof RefusedStream && "stream" in to) {
      exchange.finish(UNANSWERED);
      to.stream.close(http2.constants.NGHTTP2_REFUSED_STREAM);
    } else refuse(to, await answerToFailure(error, upstream, exchange));
  }
}

/** Records that a request was not passed on, and says what to tell the program. */
export async function answerToFailure(error: unknown, { link }: Upstream, exchange: Exchange): Promise<StatusError> {
  const isRefusal = error instanceof StatusError;
  exchange.finish(isRefusal ? { status: error.status.code, reason: error.message } : UNANSWERED);
  return isRefusal ? error : new StatusError({ code: 502, message: await link.explain(error) });
}

/** Answers with a Status, whose message a client prints. */
export function refuse(to: Response, { status, body }: StatusError): void {
  if (!to.headersSent) sendHead(to, status.code, { "content-type": "application/json" });
  to.end(body);
}

export function headOf({ status, headers }: UpstreamReply): ResponseHead {
  return {
    status,
    contentType: String(headers["content-type"] ?? ""),
    contentEncoding: String(headers["content-encoding"] ?? ""),
  };
}

function hasBody(from: Incoming): boolean {
  if ("stream" in from) return !from.stream.endAfterHeaders;
  return Number(from.headers["content-length"]) > 0 || from.headers["transfer-encoding"] !== undefined;
}

function sendHead(to: Response, status: number, headers: Headers): void {
  to.sendDate = false;
  if ("stream" in to) to.writeHead(status, headers);
  // A quiet watch has sent only its headers, and the program is waiting for them.
  else to.writeHead(status, headers).flushHeaders();
}

function relay({ body, isWhole }: UpstreamReply, out: Writable, exchange: Exchange): void {
  const cutOff = (): void => {
    exchange.finish(UNANSWERED);
    // Ending it cleanly would pass half a body off as whole.
    out.destroy(new Error("the API server's answer was cut off"));
  };
  let ended = false;
  out.on("drain", () => body.resume());
  body.on("data", (chunk: Buffer) => {
    if (!out.write(chunk) && out.writableLength > MOST_UNSENT_BYTES) body.pause();
    exchange.data(chunk);
  });
  body.on("end", () => {
    ended = isWhole();
    if (!ended) return;
    exchange.finish();
    out.end();
  });
  for (const event of ["error", "close"]) body.on(event, () => ended || cutOff());
}
