import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { parseArguments } from "../../src/cli/arguments.js";
import { ATTACH_FLAGS } from "../../src/cli/attach/flags.js";
import { repeatable } from "../../src/cli/dispatch.js";
import { ClusterMemory } from "../../src/collect/cluster/memory/index.js";
import { readerPod } from "../../src/collect/cluster/memory/node-pod.js";
import { runCli } from "../cli/run-cli.js";
import { fakeCluster, fakePod, PODS, STARTED } from "./fake-cluster.js";

const OPTIONS = { mode: "node", image: "node", source: "0", namespace: "ops", force: false };
const READERS = "/api/v1/namespaces/ops/pods";

function targetWith(spec = {}, container = {}) {
  const pod = fakePod("orders", { state: { running: { startedAt: STARTED } }, containerID: "cri://abc" }, container);
  return { pod: { ...pod, spec: { ...pod.spec, nodeName: "worker", ...spec } }, container: "manager" };
}

const UNCONFINED = { type: "Unconfined" };
const DEFAULT = { securityContext: { appArmorProfile: { type: "RuntimeDefault" } } };

test.for([
  ["no profile", {}, {}, undefined],
  ["privileged", {}, { securityContext: { privileged: true } }, UNCONFINED],
  ["an unconfined pod", { securityContext: { appArmorProfile: UNCONFINED } }, {}, UNCONFINED],
  ["a confined container in one", { securityContext: { appArmorProfile: UNCONFINED } }, DEFAULT, undefined],
])("the reader has the AppArmor profile of its target: %s", ([, spec, container, profile]) => {
  const { containers } = readerPod(targetWith(spec, container), undefined, OPTIONS).spec;
  expect(containers[0].securityContext.appArmorProfile).toEqual(profile);
});

test("it tolerates the node's taints, or what the controller does where the node cannot be read", () => {
  const target = targetWith({ tolerations: [{ key: "own" }] });
  const node = { spec: { taints: [{ key: "gpu", value: "yes", effect: "NoExecute" }] } };
  expect([node, undefined].map((one) => readerPod(target, one, OPTIONS).spec.tolerations)).toEqual([
    [{ key: "gpu", effect: "NoExecute", operator: "Exists" }],
    [{ key: "own" }],
  ]);
});

test("a pod that the node rejects is not made again, and one that cannot be deleted is named", async () => {
  const target = targetWith();
  const status = { phase: "Failed", reason: "OutOfpods" };
  const routes = {
    [`${PODS}/orders`]: target.pod,
    "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews": { status: { allowed: true } },
    [READERS]: async (_query, { req }) => {
      const { metadata } = await json(req);
      routes[`${READERS}/${metadata.name}`] = (_query, response) =>
        response.req.method === "DELETE" ? void response.writeHead(500).end() : { status };
      return {};
    },
  };
  const { api, requests } = await fakeCluster(routes);
  const said = [];
  const memory = new ClusterMemory({ ...OPTIONS, announce: (text) => said.push(text) });
  for (const _ of [1, 2]) {
    const { gap } = await memory.read({ session: { api, progress() {} }, notes: { observe() {} }, target });
    expect(gap.why).toBe("the node did not run the reader: OutOfpods");
  }
  await memory[Symbol.asyncDispose]();
  expect(requests.filter(({ method }) => method === "DELETE")).toHaveLength(2);
  expect(said).toEqual([
    expect.stringMatching(/^Creating pod ops\//),
    expect.stringMatching(/Run: kubectl delete pod informer-doctor-\w+ -n ops$/),
  ]);
});

test.for([["--inspect --force --inspect-image=mine"], ["--inspect=node --inspect-namespace ops"]])(
  "a printed follow-up does not repeat %s",
  ([flags]) => {
    const given = parseArguments(["deploy/orders", "-n", "shop", ...flags.split(" ")], ATTACH_FLAGS);
    expect(repeatable(given, ATTACH_FLAGS)).toBe("kubectl informer-doctor deploy/orders -n shop");
  },
);

test.for([
  ["attach orders --inspect --inspect-namespace ops", "--inspect-namespace needs --inspect=node"],
  ["attach orders --inspect=node --force", "--force is for an ephemeral container"],
  ["scan --inspect=privileged", "scan takes only --inspect=node"],
  ["scan --inspect-image=mine", "--inspect-image needs --inspect"],
])("%s is refused", async ([command, message]) => {
  expect(await runCli(command.split(" "))).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});
