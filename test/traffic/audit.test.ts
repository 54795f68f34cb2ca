import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCli } from "../cli/run-cli.js";
import { diagnose } from "../support/diagnose.js";
import { audit, informer, LIST, NODES, PODS, USER } from "./traffic.js";

const CASES = "test/fixtures/audit";
const cases = readdirSync(CASES).flatMap((name) =>
  JSON.parse(readFileSync(join(CASES, name, "expected.json"), "utf8")).map((expected) => ({ name, ...expected })),
);

async function analyze(args: string[], stdin?: string) {
  return JSON.parse((await runCli(["analyze", "-o", "json", ...args], { stdin })).stdout);
}

test.for(cases)("$name, from $inputs", async ({ name, inputs, verdict, primary, subject, confidence, order }) => {
  const report = await analyze(inputs.map((input) => join(CASES, name, input)));
  const [first] = report.findings;
  expect([report.verdict, report.findings.map(({ code }) => code)]).toEqual([verdict, primary ? [primary] : []]);
  if (subject) expect(first.title.toLowerCase()).toContain(subject);
  if (confidence) expect(confidence).toContain(first.confidence);
  const started = report.runs[0].informers.filter(({ state }) => state !== "never-started");
  if (order) expect(started.map(({ kind }) => kind)).toEqual(order);
});

test("a streaming watch's 200 is not shown as a sync while the program still waits, and never as proof", async () => {
  const [events, log] = ["audit.log", "controller.log"].map((file) => join(CASES, "watch-list-stalled-cr0.25", file));
  expect((await analyze([events, log])).runs[0].informers.map(({ state }) => state)).toEqual(Array(4).fill("unknown"));
  expect((await analyze([events])).processes[0].unseen.join()).toMatch(/bookmark/);
});

test("of several clients the broken one is shown, and --client picks another", async () => {
  const logs = ["healthy-cr0.17", "watch-forbidden-cr0.24"].map((name) => readFileSync(join(CASES, name, "audit.log")));
  const all = await analyze([], logs.join(""));
  expect(all.processes.map(({ verdict }) => verdict)).toEqual(["broken", "healthy"]);
  expect(all.findings).toMatchObject([{ code: "rbac-forbidden", process: all.processes[0].id }]);
  expect(await analyze(["--client", "shop17"], logs.join(""))).toMatchObject({ verdict: "healthy", findings: [] });
});

test("a client with thousands of informers costs no other its report, and its failures still show", async () => {
  const kubelet = { user: "system:node:n1", agent: "kubelet/v1.34.3" };
  const secret = (i) => `/api/v1/namespaces/shop/secrets?fieldSelector=metadata.name%3Ds${i}`;
  const events = [
    ...Array.from({ length: 5100 }, (_, i) => audit(i / 100, "watch", `${secret(i)}&watch=true`, kubelet)),
    ...[60, 61, 63].map((at) => audit(at, "list", `/api/v1/services${LIST}`, { ...kubelet, code: 403 })),
    informer(60, PODS),
  ];
  const log = events.flatMap((stages) => stages.map((event) => `${JSON.stringify(event)}\n`)).join("");
  const all = await analyze([], log);
  expect(all.processes.map(({ verdict }) => verdict)).toEqual(["broken", "healthy"]);
  expect(all.findings).toMatchObject([{ code: "rbac-forbidden", subject: { kinds: ["Service"] } }]);
  expect(all.gaps).toMatchObject([{ process: all.processes[0].id, what: "the informers after the first 1,000" }]);
  expect(await analyze(["--client", USER], log)).toMatchObject({ verdict: "healthy", gaps: [] });
});

test.for([
  ["is cut", (text) => text.slice(0, 150)],
  ["has lost its verb", (text) => text.replace('"verb"', '"action"')],
  ["is cut inside an export's record", (text) => JSON.stringify({ message: text.slice(0, -20) })],
])("an event that %s keeps the log from being healthy", ([, damage]) => {
  const sound = informer(0, PODS)
    .map((event) => `${JSON.stringify(event)}\n`)
    .join("");
  const refusal = JSON.stringify(audit(1, "list", NODES + LIST, { code: 403 })[0]);
  expect(diagnose(sound).verdict).toBe("healthy");
  expect(diagnose(`${sound}${damage(refusal)}\n`)).toMatchObject({
    verdict: "inconclusive",
    gaps: [{ harmless: false }],
  });
});
