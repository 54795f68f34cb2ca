import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import http2 from "node:http2";
import https from "node:https";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startProxy } from "../../src/collect/recorder/proxy/index.js";
import { Link } from "../../src/collect/recorder/proxy/link.js";
import { Recording } from "../../src/collect/recorder/recording.js";
import { openConnection } from "../../src/kube/connection.js";
import { certificate, fakeServer, type Protocol, scratchDirectory, USER_TOKEN } from "./fake-server.js";
import { LIST, NODES, PODS, STREAM, WATCH } from "./traffic.js";

const JSON_TYPE = { "content-type": "application/json" };
const eventually = (check) => vi.waitFor(check, { timeout: 30_000 });

async function proxyTo({ kubeconfig }, flags = {}) {
  const lines: string[] = [];
  const sink = { write: (chunk) => lines.push(String(chunk)), flush() {}, end() {} };
  const recording = new Recording(sink);
  const connection = openConnection({ kubeconfig, ...flags }, { env: {} });
  const link = new Link(connection, new AbortController().signal);
  const proxy = await startProxy(connection, link, recording);
  const session = http2.connect(proxy.url, { ca: proxy.certificate, maxSessionMemory: 1000 }).on("error", () => {});
  onTestFinished(() => {
    session.destroy();
    proxy[Symbol.dispose]();
  });
  const authorization = `Bearer ${proxy.token}`;
  type Got = { status: number; raw: string[]; body: Readable; sent: Writable };
  const send = {
    async h2(path, { method = "GET", headers = {}, body = undefined } = {}): Promise<Got> {
      const stream = session.request(
        { ":path": path, ":method": method, authorization, ...headers },
        { endStream: !body },
      );
      if (body) stream.end(body);
      const [head, , raw] = await once(stream, "response");
      return { status: head[":status"], raw, body: stream, sent: stream };
    },
    async http1(path, { body = undefined, ...options } = {}): Promise<Got> {
      const sent = request(path, options).end(body);
      const [response] = await once(sent, "response");
      return { status: response.statusCode, raw: response.rawHeaders, body: response, sent };
    },
  };
  const request = (path, { method = "GET", headers = {} } = {}) =>
    https.request(proxy.url, {
      path,
      method,
      ca: proxy.certificate,
      agent: false,
      headers: { authorization, ...headers },
    });
  const recorded = (event) => lines.map((line) => JSON.parse(line)).filter((line) => line.event === event);
  return { proxy, send, request, lines, recorded, recording, link };
}

const valuesOf = (raw: string[], name: string) => raw.filter((_, i) => i % 2 && raw[i - 1].toLowerCase() === name);

