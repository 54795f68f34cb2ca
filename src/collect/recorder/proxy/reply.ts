import type http from "node:http";
import http2 from "node:http2";
import { Readable, type Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { endToEnd, type Headers } from "./headers.js";

export interface Outgoing {
  method: string;
  uri: string;
  headers: Headers;
  body?: Readable;
  /** Aborts when the program hangs up. */
  signal: AbortSignal;
}

export interface UpstreamReply {
  status: number;
  headers: Headers;
  body: Readable;
  /** Once the body has closed: whether the server ended it, or it was cut off. */
  isWhole(): boolean;
}

/** The server turned the request away unread, as it does when it closes a connection; it is safe to send again. */
export class RefusedStream extends Error {}

/** An answer that the proxy gives in the server's place. */
export class StatusError extends Error {
  constructor(readonly status: { code: number; message: string; reason?: string; details?: object }) {
    super(status.message);
  }

  get body(): string {
    return JSON.stringify({ kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure", ...this.status });
  }
}

/** A server may answer before it has read the whole body. The rest is then dropped, so that the program can go on. */
export function sendBody(body: Readable, to: Writable): void {
  // Node ends an aborted stream itself. One more write would be an error, and the answer would never end.
  to.once("aborted", () => body.unpipe(to)).once("unpipe", () => body.resume());
  body.pipe(to);
}

/** Reads a short answer to its end, so that it can be passed on later. */
export async function stored(reply: UpstreamReply): Promise<UpstreamReply> {
  const body = await buffer(reply.body);
  const isWhole = reply.isWhole();
  return { ...reply, body: Readable.from([body]), isWhole: () => isWhole };
}

export function replyOf(response: http.IncomingMessage): UpstreamReply {
  const { statusCode = 502, rawHeaders } = response;
  return { status: statusCode, headers: endToEnd(rawHeaders), body: response, isWhole: () => response.complete };
}

export function replyOfStream(stream: http2.ClientHttp2Stream, { body, signal }: Outgoing): Promise<UpstreamReply> {
  const cancel = (): void => stream.close(http2.constants.NGHTTP2_CANCEL);
  return new Promise((resolve, reject) => {
    const fail = (error?: Error): void => {
      const refused = stream.rstCode === http2.constants.NGHTTP2_REFUSED_STREAM;
      reject(refused ? new RefusedStream("the stream was refused") : (error ?? new Error("the connection was closed")));
    };
    stream.on("error", fail).on("close", fail);
    stream.on("response", (head: http2.IncomingHttpHeaders, _flags: number, raw: string[]) => {
      resolve({
        status: Number(head[":status"]),
        headers: endToEnd(raw),
        body: stream,
        isWhole: () => !stream.rstCode,
      });
    });
    if (signal.aborted) cancel();
    else signal.addEventListener("abort", cancel);
    if (!body) return;
    sendBody(body, stream);
    // A write that the server no longer reads would keep the stream open for ever.
    stream.once("end", () => stream.writableFinished || stream.destroy());
  });
}
