import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { show } from "../render/reports.js";
import { attached, diagnose } from "../support/diagnose.js";
import { forbidden, klog, listFailed, log, zap } from "../support/lines.js";

const OWN = "system:serviceaccount:shop:orders";
const REFUSAL = forbidden("list", "secrets").replace(OWN, "outsider");
const WORDS = `failed to list *v1.Secret: ${REFUSAL}`;
const RECORD = listFailed(5, "*v1.Secret", REFUSAL);
const THROWN = `io.fabric8.kubernetes.client.KubernetesClientException: ${REFUSAL}`;
const FRAME = "\tat a.Orders.run(Orders.java:4)";

async function written(report) {
  const text = await show(report, "rbac");
  const objects = parseAllDocuments(text).map((document) => document.toJS() ?? {});
  return { text, granted: objects.flatMap(({ rules = [] }) => rules.flatMap(({ resources }) => resources)) };
}

const LAYOUTS = {
  NestJS: (text) => `[Nest] 1  - 03/14/2026, 10:00:05 AM     LOG [Tickets] new ticket: ${text}`,
  Telegraf: (text) => `2026-03-14T10:00:05Z E! [inputs.http] bad body: ${text}`,
  "an access log": (text) => `10.1.0.4 - - [14/Mar/2026:10:00:05 +0000] GET /?q=${text} 400 12`,
  "a klog warning that quotes an annotation": (text) => klog(5, `invalid annotation value: ${text}`, "W"),
  "a klog error from the program's own file": (text) => klog(5, text, "E"),
  "an error that the program hands to HandleError": (text) =>
    zap(5, "Unhandled Error", { logger: "UnhandledError", error: `bad annotation: ${text}` }, "error"),
  "the program's own logger": (text) => zap(5, text, { logger: "tickets" }, "error"),
  "Log4j, from the program's own class": (text) => `2026-03-14 10:00:05 ERROR Tickets:42 - rejected: ${text}`,
  "Java's own exception": (text) => `java.lang.IllegalArgumentException: ${text}\n${FRAME}`,
  "a forged stack in a field": (text) => zap(5, "rejected", { note: `x\n${text}\n${FRAME}` }, "error"),
  "a stored value that client-go quotes": (text) => listFailed(5, "*v1.Secret", `cannot unmarshal "${text}"`),
};

test.for(Object.entries(LAYOUTS))("text echoed by %s earns no grant", async ([, layout]) => {
  for (const text of [WORDS, RECORD, THROWN, REFUSAL]) {
    const report = diagnose(log(layout(text)));
    expect((await written(report)).granted).toEqual([]);
    expect(report.findings.filter(({ confidence }) => confidence === "confirmed")).toEqual([]);
  }
});

test.for([
  ["its caller", RECORD],
  [
    "its logger",
    zap(5, "Failed to watch", { logger: "controller-runtime.cache.UnhandledError", error: WORDS }, "error"),
  ],
  ["its exception's type", `2026-03-14 10:00:05 ERROR Tickets:42 - no watch\n${THROWN}\n${FRAME}`],
  ["its first words, where the layout has nothing else", `2026/03/14 10:00:05 ${WORDS}`],
])("a library's record, known by %s, earns one", async ([, line]) => {
  expect((await written(diagnose(log(line)))).granted).toEqual(["secrets"]);
});

test("the rule for any other refusal is written as a comment", async () => {
  const { text } = await written(diagnose(klog(5, `no luck: ${WORDS}`, "E")));
  expect(text.split("\n").filter((line) => line !== "" && !line.startsWith("#"))).toEqual([]);
  expect(text).toMatch(/acts as outsider.*# +rules:.*secrets/s);
});

test("an echo takes nothing from a real refusal, and adds nothing to it", async () => {
  const real = listFailed(1, "*v1.Pod", forbidden("list", "pods"));
  for (const echo of [WORDS, WORDS.replace("outsider", OWN)]) {
    const report = diagnose(log(real, klog(5, `invalid annotation value: ${echo}`, "W")));
    expect((await written(report)).granted).toEqual(["pods"]);
    expect(report.findings[0].fix).not.toContain("on secrets");
  }
});

test("an access review of the pod's account proves a refusal in the program's own words", async () => {
  const line = klog(1, `cannot start: ${forbidden("list", "pods")}`, "E");
  expect((await written(attached([line], { now: 5, answer: () => ({ allowed: false }) }))).granted).toEqual(["pods"]);
});