describe.for<["h2" | "http1", Protocol]>([
  ["h2", "h2"],
  ["http1", "h2"],
  ["h2", "https"],
  ["http1", "http"],
])("from %s to %s", ([from, protocol]) => {
  test("a request and its answer pass unchanged", async () => {
    const [sent, answered] = [randomBytes(300_000), randomBytes(3_000_000)];
    const seen = [];
    const fake = await fakeServer(
      async (request, response) => {
        seen.push({ method: request.method, url: request.url, raw: request.rawHeaders, body: await buffer(request) });
        response.writeHead(409, { warning: ['299 - "a, b"', '299 - "c"'], "retry-after": "3" }).end(answered);
      },
      { protocol },
    );
    const { send } = await proxyTo(fake);
    const url = "/api/v1/nodes/a%2Fb/proxy/../x?dryRun=All";
    const headers = { "x-note": ["one", "two"], "content-length": String(sent.length) };
    const { status, raw, body } = await send[from](url, { method: "DELETE", headers, body: sent });
    expect((await buffer(body)).equals(answered)).toBe(true);
    expect([status, valuesOf(raw, "retry-after"), valuesOf(raw, "warning")]).toEqual([
      409,
      ["3"],
      ['299 - "a, b"', '299 - "c"'],
    ]);
    expect(seen).toMatchObject([{ method: "DELETE", url }]);
    expect(seen[0].body.equals(sent)).toBe(true);
    expect(valuesOf(seen[0].raw, "x-note")).toEqual(["one", "two"]);
    expect(valuesOf(seen[0].raw, "authorization")).toEqual(protocol === "http" ? [] : [`Bearer ${USER_TOKEN}`]);
  });

  test("a watch's headers, and half an event, arrive before any more is sent; hanging up ends it", async () => {
    let watch: http2.Http2ServerResponse;
    const fake = await fakeServer(
      (_, response) => {
        watch = response;
        response.writeHead(200, JSON_TYPE).flushHeaders();
      },
      { protocol },
    );
    const { send, recorded } = await proxyTo(fake);
    const { body } = await send[from](PODS + WATCH);
    watch.write('{"type":"ADD');
    expect(String(await once(body, "data"))).toBe('{"type":"ADD');
    body.destroy();
    await once(watch, "close");
    await eventually(() => expect(recorded("complete")).toMatchObject([{ status: 200, abandoned: true }]));
  });

  test("an answer that is cut off does not look whole", async () => {
    const fake = await fakeServer((_, response) => response.writeHead(200, JSON_TYPE).write('{"items":['), {
      protocol,
    });
    const { send, recorded } = await proxyTo(fake);
    const { body } = await send[from](PODS + LIST);
    await once(body, "data");
    fake.dropConnections();
    await once(body, "error");
    await eventually(() => expect(recorded("complete").map(({ status }) => status)).toEqual([undefined]));
  });

  test("a program that does not read holds the server back", async () => {
    const chunk = Buffer.alloc(1024 * 1024);
    const total = 128;
    let sent = 0;
    const fake = await fakeServer(
      async (_, response) => {
        for (; sent < total; sent++) if (!response.write(chunk)) await once(response, "drain");
        response.end();
      },
      { protocol },
    );
    const { body } = await (await proxyTo(fake)).send[from]("/big");
    for (let before = -1; sent !== before; await new Promise((resolve) => setTimeout(resolve, 300))) before = sent;
    expect(sent).toBeLessThan(total / 2);
    let received = 0;
    for await (const part of body) received += part.length;
    expect(received).toBe(total * chunk.length);
  });
});

test("a gzipped list passes as it is, and is recorded before the request that follows it", async () => {
  const items = Array.from({ length: 20_000 }, (_, i) => ({ metadata: { name: `pod-${i}` }, secret: "hunter2" }));
  const list = JSON.stringify({ kind: "PodList", metadata: {}, items });
  const zipped = gzipSync(list);
  const fake = await fakeServer((_, response) =>
    response.writeHead(200, { ...JSON_TYPE, "content-encoding": "gzip" }).end(zipped),
  );
  const { send, recorded, lines } = await proxyTo(fake);
  expect((await buffer((await send.h2(PODS + LIST)).body)).equals(zipped)).toBe(true);
  await buffer((await send.h2("/api/v1/namespaces/shop/pods/web/exec?command=hunter2")).body);
  await eventually(() => expect(recorded("complete")).toHaveLength(2));
  expect(JSON.parse(lines[1])).toMatchObject({ event: "complete", kind: "Pod", objects: 20_000, bytes: list.length });
  expect(lines.join()).not.toMatch(/hunter2|pod-1/);
});

