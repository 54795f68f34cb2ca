import { describe, expect, test } from "vitest";
import { traitsOf } from "../../src/collect/recorder/proxy/headers.js";
import { Sequencer } from "../../src/parse/traffic/sequencer.js";
import {
  AGENT,
  audit,
  EPOCH,
  factsOf,
  informer,
  LIST,
  line,
  NODES,
  PODS,
  recorded,
  recording,
  STREAM,
  story,
  USER,
  WATCH,
} from "./traffic.js";

const HEALTHY = ["pods started", "pods synced", "pods watching"];
const find = (records, event) => factsOf(records).find(({ statement }) => statement.event === event);

describe("in an audit log", () => {
  test("informers start in the order in which their requests were received, not answered", () => {
    const started = story([audit(0.000002, "list", NODES + LIST), audit(0.000001, "list", PODS + LIST, { end: 3 })]);
    expect(started.slice(0, 2)).toEqual(["pods started", "nodes started"]);
  });

  test("an informer has its namespace and selectors", () => {
    const uri = `/apis/apps/v1/namespaces/shop/daemonsets${LIST}&labelSelector=app%3Dweb&fieldSelector=a%21%3Db`;
    expect(find([audit(0, "list", uri)], "started")).toMatchObject({
      client: { user: USER, agent: AGENT },
      text: "list daemonsets.apps in shop (app=web, a!=b)",
      statement: { target: { group: "apps", namespace: "shop", labelSelector: "app=web", fieldSelector: "a!=b" } },
    });
  });

  test("one-off lists are not informers, refused or not", () => {
    const kubectl = { agent: "kubectl/v1.34.3 (linux/amd64) kubernetes/df11db1", code: 403 };
    const refused = [1, 2, 3, 4].map((at) => audit(at, "list", `${PODS}?limit=500`, kubectl));
    expect(story([audit(0, "list", PODS), ...refused])).toEqual([]);
  });

  test("an uncached read beside an informer is no duplicate, and does not fix a failing one", () => {
    expect(story([informer(0, PODS), audit(1, "list", PODS)])).toEqual(HEALTHY);
    expect(story([audit(0, "list", PODS + LIST, { code: 504 }), audit(0.5, "list", PODS)])).toEqual([
      "pods started",
      "pods list slow",
    ]);
  });

  test("a 200 on a streaming watch is not a sync", () => {
    expect(story([audit(0, "watch", PODS + STREAM)])).toEqual(["pods started", "pods watching"]);
  });

  test.for([
    ["ends", { end: 0.003 }],
    ["is logged as ending after the list began", { end: 0.5 }],
    ["is rejected", { code: 422 }],
  ])("a streaming watch that %s falls back to a list, with no error and no duplicate", ([, options]) => {
    const told = story([audit(0, "watch", PODS + STREAM, options), informer(0.005, PODS)]);
    expect(told.filter((fact) => fact !== "pods watching")).toEqual(["pods started", "pods synced"]);
  });

  test("a streaming watch that runs out and starts from nothing again never got its bookmark", () => {
    const first = audit(0, "watch", PODS + STREAM, { end: 300 });
    expect(story([first, audit(300.1, "watch", PODS + STREAM)])).toContain("pods bookmark-missing");
    expect(story([first, audit(300.1, "watch", PODS + WATCH)])).not.toContain("pods bookmark-missing");
  });

  test("a paged list syncs with its last page, and not at all if that fails", () => {
    const pages = (last) => [audit(0, "list", PODS + LIST), audit(1, "list", `${PODS}?limit=500&continue=x`, last)];
    const whole = [...pages({ end: 12 }), audit(12.1, "watch", PODS + WATCH)];
    expect(story(whole)).toEqual(["pods started", "pods slow-list", "pods synced", "pods watching"]);
    expect(find(whole, "synced").time).toBe(EPOCH + 12e6);
    expect(story(pages({ code: 500 }))).toEqual(["pods started", "pods list other"]);
  });

  test("a list that the client keeps asking for anew, as when it cannot decode it, has not synced", () => {
    expect(story([0, 1, 3, 9, 30].map((at) => audit(at, "list", PODS + LIST)))).toEqual(["pods started"]);
  });

  test("a list counts as synced under a policy that logs no watches", () => {
    expect(story([audit(0, "list", PODS + LIST)])).toEqual(["pods started", "pods synced"]);
  });

  test("a watch that is refused alone syncs, fails and relists as one informer", () => {
    const round = (at, query) => [
      audit(at, "list", PODS + query),
      audit(at + 0.01, "watch", PODS + WATCH, { code: 403 }),
    ];
    const records = [...round(0, LIST), ...round(1, "?resourceVersion=7")];
    const refused = ["pods synced", "pods watch forbidden"];
    expect(story(records)).toEqual(["pods started", ...refused, ...refused]);
    expect(factsOf(records).find(({ statement }) => statement.failure).statement.failure.denial).toEqual({
      verb: "watch",
      user: USER,
      group: "",
      resource: "pods",
      namespace: "",
    });
  });

  test("an expired version and the relist after it are routine", () => {
    const expired = audit(301, "list", `${PODS}?resourceVersion=7`, { code: 410 });
    const relist = [audit(301.1, "list", `${PODS}?limit=500`), audit(302, "watch", PODS + WATCH)];
    expect(story([informer(0, PODS, { end: 300 }), expired, ...relist])).toEqual([...HEALTHY, ...HEALTHY.slice(1)]);
  });

  test.for([
    [401, undefined, "unauthorized"],
    [404, undefined, "not-served"],
    [429, undefined, "throttled"],
    [503, undefined, "unavailable"],
    [504, "Timeout: Too large resource version: 9, current: 7", "cache-behind"],
    [500, "conversion webhook for shop.test/v1, Kind=Order failed: connection refused", "conversion-webhook"],
  ])("a list that gets %i (%s) fails as %s", ([code, message, cause]) => {
    expect(story([audit(0, "list", PODS + LIST, { code, message })])).toEqual(["pods started", `pods list ${cause}`]);
  });

  test("two informers on one target are duplicates; two replicas are not", () => {
    const both = story([informer(0, PODS), informer(0.005, PODS)]);
    expect(both.toSorted()).toEqual([...HEALTHY, ...HEALTHY.map((fact) => fact.replace("pods", "pods#1"))].sort());
    expect(story([informer(0, PODS), informer(1, PODS, { ip: "10.0.0.8" })])).toEqual([...HEALTHY, ...HEALTHY]);
  });

  test("a log that begins in mid-life shows watches, but no start", () => {
    const renewed = [audit(0, "watch", PODS + WATCH, { end: 300.2 }), audit(300.1, "watch", PODS + WATCH)];
    expect(story(renewed)).toEqual(["pods watching", "pods watching"]);
  });

  test("another language's informer is known by its watch, or by its retries", () => {
    const agent = "kopf/1.37";
    expect(story([audit(0, "list", PODS, { agent }), audit(0.1, "watch", PODS + WATCH, { agent })])).toEqual(HEALTHY);
    const retries = [0, 1, 2, 3].map((at) => audit(at, "list", PODS, { agent, code: 403 }));
    expect(story(retries)).toEqual(["pods started", ...Array(4).fill("pods list forbidden")]);
  });

  test("a client whose watches all closed, and that then lists from nothing, has restarted", () => {
    const run = (at, end) => [audit(at, "list", NODES + LIST, { code: 403 }), informer(at + 0.001, PODS, { end })];
    const records = [...run(0, 30), ...run(40)];
    const told = story(records);
    expect(told.slice(told.indexOf("restart")).filter((fact) => /start/.test(fact))).toEqual([
      "restart",
      "nodes started",
      "pods started",
    ]);
    expect(find(records, "restart").time).toBe(EPOCH + 40e6);
  });

  test("neither an API server's restart nor one informer made anew is the client's restart", () => {
    expect(story([informer(0, PODS, { end: 30 }), audit(40, "watch", PODS + WATCH)])).not.toContain("restart");
    expect(story([informer(0, NODES), informer(0, PODS, { end: 30 }), informer(40, PODS)])).not.toContain("restart");
  });

  test("an informer has stopped only if its client goes on without it", () => {
    const closed = [informer(0, PODS, { end: 5 }), informer(0, NODES, { end: 300 })];
    expect(story([informer(0, PODS, { end: 5 })])).toEqual(HEALTHY);
    expect(story(closed).filter((fact) => /stopped/.test(fact))).toEqual(["pods stopped"]);
  });

  test("the sequencer holds a bounded number of events, and releases them in order", () => {
    const released: number[] = [];
    const sequencer = new Sequencer(({ time }) => released.push(time), 8);
    for (const id of [2, 1, 4, 3, 6, 5, 8, 7, 10, 9]) sequencer.add({ id, stage: "received", receivedAt: id } as never);
    expect(released).toEqual([1, 2, 3, 4]);
    sequencer.drain();
    expect(released).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  });
});

