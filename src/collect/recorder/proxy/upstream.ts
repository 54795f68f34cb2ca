import http from "node:http";
import https from "node:https";
import type { Connection, Credentials } from "../../../kube/connection.js";
import { Signer } from "./impersonation.js";
import type { Link } from "./link.js";
import { type Outgoing, RefusedStream, replyOf, replyOfStream, sendBody, stored, type UpstreamReply } from "./reply.js";
import { Sessions } from "./sessions.js";

/** The way to the API server: HTTP/2 where it can be had, as a Go program would use by itself. */
export class Upstream {
  private readonly sessions = new Map<http.Agent, Sessions>();
  private readonly signer: Signer;

  constructor(
    private readonly connection: Connection,
    readonly link: Link,
  ) {
    this.signer = new Signer(connection);
  }

  /** Connects ahead of the first request. A failure will show again when that comes. */
  async warmUp(): Promise<void> {
    this.sessionsOf(await this.connection.credentials())
      ?.connect()
      .catch(() => {});
  }

  /** As in client-go, a 401 renews the credentials. One that then stays is passed on only if they work elsewhere. */
  async send(outgoing: Outgoing, mayRenew = true): Promise<UpstreamReply> {
    const credentials = await this.connection.credentials();
    const reply = await this.sendAs(credentials, outgoing);
    if (reply.status !== 401) {
      this.link.worked();
      return reply;
    }
    const refusal = await stored(reply);
    if (mayRenew && (await this.connection.renewAfter401(credentials))) {
      // The body has gone out, so only the program can send it again.
      if (outgoing.body) throw new RefusedStream("the credentials had expired");
      return this.send(outgoing, false);
    }
    await this.link.check();
    if (this.link.isDown) throw this.link.failure;
    return refusal;
  }

  /** For upgrades, which HTTP/2 lacks. */
  async openUpgrade(outgoing: Outgoing): Promise<http.ClientRequest> {
    const credentials = await this.connection.credentials();
    return this.openHttp1(credentials, { ...outgoing, headers: await this.signer.sign(outgoing.headers, credentials) });
  }

  close(): void {
    for (const sessions of this.sessions.values()) sessions.close();
    this.connection.close();
  }

  private async sendAs(credentials: Credentials, outgoing: Outgoing): Promise<UpstreamReply> {
    const { method, uri, body } = outgoing;
    const headers = await this.signer.sign(outgoing.headers, credentials);
    const head = { ...headers, ":method": method, ":path": this.pathOf(uri) };
    const stream = await this.sessionsOf(credentials)?.request(head, body === undefined);
    if (stream) return replyOfStream(stream, outgoing);
    const chunked = body && !("content-length" in headers) ? { "transfer-encoding": "chunked" } : undefined;
    const request = this.openHttp1(credentials, { ...outgoing, headers: { ...headers, ...chunked } });
    if (body) sendBody(body, request);
    else request.end();
    return new Promise((resolve, reject) => request.on("error", reject).on("response", (got) => resolve(replyOf(got))));
  }

  private openHttp1({ agent }: Credentials, { method, uri, signal, headers }: Outgoing): http.ClientRequest {
    const { server } = this.connection;
    const options = { method, agent, signal, headers, path: this.pathOf(uri) };
    return (server.protocol === "https:" ? https : http).request(server, options);
  }

  /** Joined as text: a URL would tidy dots and escapes that the server should see as they were sent. */
  private pathOf(uri: string): string {
    return this.connection.server.pathname.replace(/\/$/, "") + uri;
  }

  private sessionsOf({ agent, dial }: Credentials): Sessions | undefined {
    if (this.connection.server.protocol !== "https:") return undefined;
    const sessions = this.sessions.get(agent) ?? new Sessions(this.connection, dial);
    this.sessions.set(agent, sessions);
    return sessions;
  }
}
