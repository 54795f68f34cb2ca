import { expect, test } from "vitest";
import { formatOf, readStamp } from "../../src/parse/logs/formats/header.js";
import { LogRecord } from "../../src/parse/logs/formats/record.js";
import { LOG_FORMATS } from "../../src/parse/logs/formats/table.js";
import { Timeline } from "../../src/parse/logs/formats/timeline.js";
import { readMessage } from "../../src/parse/logs/messages.js";
import { at } from "../support/diagnose.js";
import { forbidden } from "../support/lines.js";

const ERROR = `failed to list *v1.Deployment: ${forbidden("list", "deployments.apps")}`;
const quoted = JSON.stringify;
const PRINTF = `E0314 10:00:05.000000       1 reflector.go:147] factory.go:159: Failed to watch *v1.Deployment: ${ERROR}`;
const STRUCTURED = `E0314 10:00:05.000000       1 reflector.go:200] "Failed to watch" err=${quoted(ERROR)} reflector="factory.go:159" type="*v1.Deployment"`;
const FIELDS = { reflector: "factory.go:159", type: "*v1.Deployment" };
const LOGFMT = `reflector=factory.go:159 type=*v1.Deployment`;

test.for(
  Object.entries({
    "klog printf": PRINTF,
    "klog structured": STRUCTURED,
    "klog, unhandled": `E0314 10:00:05.000000       1 reflector.go:158] "Unhandled Error" err=${quoted(`factory.go:159: Failed to watch *v1.Deployment: ${ERROR}`)} logger="UnhandledError"`,
    "klog JSON": quoted({
      ts: at(5) / 1000,
      caller: "cache/reflector.go:200",
      msg: "Failed to watch",
      err: ERROR,
      ...FIELDS,
    }),
    "zap JSON": quoted({
      level: "error",
      ts: at(5) / 1e6,
      msg: "Failed to watch",
      ...FIELDS,
      error: ERROR,
      stacktrace: "a\n\tb.go:1",
    }),
    "zap console": `2026-03-14T10:00:05Z\tERROR\tcache\tFailed to watch\t${quoted({ ...FIELDS, error: ERROR })}`,
    logr: `"ts"="2026-03-14 10:00:05.000000" "msg"="Failed to watch" "error"=${quoted(ERROR)} "reflector"="factory.go:159" "type"="*v1.Deployment"`,
    logrus: `time="2026-03-14T10:00:05Z" level=error msg="Failed to watch" error=${quoted(ERROR)} ${LOGFMT}`,
    slog: `time=2026-03-14T12:00:05.000+02:00 level=ERROR msg="Failed to watch" err=${quoted(ERROR)} ${LOGFMT}`,
    zerolog: quoted({
      level: "error",
      error: ERROR,
      ...FIELDS,
      time: "2026-03-14T10:00:05Z",
      message: "Failed to watch",
    }),
    "klog in logfmt": `level=info msg=${quoted(STRUCTURED)} subsys=klog`,
    "klog in JSON in JSON": quoted({ log: quoted({ msg: PRINTF }) }),
    "an unknown framing": `<<worker 7>> 2026/03/14 10:00:05 Failed to watch *v1.Deployment: ${ERROR}`,
  }),
)("%s", ([, line]) => {
  expect(readMessage(line).statements).toMatchObject([
    {
      type: "informer-error",
      phase: "list",
      target: { kind: "Deployment", group: "apps", resource: "deployments", namespace: "" },
      failure: { cause: "forbidden", denial: { verb: "list", user: "system:serviceaccount:shop:orders" } },
    },
  ]);
  expect(new Date(readStamp(line).time / 1000).toISOString()).toMatch(/-03-14T10:00:05.000Z$/);
});

test("a clipped line keeps what it has, and guesses no scope", () => {
  const [statement] = readMessage(PRINTF.slice(0, PRINTF.indexOf(" at the"))).statements;
  expect(statement.failure.denial).toMatchObject({ verb: "list", resource: "deployments", namespace: undefined });
});

test("words in a logger's stack trace say nothing", () => {
  expect(
    readMessage(quoted({ msg: "paid", stacktrace: "main.go: Waiting for caches to sync for drain" })).statements,
  ).toEqual([]);
});

