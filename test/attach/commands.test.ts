import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { finished, runCli, startCli } from "../cli/run-cli.js";
import { CLUSTER_TOKEN, fakeCluster, fakePod, PODS, SYNCED_LOG } from "./fake-cluster.js";
import { kubeconfig, serve, TLS, tempDir, tempFile } from "./support.js";

const DUMP = "goroutine 1 [select]:\nmain.main()\n\t/src/main.go:10 +0x1d\n";
const oneLine = (pattern: RegExp) => ({
  code: 2,
  stdout: "",
  stderr: expect.stringMatching(new RegExp(`^error: .*${pattern.source}.*\\n$`)),
});

test.for([
  [["attach", "deploy/orders"], /no kubeconfig with a cluster/],
  [["scan", "-A"], /no kubeconfig with a cluster/],
  [["attach"], /needs TYPE\/NAME, POD, -l SELECTOR, --url URL or --pid PID/],
  [["attach", "svc/orders"], /cannot attach to "svc\/orders"/],
  [["attach", "deploy/a", "deploy/b"], /takes one POD or TYPE\/NAME/],
  [["attach", "deploy/"], /"" is not a valid name/],
  [["attach", "orders", "-l", "app=orders"], /not both/],
  [["attach", "orders", "--since", "yesterday"], /--since takes a duration/],
  [["attach", "orders", "--pprof-port", "70000"], /--pprof-port takes a port/],
  [["attach", "orders", "--endpoint-token-file", "absent"], /cannot read --endpoint-token-file absent/],
  [["attach", "--url", "ftp://debug.test"], /--url takes an http or https address/],
  [
    ["attach", "--url", "http://debug.test", "--token", "t"],
    /with --url use --endpoint-token, not --token, which is for the API server/,
  ],
  [["attach", "--url", "http://debug.test", "--follow"], /--follow needs a pod/],
  [["attach", "orders", "--timeout=1m"], /--timeout needs --until-healthy/],
  [["attach", "orders", "--force"], /--force needs --inspect/],
  [["attach", "orders", "--inspect=root"], /give --inspect or --inspect=privileged/],
  [["attach", "--url", "http://debug.test", "--inspect"], /--inspect needs a pod/],
  [["attach", "--url", "http://debug.test", "-", "--until-healthy"], /- must be a file/],
  [["attach", "--inspect", "deploy/orders"], /no kubeconfig with a cluster/],
  [["attach", "--pid", "0"], /--pid takes the id of a process/],
  // Linux has no id this high.
  [["attach", "--pid", "5000000"], /there is no process 5000000/],
  [["scan", "--inspect"], /--inspect/],
  [["scan", "shop"], /scan takes no "shop"/],
] as const)("%j", async ([args, message]) => {
  expect(await runCli(args)).toEqual(oneLine(message));
});

test("a workload that is missing, or has no pods, is named", async () => {
  const { env } = await fakeCluster({
    "/apis/apps/v1/namespaces/shop/deployments/idle": { spec: { replicas: 0 } },
    [PODS]: { items: [] },
  });
  expect(await runCli(["deploy/gone"], { env })).toEqual(oneLine(/deploy\/gone not found in namespace shop/));
  expect(await runCli(["attach", "deployment.apps", "idle"], { env })).toEqual(
    oneLine(/has no pods: it is scaled to 0/),
  );
});

describe("Ctrl-C", () => {
  test("while the API server keeps it waiting", async () => {
    const { env, server } = await fakeCluster({ [`${PODS}/orders`]: undefined });
    const child = startCli(["attach", "orders", "--request-timeout=0"], { env });
    await once(server, "request");
    child.kill("SIGINT");
    expect(await finished(child)).toEqual({ code: 130, stdout: "", stderr: "interrupted\n" });
  });

  test("ends a credential plugin too", async () => {
    const { url } = await fakeCluster({});
    const pidFile = join(tempDir(), "pid");
    const script = "fs.writeFileSync(process.argv[1], String(process.pid)); setTimeout(() => {}, 1e6)";
    const exec = { command: process.execPath, args: ["-e", script, pidFile] };
    const child = startCli(["attach", "orders"], {
      env: { KUBECONFIG: tempFile(kubeconfig({ server: url }, { exec })) },
    });
    await vi.waitUntil(() => existsSync(pidFile) && readFileSync(pidFile, "utf8"), { timeout: 30_000 });
    child.kill("SIGINT");
    // The plugin shares the program's stderr, which closes only when both have ended.
    expect(await finished(child)).toMatchObject({ code: 130, stderr: "interrupted\n" });
  });
});

describe("--url", () => {
  const protectedPprof = (request, response) => {
    if (request.headers.authorization !== "Bearer for-pprof") response.writeHead(401).end();
    else if (request.url === "/prefix/debug/pprof/goroutine?debug=2") response.end(DUMP);
    else response.writeHead(404).end();
  };

  test("takes a token and a certificate authority, and says which is missing", async () => {
    const { url } = await serve(protectedPprof, {});
    const args = ["attach", "--url", `${url}/prefix/debug/pprof/goroutine?debug=1`];
    expect(await runCli(args)).toEqual(oneLine(/unknown authority.*--endpoint-ca/));
    args.push("--endpoint-ca", tempFile(TLS.cert));
    expect(await runCli(args)).toEqual(oneLine(/401 Unauthorized.*--endpoint-token-file/));
    const { stdout } = await runCli([...args, "--endpoint-token", "for-pprof", "-o", "json"]);
    expect(JSON.parse(stdout).gaps).toMatchObject([{ what: "metrics and health checks" }]);
  });

  test("takes a client certificate", async () => {
    const { url } = await serve((_request, response) => response.end(DUMP), { ca: TLS.cert, requestCert: true });
    const pair = ["--endpoint-cert", tempFile(TLS.cert), "--endpoint-key", tempFile(TLS.key)];
    expect((await runCli(["attach", "--url", url, "--endpoint-insecure"])).code).toBe(2);
    expect((await runCli(["attach", "--url", url, "--endpoint-insecure", ...pair])).code).toBe(3);
  });

  test("follows no redirect", async () => {
    const elsewhere = await serve((_request, response) => response.end(DUMP));
    const { url } = await serve((request, response) =>
      response.writeHead(302, { Location: elsewhere.url + request.url }).end(),
    );
    expect(await runCli(["attach", "--url", url, "--endpoint-token", "t"])).toEqual(oneLine(/no pprof on /));
    expect(elsewhere.requests).toEqual([]);
  });

  test("beside a pod, stands in for the port-forward and never gets the cluster's credentials", async () => {
    const debug = await serve(protectedPprof);
    const cluster = await fakeCluster({ [`${PODS}/orders`]: fakePod("orders"), [`${PODS}/orders/log`]: SYNCED_LOG });
    const { code } = await runCli(["attach", "pod/orders", "--url", debug.url], cluster);
    // It was named, and refuses to answer with no token.
    expect(code).toBe(3);
    expect(cluster.requests[0]?.headers.authorization).toBe(`Bearer ${CLUSTER_TOKEN}`);
    expect(new Set(debug.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
  });
});
