import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { connectionArguments, parseDuration } from "../../src/cli/kubectl-flags.js";
import { Api } from "../../src/kube/api.js";
import { openConnection } from "../../src/kube/connection.js";
import type { ConnectionFlags } from "../../src/kube/kubeconfig.js";
import { proxyFor } from "../../src/kube/proxy.js";
import { CA_DATA, kubeconfig, serve, TLS, tempDir, tempFile } from "../attach/support.js";

const select = (flags: ConnectionFlags, ...files: string[]) =>
  openConnection(flags, { env: { KUBECONFIG: files.join(delimiter), HOME: tempDir() } });

function client(config: object | string, flags: ConnectionFlags = {}, env = {}) {
  const file = typeof config === "string" ? config : tempFile(config);
  const api = new Api(openConnection({ kubeconfig: file, ...flags }, { env }), new AbortController().signal);
  onTestFinished(() => api.close());
  return api;
}

async function apiServer(tls = {}) {
  const served = await serve((_request, response) => response.end("{}"), tls);
  return { ...served, cluster: { server: served.url, "certificate-authority-data": CA_DATA } };
}

describe("choosing a cluster", () => {
  const first = () => tempFile(kubeconfig({ server: "https://first.test" }));

  test("of several files, the first to set a name wins, and a missing one is skipped", () => {
    const clash = tempFile(kubeconfig({ server: "https://clash.test" }));
    const other = tempFile(kubeconfig({ server: "https://other.test" }, {}, "other"));
    const files = [join(tempDir(), "missing"), tempFile(""), first(), clash, other];
    expect(select({}, ...files).server.host).toBe("first.test");
    expect(select({ context: "other" }, ...files).server.host).toBe("other.test");
    expect(select({ cluster: "other" }, ...files).server.host).toBe("other.test");
  });

  test("the namespace comes from -n, then the context, then default", () => {
    expect(select({ namespace: "mine" }, first()).namespace).toBe("mine");
    expect(select({}, first()).namespace).toBe("shop");
    expect(select({ server: "https://first.test" }).namespace).toBe("default");
  });

  test("a server's path prefix is kept", () => {
    const connection = select({ server: "https://rancher.test/k8s/clusters/c-1/" });
    expect(connection.url("/api?x=1").href).toBe("https://rancher.test/k8s/clusters/c-1/api?x=1");
  });

  test.for([
    ["a byte order mark and CRLF", (text: string) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`)],
    ["UTF-16", (text: string) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ] as const)("a kubeconfig saved with %s is read", ([, encode]) => {
    expect(select({}, tempFile(encode(readFileSync(first(), "utf8")))).server.host).toBe("first.test");
  });

  test("each mistake is named", () => {
    expect(() => select({})).toThrow(/^no kubeconfig with a cluster at .*\.kube.config/);
    expect(() => select({ kubeconfig: join(tempDir(), "gone") })).toThrow(/gone: no such file/);
    expect(() => select({ context: "prod" }, first())).toThrow('no context "prod"; it has test');
    expect(() => select({ user: "bob" }, first())).toThrow('no user "bob"');
    expect(() => select({ asGroups: ["ops"] }, first())).toThrow("add --as");
    expect(() => select({ server: "ftp://first.test" })).toThrow("not an http or https URL");
    expect(() => select({}, tempFile("just words"))).toThrow("is not a kubeconfig");
    expect(() => select({}, tempFile("clusters: 3"))).toThrow('"clusters" must be a list');
    const unselected = tempFile({ ...kubeconfig({ server: "https://first.test" }), "current-context": "" });
    expect(() => select({}, unselected)).toThrow("choose one with --context");
  });

  test("a syntax error does not quote the file", () => {
    expect(() => select({}, tempFile("users: [\n  token: hunter2: {\n"))).toThrow(
      /^(?!.*hunter2)cannot read the kubec/s,
    );
  });
});

describe("credentials", () => {
  test("files are found beside the kubeconfig, and a token file is trimmed", async () => {
    const { url, requests } = await apiServer({ ca: TLS.cert, requestCert: true });
    const user = { "client-certificate": "cert", "client-key": "key", tokenFile: "token" };
    const file = tempFile(kubeconfig({ server: url, "certificate-authority": "cert" }, user));
    for (const [name, text] of Object.entries({ ...TLS, token: "abc\n" }))
      writeFileSync(join(dirname(file), name), text);
    await client(file).json("/api");
    expect(requests[0]?.headers.authorization).toBe("Bearer abc");
  });

  test("flags override the token and impersonate", async () => {
    const { cluster, requests } = await apiServer();
    const flags = { token: "mine", as: "ann", asGroups: ["a", "b"], asUid: "7", asExtras: ["x.test/k=v"] };
    await client(kubeconfig(cluster, { token: "stored" }), flags).json("/api");
    expect(requests[0]?.headersDistinct).toMatchObject({
      authorization: ["Bearer mine"],
      "impersonate-user": ["ann"],
      "impersonate-group": ["a", "b"],
      "impersonate-uid": ["7"],
      "impersonate-extra-x.test%2fk": ["v"],
    });
  });

  test("no token is sent over plain HTTP", async () => {
    const { url, requests } = await serve((_request, response) => response.end("{}"));
    await client(kubeconfig({ server: url }, { token: "stored" })).json("/api");
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test("an unknown authority is refused unless the check is turned off", async () => {
    const config = kubeconfig({ server: (await apiServer()).url });
    await expect(client(config).json("/api")).rejects.toThrow(/self.signed/);
    await expect(client(config, { insecure: true }).json("/api")).resolves.toEqual({});
  });

  test("requests in turn share one connection", async () => {
    const { cluster, requests } = await apiServer();
    const api = client(kubeconfig(cluster));
    for (const path of ["/a", "/b", "/c"]) await api.json(path);
    expect(new Set(requests.map(({ socket }) => socket)).size).toBe(1);
  });
});

describe("credential plugins", () => {
  const apiVersion = "client.authentication.k8s.io/v1";
  const plugin = (script: string, more = {}) => ({
    exec: { apiVersion, command: process.execPath, args: ["-e", script], interactiveMode: "Never", ...more },
  });

  test("a plugin runs once, and is told about the cluster", async () => {
    const { cluster, requests } = await apiServer();
    const log = tempFile("");
    const script = `fs.appendFileSync(process.env.LOG, process.env.KUBERNETES_EXEC_INFO);
      console.log('{"status": {"token": "issued"}}')`;
    const user = plugin(script, { env: [{ name: "LOG", value: log }], provideClusterInfo: true });
    const api = client(kubeconfig(cluster, user));
    await Promise.all([api.json("/a"), api.json("/b")]);
    await api.json("/c");
    expect(requests.map(({ headers }) => headers.authorization)).toEqual(Array(3).fill("Bearer issued"));
    expect(JSON.parse(readFileSync(log, "utf8"))).toEqual({
      kind: "ExecCredential",
      apiVersion,
      spec: { interactive: false, cluster },
    });
  });

  test("a plugin runs again once its token has expired", async () => {
    const { cluster, requests } = await apiServer();
    const status = '{ token: "t" + process.pid, expirationTimestamp: "2001-01-01T00:00:00Z" }';
    const api = client(kubeconfig(cluster, plugin(`console.log(JSON.stringify({ status: ${status} }))`)));
    for (const path of ["/a", "/b"]) await api.json(path);
    expect(new Set(requests.map(({ headers }) => headers.authorization)).size).toBe(2);
  });

  test("requests that are refused together run the plugin once more, and keep their connections", async () => {
    const { url } = await serve(({ headers }, response) => {
      response.writeHead(headers.authorization === "Bearer x" ? 401 : 200).end("{}");
    }, {});
    const runs = tempFile("");
    const script = `fs.appendFileSync(${JSON.stringify(runs)}, "x");
      console.log(JSON.stringify({ status: { token: fs.readFileSync(${JSON.stringify(runs)}, "utf8") } }))`;
    const api = client(kubeconfig({ server: url, "certificate-authority-data": CA_DATA }, plugin(script)));
    const { agent } = await api.connection.credentials();
    await Promise.all(["/a", "/b", "/c"].map((path) => api.json(path)));
    expect(readFileSync(runs, "utf8")).toBe("xx");
    expect((await api.connection.credentials()).agent).toBe(agent);
  });

  test("the policy of the kuberc that KUBERC or --kuberc names applies, unless it is off", async () => {
    const { cluster } = await apiServer();
    const config = kubeconfig(cluster, plugin(`console.log('{"status": {"token": "issued"}}')`));
    const kuberc = tempFile("kind: Other\n---\nkind: Preference\ncredentialPluginPolicy: DenyAll\n");
    await expect(client(config, {}, { KUBERC: kuberc }).json("/api")).rejects.toThrow("may not run");
    await expect(client(config, { kuberc }).json("/api")).rejects.toThrow("may not run");
    await expect(client(config, {}, { KUBERC: "off" }).json("/api")).resolves.toEqual({});
  });

  test("a plugin may issue a certificate", async () => {
    const { cluster } = await apiServer({ ca: TLS.cert, requestCert: true });
    const credential = JSON.stringify({ status: { clientCertificateData: TLS.cert, clientKeyData: TLS.key } });
    const api = client(kubeconfig(cluster, plugin(`console.log(${JSON.stringify(credential)})`)));
    await expect(api.json("/api")).resolves.toEqual({});
  });

  test.for([
    [plugin("process.exit(4)"), /failed: it exited with code 4$/],
    [plugin("console.log('hunter2')"), /failed: its output is not JSON$/],
    [plugin("console.log('{}')"), /neither a token nor a certificate/],
    [plugin("", { command: "./absent", installHint: "Get it from IT" }), /not installed\. Get it from IT$/],
  ] as const)("a plugin that fails is named, and nothing is dialled (%#)", async ([user, message]) => {
    const { cluster, requests } = await apiServer();
    await expect(client(kubeconfig(cluster, user)).json("/api")).rejects.toThrow(message);
    expect(requests).toEqual([]);
  });
});

describe("proxies", () => {
  test("HTTPS_PROXY carries the request", async () => {
    const { port, cluster } = await apiServer();
    const proxy = await serve(() => {});
    const asked: unknown[] = [];
    proxy.server.on("connect", (request, socket) => {
      asked.push(request.url);
      const upstream = connect(port, "127.0.0.1", () => socket.write("HTTP/1.1 200 OK\r\n\r\n"));
      for (const [from, to] of [
        [socket, upstream],
        [upstream, socket],
      ])
        from.on("error", () => to.destroy()).pipe(to);
    });
    const api = client(kubeconfig({ ...cluster, server: "https://api.cluster.test" }), {}, { HTTPS_PROXY: proxy.url });
    await api.json("/api");
    expect(asked).toEqual(["api.cluster.test:443"]);
  });

  test.for([
    ["https://api.corp.test", "", true],
    ["https://127.0.0.1:6443", "", false],
    ["https://localhost", "", false],
    ["https://[::1]", "", false],
    ["https://10.1.2.3", "a.test, 10.0.0.0/8", false],
    ["https://11.1.2.3", "10.0.0.0/8,11.0.0.0/99", true],
    ["https://api.corp.test", "corp.test", false],
    ["https://corp.test", ".corp.test", true],
    ["https://api.corp.test", "*.corp.test", false],
    ["https://notcorp.test", "corp.test", true],
    ["https://corp.test:6443", "corp.test:443", true],
    ["https://corp.test", "corp.test:443", false],
    ["https://corp.test", "*", false],
    ["http://corp.test", "", false],
  ] as const)("%s with NO_PROXY=%s is proxied: %s", ([url, NO_PROXY, proxied]) => {
    const proxy = proxyFor(new URL(url), undefined, { HTTPS_PROXY: "proxy.test:3128", NO_PROXY });
    expect(proxy?.origin).toBe(proxied ? "http://proxy.test:3128" : undefined);
  });
});

describe("flags", () => {
  test("durations are Go's", () => {
    expect(["1h30m", "1.5s", "250ms"].map((text) => parseDuration(text, "--since"))).toEqual([5_400_000, 1500, 250]);
    for (const bad of ["", "5", "1d", "-1s", "s"]) expect(() => parseDuration(bad, "--since")).toThrow("--since takes");
  });

  test("a suggested command keeps the way to the cluster, but not the token", () => {
    const flags = { namespace: "shop", context: "prod", "as-group": ["a", "b"], token: "hunter2" };
    expect(connectionArguments(flags)).toEqual(["--context=prod", "--as-group=a", "--as-group=b", "--token=TOKEN"]);
    expect(connectionArguments({ password: "hunter2", "proxy-url": "http://ann:hunter2@proxy.test:3128" })).toEqual([
      "--password=PASSWORD",
      "--proxy-url=http://ann:PASSWORD@proxy.test:3128",
    ]);
  });
});