test.for(LOG_FORMATS)("the sample of $name", (format) => {
  const { sample } = format;
  expect(formatOf(sample)).toBe(format);
  if (format.unlogged) return;
  const time = readStamp(sample)?.time;
  expect(time && new Date(time / 1000).toISOString().slice(4)).toBe(
    sample.includes("10:00") ? "-03-14T10:00:05.000Z" : undefined,
  );
  const { level, message, caller } = new LogRecord(sample);
  expect({ level, message, caller }).toEqual({
    level: /^\[?E|err|^fail/i.test(sample) ? "error" : undefined,
    message: "no luck",
    caller: sample.includes("main.go") ? "main.go:42" : undefined,
  });
});

test.for([
  ["fatal", "F0314 10:00:05.000000       1 main.go:42] no luck"],
  ["fatal", '{"level":"panic","msg":"no luck"}'],
  ["fatal", "1.7734824e+09\tFATAL\tno luck"],
  ["fatal", "FATA[0003] no luck"],
  ["fatal", "10:00AM FTL no luck"],
  ["fatal", "[FATAL] no luck"],
  ["fatal", 'level=info msg="F0314 10:00:05.000000       1 main.go:42] no luck"'],
  ["error", '{"ts":1773482405000.1,"msg":"no luck","err":"x"}'],
  ["info", '{"ts":1773482405000.1,"msg":"no luck","v":0,"err":"x"}'],
  ["error", "CRITICAL:root:no luck"],
  ["info", '{"level":30,"time":1773482405000,"msg":"no luck"}'],
  ["error", '{"level":50,"time":1773482405000,"msg":"no luck"}'],
  ["warning", '{"EventId":0,"LogLevel":"Warning","Category":"Orders","Message":"no luck"}'],
  ["info", "[10:00:05 INF] no luck"],
  ["info", '{"asctime":"2026-03-14 10:00:05,000","levelname":"INFO","message":"no luck"}'],
  ["error", "[10:00:05 FTL] no luck"],
  ["warning", '{"timestamp":"2026-03-14T10:00:05Z","level":"WARN","fields":{"message":"no luck"},"target":"a::b"}'],
  ["info", "10:00:05.756 [main] INFO  a.b.C - no luck"],
  ["error", "2026-03-14 10:00:05,464 a.b.Reflector 84 [reflector-1] ERROR [] - no luck"],
  ["debug", "2026-03-14T10:00:05Z\tLEVEL(-2)\tno luck"],
  ["warning", "worker-7: W0314 10:00:05.000000       1 main.go:42] no luck"],
  ["info", '{"request":{"level":"fatal","msg":"x"},"note":"level=fatal","level":"info","msg":"no luck"}'],
  ["info", 'ts=2026-03-14T10:00:05Z note="a \\" level=fatal msg=x" level=info msg="no luck"'],
  ["info", '{"level":"info","note":"F0314 10:00:05.000000       1 main.go:42] x","msg":"no luck"}'],
])("is %s: %s", ([level, line]) => {
  expect(new LogRecord(line)).toMatchObject({ level, message: "no luck" });
});

test("words in a message are no level", () => {
  expect(new LogRecord("2026/03/14 10:00:05 the user said FATAL level=fatal").level).toBeUndefined();
  expect(new LogRecord('got "F0314 10:00:05.000000       1 main.go:42] x"').level).toBeUndefined();
});

test.for([
  ["0228", "0229"],
  ["0229", "0301"],
  ["0228", "0301"],
  ["1231", "0101"],
])("klog's midnight from %s to %s takes no time", ([before, after]) => {
  const timeline = new Timeline();
  const [first, second] = [`I${before} 23:59:59.000000 1 a.go:1] a`, `I${after} 00:00:01.000000 1 a.go:1] b`].map(
    (text) => timeline.place({ text, number: 1 }, readStamp(text)).time,
  );
  expect(second - first).toBe(2e6);
});

test.for([
  "process_virtual_memory_bytes 1.325776896e+09",
  "process_start_time_seconds{job=none} 1773482405.12",
  "the certificate expired at 2020-03-14T10:00:05Z",
])("has no time of its own: %s", (line) => {
  expect(readStamp(line)).toBeUndefined();
});

test.for([
  'E0314 10:00:05.000000 1 a.go:1] "Failed" note="x err=\\"forged\\"" err="own"',
  '{"level":"error","msg":"Failed","request":{"error":"forged"},"note":"err=forged","error":"own"}',
  '2026-03-14T10:00:05Z\tERROR\tFailed\t{"request": {"error": "forged"}, "error": "own"}',
  'level=error msg=Failed note="x error=forged" error=own',
  'level=info msg="E0314 10:00:05.000000 1 a.go:1] \\"Failed\\" err=\\"own\\""',
])("the error is the record's own in %s", (line) => {
  expect(new LogRecord(line).error).toBe("own");
  expect(new LogRecord(line.replace(/[ ,]+"?err(?:or)?"?[=:] ?\\?"?own\\?"?/, "")).error).toBeUndefined();
});

test.for([
  "26/03/14 10:00:05 INFO Orders: ",
  "[main] INFO a.Orders - ",
  "info: ",
  "2026-03-14T10:00:05Z [info     ] ",
  "2026-03-14 10:00:05 - orders - DEBUG - ",
  "2026-03-14 10:00:05.0000|INFO|Orders|",
  "[2026-03-14T10:00:05Z INFO  orders::watch] ",
])("an info in a layout that no row knows names no account: %s", (start) => {
  const refusal = 'pods is forbidden: User "outsider" cannot list resource "pods" in API group "" at the cluster scope';
  const named = (line) =>
    readMessage(line)
      .statements.slice(0, 1)
      .map(({ failure }) => failure.denial.user);
  expect(named(start + refusal)).toEqual([undefined]);
  expect(named(start.replace(/INFO|DEBUG/, "ERROR").replace("info", "error") + refusal)).toEqual(["outsider"]);
});

test.for(["2026/03/14 10:00:05 cannot read INFO file", "3 INFOS so far", "12:panic: info: no luck"])(
  "has no level: %s",
  (line) => {
    expect(new LogRecord(line).level).toBeUndefined();
  },
);