test("only the DELETED events of what the program deleted are recorded, and what a later list lacks", async () => {
  const event = (type, name) =>
    `${JSON.stringify({ type, object: { kind: "Pod", metadata: { namespace: "shop", name } } })}\n`;
  const bookmark = '{"type":"BOOKMARK","object":{"metadata":{"annotations":{"k8s.io/initial-events-end":"true"}}}}\n';
  const stream = event("ADDED", "slow") + bookmark + event("DELETED", "other") + event("DELETED", "slow");
  const fake = await fakeServer(({ method }, response) =>
    response.writeHead(200, JSON_TYPE).end(method === "GET" ? stream : "{}"),
  );
  const { send, recorded } = await proxyTo(fake);
  for (const name of ["slow", "quick"]) await send.h2(`/api/v1/namespaces/shop/pods/${name}`, { method: "DELETE" });
  await buffer((await send.h2(PODS + STREAM)).body);
  await eventually(() => expect(recorded("deleted")).toMatchObject([{ object: { resource: "pods", name: "slow" } }]));
  expect(recorded("listed")).toMatchObject([{ objects: 1, lacks: [{ namespace: "shop", name: "quick" }] }]);
});

test("more watches than one connection takes all open", async () => {
  const fake = await fakeServer((_, response) => response.writeHead(200), { settings: { maxConcurrentStreams: 3 } });
  const { send } = await proxyTo(fake);
  const watches = await Promise.all(Array.from({ length: 10 }, () => send.h2(PODS + WATCH)));
  for (const { body } of watches) body.on("error", () => {});
  expect(watches.map(({ status }) => status)).toEqual(Array(10).fill(200));
});

test("a burst of informers reaches the server at once, in the order of its arrival", async () => {
  const arrived = [];
  const fake = await fakeServer(({ url }) => arrived.push(url));
  const { send, recorded } = await proxyTo(fake);
  const urls = Array.from({ length: 20 }, (_, i) => `/apis/shop.test/v1/kind${i}s${LIST}`);
  // With no timers and no answers, nothing that waits for its turn could go on.
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  for (const url of urls) send.h2(url).catch(() => {});
  while (arrived.length < urls.length) await once(fake.server, "request");
  expect([arrived, recorded("received").map(({ uri }) => uri)]).toEqual([urls, urls]);
});

test.for(["h2", "http1"])("an answer that comes before the whole body is sent gets through, over %s", async (from) => {
  const fake = await fakeServer((request, response) =>
    request.once("data", () => response.writeHead(413).end("too large", () => response.stream.close())),
  );
  const { send } = await proxyTo(fake);
  // With "Connection: close" the rest of the body would meet a closed socket, as it would at the server.
  const headers = from === "http1" ? { connection: "keep-alive" } : {};
  for (let round = 0; round < 10; round++) {
    const { status, body, sent } = await send[from](PODS, { method: "POST", headers, body: Buffer.alloc(6_700_000) });
    expect([status, String((await once(body, "data"))[0])]).toEqual([413, "too large"]);
    await Promise.all([
      body.readableEnded || once(body, "end"),
      eventually(() => expect(sent.writableFinished || sent.closed).toBe(true)),
    ]);
  }
});

test("a list that is never answered holds up no other", async () => {
  const fake = await fakeServer(({ url }, response) => url.startsWith(NODES) && response.end());
  const { send } = await proxyTo(fake);
  void send.h2(PODS + LIST).catch(() => {});
  expect((await send.h2(NODES + LIST)).status).toBe(200);
});

test("a streamed list is recorded as growing by new objects, not by changes to old ones", async () => {
  let watch: http2.Http2ServerResponse;
  const fake = await fakeServer((_, response) => {
    watch = response.writeHead(200, JSON_TYPE);
  });
  const { send, recorded, recording } = await proxyTo(fake);
  const { body } = await send.h2(PODS + STREAM);
  body.on("error", () => {});
  for (const type of ["ADDED", "MODIFIED", "ADDED"]) {
    watch.write(`${JSON.stringify({ type, object: { kind: "Pod" } })}\n`);
    await once(body, "data");
    await recording.tick();
  }
  expect(recorded("tick").map(({ growing }) => growing)).toEqual([[1], undefined, [1]]);
});

