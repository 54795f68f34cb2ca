import { describe, expect, test } from "vitest";
import { diagnose, judged } from "../support/diagnose.js";
import { AGENT, audit, NODES, PODS, recorded, recording } from "./traffic.js";

const PYTHON = "OpenAPI-Generator/35.0.0/python";
const WATCH = `${PODS}?watch=True&timeoutSeconds=20`;
const DEAD = ["broken", "cache-stale likely"];
const GONE = { streamError: { status: 410, reason: "too old resource version" } };

describe("in a recording", () => {
  const watch = (from, to?, outcome = {}, uri = WATCH) =>
    recorded(from, "GET", uri, [from + 0.01, "started"], ...(to ? [[to, "complete", outcome] as never] : []));
  const until = (seconds, watches, agent = PYTHON) =>
    recording(seconds, "stopped", ...watches)
      .join("")
      .replaceAll(AGENT, agent);

  test.for([
    ["the server", {}],
    ["the network", { status: undefined }],
    ["a 410, on which the program hung up", { ...GONE, abandoned: true }],
  ])("a watch is dead that was ended by %s", ([, outcome]) => {
    expect(judged(until(60, [watch(1, 21, outcome)]))).toEqual(DEAD);
  });

  test("the finding names the dead watch alone, and the library's time-out", () => {
    const { findings, runs } = diagnose(until(60, [watch(1, 21), watch(2, undefined, {}, `${NODES}?watch=True`)]));
    expect(findings).toMatchObject([
      { subject: { kinds: ["Pod"] }, evidence: [{ text: "watch pods: ended by the server after 20s" }] },
    ]);
    expect(JSON.stringify(findings[0].fix)).toContain("timeout_seconds");
    expect(runs[0].informers.map(({ state }) => state)).toEqual(["stopped", "synced"]);
  });

  test.for([
    ["the program closed it", 60, [watch(1, 5, { abandoned: true })]],
    ["it has only just ended", 33, [watch(1, 21)]],
    ["it came back after a long back-off", 200, [watch(1, 21), watch(141)]],
    ["it is in a back-off like the last one", 110, [watch(1, 21), watch(51, 71)]],
    ["it came back with another selector", 60, [watch(1, 21), watch(22, undefined, {}, `${WATCH}&labelSelector=a`)]],
    ["it was a bounded wait for one object", 60, [watch(1, 21, {}, `${WATCH}&fieldSelector=metadata.name%3Dweb`)]],
    ["it is a WebSocket, which release 0.1 recorded as complete at once", 200, [watch(1, 1.02, { status: 101 })]],
  ])("nothing is found where %s", ([, seconds, watches]) => {
    expect(diagnose(until(seconds, watches)).findings).toEqual([]);
  });

  test.for([AGENT, "cainjector/canary (linux/amd64) cert-manager/"])("nothing is found for Go's %s", (agent) => {
    expect(diagnose(until(60, [watch(1, 21)], agent)).findings).toEqual([]);
  });

  test("a refusal of the next watch is the finding", () => {
    const refused = recorded(22, "GET", WATCH, [22.1, "complete", { status: 403 }]);
    expect(judged(until(60, [watch(1, 21), refused]))).toEqual(["broken", "rbac-forbidden confirmed"]);
  });
});

describe("in an audit log", () => {
  const python = { agent: PYTHON };
  const log = (...events) =>
    events
      .flat()
      .map((event) => `${JSON.stringify(event)}\n`)
      .join("");
  const watch = (from, end?) => audit(from, "watch", WATCH, { ...python, end });
  const goesOn = (options = {}) => audit(60, "get", `${NODES}/n1`, { ...python, ...options });

  test("a watch is dead that ran its time, or whose renewal the server ended at once", () => {
    expect(judged(log(watch(1, 21.001), goesOn()))).toEqual(DEAD);
    expect(judged(log(watch(1, 21.001), watch(21.1, 21.11), goesOn()))).toEqual(DEAD);
  });

  test.for([
    ["it ended early, as when the program closes it", [watch(1, 19.5), goesOn()]],
    ["nothing shows that the process went on", [watch(1, 21.001)]],
    ["only another replica went on", [watch(1, 21.001), goesOn({ ip: "10.0.0.8" })]],
    [
      "all that follows is the end of another watch",
      [watch(1, 21.001), audit(2, "watch", `${NODES}?watch=True`, { ...python, end: 90 })],
    ],
  ])("nothing is found where %s", ([, events]) => {
    expect(diagnose(log(...events)).findings).toEqual([]);
  });
});
