import { describe, expect, test } from "vitest";
import { LOGGED, PRINTED } from "../../src/parse/logs/last-words.js";
import { diagnose, judged } from "../support/diagnose.js";
import { chatter, HEALTHY_START, klog, log } from "../support/lines.js";

const SAMPLES = [...PRINTED, ...LOGGED].flatMap((row) =>
  Object.entries(row.samples).map(([by, line]) => ({ by, line, row })),
);
const NOISE = Array.from({ length: 400 }, () => chatter(1));
const STACK = Array.from({ length: 400 }, () => "   at Orders.Price()");
const USAGE = ["Usage:", ...Array.from({ length: 1500 }, (_, n) => `      --flag-${n} string   some help`)];

describe.for(SAMPLES)("the last words of $by", ({ line, row }) => {
  test("end a good start", () => {
    expect(row.pattern.test(line)).toBe(true);
    const report = diagnose(log(HEALTHY_START, line));
    expect(report).toMatchObject({ verdict: "broken", findings: [{ code: "crashed" }] });
    if (row.how !== "exit-status") expect(report.findings[0].evidence[0].text).toContain(line.slice(0, 20));
  });

  test("are only text inside an info", () => {
    expect(judged(log(HEALTHY_START, klog(2, `the hook said: ${line}`)))).toEqual(["healthy"]);
  });
});

test.for(SAMPLES)("those of $by are found above a long stack, or a long usage text", ({ line }) => {
  for (const rest of [STACK, USAGE])
    expect(diagnose(log(HEALTHY_START, NOISE, line, rest)).findings).toMatchObject([{ code: "crashed" }]);
});

test.for(SAMPLES.filter(({ row }) => row.how === "gave-up" || row.how === "observed-panic"))(
  "those of $by were a helper's where the log goes on",
  ({ line }) => {
    expect(judged(log(HEALTHY_START, line, chatter(60)))).toEqual(["healthy"]);
  },
);

test.for([
  "error Command failed with exit code 143.",
  "npm ERR! Exit status 130",
  "make: *** [Makefile:120: run] Error 130",
  "make: *** [Makefile:120: run] Interrupt",
  "make: [Makefile:9: clean] Error 1 (ignored)",
  "Aborted  3  Completed  12",
  "Killed the stale job",
  "Out of memory: Killed process 7 (web)",
  'Exception in thread "pool-1" java.lang.IllegalStateException: no luck',
  "Error: no luck\n    at price (/app/orders.js:4:2)",
  klog(2, "Failed to start application shop/web: no quota", "E"),
  "[10:00:02 INF] Host terminated unexpectedly is what we would say",
])("silent on %j", (line) => {
  expect(judged(log(HEALTHY_START, line))).toEqual(["healthy"]);
});

test("a Rust panic is titled with the message below its first line", () => {
  const panic = ["thread 'main' (7) panicked at src/main.rs:4:5:", "no luck", "stack backtrace:", "   0: orders::main"];
  expect(diagnose(log(panic)).findings[0].title).toMatch(/main\.rs:4:5: no luck$/);
});
