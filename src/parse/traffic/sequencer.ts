import type { RequestStage } from "../../model/traffic.js";
import type { Request } from "./request.js";

const STAGE_ORDER: Readonly<Record<RequestStage, number>> = { received: 0, started: 1, listed: 2, complete: 3 };

/**
 * Puts audit events in the order in which things happened. A server writes them a little out of order, several
 * servers write side by side, and the clouds export the newest first.
 */
export class Sequencer {
  private readonly held: Request[] = [];
  /** By id, an event of each request whose arrival is held. Most policies leave out the first stage, but each says when it was. */
  private readonly arrivals = new Map<string, Request>();

  constructor(
    private readonly release: (request: Request) => void,
    private readonly capacity = 60_000,
  ) {}

  add(request: Request): void {
    const first = this.arrivals.get(request.id);
    if (!first) this.arrivals.set(request.id, request);
    if (request.stage !== "received") {
      // The server logs the first stage before it takes up impersonation.
      if (first) first.caller = request.caller;
      this.held.push(request);
    }
    if (this.size >= this.capacity) this.releaseOldest(Math.ceil(this.capacity / 2));
  }

  drain(): void {
    this.releaseOldest(this.size);
  }

  private get size(): number {
    return this.held.length + this.arrivals.size;
  }

  /** Merges the two in order of time. An arrival gets an event of its own only now, which halves what is held. */
  private releaseOldest(count: number): void {
    const arrivals = [...this.arrivals.values()].sort((a, b) => a.receivedAt - b.receivedAt);
    this.held.sort((a, b) => a.time - b.time || STAGE_ORDER[a.stage] - STAGE_ORDER[b.stage]);
    let released = 0;
    for (let arrived = 0; arrived + released < count; ) {
      const [arrival, later] = [arrivals[arrived], this.held[released]];
      if (arrival && !(later && later.time < arrival.receivedAt)) {
        arrived++;
        this.arrivals.delete(arrival.id);
        this.release({ ...arrival, stage: "received", time: arrival.receivedAt, status: undefined });
      } else {
        released++;
        if (later) this.release(later);
      }
    }
    this.held.splice(0, released);
  }
}
