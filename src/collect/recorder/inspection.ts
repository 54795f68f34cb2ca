import { findGoProcess } from "../../inspect/find.js";
import { Api } from "../../kube/api.js";
import type { Connection } from "../../kube/connection.js";
import type { Check, Observation } from "../../model/evidence.js";
import type { Report, RunReport } from "../../model/report.js";
import type { HeldList } from "../../model/trial.js";
import { UserError } from "../../util/errors.js";
import type { Advisor, Collection } from "../advisor.js";
import { Checker } from "../cluster/checks.js";
import { Notes } from "../cluster/notes.js";
import { QUESTIONS } from "../cluster/questions.js";
import { Sampler } from "../live/sampler.js";
import { gapOf } from "../process/gaps.js";
import { LocalMemory } from "../process/local-memory.js";
import { directEndpoint } from "../url/direct.js";
import type { Endpoint } from "../url/pages.js";
import type { Child } from "./child.js";
import { now } from "./clock.js";
import type { Delays } from "./delays.js";
import type { CommandEvidence } from "./evidence.js";
import { LookSchedule } from "./progress.js";

const PPROF_TIMEOUT_MS = 5000;

export interface InspectionOptions {
  /** Whether to read the memory of the command's Go controller. */
  inspect: boolean;
  /** The user has asked for something that only the memory can show. */
  needsMemory: boolean;
  pprof?: Endpoint;
  /** The user's own way to the cluster, for its checks. These do not pass the proxy, so they are not recorded. */
  cluster?: Connection;
}

export function pprofEndpoint(address: string, closed: AbortSignal): Endpoint {
  try {
    return { ...directEndpoint(address.replace(/^(?=\d+$)/, ":"), {}, PPROF_TIMEOUT_MS, closed), now };
  } catch {
    throw new UserError(`--pprof takes a port or an address such as localhost:6060, not "${address}"`);
  }
}

/** Feeds a command to the sampler while it is recorded, and puts the diagnosis's questions to the cluster. */
export class CommandInspection implements Disposable {
  readonly schedule = new LookSchedule();
  unawaited: HeldList[] = [];
  private readonly sampler: Sampler;
  private readonly memory: LocalMemory | undefined;
  private readonly api: Api | undefined;
  private readonly checker: Checker | undefined;
  private readonly notes: Notes | undefined;
  /** A command can end before the first search, and a Go program between two. */
  private found: "unsought" | "nothing" | "go" = "unsought";
  private busy: Promise<void> | undefined;

  constructor(
    private readonly collection: Collection,
    private readonly child: Child,
    private readonly evidence: CommandEvidence,
    private readonly delays: Delays,
    private readonly options: InspectionOptions,
  ) {
    const { inspect, pprof, cluster } = options;
    this.memory = inspect ? new LocalMemory(() => this.findController(), child.exited) : undefined;
    // Ctrl-C asks for the report, which the checks are part of.
    const api = cluster && new Api(cluster, new AbortController().signal);
    this.api = api;
    this.notes = api && new Notes(api, collection.sink, evidence.process);
    this.checker =
      api &&
      new Checker({
        ...collection,
        advisor: withChecks(collection.advisor, (check) => this.isWorthAsking(check)),
        api,
      });
    const pages = pprof ? (["goroutines"] as const) : [];
    this.sampler = new Sampler(collection, {
      pages,
      named: pages,
      endpoints: () => (pprof ? [pprof] : []),
      memory: this.memory,
      signal: child.exited,
      life: () => evidence.life,
      catchUp: () => evidence.flush(),
      ask: () => this.ask(),
    });
  }

  /** Begins a look if one is due, and does not wait for it. */
  tick(run: RunReport | undefined): void {
    this.schedule.note(run, this.memory?.find(), performance.now());
    if (this.busy || !this.schedule.isDue(performance.now())) return;
    this.busy = this.look().finally(() => {
      this.busy = undefined;
    });
  }

