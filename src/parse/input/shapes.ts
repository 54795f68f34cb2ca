import { startsRecord } from "../logs/formats/header.js";

// goroutine 1 [running]:        goroutine profile: total 35        4 @ 0x489cce        SIGQUIT: quit
const DUMP_START = /^(?:goroutine (?:\d+ (?:\[|gp=)|profile: )|\d+ @ 0x|SIGQUIT: )/;
const CRASH_START = /^(?:SIG[A-Z]+: |panic: |fatal error: )/;
// # HELP go_goroutines ...        workqueue_depth{name="order"} 0        go_goroutines 35
const METRIC_START = /^(?:# (?:HELP|TYPE) |[a-z]+_\w+(?:\{\w+="| [-+\d.e]+$))/;

/** Begins a log record, a goroutine or a metric. */
export function startsEntry(text: string): boolean {
  return startsRecord(text) || startsDump(text) || CRASH_START.test(text) || startsMetrics(text);
}

export function startsDump(text: string): boolean {
  return DUMP_START.test(text);
}

export function startsMetrics(text: string): boolean {
  return METRIC_START.test(text);
}

/** The `FILE.go:LINE` half of a stack frame: `\t/src/main.go:42 +0x1d`. */
export function isFrameLocation(text: string): boolean {
  return /^\s*(?:[A-Z]:)?[^\s:]+\.(?:go|s):\d+(?: \+0x[\da-f]+)?(?: fp=.*)?$/.test(text.trimEnd());
}

/** The function half of a stack frame, or the start of one: `main.(*server).run(0xc000123)`. */
export function isFrameFunction(text: string): boolean {
  return /^(?:created by |panic\(|[\w/-]+\.[\w./%@~-]*(?:$|\[\.|\((?:$|[*){.]|0x)))/.test(text.trimEnd());
}

export function isBlank(text: string): boolean {
  return !/\S/.test(text);
}

export function endsInQuotes(text: string): boolean {
  return text.replace(/\\./g, "").split('"').length % 2 === 0;
}

/** The text itself shows that something is missing at its end. */
export function isUnfinished(text: string): boolean {
  return (text.startsWith('{"') && !text.trimEnd().endsWith("}")) || text.endsWith('":') || endsInQuotes(text);
}

/** Records of one log begin with the same field or the same date. An object inside a record seldom does. */
export function startsAlike(record: string, other: string): boolean {
  return other.startsWith(record.slice(0, 10));
}