describe("in a recording", () => {
  const watch = (at) => recorded(at, "GET", PODS + WATCH, [at + 0.01, "started"]);

  test("a streamed list syncs at its bookmark, with its size and Kind, and has no client", () => {
    const size = { objects: 3, bytes: 900 };
    const lines = recorded(0, "GET", PODS + STREAM, [0.1, "started"], [2, "listed", { kind: "Pod", ...size }]);
    expect(story(lines)).toEqual(HEALTHY);
    const { client, time, statement } = find(lines, "synced");
    expect({ client, time }).toEqual({ client: undefined, time: EPOCH + 2e6 });
    expect(statement).toMatchObject({ streaming: true, target: { kind: "Pod" }, ...size });
  });

  test("pages add up, however long the next one takes", () => {
    const first = recorded(0, "GET", PODS + LIST, [0.1, "complete", { objects: 500, bytes: 10, more: true }]);
    const last = recorded(7, "GET", `${PODS}?continue=next`, [7.1, "complete", { objects: 1, bytes: 2 }]);
    const lines = recording(8, "stopped", first, last, watch(7.2));
    expect(story(lines)).toEqual(HEALTHY);
    expect(find(lines, "synced").statement).toMatchObject({ objects: 501, bytes: 12 });
  });

  test("a bookmark or a list that does not come is told after ten seconds", () => {
    const stuck = [recorded(0, "GET", PODS + STREAM, [0.1, "started"]), recorded(0.2, "GET", NODES + LIST)];
    expect(story(recording(9, "stopped", ...stuck))).toEqual(["pods started", "nodes started"]);
    expect(story(recording(12, "stopped", ...stuck)).slice(2)).toEqual(["pods bookmark-missing", "nodes slow-list"]);
  });

  test("a streamed list is slow while its objects keep coming, and lacks its bookmark only once they stop", () => {
    const stream = recorded(0, "GET", PODS + STREAM, [0.1, "started"]);
    const growing = [JSON.parse(stream[0]).id];
    const ticks = [3, 6, 9, 12].map((at) => line(at, { event: "tick", growing }));
    expect(story(recording(25, "stopped", stream, ticks))).toEqual([
      "pods started",
      "pods slow-list",
      "pods bookmark-missing",
    ]);
  });

  test("a list that is hung up on has neither synced nor failed", () => {
    const lines = recorded(0, "GET", PODS + LIST, [1, "complete", { abandoned: true }]);
    expect(story(recording(8, "stopped", lines))).toEqual(["pods started"]);
  });

  test.for([
    { mark: { event: "exited", exitCode: 0 }, told: ["pods started", "pods synced"] },
    { mark: { event: "exited", exitCode: 137 }, told: ["pods started"] },
    { mark: { event: "stopped" }, told: ["pods started"] },
  ])("a list with no watch yet has synced only if the command then succeeds: $mark", ({ mark, told }) => {
    const list = recorded(0, "GET", PODS + LIST, [0.1, "complete", { objects: 50 }]);
    expect(story([list, line(0.2, mark)])).toEqual(told);
  });

  test("a failed connection is the informer's error, or discovery's", () => {
    const failed = { status: undefined, link: { cause: "tls", text: "x509: expired", host: "api:6443" } };
    const lines = [
      recorded(0, "GET", "/apis", [0.1, "complete", failed]),
      recorded(1, "GET", PODS + LIST, [2, "complete", failed]),
    ];
    expect(story(lines)).toEqual(["discovery-error tls", "pods started", "pods list tls"]);
  });

  test("an informer that the program closes has stopped, unless the program is just exiting", () => {
    const closed = recorded(
      0,
      "GET",
      PODS + STREAM,
      [0.1, "started"],
      [0.2, "listed"],
      [3, "complete", { abandoned: true }],
    );
    expect(story(recording(3.5, "exited", closed))).toEqual(HEALTHY);
    expect(story(recording(7, "exited", closed))).toEqual([...HEALTHY, "pods stopped"]);
  });

  test("a write that RBAC refuses is an error of the program's; one that admission refuses is not", () => {
    const refused = (reason) =>
      story(recorded(0, "POST", "/api/v1/namespaces/shop/pods", [1, "complete", { status: 403, reason }]));
    const denial = `pods is forbidden: User "${USER}" cannot create resource "pods" in API group "" in the namespace "shop"`;
    expect(refused(denial)).toEqual(["api-error forbidden"]);
    expect(refused('pods "web" is forbidden: exceeded quota: compute')).toEqual([]);
  });
});

test("an informer that asks for metadata alone is not the twin of a full one", () => {
  const listAt = (at, traits) =>
    recorded(at, "GET", PODS + LIST, [at + 0.1, "complete"]).map((text) =>
      JSON.stringify({ ...JSON.parse(text), ...traits }),
    );
  const accept = "application/vnd.kubernetes.protobuf;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
  const lists = [listAt(0, traitsOf({ accept: "application/json" })), listAt(0.2, traitsOf({ accept }))];
  const started = factsOf(lists).flatMap(({ statement: it }) =>
    it.event === "started" ? [[it.instance, it.target.metadataOnly]] : [],
  );
  expect(started).toEqual([
    [0, undefined],
    [0, true],
  ]);
});
