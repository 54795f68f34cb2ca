import type { Api } from "../../kube/api.js";
import type { Reply } from "../../kube/http.js";
import type { ByteSink, Micros } from "../../model/evidence.js";
import { describeError } from "../../util/errors.js";
import type { Instance } from "./instances.js";
import { cursorAfter, type LogCursor, pastCursor, secondAt, wholeLines } from "./log-cursor.js";
import type { Notes } from "./notes.js";
import { nameOf, type PodContainer, podPath } from "./pods.js";

/** Of a longer log, only the start and the end are read. */
export interface LogBounds {
  bytes: number;
  lastLines: number;
  since?: Micros;
}

/** What one request for more of a log brought. `end` is there if `text` reached the bound. */
export interface Excerpt {
  text: Buffer;
  end?: Buffer;
  /** Why the newest lines did not come. */
  failure?: unknown;
}

/** A log whose first line comes later than this after the container's start is taken to have lost its beginning. */
const QUIET_START_MS = 10_000;

/** The log of one instance of a container, read a piece at a time. */
export class InstanceLog {
  private input: ByteSink | undefined;
  private cursor: LogCursor | undefined;
  private source = "";
  private covered = false;
  /** Why the last excerpt stopped short. The next one may make up for it. */
  private failure: unknown;
  ended = false;

  constructor(
    private readonly api: Api,
    private readonly notes: Notes,
    private readonly bounds: LogBounds,
  ) {}

  get isEmpty(): boolean {
    return this.cursor === undefined;
  }

  /** Reads on from the last excerpt that was accepted. */
  async fetch(podContainer: PodContainer, instance: Instance): Promise<Excerpt> {
    const { bytes, lastLines, since = 0 } = this.bounds;
    const from = this.cursor?.second || since / 1000;
    const read = async (tailLines?: number): Promise<Reply> => {
      const sinceTime = from ? inWholeSeconds(from) : undefined;
      const query = {
        container: podContainer.container,
        previous: instance.previous || undefined,
        sinceTime,
        tailLines,
      };
      const options = { query: { ...query, timestamps: true, limitBytes: bytes }, maxBytes: bytes, keepPartial: true };
      return await this.api.request(`${podPath(podContainer.pod)}/log`, options);
    };
    const { body: text, failure } = await read();
    if (failure) return await this.brokenOff(text, failure);
    if (isExcuse(text)) throw new Error(text.toString("utf8", 0, 200).trim());
    if (text.length < bytes) return { text: instance.over ? text : wholeLines(text) };
    try {
      // A tail that is cut as well has lost its newest lines, which matter most.
      let end = await read(lastLines);
      if (end.body.length >= bytes) end = await read(Math.ceil(lastLines / 20));
      return { text: wholeLines(text), end: wholeLines(end.body), failure: end.failure };
    } catch (error) {
      return { text: wholeLines(text), failure: error };
    }
  }

  accept(podContainer: PodContainer, instance: Instance, { text, end, failure }: Excerpt): void {
    this.failure = failure;
    this.source ||= `pod/${nameOf(podContainer.pod)} ${instance.previous ? "previous log" : "log"}`;
    this.write(instance, text);
    const hole = end !== undefined && secondAt(end, 0) >= (this.cursor?.second ?? 0);
    if (hole || !this.covered) this.noteCoverage(instance, text, hole);
    if (hole) this.skipAhead(podContainer);
    if (end) this.write(instance, end);
    if (instance.over && !failure) this.end();
    else this.input?.flush();
  }

  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.input?.end();
    if (!this.failure) return;
    const why = `it broke off: ${describeError(this.failure)}`;
    // The lines that are missing are the newest, which may undo a good start.
    this.notes.observe("cluster", { type: "gap", what: `the rest of ${this.source}`, why, undermines: true });
  }

  private async brokenOff(received: Buffer, failure: unknown): Promise<Excerpt> {
    // Saves every later request its own time-out, if it was the server that stopped.
    const cause = await this.api.throwIfServerIsDead().then(
      () => failure,
      (reason) => reason,
    );
    const text = wholeLines(received);
    if (text.length === 0) throw cause;
    return { text, failure: cause };
  }

  private write({ generation }: Instance, text: Buffer): void {
    const fresh = pastCursor(text, this.cursor);
    if (fresh.length === 0) return;
    this.input ??= this.notes.sink.open({ source: this.source, process: this.notes.process, generation });
    this.input.write(fresh);
    this.cursor = cursorAfter(text);
  }

  /** What follows a hole is a source of its own, so that no line number is wrong. */
  private skipAhead({ pod }: PodContainer): void {
    const why = `only its first ${Math.round(this.bounds.bytes / 2 ** 20)} MiB and its last lines are read`;
    // An error that goes on is in the last lines too.
    this.notes.harmlessGap(`the middle of the log of pod/${nameOf(pod)}`, why);
    this.input?.end();
    this.input = undefined;
    this.cursor = undefined;
    this.source = this.source.replace(/(?: end)?$/, " end");
  }

  private noteCoverage(instance: Instance, text: Buffer, hole: boolean): void {
    const { status, generation, previous } = instance;
    const cutBySince = (this.bounds.since ?? 0) > (status.startedAt ?? 0);
    const rotation = this.covered || cutBySince ? undefined : this.signOfRotation(instance, text);
    const fromStart = status.startedAt !== undefined && !cutBySince && !rotation && !hole;
    this.notes.observe(this.source, { type: "coverage", of: "log", fromStart }, generation);
    this.covered = true;
    if (cutBySince && !previous) this.notes.harmlessGap("the start of the log", "--since leaves it out");
    if (rotation) {
      this.notes.harmlessGap(
        `the start of the ${previous ? "previous log" : "log"}`,
        `${rotation} well after the container started: either the program was silent, or the kubelet rotated the start away`,
        "If it logs as it starts, pass the full log from your log store to analyze, or restart the pod and attach with --follow.",
      );
    }
  }

  private signOfRotation({ status: { startedAt, finishedAt } }: Instance, text: Buffer): string | undefined {
    const silentUntilMs = text.length > 0 ? secondAt(text, 0) : (finishedAt ?? this.api.now()) / 1000;
    if (startedAt === undefined || silentUntilMs - startedAt / 1000 <= QUIET_START_MS) return undefined;
    return text.length > 0 ? `its first line is from ${inWholeSeconds(silentUntilMs)},` : "it is empty";
  }
}

/** A kubelet that cannot read a log has already sent status 200. It says why with no timestamp and no line end. */
function isExcuse(text: Buffer): boolean {
  return text.length > 0 && secondAt(text, 0) === 0 && wholeLines(text).length === 0;
}

function inWholeSeconds(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19)}Z`;
}
