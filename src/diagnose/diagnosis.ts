import type { ByteSink, Check, EvidenceSink, Micros, Observation, Origin } from "../model/evidence.js";
import type { Fact } from "../model/facts.js";
import type { Report } from "../model/report.js";
import { ContentReader } from "../parse/content.js";
import { openFraming } from "../parse/input/index.js";
import { FIRST_HIT_KEYWORDS, KEYWORDS } from "../parse/keywords.js";
import type { EmitFact } from "../parse/line.js";
import { programOf } from "../parse/logs/programs/index.js";
import type { Readings } from "../parse/logs/repeats.js";
import { isProbeKill } from "../parse/pasted.js";
import {
  buildRuns,
  FoldedInput,
  freshnessOf,
  groupByProcess,
  isUndecided,
  nextLookForQueuesMs,
  type Observed,
  type Place,
  type ProcessEvidence,
  processIdOf,
  type Run,
  type StatementOf,
} from "../startup/index.js";
import { UserError } from "../util/errors.js";
import { distinct } from "../util/known.js";
import { someOf } from "../util/words.js";
import type { ProcessGap } from "./gaps.js";
import { openChecks } from "./judge.js";
import { buildReport } from "./report.js";

export interface ReportOptions {
  /** Codes that count for neither the findings nor the verdict. */
  ignore?: readonly string[];
  /** Keeps only the processes whose id or user is, or holds, this text. */
  client?: string;
  /** The account that the processes act as, where no audit log names it. */
  user?: string;
}

/** The pipeline from evidence to report. It can be judged at any moment, and fed more afterwards. */
export class Diagnosis implements EvidenceSink {
  private readonly inputs: FoldedInput[] = [];
  private readonly observed: Observed[] = [];
  private readonly gaps: ProcessGap[] = [];
  private readonly remarks: string[] = [];
  /** The time of each process's latest snapshot. */
  private readonly lastLooks = new Map<string | undefined, Micros>();
  /** Replicas log the same lines, so each is read once for all of them. */
  private readonly readings: Readings = new Map();
  private firstOrigin: Origin | undefined;

  open(origin: Origin): ByteSink {
    this.firstOrigin ??= origin;
    const takenAt = this.takeTimeOfPage(origin);
    return openFraming({
      origin,
      keywords: KEYWORDS,
      firstHitKeywords: FIRST_HIT_KEYWORDS,
      reader: (own) => new ContentReader(this.receiverFor(own, takenAt), this.readings),
      observe: (own, observation) => this.observe(own, observation),
    });
  }

  observe(origin: Origin, observation: Observation, place?: Place): void {
    if (observation.type === "remark") {
      this.remarks.push(observation.text);
    } else if (observation.type === "gap") {
      this.gaps.push({ ...observation, process: processIdOf(origin) });
    } else if (observation.type !== "pod-event" || isProbeKill(observation.message)) {
      const program = observation.type === "identity" ? programOf(observation) : undefined;
      this.observed.push({ origin, observation, place, program, afterLook: this.lastLooks.get(processIdOf(origin)) });
    }
  }

  report({ ignore = [], client, user }: ReportOptions = {}): Report {
    const processes = this.processes(client).map((it) => (user === undefined || it.client ? it : actingAs(user, it)));
    const isShown = (id: string | undefined): boolean =>
      client === undefined || id === undefined || processes.some((it) => it.id === id);
    const gaps = this.gaps.filter(({ process }) => isShown(process));
    return buildReport(processes, ignore, { gaps, remarks: distinct(this.remarks) });
  }

  /** Questions for the cluster. Its answers are observations, and may raise more. */
  pendingChecks(): { process: string; check: Check }[] {
    return this.processes().flatMap((evidence) =>
      openChecks(buildRuns(evidence).slice(-2)).map((check) => ({ process: evidence.id, check })),
    );
  }

  /** The addresses on which the process says that it listens. */
  endpoints(process: string): Omit<StatementOf<"server">, "type">[] {
    const servers = this.runsOf(process)
      .toReversed()
      .flatMap((run) => run.servers);
    return servers.map(({ statement: { purpose, address, secure } }) => ({ purpose, address, secure }));
  }

  /** What it did that it would also do on finding a cache empty, as keys to compare between runs. */
  cacheUses(process: string): string[] {
    return this.runsOf(process).flatMap(({ cacheUses }) => cacheUses.map(({ key }) => key));
  }

  /** Whether one more dump or page of metrics would tell the present from a transient state, or from the past. */
  wantsSecondSample(process: string): boolean {
    const run = this.runsOf(process).at(-1);
    return (
      run !== undefined &&
      (isUndecided(run) || run.signs.countedFailures.some(({ metric }) => metric.growth === undefined))
    );
  }

  /** How long to wait for a look at its memory that would tell a stale cache or a stuck worker from a busy one. */
  nextLookMs(process: string): number | undefined {
    const run = this.runsOf(process).at(-1);
    if (!run || run.process?.stopped) return undefined;
    const forCaches = run.informers
      .map((it) => freshnessOf(it, run))
      .map((it) => (it.state === "behind" ? it.waitMs : undefined));
    const waits = distinct([...forCaches, nextLookForQueuesMs(run)]);
    return waits.length > 0 ? Math.min(...waits) : undefined;
  }

  /** A `now` under the name of the input that follows it dates that page, and says nothing of any log's silence. */
  private takeTimeOfPage({ source, process }: Origin): Micros | undefined {
    const index = this.observed.findLastIndex(({ origin }) => origin.process === process);
    const { origin, observation } = this.observed[index] ?? {};
    if (observation?.type !== "now" || origin?.source !== source) return undefined;
    this.observed.splice(index, 1);
    return observation.time;
  }

  private runsOf(process: string): Run[] {
    const evidence = this.processes().find(({ id }) => id === process);
    return evidence ? buildRuns(evidence) : [];
  }

  private processes(client?: string): ProcessEvidence[] {
    const processes = groupByProcess(this.inputs, this.observed, client);
    if (processes.length > 0) return processes;
    if (client !== undefined) {
      const known = groupByProcess(this.inputs, this.observed, undefined).map(({ id }) => id);
      throw new UserError(
        `--client ${client} matches no caller or process. The input has: ${someOf(known, 5) || "none"}`,
      );
    }
    const origin = this.firstOrigin;
    return origin ? [{ id: processIdOf(origin) ?? origin.source, inputs: [], observed: [] }] : [];
  }

  /** One input can speak of several processes, as an audit log does. */
  private receiverFor(input: Origin, takenAt: Micros | undefined): EmitFact {
    const inputs = new Map<string | undefined, FoldedInput>();
    return (fact: Fact, more?: Partial<Origin>): void => {
      const origin = more ? { ...input, ...more } : input;
      const { statement, line, text, time } = fact;
      if (statement.type === "observation") {
        this.observe(origin, statement.observation, { source: origin.source, line, text, time });
        return;
      }
      const id = processIdOf(origin);
      if (statement.type === "snapshot") this.lastLooks.set(id, statement.time);
      let folded = inputs.get(id);
      if (!folded) {
        folded = new FoldedInput(origin);
        inputs.set(id, folded);
        this.inputs.push(folded);
      }
      folded.add(takenAt === undefined ? fact : { ...fact, takenAt });
    };
  }
}

function actingAs(user: string, evidence: ProcessEvidence): ProcessEvidence {
  const identity: Observed = { origin: { source: "--as" }, observation: { type: "identity", user } };
  return { ...evidence, observed: [...evidence.observed, identity] };
}
