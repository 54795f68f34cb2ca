import { describeFrame, shortName } from "./dumps/goroutine.js";
import { DumpReader } from "./dumps/reader.js";
import type { EmitFact, Line, LineReader } from "./line.js";
import { LogReader } from "./logs/reader.js";
import type { Readings } from "./logs/repeats.js";
import { readSnapshot } from "./snapshots/index.js";
import { looksLikeTraffic, TrafficReader } from "./traffic/index.js";

/** Tells the kinds of evidence apart line by line, so that one paste may mix them. */
export class ContentReader implements LineReader {
  private readonly log: LogReader;
  private readonly dump: DumpReader;
  private traffic: TrafficReader | undefined;
  /** That of the line being read. */
  private order: number | undefined;

  constructor(
    private readonly emit: EmitFact,
    readings?: Readings,
  ) {
    this.log = new LogReader(emit, readings);
    this.dump = new DumpReader(
      (summary, { number, order, text }) =>
        emit({ statement: { type: "dump", summary }, kind: "dump", line: number, order, text, ...this.log.latest }),
      (frame) => {
        const [statement, text] = [
          { type: "stack", function: shortName(frame), location: frame.location } as const,
          describeFrame(frame),
        ];
        emit({ statement, kind: "dump", line: frame.line, order: this.order, text, ...this.log.latest });
      },
    );
  }

  read(line: Line): void {
    this.order = line.order;
    if (readSnapshot(line, this.emit)) return;
    if (this.dump.take(line)) {
      this.log.flush();
      for (const statement of this.log.firstHits(line.text)) {
        this.emit({ statement, line: line.number, order: line.order, text: "", ...this.log.latest });
      }
    } else if (looksLikeTraffic(line.text)) {
      this.traffic ??= new TrafficReader((fact, origin) => this.emit({ ...fact, kind: "traffic" }, origin));
      this.traffic.read(line);
    } else {
      this.log.read(line);
    }
  }

  flush(): void {
    this.log.flush();
    this.traffic?.flush();
  }

  end(): void {
    this.log.flush();
    this.dump.close();
    this.traffic?.end();
  }
}
