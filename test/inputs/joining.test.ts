import { describe, expect, test } from "vitest";
import { openFraming } from "../../src/parse/input/index.js";
import { texts } from "./support/framing.js";
import { LINE_WRAPPINGS, text } from "./support/wrappings.js";

const klog = (second, message) => `E0115 09:00:${String(second).padStart(2, "0")}.000000       1 r.go:1] ${message}`;
const REFUSAL = klog(
  1,
  'Failed to watch *v1.Pod: failed to list *v1.Pod: pods is forbidden: User "system:serviceaccount:shop:agent" cannot list resource "pods" in API group "" at the cluster scope',
);
const STACK = ["main.main()", "\t/src/main.go:12 +0x1d", "runtime.main()", "\t/go/src/runtime/proc.go:250 +0x207"];

describe("a broken record", () => {
  test.each([72, 80, 93])("is joined after cuts at %d columns, which leave rows of one length", (width) => {
    const rows = REFUSAL.match(new RegExp(`.{1,${width}}`, "g"));
    expect(texts(text([...rows, ...rows]))).toEqual([REFUSAL, REFUSAL]);
  });

  test.each(["serviceac", "forbidden:", "cannot"])(
    "is joined after one break, inside quotes or mid-sentence: %s",
    (end) => {
      const at = REFUSAL.indexOf(end) + end.length;
      expect(texts(text([REFUSAL.slice(0, at), REFUSAL.slice(at).trimStart()]))).toEqual([REFUSAL]);
    },
  );

  test("is joined where a frame of a goroutine was cut", () => {
    const dump = [
      "goroutine 1 [select]:",
      "k8s.io/client-go/tools/cache.WaitForCacheSync(0xc0, {0x1})",
      "\t/go/pkg/mod/k8s.io/client-go/tools/cache/shared_informer.go:326 +0x48",
    ];
    expect(texts(text(dump.flatMap((line) => line.match(/.{1,40}/g))))).toEqual(dump);
  });

  test("is joined behind a viewer's bar, whatever its format", () => {
    expect(texts(text(["k8s W failed to list:", "      | not found"]))).toEqual(["k8s W failed to list: not found"]);
  });

  test("is joined after its header, and inside an open bracket", () => {
    const rows = [
      klog(1, "").trimEnd(),
      "a.io/cache/informers.go:225:",
      "Failed to watch *v1.Pod: unknown (get",
      "pods)",
    ];
    expect(texts(text(rows))).toEqual([rows.join(" ")]);
  });

  test("is joined where a person broke it", () => {
    const rows = [
      "level=error ts=2026-01-15T09:00:01Z caller=klog.go:116",
      'msg="Failed to watch: ',
      'pods is forbidden"',
    ];
    expect(texts(text(rows))).toEqual([`${rows[0]} ${rows[1]}${rows[2]}`]);
  });

  test.each([
    ["a stack", STACK],
    ["a last word", ["failed to run the manager"]],
    ["kubectl describe", ["    Last State:     Terminated", "      Reason:       OOMKilled"]],
    ["a question", ["Does anyone know why?"]],
    ["a web console's debris", ["resolver", "[Jan 15, 2026 9:00:01 AM]"]],
    ["a trace", ["Trace[1]: [30s] [30s] END"]],
    [
      "another logger",
      Array.from({ length: 30 }, (_, n) => `web 09:00:${10 + n} served order ${100 + n} to a customer`),
    ],
  ])("does not swallow %s", (_, following) => {
    const lines = [REFUSAL, ...following, REFUSAL, ...following];
    expect(texts(text(lines))).toEqual(lines);
  });
});

describe("pretty-printed JSON", () => {
  const record = { level: "error", msg: "Reconciler error {", items: [{ a: "]" }], error: 'no "x" \\' };

  test("becomes one record", () => {
    const [joined, after] = texts(text([JSON.stringify(record, null, "\t"), REFUSAL]));
    expect([JSON.parse(joined), after]).toEqual([record, REFUSAL]);
  });

  test("that is clipped ends at the next record", () => {
    expect(texts(text(["{", '  "msg": "Failed to watch",', REFUSAL]))).toEqual(['{"msg": "Failed to watch",', REFUSAL]);
  });
});

describe("klog's multi-line value", () => {
  const rows = [
    klog(1, '"Failed to watch" err=<'),
    '\tfirst "line"',
    "\tsecond",
    " > other=<",
    "\tthird",
    ' > logger="x"',
  ];
  const joined = klog(1, String.raw`"Failed to watch" err="first \"line\"\nsecond" other="third" logger="x"`);

  test.each(["CRI", "a Markdown quote", "Docker json-file", "Grafana CSV"])("is one record inside %s", (name) => {
    expect(texts(text(LINE_WRAPPINGS[name]([...rows, REFUSAL])))).toEqual([joined, REFUSAL]);
  });

  test("that is never closed ends at the next record", () => {
    expect(texts(text([rows[0], "\tfirst", REFUSAL]))).toEqual([klog(1, '"Failed to watch" err="first"'), REFUSAL]);
  });
});

