import type { Micros } from "../../../model/evidence.js";
import { type ClockTime, parseClockTime } from "../../../util/time.js";
import { type FieldSpan, findOwnField, quotedSpan, unescapeText } from "./fields.js";
import type { LogFormat } from "./format.js";
import { KEYS, LEVEL_SPELLINGS, type Level, LOG_FORMATS } from "./table.js";

/** A record's own time. `start` and `end` bound its text. */
export interface Stamp extends ClockTime {
  start: number;
  end: number;
  pid?: number;
  /** The dated time of the logger that a floating record was passed through. */
  anchor?: Micros;
}

function unanchored(formats: readonly LogFormat[]): string {
  return formats.map(({ header }) => header.source.slice(1).replace(/\(\?<\w+>/g, "(?:")).join("|");
}

const LOGGED_FORMATS = LOG_FORMATS.filter(({ unlogged }) => !unlogged);
const ANY_HEADER = unanchored(LOGGED_FORMATS);
const LATER_HEADER = new RegExp(String.raw`(?<![\w.:/=-])(?:${ANY_HEADER})`, "g");
/** A header further in than this is part of a message. */
const LONGEST_PREFIX = 240;
const NESTABLE = new RegExp(unanchored(LOG_FORMATS.filter(({ header }) => header.source.includes("<pid>"))));
/** Without a level, a date after a word is part of a sentence, and a number is a metric's value. */
const BARE_DATE_AFTER_TAG = /^[^"]{0,48}[\])>|:] {0,8}\d{4}[-/]/;
/** Spares most lines the search, and most pastes the compiling of its pattern. */
const MAYBE_TIME = /\d:\d\d:\d|\d{9}/;
/** No header is, and most lines of a log with stacks are. */
const INDENTED = /^\s/;
const DEEPEST_NESTING = 2;

export function startsRecord(text: string): boolean {
  return !INDENTED.test(text) && LOGGED_FORMATS.some(({ header }) => header.test(text));
}

/** The format of the record that begins at the very start of the text. */
export function formatOf(text: string): LogFormat | undefined {
  return INDENTED.test(text) ? undefined : LOG_FORMATS.find(({ header }) => header.test(text));
}

/** What a record's format tells of it. Each part is read when asked for. */
export class Header {
  private constructor(
    private readonly text: string,
    private readonly format: LogFormat,
    private readonly match: RegExpExecArray,
  ) {}

  /** Behind a prefix that no format knows, only a header with a time counts, and none inside quotes. */
  static of(text: string): Header | undefined {
    const header = Header.atStart(text);
    if (header) return header;
    const start = text.slice(0, LONGEST_PREFIX);
    if (!MAYBE_TIME.test(start)) return undefined;
    for (let index = laterHeaderIn(start, 0); index >= 0; index = laterHeaderIn(start, index + 1)) {
      const later = text.lastIndexOf('"', index - 1) < 0 ? Header.atStart(text.slice(index)) : undefined;
      if (later?.clock && (later.level || BARE_DATE_AFTER_TAG.test(text))) return later;
    }
    return undefined;
  }

  static atStart(text: string): Header | undefined {
    for (const format of LOGGED_FORMATS) {
      const match = format.header.exec(text);
      if (match) return new Header(text, format, match);
    }
    return undefined;
  }

  get timeText(): string | undefined {
    return this.part("time");
  }

  get clock(): ClockTime | undefined {
    return parseClockTime(this.timeText ?? "");
  }

  get pid(): number | undefined {
    const pid = this.match.groups?.pid;
    return pid === undefined ? undefined : Number(pid);
  }

  get level(): Level | undefined {
    const word = this.part("level");
    const level = word && LEVEL_SPELLINGS.find(([, spelling]) => spelling.test(word))?.[0];
    if (word) return level === "fatal" && this.format.outlivesFatal ? "error" : level || undefined;
    // klog's JSON and logr's funcr give an error no level, and klog's JSON gives the rest only a verbosity.
    if (!this.format.keyed) return undefined;
    return this.field(["v"]) !== undefined ? "info" : this.error === undefined ? undefined : "error";
  }

  get caller(): string | undefined {
    const caller = this.part("caller");
    return caller !== undefined && /:\d+$/.test(caller) ? caller : undefined;
  }

  get logger(): string | undefined {
    const logger = this.part("logger");
    return logger?.includes(".go:") ? undefined : logger;
  }

  /** Where the record is all fields, the one that holds its exception. */
  get exception(): string | undefined {
    return this.format.keyed && (this.field(KEYS.exception) ?? "");
  }

  get message(): string {
    if (this.format.keyed) return this.field(KEYS.message) ?? this.innerField(KEYS.message) ?? "";
    const body = this.text.slice(this.match[0].length);
    if (body.startsWith('"')) return textOf(body, quotedSpan(body, 1, 0));
    const end = this.format.fields ? body.search(this.format.fields) : -1;
    return textOf(body, { start: 0, end: end < 0 ? body.length : end });
  }

  /** The record's own error field: none inside another field's value. */
  get error(): string | undefined {
    const body = this.match[0].length;
    const fields = this.format.fields ? body + this.text.slice(body).search(this.format.fields) : body;
    // zap's console has its fields in an object.
    const from = this.text[fields + 1] === "{" ? fields + 2 : body;
    const span = findOwnField(this.text, from, KEYS.error);
    return (span ? textOf(this.text, span) : this.innerField(KEYS.error)) || undefined;
  }

  /** Programs pass klog's lines, header and all, through a logger of their own. */
  get nested(): Header | undefined {
    if (this.pid !== undefined || !NESTABLE.test(this.text)) return undefined;
    let inner: Header | undefined = this;
    for (let depth = 0; inner && inner.pid === undefined && depth < DEEPEST_NESTING; depth++) {
      inner = Header.atStart(inner.message);
    }
    return inner?.pid !== undefined ? inner : undefined;
  }

  private part(name: "time" | "level" | "caller" | "logger"): string | undefined {
    return this.format.keyed ? this.field(KEYS[name]) : this.match.groups?.[name];
  }

  /** Rust's tracing has a record's message and fields in an object. */
  private innerField(keys: readonly string[]): string | undefined {
    const object = this.format.keyed && findOwnField(this.text, this.match[0].length, ["fields"]);
    return object && this.text[object.start] === "{" ? this.field(keys, object.start + 1) : undefined;
  }

  private field(keys: readonly string[], from: number = this.match[0].length): string | undefined {
    const span = findOwnField(this.text, from, keys);
    return span && textOf(this.text, span);
  }
}

function laterHeaderIn(text: string, from: number): number {
  LATER_HEADER.lastIndex = from;
  return LATER_HEADER.exec(text)?.index ?? -1;
}

function textOf(text: string, { start, end }: FieldSpan): string {
  return unescapeText(text.slice(start, end)).trim();
}

export function readStamp(text: string): Stamp | undefined {
  const outer = Header.of(text);
  const nested = outer?.nested;
  const timeText = (nested ?? outer)?.timeText;
  const pid = (nested ?? outer)?.pid;
  const clock = parseClockTime(timeText ?? "");
  if (!clock || !timeText) return undefined;
  const start = Math.max(0, text.indexOf(timeText));
  const dated = nested && outer?.clock;
  const anchor = dated?.floating === false ? dated.time : undefined;
  return { time: clock.time, floating: clock.floating, start, end: start + timeText.length, pid, anchor };
}
