import { DATE, header, type LogFormat } from "./format.js";

const LEVEL = "(?<level>TRACE|DEBUG|INFO|WARNING|WARN|ERROR|SEVERE|FATAL|CRITICAL)";
const EXCEPTION = String.raw`(?:[\w$]{1,80}\.){0,16}[\w$]{1,80}(?:Exception|Error|Throwable|Timeout)(?: \[\w{1,40}\])?(?::| \(|$)`;
const TRACEBACK = String.raw`Traceback \(most recent call last\):`;

/** The lines of an exception in Java, Python, .NET and Node, and those in which the clients print an HTTP response. */
export const EXCEPTION_LINE = [
  // Whoever pastes a log into a report may set its exception in bold.
  String.raw`(?:\*\*)?${EXCEPTION}`,
  TRACEBACK,
  String.raw`\s{1,16}(?:at |File "|\.\.\. \d|---> |Suppressed: )`,
  "Caused by: |The above exception was |During handling of the above ",
  "(?:Reason|Message|Body|Headers|HTTP response (?:code|headers|body)): |\\}$",
].join("|");

const OTHER = { outlivesFatal: true, continuedBy: new RegExp(String.raw`^(?:\s|${EXCEPTION_LINE})`) } as const;

/** The layouts of Java, Python, Rust and .NET. Each is more exact than the Go format that it resembles. */
export const OTHER_FORMATS: readonly LogFormat[] = [
  {
    name: "Log4j",
    sample: "2026-03-14 10:00:05 ERROR Reflector:168 - no luck",
    header: header`(?<time>${DATE}) ${LEVEL} {1,2}(?:\[[^\]]{1,200}\] )?(?<logger>[\w.$]{1,200})(?::\d{1,6})? - `,
    ...OTHER,
  },
  {
    name: "Logback",
    sample: "2026-03-14 10:00:05.000 [main] ERROR i.f.k.c.Reflector - no luck",
    header: header`(?:(?<time>${DATE})|\d\d:\d\d:\d\d[.,]\d{3}) \[[^\]]{1,200}\] ${LEVEL} {1,2}(?:(?<logger>\S{1,200}) {1,40}--? )?`,
    ...OTHER,
  },
  {
    name: "Spring Boot",
    sample: "2026-03-14T10:00:05.000Z ERROR 1 --- [shop] [           main] i.k.c.Cut      : no luck",
    header: header`(?<time>${DATE}) {1,2}${LEVEL} \d{1,8} --- (?:\[[^\]]{0,200}\] ){1,3}(?<logger>\S{1,200}) {1,40}: `,
    ...OTHER,
  },
  {
    name: "Quarkus",
    sample: "2026-03-14 10:00:05,000 ERROR [io.jav.ope.Operator] (Controller Starter for: a) no luck",
    header: header`(?<time>${DATE}) ${LEVEL} {1,2}\[(?<logger>[\w.$]{1,200})\] \(.{1,300}?\) `,
    ...OTHER,
  },
  {
    name: "kopf",
    sample: "[2026-03-14 10:00:05,000] kopf._core.reactor.o [ERROR   ] no luck",
    header: header`\[(?<time>${DATE})\] (?<logger>\S{1,200}) {1,20}\[${LEVEL} {0,4}\] `,
    ...OTHER,
  },
  {
    name: "other patterns of Log4j and Python, known by the comma in their time",
    sample: "2026-03-14 10:00:05,000 o.a.f.k.o.FlinkOperator        [ERROR][shop/a] no luck",
    header: header`\[?(?<time>\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3})\]?(?: {1,40}\S{1,200}){0,5}? {1,40}\[?${LEVEL}(?: ?\](?:\[[^\]]{0,200}\])?|:)? {1,4}(?:\[\] )?(?:- )?`,
    ...OTHER,
  },
  {
    name: "Python's default",
    sample: "ERROR:root:no luck",
    header: header`${LEVEL}:(?<logger>[\w.]{1,200}):`,
    ...OTHER,
  },
  {
    name: "Jupyter",
    sample: "[E 2026-03-14 10:00:05.000 Hub] no luck",
    header: header`\[(?<level>[DIWEC]) (?<time>${DATE}) [^\]]{1,200}\] `,
    ...OTHER,
  },
  {
    name: "Rust's tracing",
    sample: "2026-03-14T10:00:05.000000Z ERROR reconciling object{name=a}: kube_runtime::watcher: no luck",
    header: header`(?<time>${DATE}|[A-Z][a-z]{2} \d\d \d\d:\d\d:\d\d\.\d{3}) {1,2}${LEVEL} (?:[\w ]{1,80}(?:\{[^}]{0,600}\})?:){0,6}? ?(?<logger>[a-z_][a-z\d_]{0,60}(?:::\w{1,60}){1,8}): `,
  },
  {
    name: ".NET's console",
    sample: "fail: KubeOps.Operator.ResourceWatcher[0]\\nno luck",
    header: header`(?<level>trce|dbug|info|warn|fail|crit): (?<logger>[^\s[]{1,300})\[\d{1,10}\](?:\\n| |$)`,
    ...OTHER,
  },
  {
    name: "Serilog's console and file",
    sample: "2026-03-14 10:00:05.000 +00:00 [ERR] no luck",
    header: header`(?:(?<time>${DATE}) \[|\[(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:\.\d{1,7})? {1,2})(?<level>VRB|DBG|INF|WRN|ERR|FTL)\] (?:\((?<logger>[\w.]{1,200})\) )?`,
    ...OTHER,
  },
  {
    name: "a level and a time in brackets, as Node programs print them",
    sample: "[error][2026-03-14T10:00:05.000Z] no luck",
    header: header`\[(?<level>debug|info|warn|error)\] ?\[(?<time>${DATE})\] `,
    ...OTHER,
  },
  {
    // From Rust 1.73 the message is on the lines below.
    name: "Rust's panic",
    sample: "thread 'main' panicked at src/main.rs:42:5:\\nno luck",
    header: header`(?=thread '[^']{1,200}'.{0,20} panicked at \S{1,400}:(?:$|\\n))`,
    unlogged: true,
    continuedBy: /^(?!$|note: run with|stack backtrace:)/,
  },
  {
    name: "an exception on its own",
    sample: 'Exception in thread "main" java.lang.IllegalStateException: no luck',
    header: header`(?=Exception in thread |Unhandled exception\. |Error: |${TRACEBACK}|${EXCEPTION})`,
    unlogged: true,
    ...OTHER,
  },
];