test("text copied from chat gets its spaces and quotes back", () => {
  expect(texts(REFUSAL.replaceAll(" ", "\u00a0").replace(/"(.*?)"/g, "“$1”"))).toEqual([REFUSAL]);
});

describe("newest-first order", () => {
  const records = [1, 2, 3, 4].map((second) => [klog(second, "failed"), ...(second === 2 ? STACK : [])]);

  test("is undone for a log reversed by lines", () => {
    expect(texts(text(records.flat().reverse()))).toEqual(records.flat());
  });

  test("is undone for a log reversed by records", () => {
    expect(texts(text(records.toReversed().flat()))).toEqual(records.flat());
  });

  test("is not assumed of two excerpts pasted out of order", () => {
    const lines = [...records[2], ...records[3], ...records[0], ...records[1]];
    expect(texts(text(lines))).toEqual(lines);
  });

  test("merges the streams that Loki lists one after another", () => {
    const stream = (level, seconds) => ({
      stream: { pod: "a-1", level },
      values: seconds.map((second) => [`${1768467600 + second}000000000`, klog(second, level)]),
    });
    const result = [stream("info", [7, 5, 3, 1]), stream("error", [8, 6, 4, 2])];
    const seconds = texts(JSON.stringify({ data: { result } })).map((line) => Number(line.slice(12, 14)));
    expect(seconds).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  });

  test("keeps what matters of a long log", () => {
    const at = (n) =>
      `${new Date(Date.UTC(2026, 0, 15) + n).toISOString()}\tINFO\t${n === 5000 ? "synced" : "noise"} ${n}`;
    const input = text(Array.from({ length: 20_000 }, (_, n) => at(n)).reverse());
    const lines = texts(input, { keywords: ["synced"] });
    expect(lines.filter((line) => [at(0), at(5000), at(19_999)].includes(line))).toEqual([at(0), at(5000), at(19_999)]);
    expect([lines[0], lines.at(-1), lines.length < 200]).toEqual([at(0), at(19_999), true]);
  });
});

test("a live stream's flush hands on whole lines, and keeps an unfinished one", () => {
  const lines = [];
  const reader = { read: (line) => lines.push(line.text), flush() {}, end() {} };
  const sink = openFraming({ origin: { source: "live" }, keywords: ["watch"], reader: () => reader, observe() {} });
  sink.write(Buffer.from(`${REFUSAL}\n${REFUSAL.slice(0, 70)}`));
  sink.flush();
  expect(lines).toEqual([REFUSAL]);
  sink.write(Buffer.from(`${REFUSAL.slice(70)}\n`));
  sink.flush();
  expect(lines).toEqual([REFUSAL, REFUSAL]);
});

describe("a record of several lines in another language", () => {
  const frames = (count) => Array(count).fill("\tat a.b.C.run(C.java:1)");
  const traceback = (exception) => [
    "Traceback (most recent call last):",
    '  File "a.py", line 1, in f',
    "    g()",
    exception,
  ];
  const RECORDS = [
    [
      "2026-01-15 09:00:01 ERROR Reflector:168 - failed for:",
      "a.b.ApiException:",
      ...frames(200),
      "Caused by: a.b.XException: no",
      ...frames(50),
      "\t... 9 more",
    ],
    ["a.b.OtherException: printed bare", ...frames(2)],
    ['Exception in thread "main" a.b.XException: no', ...frames(2)],
    [
      "ERROR:root:failed",
      ...traceback("a.BError: first"),
      "",
      "During handling of the above exception, another exception occurred:",
      "",
      ...traceback("a.ApiException: (403)"),
      "Reason: Forbidden",
      "HTTP response body: {}",
      "",
    ],
    traceback("KeyError: 'a'"),
    [
      "fail: A.Watcher[0]",
      "      It failed.",
      "      A.HttpException: no",
      "       ---> A.InnerException: no",
      "         at A.B()",
    ],
    ["ApiException [Error]: HTTP-Code: 403", "Message: no", "    at f (a.js:1:1) {", "  code: 403", "}"],
    ['{"timestamp":"2026-01-15T09:00:02Z","level":"WARN","fields":{"message":"no","error":"x"},"target":"a::b"}'],
  ];
  const joined = RECORDS.map((lines) =>
    lines
      .filter(Boolean)
      .map((line) => line.trim())
      .join("\\n"),
  );
  const unquoted = (lines) => lines.map((line) => line.replaceAll('\\"', '"'));

  test.each(["CRI", "kubectl --prefix --timestamps", "Docker json-file", "Filebeat"])(
    "is one record, plain and through %s",
    (name) => {
      expect(unquoted(texts(text(RECORDS.flat())))).toEqual(joined);
      expect(unquoted(texts(text(LINE_WRAPPINGS[name](RECORDS.flat()))))).toEqual(joined);
    },
  );

  test("is whole in a long log, however far its keyword is from its header", () => {
    const noise = Array(1100).fill("2026-01-15 09:00:01 INFO  Shop:1 - sold");
    expect(texts(text([...noise, ...RECORDS[0], ...noise]), { keywords: ["XException"] })).toContain(joined[0]);
  });
});
