import type { DumpSummary, GoroutineSummary, Role } from "../../model/dump.js";
import type { Line } from "../line.js";

export const THREAD_KEYWORDS = ["Thread.State: ", "Full thread dump"];

// "main" #1 [7] prio=5 os_prio=0 cpu=812.4ms elapsed=312.52s tid=0x00007f nid=7 waiting on condition  [0x00007f]
const HEADER = /^"(.{1,400})" (?:#(\d{1,9}) )?.{0,200}\btid=0x/;
const AGE = / elapsed=(\d{1,9})/;
const FRAME = /^at (\S{1,600}\(.{0,200}\))/;
const PART_OF_DUMP = /^(?:$|java\.lang\.Thread\.State: |- |No compile task|Locked ownable|JNI global)/;

const SAMPLES_PER_ROLE = 8;
const DEEPEST_STACK = 200;
// The program may go on logging while it is dumped.
const FOREIGN_LINES_TO_END = 3;

interface OpenDump {
  summary: DumpSummary;
  first: Line;
  foreignLines: number;
}

/**
 * Reads what jstack, jcmd and SIGQUIT print of a JVM. Requests and watches have no thread, so such a dump is never
 * whole: it shows who waits, but not which informers run.
 */
export class ThreadDumpReader {
  private dump: OpenDump | undefined;
  private thread: Thread | undefined;

  constructor(private readonly emit: (summary: DumpSummary, first: Line) => void) {}

  /** Says whether the line was part of a dump. */
  take(line: Line): boolean {
    if (!this.dump && !line.text.startsWith('"')) return false;
    const text = line.text.trim();
    if (text.includes("Full thread dump")) this.close();
    else if (this.takeHeader(line, text) || this.takeBody(text)) {
      if (this.dump && text !== "") this.dump.foreignLines = 0;
      return true;
    } else if (this.dump && ++this.dump.foreignLines >= FOREIGN_LINES_TO_END) this.close();
    return false;
  }

  close(): void {
    this.endThread();
    if (this.dump) this.emit(this.dump.summary, this.dump.first);
    this.dump = undefined;
  }

  private takeHeader(line: Line, text: string): boolean {
    const [, name, id] = HEADER.exec(text) ?? [];
    if (name === undefined) return false;
    this.endThread();
    const summary = { goroutines: 0, informers: 0, reflectors: 0, whole: false, ageMinutes: 0, roles: {} };
    this.dump ??= { summary, first: line, foreignLines: 0 };
    const ageSeconds = Number(AGE.exec(text)?.[1] ?? 0);
    this.thread = { name, id: id === undefined ? undefined : Number(id), ageSeconds, line: line.number, frames: [] };
    return true;
  }

  private takeBody(text: string): boolean {
    if (!this.thread) return false;
    const frame = FRAME.exec(text)?.[1];
    if (frame !== undefined && this.thread.frames.length < DEEPEST_STACK) this.thread.frames.push(frame);
    return frame !== undefined || PART_OF_DUMP.test(text);
  }

  private endThread(): void {
    const { thread, dump } = this;
    this.thread = undefined;
    if (!thread || !dump) return;
    const { summary } = dump;
    summary.goroutines++;
    const role = roleOf(thread);
    if (!role) return;
    // A thread that waits is the better measure: a controller may be started long after its process.
    summary.ageMinutes = Math.max(summary.ageMinutes, Math.floor(thread.ageSeconds / 60));
    summary.roles[role] ??= { count: 0, samples: [] };
    const entry = summary.roles[role];
    if (entry.count++ < SAMPLES_PER_ROLE) entry.samples.push(describeThread(thread));
  }
}

/** One thread of a JVM. */
interface Thread {
  name: string;
  id?: number;
  /** Since it began, which is not how long it has waited. */
  ageSeconds: number;
  line: number;
  /** Innermost first, as `CLASS.METHOD(FILE:LINE)`. */
  frames: string[];
}

/** The Java Operator SDK names the thread after the informer that it waits for. */
const AWAITED = /^InformerWrapper \[([\w-]{1,100})/;
const WAITS_FOR_CACHE =
  /InformerWrapper\.start\(|DefaultSharedIndexInformer\.run\(|DefaultController\.preFlightCheck\(/;
/** fabric8 reads every answer on these, so a request that blocks one waits for itself. */
const EVENT_LOOP = /^vert\.x-eventloop-thread-/;
const BLOCKING_REQUEST = /OperationSupport\.waitForResult\(/;
const LIBRARY = /^(?:javax?|jdk|sun|io\.(?:fabric8|javaoperatorsdk|kubernetes|vertx|netty|quarkus))\./;

function roleOf({ name, frames }: Thread): Role | undefined {
  const has = (pattern: RegExp): boolean => frames.some((frame) => pattern.test(frame));
  if (EVENT_LOOP.test(name) && has(BLOCKING_REQUEST)) return "handler-busy";
  return has(WAITS_FOR_CACHE) ? "direct-waiter" : undefined;
}

function describeThread({ name, id, line, frames }: Thread): GoroutineSummary {
  const own = frames.find((frame) => !LIBRARY.test(frame));
  const [, method, location] = /^([^(]{1,600})\((?:[^/)]{1,100}\/)?([^)]{0,200})\)/.exec(own ?? "") ?? [];
  const shown = own ?? frames.find((frame) => WAITS_FOR_CACHE.test(frame) || BLOCKING_REQUEST.test(frame));
  const kind = AWAITED.exec(name)?.[1];
  return {
    id,
    minutes: 0,
    parked: true,
    inLibrary: false,
    function: method,
    location,
    kind,
    line,
    text: `"${name}" at ${shown}`,
  };
}
