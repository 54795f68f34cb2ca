import { expect, test } from "vitest";
import { discover, servedMatches } from "../../src/kube/discovery.js";
import { apiPath } from "../../src/kube/paths.js";
import { fakeCluster, PODS } from "../attach/fake-cluster.js";

test("a list is read page by page", async () => {
  const { api, requests } = await fakeCluster({
    [PODS]: (query) =>
      query.get("continue") === "a/b" ? { items: [2] } : { items: [1], metadata: { continue: "a/b" } },
  });
  expect(await api.list(PODS)).toEqual([1, 2]);
  expect(requests.map(({ url }) => url)).toEqual([`${PODS}?limit=500`, `${PODS}?limit=500&continue=a%2Fb`]);
});

test("after a 429, nothing is asked before Retry-After has passed", async () => {
  const times: number[] = [];
  const { api } = await fakeCluster({
    "/busy": (_query, response) =>
      times.push(Date.now()) > 1 ? {} : void response.writeHead(429, { "Retry-After": "2" }).end(),
  });
  await api.json("/busy");
  expect(Number(times[1]) - Number(times[0])).toBeGreaterThanOrEqual(1990);
});

test("a server that stays busy is given up", async () => {
  const { api, requests } = await fakeCluster({
    "/busy": (_query, response) => void response.writeHead(429, { "Retry-After": "0" }).end("<html>"),
  });
  await expect(api.json("/busy")).rejects.toThrow("429 Too Many Requests");
  expect(requests).toHaveLength(6);
});

test("one request that hangs fails alone; a server that hangs fails all the rest unasked", async () => {
  const routes = { "/ok": {}, "/hangs": undefined, "/version": {} as object | undefined };
  const { api, requests } = await fakeCluster(routes, 2000);
  await api.json("/ok");
  await expect(api.json("/hangs")).rejects.toThrow("no answer in 2s");
  await api.json("/ok");
  routes["/version"] = undefined;
  await expect(api.json("/hangs")).rejects.toThrow("the API server stopped answering");
  await expect(api.json("/ok")).rejects.toThrow("the API server stopped answering");
  expect(requests.at(-1)?.url).toBe("/version");
});

test("now is by the cluster's clock", async () => {
  const { api } = await fakeCluster({
    "/ok": (_query, response) => void response.writeHead(200, { Date: "Sun, 01 Mar 2020 10:00:00 GMT" }).end("{}"),
  });
  await api.json("/ok");
  expect(new Date(api.now() / 1000).toISOString()).toMatch(/^2020-03-01T10:0/);
});

test.for(["..", ".", "", "a/../../secrets", "%2e%2e"])("the name %j from a log leads nowhere", (name) => {
  expect(() => apiPath`/api/v1/configmaps/${name}`).toThrow("is not a valid name");
});

test("a server without aggregated discovery is asked group by group", async () => {
  const { api } = await fakeCluster({
    "/api": { versions: ["v1"] },
    "/api/v1": { resources: ["pods", "pods/log"].map((name) => ({ name, kind: "Pod", namespaced: true })) },
    "/apis": { groups: [{ name: "dead.test", versions: [{ version: "v1" }] }] },
  });
  const discovery = await discover(api);
  expect(servedMatches(discovery, { kind: "Pod" })).toEqual([
    { group: "", version: "v1", resource: "pods", kind: "Pod", namespaced: true },
  ]);
  expect(servedMatches(discovery, { kind: "Invoice", group: "shop.test" })).toEqual([]);
  expect(() => servedMatches(discovery, { kind: "Invoice" })).toThrow("discovery of the group dead.test fails");
});

test("a body that stalls is an error, unless the caller keeps what has come", async () => {
  const { api } = await fakeCluster({ "/drips": (_query, response) => void response.write("first\n"), "/version": {} });
  const reply = await api.request("/drips", { keepPartial: true, totalMs: 1500 });
  expect([String(reply.body), String(reply.failure)]).toEqual(["first\n", "Error: no answer in 1.5s"]);
  await expect(api.request("/drips", { totalMs: 200 })).rejects.toThrow("no answer in 0.2s");
});

test("a read is sent again when the connection is closed under it, and a patch is not", async () => {
  const { api, requests } = await fakeCluster({ "/closes": (_query, response) => void response.destroy() });
  await expect(api.request("/closes")).rejects.toThrow();
  await expect(api.request("/closes", { method: "PATCH", body: {}, contentType: "text/patch" })).rejects.toThrow();
  expect(requests.map(({ method }) => method)).toEqual(["GET", "GET", "PATCH"]);
  expect(requests[2]?.headers["content-type"]).toBe("text/patch");
});

test("a list goes on after its continue token has expired", async () => {
  const pages = { "": { items: [1], metadata: { continue: "old" } }, fresh: { items: [2] } };
  const expired = JSON.stringify({ kind: "Status", reason: "Expired", metadata: { continue: "fresh" } });
  const { api } = await fakeCluster({
    [PODS]: (query, response) => pages[query.get("continue") ?? ""] ?? void response.writeHead(410).end(expired),
  });
  expect(await api.list(PODS)).toEqual([1, 2]);
});

test.for([
  ["32", "closed"],
  ["600", "429 Too Many Requests"],
])("a Retry-After of %s s ends with %j", async ([seconds, ending]) => {
  const { api } = await fakeCluster({
    "/busy": (_query, response) => {
      setTimeout(() => api.close(), 1000);
      response.writeHead(429, { "Retry-After": seconds }).end();
    },
  });
  await expect(api.json("/busy")).rejects.toThrow(ending);
});
