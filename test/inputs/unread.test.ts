import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { UserError } from "../../src/util/errors.js";
import { scratchDirectory } from "../cli/scratch.js";
import { tar, zip } from "./support/archives.js";
import { analyze, analyzeBytes } from "./support/collect.js";
import { conclusions, diagnose, FIXTURES, fixture, linesOf } from "./support/diagnose.js";
import { texts } from "./support/framing.js";
import { text } from "./support/wrappings.js";

const HEALTHY = fixture("recorded/manager-healthy-cr0.25/controller.log");
const FORBIDDEN = fixture("recorded/manager-list-forbidden-cr0.17/controller.log");
const AUDIT = fixture("audit/watch-forbidden-cr0.17/audit.log");
const logOf = (pod) => `cluster-resources/pods/logs/shop/${pod}/manager.log`;
const TWO_PODS = { [logOf("a-0")]: HEALTHY, [logOf("b-0")]: HEALTHY };
const section = (pod) =>
  `==== START logs for container c of pod shop/${pod} ====\n${HEALTHY}==== END logs for container c of pod shop/${pod} ====\n`;

const verdictOf = (bytes) =>
  analyzeBytes(bytes).then(
    ({ verdict }) => verdict,
    (error) => (error instanceof UserError ? "refused" : Promise.reject(error)),
  );

describe("a healthy bundle that is cut", () => {
  /** Each with how many bytes at its end carry nothing. */
  test.for([
    ["a tar", () => tar(TWO_PODS), 512],
    ["a tar.gz", async () => gzipSync(await tar(TWO_PODS)), 0],
    ["a tar whose first member ends in zeros", async () => tar({ "a.tar": await tar(TWO_PODS), ...TWO_PODS }), 512],
    ["a zip", () => zip(TWO_PODS), 0],
    ["a zip with a stored zip in it", () => zip({ "a.zip": zip(TWO_PODS), ...TWO_PODS }, { stored: true }), 0],
    ["a gzip of one log", () => gzipSync(HEALTHY), 0],
  ])("is never healthy: %s", async ([, make, spare]) => {
    const bytes = await make();
    expect(await verdictOf(bytes)).toBe("healthy");
    const cuts = [...bytes.keys()].filter((at) => at % 256 === 0 || at % 97 === 0 || at > bytes.length - 12);
    for (const at of cuts.filter((cut) => cut < bytes.length - spare))
      expect(await verdictOf(bytes.subarray(0, at)), `at ${at}`).toMatch(/inconclusive|refused/);
  });

  test.each([
    ["in a log", (dump) => dump.slice(0, dump.lastIndexOf("==== END"))],
    ["in the objects after one", (dump) => `${dump}{\n    "kind": "EventList",\n    "items": [\n        {}\n`],
  ])("is never healthy: a cluster-info dump, %s", async (_, cut) => {
    const dump = `${section("a-0")}{\n    "kind": "PodList"\n}\n${section("b-0")}`;
    expect(await verdictOf(Buffer.from(dump))).toBe("healthy");
    expect(await verdictOf(Buffer.from(`${dump}{\n    "kind": "PodList"\n}\n`))).toBe("healthy");
    expect(await verdictOf(Buffer.from(cut(dump)))).toBe("inconclusive");
  });
});

test("a tar that follows another is read too", async () => {
  const parts = [await tar(TWO_PODS), await tar({ [logOf("c-0")]: FORBIDDEN })];
  expect(await verdictOf(Buffer.concat(parts))).toBe("broken");
});

test.each([
  ["an archive that cannot be opened", { "more.tar.zst": Buffer.from("28b52ffd00", "hex") }, "inconclusive"],
  ["a log that the collector did not get", { [logOf("c-0")]: "Request log error: timeout" }, "inconclusive"],
  ["a log that is cut short", { [`${logOf("c-0")}.gz`]: gzipSync(HEALTHY).subarray(0, -20) }, "inconclusive"],
  ["a picture", { "screen.png": Buffer.from("\x89PNG\r\n", "latin1") }, "healthy"],
])("in a bundle, %s", async (_, member, verdict) => {
  expect(await verdictOf(zip({ ...TWO_PODS, ...member }))).toBe(verdict);
});

