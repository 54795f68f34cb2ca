import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A TCP relay on loopback that can stop answering, as a hung API server does, without disturbing the shared one. */
export class Relay {
  private readonly sockets = new Set<Socket>();
  private readonly listener = createServer((client) => this.accept(client));
  private frozen = false;
  private budget = Number.POSITIVE_INFINITY;

  private constructor(private readonly target: URL) {}

  static async start(target: string): Promise<Relay> {
    const relay = new Relay(new URL(target));
    await once(relay.listener.listen(0, "127.0.0.1"), "listening");
    return relay;
  }

  get server(): string {
    return `https://127.0.0.1:${(this.listener.address() as AddressInfo).port}`;
  }

  /** From now on connections are accepted and kept open, but nothing passes. */
  freeze(): void {
    this.frozen = true;
  }

  /** Freezes once the server has sent this many more bytes. */
  freezeAfter(bytes: number): void {
    this.budget = bytes;
  }

  /** Cuts every open connection, and goes on accepting new ones. */
  dropConnections(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  async close(): Promise<void> {
    this.dropConnections();
    await once(this.listener.close(), "close");
  }

  private accept(client: Socket): void {
    const upstream = connect(Number(this.target.port), this.target.hostname);
    this.forward(client, upstream);
    this.forward(upstream, client);
    upstream.on("data", (chunk) => {
      this.budget -= chunk.length;
      if (this.budget <= 0) this.freeze();
    });
  }

  private forward(from: Socket, to: Socket): void {
    this.sockets.add(from);
    from.on("data", (chunk) => this.frozen || to.write(chunk));
    from.on("error", () => from.destroy());
    from.on("close", () => {
      this.sockets.delete(from);
      if (!this.frozen) to.end();
    });
  }
}
