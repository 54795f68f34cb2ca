import { expect, test } from "vitest";
import { accountOf, candidateContainers } from "../../src/collect/cluster/pods.js";
import { declaredPorts, loggedPorts, portsFor } from "../../src/collect/cluster/ports.js";
import { PAGES } from "../../src/collect/url/pages.js";

const asked = (ports) =>
  PAGES.map((page) => portsFor(page, ports).map(({ number, secure }) => `${number}${secure ? "s" : ""}`)).map(String);

test.for([
  [
    "kubebuilder 4",
    {
      args: ["--metrics-bind-address=:8443", "--leader-elect", "--health-probe-bind-address=:8081"],
      ports: [{ name: "webhook-server", containerPort: 9443 }],
    },
    ["8443s,8081", "8443s", "8081"],
  ],
  ["values as separate words", { args: ["--debug", "--pprof-addr", "localhost:7070"] }, ["7070", "", ""]],
  ["a shell line", { command: ["sh", "-c", "exec ./ca --address=':8085' --v 4"] }, ["8085", "8085", "8085"]],
  ["kube-scheduler", { args: ["--bind-address=127.0.0.1", "--secure-port=10259"] }, ["10259s", "10259s", "10259s"]],
  [
    "the environment",
    {
      args: ["--metrics-port=$(P)"],
      env: [
        { name: "P", value: "9000" },
        { name: "PPROF_BIND_ADDRESS", value: ":7070" },
      ],
    },
    ["7070,9000", "9000", ""],
  ],
  [
    "a probe on a named port",
    { ports: [{ name: "admin", containerPort: 9440 }], livenessProbe: { httpGet: { port: "admin", scheme: "HTTPS" } } },
    ["9440s", "", "9440s"],
  ],
  [
    "nothing that is turned off, dialled, or not HTTP",
    {
      args: ["--metrics-bind-address=0", "--prometheus-address=prom.monitoring:9090", "--redis-port=6379", "--debug=2"],
      ports: [{ containerPort: 5432 }, { name: "metrics", containerPort: 8125, protocol: "UDP" }],
    },
    ["", "", ""],
  ],
] as const)("ports for goroutines, metrics and health: %s", ([, container, expected]) => {
  expect(asked(declaredPorts({ name: "manager", ...container }))).toEqual(expected);
});

test("ports that the log names", () => {
  const logged = [
    { purpose: "secure", address: "[::]:10257" },
    { purpose: "pprof", address: "10.0.0.7:7070" },
    { purpose: "metrics", address: "0" },
  ] as const;
  expect(asked(loggedPorts(logged))).toEqual(["7070,10257s", "10257s", "10257s"]);
});

test("sidecars are skipped, and the likeliest controller comes first", () => {
  const containers = ["kube-rbac-proxy", "exporter", "istio-proxy", "manager"].map((name) => ({ name }));
  expect(candidateContainers({ spec: { containers } })).toEqual(["manager", "exporter"]);
});

test.for([
  [["--leader-elect"], true],
  [["--kubeconfig=", "--v=2"], true],
  [["--authentication-kubeconfig=/etc/auth"], true],
  [["--kubeconfig", "/etc/other"], false],
  [["--target-kubeconfig=/etc/other"], false],
] as const)("with %j, the container acts as its service account: %s", ([args, known]) => {
  const pod = { metadata: { namespace: "shop" }, spec: { containers: [{ name: "c", args: [...args] }] } };
  expect(accountOf({ pod, container: "c" })).toBe(known ? "system:serviceaccount:shop:default" : undefined);
});