describe("saved evidence inside a bundle", () => {
  const saved = (name) => join(FIXTURES, "saved-format-1", name);
  const filesOf = (name, folder) =>
    Object.fromEntries(
      readdirSync(saved(name)).map((file) => [`${folder}/${file}`, readFileSync(join(saved(name), file))]),
    );

  test.each([
    ["a zip", (files) => analyzeBytes(zip(files))],
    ["a tar", async (files) => analyzeBytes(await tar(files))],
    ["a folder", (files) => analyze(scratchDirectory(files))],
  ])("is replayed from %s", async (_, read) => {
    expect(await read(filesOf("late-lister", "evidence"))).toEqual(await analyze(saved("late-lister")));
  });

  test("stays apart from another recording of the same command", async () => {
    const { processes } = await analyzeBytes(zip({ ...filesOf("run", "first"), ...filesOf("run", "second") }));
    expect(processes.map(({ verdict }) => verdict)).toEqual(["broken", "broken"]);
  });
});

const folded = (log, width) => text(linesOf(log).flatMap((line) => line.match(new RegExp(`.{1,${width}}`, "g")) ?? ""));
const clipped = (log, width) => linesOf(log).map((line) => line.slice(0, width));

describe("an audit log", () => {
  test.each([60, 80, 81, 100, 132])("is read when it is folded at %d columns", (width) => {
    const whole = conclusions(diagnose({ log: AUDIT }));
    expect(whole.verdict).toBe("broken");
    expect(conclusions(diagnose({ log: folded(AUDIT, width) }))).toEqual(whole);
  });

  test("is not healthy where one event is broken", () => {
    const lines = linesOf(fixture("audit/healthy-cr0.17/audit.log"));
    expect(diagnose({ log: text(lines) }).verdict).toBe("healthy");
    const report = diagnose({ log: text([...lines, lines[0].slice(0, 300)]) });
    expect(report).toMatchObject({
      verdict: "inconclusive",
      gaps: [{ why: expect.stringContaining("an event is cut") }],
    });
  });
});

describe("rows that a viewer clipped", () => {
  const record = (n) =>
    `{"level":"error","ts":"2026-01-15T09:00:0${n}Z","msg":"Failed to watch *v1.Pod: ${"and so on ".repeat(9)}"}`;
  const rows = clipped(text([1, 2, 3].map(record)), 100);

  test.each([
    ["as they are", (row) => row],
    ["in a box", (row) => `│ ${row} │`],
  ])("are not joined, %s", (_, draw) => {
    expect(texts(text(rows.map(draw)))).toEqual(rows);
  });

  test("are no proof of health", () => {
    const log = fixture("recorded/lazy-informer-forbidden-cr0.17/controller.log");
    const report = diagnose({ log: text(clipped(log, 80)) });
    expect(report.verdict).not.toBe("healthy");
    expect(report.gaps).toMatchObject([{ why: expect.stringContaining("cut off after 80 characters") }]);
  });
});

test.each([
  ["end in a space", (line) => `${line} `],
  ["are padded to the width of a screen", (line) => line.padEnd(250)],
])("a dump whose lines %s is read", (_, change) => {
  const [log, dump] = ["controller.log", "goroutines.txt"].map((file) =>
    fixture(`recorded/source-start-blocked-cr0.17/${file}`),
  );
  const whole = conclusions(diagnose({ log, dump }));
  expect(whole.findings[0].code).toBe("source-start-blocked");
  expect(conclusions(diagnose({ log, dump: text(linesOf(dump).map(change)) }))).toEqual(whole);
});

test("a log whose records are folded into two rows is read", () => {
  const refusal = (second) =>
    `E1225 02:59:${second}.578221   24816 reflector.go:147] k8s.io/client-go@v0.29.2/tools/cache/reflector.go:229: Failed to watch *v1.DaemonSet: unknown (get daemonsets.apps)`;
  const log = text([25, 26, 28, 31].map(refusal));
  expect(diagnose({ log: folded(log, 120) }).findings).toMatchObject([{ code: "rbac-forbidden" }]);
});