  /** For a verdict that is about to be given. */
  async settle(patience: Parameters<Sampler["settle"]>[0]): Promise<void> {
    await this.finish();
    await this.checker?.askAgain();
    await this.look();
    await this.sampler.settle(patience);
  }

  /** Waits for a look that is under way, which must not come after the report. */
  async finish(): Promise<void> {
    await this.busy;
  }

  async ask(): Promise<void> {
    const { notes } = this;
    if (notes) await this.checker?.answer(new Map([[notes.process, { notes }]]));
  }

  gaps(report: Report): Observation[] {
    // A port closes with its process, which says nothing against the samples that came before.
    const isMoot = this.child.exited.aborted && !this.sampler.isEmpty;
    const pages = isMoot ? [] : this.sampler.pageGaps("the command ended before it was asked");
    return [this.memoryGap(report) ?? [], pages].flat();
  }

  [Symbol.dispose](): void {
    this.memory?.[Symbol.dispose]();
    this.api?.close();
  }

  /** The wire has shown what the command may do. A question about one look needs a later look, and so a living command. */
  private isWorthAsking({ type }: Check): boolean {
    const isOver = this.evidence.hasEnded || this.child.exited.aborted;
    return type !== "access" && !(isOver && QUESTIONS[type].isOfOneLook);
  }

  private async look(): Promise<void> {
    await this.sampler.renew();
    if (this.child.exited.aborted) return;
    const { held } = this.delays;
    await this.sampler.search();
    this.sampler.deliver();
    if (held.length > 0) this.noteWaiters(held.filter(({ released }) => !released));
  }

  /** The last look while a list is held decides, since a program may come to its wait late. A standby waits for nothing. */
  private noteWaiters(held: HeldList[]): void {
    const { dump, lease } = this.collection.advisor.report().runs.at(-1) ?? {};
    if (!dump?.whole || dump.listing === 0 || lease?.state === "waiting") return;
    this.unawaited = [...this.unawaited.filter((list) => !held.includes(list)), ...(dump.waiting === 0 ? held : [])];
    this.evidence.observe({ type: "trial", unawaited: structuredClone(this.unawaited) });
  }

  /** The kernel says of a stopped process that it is stopped, whatever its language. */
  private findController(): number | undefined {
    const processes = this.child.processes;
    const pid = findGoProcess(...processes.map(({ pid }) => pid));
    if (this.found !== "go") this.found = pid === undefined ? "nothing" : "go";
    return pid ?? processes.find(({ isStopped }) => isStopped)?.pid;
  }

  /** Nobody asked for the memory, unless by a flag. Still, a running Go program that is not understood may hide a fault. */
  private memoryGap({ verdict, processes }: Report): Observation | undefined {
    const { needsMemory } = this.options;
    const latest = this.memory?.latest;
    const harmless = !needsMemory;
    if (latest) {
      if (!("refused" in latest) || latest.refused === "no-process") return undefined;
      const isUnexpected = ["unreadable", "timed-out"].includes(latest.refused) && !this.child.exited.aborted;
      return { ...gapOf(latest), harmless: harmless && !isUnexpected };
    }
    if (!this.memory || !(needsMemory || processes.some(({ isController }) => isController))) return undefined;
    if (process.platform !== "linux")
      return { ...gapOf({ informerDoctorSnapshot: 1, refused: "unsupported-system" }), harmless };
    // A controller in another language has nothing to read, which matters only where the rest leaves a doubt.
    if (this.found !== "nothing" || (harmless && verdict !== "inconclusive")) return undefined;
    const why = "only a Go program can be read, and none was found among the command's processes";
    return { ...gapOf({ informerDoctorSnapshot: 1, refused: "not-go" }), why, harmless };
  }
}

function withChecks(advisor: Advisor, isKept: (check: Check) => boolean): Advisor {
  return {
    report: () => advisor.report(),
    endpoints: (process) => advisor.endpoints(process),
    wantsSecondSample: (process) => advisor.wantsSecondSample(process),
    nextLookMs: (process) => advisor.nextLookMs(process),
    pendingChecks: () => advisor.pendingChecks().filter(({ check }) => isKept(check)),
  };
}
