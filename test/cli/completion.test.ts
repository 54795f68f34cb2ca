import { expect, test } from "vitest";
import { CODES } from "../../src/rules/index.js";
import { kubeconfig, serve, tempFile } from "../attach/support.js";
import { listeningCluster } from "./listener.js";
import { runCli } from "./run-cli.js";

const FILES = ":0";
const NO_FILES = ":4";
const NO_SPACE = ":6";

async function complete(line: string, env?: NodeJS.ProcessEnv): Promise<string[]> {
  const { code, stdout, stderr } = await runCli(["__complete", ...line.split(" ")], { env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return stdout.trimEnd().replace(/\t.*/g, "").split("\n");
}

test.for([
  ["", ["analyze", "attach", "why", "run", "scan", "explain", FILES]],
  ["-n shop a", ["analyze", "attach", FILES]],
  ["analyze ", [FILES]],
  ["manager.log ", [FILES]],
  ["explain ", [...CODES, NO_FILES]],
  ["explain throttled ", [NO_FILES]],
  ["scan --all", ["--all-namespaces", NO_FILES]],
  ["explain --all", [NO_FILES]],
  ["attach --cache", [NO_FILES]],
  ["-o ", ["text", "json", "yaml", "markdown", "html", "junit", "rbac", "role", NO_FILES]],
  ["scan --output=js", ["json", NO_FILES]],
  ["--fail-on warning,", ["warning,standby", NO_FILES]],
  ["--ignore throttled,t", ["throttled,tls-failed", NO_FILES]],
  ["attach --kubeconfig ", [FILES]],
  ["attach d", ["deploy/", "ds/", NO_SPACE]],
  ["why cm/a --controller shop/d", ["shop/deploy/", "shop/ds/", NO_SPACE]],
  ["attach -n ", [NO_FILES]],
  ["attach --kubeconfig no-such-file --context ", [NO_FILES]],
  ["run -- go --o", [FILES]],
  ["--", expect.arrayContaining(["--output", "--help"])],
] as const)("%j", async ([line, expected]) => {
  expect(await complete(line)).toEqual(expected);
});

test("contexts come from the kubeconfig, and a path dials nothing", async () => {
  const { env, paths } = await listeningCluster();
  expect(await complete("attach --context ", env)).toEqual(["staging", "production", NO_FILES]);
  expect(await complete("logs/man", env)).toEqual([FILES]);
  expect(paths).toEqual([]);
});

test("containers are those of the pods that are named or selected", async () => {
  const spec = { containers: [{ name: "manager" }, { name: "proxy" }], initContainers: [{ name: "migrate" }] };
  const pod = { metadata: { name: "orders-0" }, spec };
  const { url } = await serve(({ url = "" }, response) =>
    response.end(JSON.stringify(url.includes("/pods/orders-0") ? pod : { metadata: {}, items: [pod, pod] })),
  );
  const env = { KUBECONFIG: tempFile(kubeconfig({ server: url })) };
  expect(await complete("attach orders-0 -c ", env)).toEqual(["manager", "proxy", "migrate", NO_FILES]);
  expect(await complete("attach -l app=orders --container=m", env)).toEqual(["manager", "migrate", NO_FILES]);
  expect(await complete("pod/orders-0 -c p", env)).toEqual(["proxy", NO_FILES]);
  expect(await complete("attach -c ", env)).toEqual([NO_FILES]);
});

test("a cluster that never answers is given up", async () => {
  const { env } = await listeningCluster({ answers: false });
  expect(await complete("--request-timeout 0 -n ", env)).toEqual([NO_FILES]);
});
