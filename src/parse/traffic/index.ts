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
  private hasUnread = false;

  constructor(private readonly emit: EmitFact) {
    this.recorded = new ClientTracker((fact) => emit(fact));
  }

  read(line: Line): void {
    const { found, isWhole } = readTraffic(line.text, line.number);
    if (!isWhole) this.noteUnread(line);
    for (const traffic of found) {
      if (traffic.type !== "request" || !traffic.caller) this.recorded.see(traffic);
      else if (matters(traffic)) {
        traffic.caller = this.directory.learn(traffic, traffic.caller);
        traffic.agent = traffic.caller.agent;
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

  /** The event may be the one refusal, or the end of a watch. */
  private noteUnread({ number: line }: Line): void {
    if (this.hasUnread) return;
    this.hasUnread = true;
    const observation = {
      type: "gap",
      what: `some of the API traffic, first on line ${line}`,
      why: "an event is cut, wrapped, or lacks its verb, URI, stage or time",
      remedy: "Give the file as it was written or exported, with whole events.",
    } as const;
    this.emit({ statement: { type: "observation", observation }, line, text: "" });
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
