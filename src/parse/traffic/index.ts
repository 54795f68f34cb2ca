import { BoundedMap } from "../../util/bounded-map.js";
import type { EmitFact, Line, LineReader } from "../line.js";
import { ClientDirectory } from "./clients.js";
import { readTraffic } from "./formats/index.js";
import type { Caller, Request } from "./request.js";
import { Sequencer } from "./sequencer.js";
import { ClientTracker, matters } from "./tracker/client.js";

export { looksLikeTraffic, TRAFFIC_KEYWORDS } from "./formats/index.js";

const MOST_CLIENTS = 8192;

/** Turns audit events and the lines that `run` records into facts. */
export class TrafficReader implements LineReader {
  private readonly directory = new ClientDirectory();
  private readonly sequencer = new Sequencer((request) => this.track(request));
  private readonly audited = new BoundedMap<string, ClientTracker>(MOST_CLIENTS);
  private readonly recorded: ClientTracker;

  constructor(private readonly emit: EmitFact) {
    this.recorded = new ClientTracker((fact) => emit(fact));
  }

  read(line: Line): void {
    for (const traffic of readTraffic(line.text, line.number)) {
      if (traffic.type !== "request" || !traffic.caller) this.recorded.see(traffic);
      else if (matters(traffic)) {
        this.directory.learn(traffic, traffic.caller);
        this.sequencer.add(traffic);
      }
    }
  }

  flush(): void {
    this.sequencer.drain();
  }

  end(): void {
    this.flush();
    for (const tracker of this.audited.values()) tracker.endOfLog();
  }

  private track(request: Request): void {
    const { caller, impersonator } = request;
    if (!caller) return;
    this.trackerOf(caller).see(request);
    if (!impersonator) return;
    this.trackerOf({ ...caller, user: impersonator.user }).seeRights({ ...request, as: impersonator.as });
  }

  private trackerOf(caller: Caller): ClientTracker {
    const client = this.directory.identify(caller);
    const make = (): ClientTracker => new ClientTracker((fact) => this.emit(fact, { client }));
    return this.audited.touch(`${client.user}\n${client.agent}`, make);
  }
}