describe("an upgrade", () => {
  const upgrade = { method: "POST", headers: { connection: "Upgrade", upgrade: "SPDY/3.1" } };

  test("carries bytes both ways, until either end closes", async () => {
    const fake = await fakeServer(() => {});
    fake.server.on("upgrade", ({ headers }, socket) => {
      socket.write(
        `HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: ${headers.upgrade}\r\nX-Saw: ${headers.authorization}\r\n\r\nhello `,
      );
      socket.once("data", (data) => socket.end(data));
    });
    const [response, socket, early] = await once((await proxyTo(fake)).request("/exec", upgrade).end(), "upgrade");
    expect(response.headers).toMatchObject({ upgrade: "SPDY/3.1", "x-saw": `Bearer ${USER_TOKEN}` });
    socket.write("again");
    expect(`${early}${await buffer(socket)}`).toBe("hello again");
  });

  test.for([
    ["program", true],
    ["server", false],
  ])("for a watch is open until the %s sends a close frame", async ([closer, abandoned]) => {
    const fake = await fakeServer(() => {});
    const upgraded = once(fake.server, "upgrade");
    const { request, recorded } = await proxyTo(fake);
    const answered = once(
      request(PODS + WATCH, { headers: { ...upgrade.headers, upgrade: "websocket" } }).end(),
      "upgrade",
    );
    const [, server] = await upgraded;
    server.write("HTTP/1.1 101 OK\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
    const [, program] = await answered;
    await eventually(() => expect([recorded("started").length, recorded("complete").length]).toEqual([1, 0]));
    const [first, second] = closer === "program" ? [program, server] : [server, program];
    const frame = Buffer.from([0x88, 2, 0x03, 0xe8]);
    first.on("error", () => {}).write(frame);
    second.on("error", () => {}).once("data", () => second.end(frame));
    await eventually(() => expect(recorded("complete")).toMatchObject([{ status: 101, abandoned }]));
  });

  test("that the server refuses gets the server's answer", async () => {
    const fake = await fakeServer((_, response) => response.writeHead(403).end("not for you"), { protocol: "https" });
    const { status, body } = await (await proxyTo(fake)).send.http1("/exec", upgrade);
    expect([status, String(await buffer(body))]).toEqual([403, "not for you"]);
  });
});

test("without this run's token nothing reaches the server", async () => {
  const handler = vi.fn();
  const fake = await fakeServer(handler);
  fake.server.on("upgrade", handler);
  const { send, proxy, lines } = await proxyTo(fake);
  const headers = { authorization: `Bearer ${USER_TOKEN}` };
  const answers = await Promise.all([
    send.h2(PODS, { headers }),
    send.http1(PODS, { headers: { authorization: "" } }),
    send.http1(PODS, { headers: { ...headers, connection: "Upgrade", upgrade: "websocket" } }),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 401]);
  expect([handler.mock.calls, lines, proxy.turnedAway]).toEqual([[], [], 3]);
  expect(proxy.url).toMatch(/^https:\/\/127\.0\.0\.1:/);
});

describe("under --as", () => {
  /** Its review allows the name "kim" alone. */
  async function asJo({ reviewStatus = 201 } = {}) {
    const passed = [];
    const fake = await fakeServer(async (request, response) => {
      if (request.url.endsWith("reviews")) {
        const { name } = JSON.parse(String(await buffer(request))).spec.resourceAttributes;
        const allowed = name === "kim" && request.headers["impersonate-user"] === "jo";
        return response.writeHead(reviewStatus).end(JSON.stringify({ status: { allowed } }));
      }
      const identity = ["user", "group"].flatMap((part) => valuesOf(request.rawHeaders, `impersonate-${part}`));
      if (request.url === PODS) passed.push(identity.join(" "));
      response.end();
    });
    const { send } = await proxyTo(fake, { as: "jo", asGroups: ["dev"] });
    return async (headers) => [(await send.h2(PODS, { headers })).status, ...passed];
  }

  test.for([
    [{}, [200, "jo dev"]],
    [{ "impersonate-user": "" }, [200, "jo dev"]],
    [{ "impersonate-uid": "" }, [200, "jo dev"]],
    [{ "impersonate-user": "kim" }, [200, "kim"]],
    [{ "impersonate-user": ["kim", "admin"] }, [200, "kim"]],
    [{ "impersonate-user": "admin" }, [403]],
    [{ "impersonate-user": "kim", "impersonate-group": "system:masters" }, [403]],
    [{ "impersonate-group": "system:masters" }, [400]],
  ])("%j gives %j", async ([headers, expected]) => {
    expect(await (await asJo())(headers)).toEqual(expected);
  });

  test("a review that fails allows nothing", async () => {
    expect(await (await asJo({ reviewStatus: 500 }))({ "impersonate-user": "kim" })).toEqual([502]);
  });
});

describe("a failure of our own connection is told to the program, and not recorded as its own", () => {
  async function failureOf(fake, flags = {}) {
    const { send, recorded, link } = await proxyTo(fake, flags);
    const { status, body } = await send.h2(PODS + LIST);
    const { message } = JSON.parse(String(await buffer(body)));
    await eventually(() => expect(recorded("complete").map(({ status }) => status)).toEqual([undefined]));
    expect([status, message]).toEqual([502, `informer-doctor's proxy: ${link.failure.message}`]);
    await expect(link.vouch({ looksWell: true })).rejects.toThrow(fake.host);
    return message;
  }

  test("when the server is down", async () => {
    const fake = await fakeServer(() => {});
    fake.stop();
    expect(await failureOf(fake)).toMatch(/connection refused/);
  });

  test("when its certificate is not trusted, or is for another name", async () => {
    const stranger = await fakeServer(() => {}, { authority: (await certificate()).cert });
    expect(await failureOf(stranger)).toMatch(/unknown authority/);
    expect(await failureOf(await fakeServer(() => {}), { tlsServerName: "other.test" })).toMatch(/does not match/);
  });

  test("when it rejects our credentials", async () => {
    expect(await failureOf(await fakeServer((_, response) => response.writeHead(401).end()))).toMatch(/log in again/);
  });
});

test("an outage that is over still excuses a program that has not got well", async () => {
  let status = 401;
  const { send, link } = await proxyTo(await fakeServer((_, response) => response.writeHead(status).end()));
  expect((await send.h2(PODS)).status).toBe(502);
  status = 200;
  expect((await send.h2(PODS)).status).toBe(200);
  await link.vouch({ looksWell: true });
  await expect(link.vouch({ looksWell: false })).rejects.toThrow(/rejects your credentials/);
});

test("a 401 for one path alone is the server's answer, and is passed on", async () => {
  const fake = await fakeServer(({ url }, response) => response.writeHead(url === "/version" ? 200 : 401).end("{}"));
  const { send, link } = await proxyTo(fake);
  const { status, body } = await send.h2("/apis/metrics.k8s.io/v1beta1");
  expect([status, String(await buffer(body)), link.failure]).toEqual([401, "{}", undefined]);
});

test("a token that is refused is read again; a read is then sent again, and a write is left to the program to resend", async () => {
  const tokenFile = join(scratchDirectory(), "token");
  const rotate = (token) => writeFileSync(tokenFile, token);
  const fake = await fakeServer(
    ({ headers }, response) =>
      response.writeHead(headers.authorization === `Bearer ${readFileSync(tokenFile)}` ? 200 : 401).end(),
    { user: { tokenFile } },
  );
  rotate("first");
  const { send, link } = await proxyTo(fake);
  rotate("second");
  expect((await send.h2(PODS)).status).toBe(200);
  rotate("third");
  const write = () => send.h2(PODS, { method: "POST", body: "{}" });
  await expect(write()).rejects.toThrow(/REFUSED_STREAM/);
  expect([(await write()).status, link.failure]).toEqual([200, undefined]);
});
