import type { Statement } from "../../model/facts.js";

export type Ending = Extract<Statement, { type: "death" }>["how"];

/** One row of the tables of what is printed as a process ends. */
export interface LastWords {
  pattern: RegExp;
  /** A program's helper can print most of these too, so they are `gave-up`, which a log that goes on overrules. */
  how: Ending;
  /** No API error leads to it, so it stands as a finding of its own. */
  isBug?: true;
  /** Every line that it matches holds one. A stack or a usage text may follow, so it need not be among a log's last. */
  keywords: string[];
  /** By who prints them. A test runs them all. */
  samples: Record<string, string>;
}

const KILLED_BY = "Killed|Aborted|Segmentation fault|Illegal instruction|Bus error|Trace/breakpoint trap";
/** 130 and 143 are the codes of a stop that was asked for. */
const FAILING_CODE = String.raw`(?!130\b|143\b)[1-9]\d{0,2}\b`;

/** Lines that no logger wrote. The first row that matches reads the line. */
export const PRINTED: readonly LastWords[] = [
  {
    pattern: new RegExp(
      String.raw`^exit status [1-9]\d{0,2}$|\.service: Main process exited, code=exited, status=[1-9]|^g?make(?:\[\d{1,3}\])?: \*\*\* (?:\[.{1,300}\] )?(?:Error ${FAILING_CODE}|${KILLED_BY})`,
    ),
    how: "exit-status",
    keywords: ["exit status ", "Main process exited", "ake: *** ", "]: *** ["],
    samples: {
      make: "make: *** [Makefile:120: run] Error 1",
      "make, within make": "make[1]: *** [run] Killed",
      "go run": "exit status 1",
      systemd: "orders.service: Main process exited, code=exited, status=1/FAILURE",
    },
  },
  {
    // Node names its version only after an uncaught error.
    pattern: new RegExp(
      String.raw`^Node\.js v\d{1,3}\.\d{1,3}\.\d{1,3}$|^(?:npm ERR! Exit status|(?:error|\s?ELIFECYCLE\s) Command failed with exit code) ${FAILING_CODE}`,
    ),
    how: "exit-status",
    keywords: ["Node.js v", "ERR! Exit status", "Command failed with"],
    samples: {
      "Node from 17": "Node.js v20.19.0",
      "npm to 6": "npm ERR! Exit status 1",
      Yarn: "error Command failed with exit code 1.",
      pnpm: " ELIFECYCLE  Command failed with exit code 1.",
    },
  },
  {
    // Helm's "Error: UPGRADE FAILED" is no controller's, and an error with Node's frames may only be logged.
    pattern:
      /^\W{0,4}Error: (?![A-Z]{2,20} FAILED|.{0,8000}\sat .{0,400}\.[cm]?js:\d)|^(?:An error occurred|log: exiting because of error): /s,
    how: "gave-up",
    keywords: ["Error: ", "An error occurred: ", "exiting because of error"],
    samples: { "cobra, and Rust's main": "Error: no luck", glog: "log: exiting because of error: no luck" },
  },
  {
    pattern:
      /^(?:flag provided but not defined: |[Uu]nknown (?:shorthand )?flag: |invalid (?:boolean )?value ".{0,400}" for (?:flag )?-|invalid argument ".{0,400}" for "-|flag needs an argument: )|^[\w./-]{1,100}: error: .{1,400}, try --help$/,
    how: "gave-up",
    keywords: [
      "but not defined: ",
      "nknown flag",
      "shorthand flag",
      '" for flag -',
      "invalid boolean",
      "invalid argument ",
      "needs an argument",
      ", try --help",
    ],
    samples: {
      flag: 'invalid value "soon" for flag -resync: parse error',
      pflag: 'invalid argument "Fast=true" for "--feature-gates" flag: unrecognized feature gate: Fast',
      kingpin: "orders: error: unknown long flag '--fast', try --help",
    },
  },
  {
    // It never ran.
    pattern:
      /^(?:exec \/\S{1,200}|standard_init_linux\.go:\d{1,4}: exec user process caused):? "?(?:exec format error|no such file|permission denied|operation not permitted)|^\S{1,200}: (?:error while loading shared libraries: |\S{1,200}: version .GLIBC_[\d.]{1,10}. not found)|^\S{0,200}python[\d.]{0,5}: (?:No module named|can't open file) |^Error occurred during initialization of /,
    how: "gave-up",
    keywords: [
      "exec format error",
      ": no such file",
      "user process caused",
      "permission denied",
      "operation not permitted",
      "shared libraries",
      "' not found (required",
      "No module named",
      "can't open file",
      "during initialization of",
    ],
    samples: {
      runc: "exec /manager: exec format error",
      "older runc": 'standard_init_linux.go:211: exec user process caused "no such file or directory"',
      "the loader, of a version": "/manager: /lib/libc.so.6: version `GLIBC_2.34' not found (required by /manager)",
      "the loader, of a library": "/manager: error while loading shared libraries: libgit2.so.1: cannot open it",
      Python: "/usr/bin/python3: No module named kopf",
      "the JVM": "Error occurred during initialization of VM",
    },
  },
  {
    pattern: new RegExp(
      String.raw`^(?:${KILLED_BY})(?: \(core dumped\))?$|^\S{1,200}: (?:line \d{1,6}: )? {0,6}\d{1,8} (?:${KILLED_BY}) [ (]|^signal: (?:${KILLED_BY.toLowerCase()})\b`,
    ),
    how: "gave-up",
    keywords: [...KILLED_BY.split("|"), "signal: "],
    samples: {
      "a shell": "Segmentation fault (core dumped)",
      "bash, in a script": "/start.sh: line 4:     7 Killed                  /manager",
      "go run": "signal: killed",
    },
  },
  {
    pattern:
      /^(?:Terminating|Aborting) due to java\.lang\.OutOfMemoryError|^# (?:A fatal error has been detected by|There is insufficient memory for) the Java Runtime/,
    how: "fatal",
    isBug: true,
    keywords: ["OutOfMemoryError", "the Java Runtime"],
    samples: {
      "the JVM, with ExitOnOutOfMemoryError": "Terminating due to java.lang.OutOfMemoryError: Java heap space",
      "the JVM, of a signal": "# A fatal error has been detected by the Java Runtime Environment:",
    },
  },
  {
    pattern:
      /^Fatal Python error: |^fatal runtime error: |^memory allocation of \d{1,20} bytes failed|^(?:Stack overflow|Out of memory|Process terminated|Fatal error)\.(?:$|\s)/,
    how: "gave-up",
    isBug: true,
    keywords: [
      "Out of memory.",
      "Fatal Python",
      "fatal runtime",
      "bytes failed",
      "Stack overflow.",
      "Process terminated.",
      "Fatal error.",
    ],
    samples: {
      Python: "Fatal Python error: Segmentation fault",
      "Rust, of its stack": "fatal runtime error: stack overflow",
      "Rust, of its heap": "memory allocation of 1024 bytes failed",
      ".NET, of its stack": "Stack overflow.",
      ".NET's FailFast": "Process terminated. no luck",
    },
  },
  {
    // This ends only the thread, but a JVM whose heap is full may lose any of them, and seldom recovers.
    pattern: /^Exception(?: in thread ".{1,200}"|:) java\.lang\.OutOfMemoryError/,
    how: "gave-up",
    isBug: true,
    keywords: ["OutOfMemoryError"],
    samples: { "the JVM": 'Exception in thread "watch-1" java.lang.OutOfMemoryError: Java heap space' },
  },
  {
    // Whoever awaits the task may pass the panic on, or go on.
    pattern: /^thread '(?!main')[^']{1,200}'.{0,20} panicked at /,
    how: "observed-panic",
    keywords: [" panicked at "],
    samples: { Rust: "thread 'tokio-runtime-worker' panicked at 'no luck', src/main.rs:4:5" },
  },
];

/** Messages of other languages, in a record that is an error or has no level. */
export const LOGGED: readonly LastWords[] = [
  {
    // An exception that nothing caught.
    pattern: /^\W{0,4}(?:Exception in thread "main" |Unhandled exception\. |thread 'main'.{0,20} panicked at )/,
    how: "gave-up",
    keywords: ['in thread "main"', "Unhandled exception. ", " panicked at "],
    samples: {
      "the JVM": 'Exception in thread "main" java.lang.IllegalStateException: no luck',
      ".NET": "Unhandled exception. System.InvalidOperationException: no luck",
      Rust: "thread 'main' panicked at 'no luck', src/main.rs:4:5",
    },
  },
  {
    pattern:
      /^(?:Failed to start (?:application|quarkus)|Application run failed|APPLICATION FAILED TO START|(?:Resource|Namespace) observer has failed|Hosting failed to start|(?:Host|Application) terminated unexpectedly|The HostOptions\.BackgroundServiceExceptionBehavior is configured to StopHost)/,
    how: "gave-up",
    keywords: [
      "to start application",
      "to start quarkus",
      "Application run failed",
      "FAILED TO START",
      "observer has failed",
      "Hosting failed",
      "terminated unexpectedly",
      "configured to StopHost",
    ],
    samples: {
      Quarkus: "Failed to start application",
      "Spring Boot": "Application run failed",
      "Spring Boot, of a failure that it knows": "APPLICATION FAILED TO START",
      kopf: "Resource observer has failed",
      ".NET's host": "The HostOptions.BackgroundServiceExceptionBehavior is configured to StopHost.",
      "Serilog's examples": "Host terminated unexpectedly",
    },
  },
];

export const LAST_WORDS_KEYWORDS: string[] = [
  ...[
    "panic: ",
    "fatal error: ",
    "level=fatal",
    '":"fatal"',
    "[FATAL]",
    "\tFATAL\t",
    "running manager",
    "command failed",
  ],
  ...[...PRINTED, ...LOGGED].flatMap(({ keywords }) => keywords),
];
