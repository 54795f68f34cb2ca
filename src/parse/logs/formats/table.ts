import { DATE, header, type LogFormat } from "./format.js";
import { EXCEPTION_LINE, OTHER_FORMATS } from "./other-languages.js";

const EPOCH = String.raw`\d\.\d{1,20}e\+09|1\d{9}(?:\d{3}|\.\d{1,9})`;
const LEVELS = "trace|debug|info|notice|warning|warn|error|fatal|critical|dpanic|panic";
const LEVEL = String.raw`${LEVELS}|${LEVELS.toUpperCase()}|L(?:EVEL|evel)\(-\d{1,3}\)`;
const CALLER = String.raw`(?<caller>[^\s\]"]{1,200}\.go:\d{1,6})`;
/** A tab, or what copying made of one. */
const TAB = String.raw`(?:\t| {2,8})`;
const INDENTED = /^\t/;
/** For the formats that programs in other languages come close to. */
const INDENTED_OR_EXCEPTION = new RegExp(String.raw`^(?:\t|${EXCEPTION_LINE})`);
const LOGFMT_FIELD = / [\w.-]{1,60}=/;

/** The first row whose header matches reads the record. */
export const LOG_FORMATS: readonly LogFormat[] = [
  {
    // https://github.com/kubernetes/klog/blob/v2.130.1/internal/buffer/buffer.go
    name: "klog",
    sample: 'E0314 10:00:05.000000       1 main.go:42] "no luck" pod="shop/orders"',
    header: header`(?<level>[IWEF])(?<time>\d{4} \d\d:\d\d:\d\d(?:\.\d{1,9})?)(?: {1,8}(?<pid>\d{1,8})(?= ))?(?: {1,8}${CALLER}\])? ?`,
    continuedBy: INDENTED,
  },
  {
    name: "JSON, from zap, slog, zerolog, logrus, klog, tracing or kopf",
    sample: '{"level":"error","ts":"2026-03-14T10:00:05Z","caller":"main.go:42","msg":"no luck","pod":"orders"}',
    header: header`\{ ?(?=")`,
    keyed: true,
  },
  {
    name: "logfmt, from logrus, slog or go-kit, and logr's funcr",
    sample: 'time=2026-03-14T10:00:05.000Z level=ERROR source=main.go:42 msg="no luck" pod=orders',
    header: header`(?=(?:time|timestamp|ts|t)="?\d{4}|(?:level|lvl)="?[A-Za-z]{3,8}"? |caller=\S{1,200}:\d|"(?:ts|level|logger|caller|msg)"=)`,
    keyed: true,
  },
  ...OTHER_FORMATS,
  {
    name: "slog's default",
    sample: "2026/03/14 10:00:05 ERROR no luck pod=orders",
    header: header`(?<time>\d{4}/\d\d/\d\d \d\d:\d\d:\d\d) (?<level>DEBUG|INFO|WARN|ERROR)(?:[+-]\d{1,2})? `,
    fields: LOGFMT_FIELD,
    continuedBy: INDENTED,
  },
  {
    name: "zap's console",
    sample: '2026-03-14T10:00:05Z\tERROR\tsetup\tmain.go:42\tno luck\t{"pod": "orders"}',
    header: header`(?:(?<time>${DATE}|${EPOCH})\s{1,16}|(?=[A-Z]{4}))(?<level>${LEVEL})\s{1,16}(?:(?<logger>[\w./-]{1,200})${TAB}(?![\s{]))?(?:${CALLER}\s{1,16})?`,
    fields: /\s\{"/,
    continuedBy: INDENTED_OR_EXCEPTION,
  },
  {
    name: "zerolog's console",
    sample: "2026-03-14T10:00:05Z ERR main.go:42 > no luck pod=orders",
    header: header`(?:(?<time>${DATE})|\d\d?:\d\d[AP]M) (?<level>TRC|DBG|INF|WRN|ERR|FTL|PNC) (?:${CALLER} )?(?:> )?`,
    fields: LOGFMT_FIELD,
    continuedBy: INDENTED,
  },
  {
    name: "logrus on a terminal",
    sample: "ERRO[2026-03-14T10:00:05Z] no luck                    pod=orders",
    header: header`(?<level>TRAC|DEBU|INFO|WARN|ERRO|FATA|PANI)\[(?:(?<time>${DATE})|[^\]]{1,40})\] ?`,
    fields: LOGFMT_FIELD,
    continuedBy: INDENTED,
  },
  {
    name: "a level in brackets, as in CoreDNS, Calico and hclog",
    sample: "2026-03-14 10:00:05.000 [ERROR][9] no luck",
    header: header`(?:\[?(?<time>${DATE})\]? {1,8})?\[(?<level>${LEVEL})\](?:\[\d{1,8}\])? {0,8}`,
    continuedBy: /^(?:\t| {2}(?:\||[\w.-]{1,60}=))/,
  },
  {
    // https://github.com/coreos/pkg/blob/main/capnslog/formatters.go
    name: "capnslog, as in Rook",
    sample: "2026-03-14 10:00:05.000000 E | errands: no luck",
    header: header`(?<time>${DATE}) (?<level>[CEWNIDT]) \| (?:(?<logger>[\w./-]{1,100}): )?`,
    continuedBy: INDENTED,
  },
  {
    name: "Go's log package, and any other line that begins with its time",
    sample: "2026/03/14 10:00:05 main.go:42: no luck",
    header: header`\[?(?<time>${DATE}|${EPOCH})\]?(?![\w."]):? ?(?:${CALLER}: )?`,
    continuedBy: INDENTED_OR_EXCEPTION,
  },
];

/** A clock, separators, a tag in brackets, or a logger's name between separators. */
const BEFORE_LEVEL = String.raw`[^A-Za-z"[]|\[[^\]]{0,80}\]|[A-Za-z][\w.]{0,60}(?= [-|] )`;

/** An info or less, in a layout that no row knows. It is too loose to tell where a record begins. */
export const ANY_OTHER_INFO = header`\[?(?:${DATE})?(?:${BEFORE_LEVEL}){0,40}?(?:\[ {0,4})?(?:(?:INFO|DEBUG|TRACE)[ :|\]]|(?:info|debug|trace)(?:: | {0,8}\]))`;

/** The usual keys of a `keyed` format. */
export const KEYS = {
  time: ["ts", "t", "time", "timestamp", "@timestamp", "eventTime", "Timestamp", "asctime"],
  level: ["level", "lvl", "severity", "log.level", "@level", "LogLevel", "levelname"],
  caller: ["caller", "source", "file", "@caller"],
  logger: ["logger", "logger_name", "loggerName", "log.logger", "@module", "target", "Category"],
  message: ["msg", "message", "@message", "log", "Message"],
  error: ["err", "error", "error.message"],
  exception: ["exception", "Exception", "stack_trace", "error.stack_trace", "exc_info"],
  stack: ["stacktrace", "errorVerbose", "error.stack_trace", "stack"],
};

export type Level = "debug" | "info" | "warning" | "error" | "fatal";

/**
 * How formats spell each level. zap's DPANIC ends only a development build, and a panic line then follows. One digit is
 * a verbosity, and the tens are pino's and Bunyan's levels.
 */
export const LEVEL_SPELLINGS: [Level, RegExp][] = [
  ["info", /^(?:[in]$|inf|notice|\d$|30$)/i],
  ["error", /^(?:e$|err|dpanic|severe|fail|50$)/i],
  ["warning", /^(?:w$|warn|wrn|40$)/i],
  ["debug", /^(?:[dt]$|debu|dbu?g|trac|trc|vrb|verbose|level\(-|[12]0$)/i],
  ["fatal", /^(?:[fc]$|fata|ftl|pani|pnc|crit|alert|emerg|60$)/i],
];
