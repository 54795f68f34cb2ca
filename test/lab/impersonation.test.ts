import { afterAll, beforeAll, describe, test } from "vitest";
import { allow, openLab, run } from "./harness/index.js";

const lab = await openLab();
afterAll(() => lab.stop());

const KIM = [
  { ...allow("impersonate", "users")[0], resourceNames: ["kim"] },
  { ...allow("impersonate", "groups")[0], resourceNames: ["dév"] },
  { ...allow("impersonate", "uids.authentication.k8s.io")[0], resourceNames: ["7"] },
  {
    verbs: ["impersonate"],
    apiGroups: ["authentication.k8s.io"],
    resources: ["userextras/shop.test/Team"],
    resourceNames: ["red"],
  },
];
let account: { name: string; kubeconfig: string };
beforeAll(async () => {
  account = await lab.user({ cluster: KIM, namespaced: allow("impersonate", "serviceaccounts") }, "default");
});

/** Sends one request with these headers, as $KUBECONFIG says, and prints the status and what the server made of it. */
const PROGRAM = `
import https from "node:https";
import { json } from "node:stream/consumers";
import { KubeConfig } from "@kubernetes/client-node/dist/config.js";
const config = new KubeConfig();
config.loadFromDefault();
for (const headers of JSON.parse(process.argv[1])) {
  const options = { method: "POST", headers: { "content-type": "application/json", ...headers } };
  await config.applyToHTTPSOptions(options);
  const url = config.getCurrentCluster().server + "/apis/authentication.k8s.io/v1/selfsubjectreviews";
  const body = Buffer.from(headers.upgrade ? "" : "{}");
  const response = await new Promise((resolve) => https.request(url, options, resolve).end(body));
  const answer = await json(response);
  console.error("got", JSON.stringify([response.statusCode, answer.status.userInfo ?? answer]));
}`;
const UPGRADE = { connection: "Upgrade", upgrade: "websocket" };
const kim = { "impersonate-user": "kim" };
const CASES = [
  [201, { ...kim, "impersonate-group": Buffer.from("dév").toString("latin1"), "impersonate-uid": "7" }],
  [201, { ...kim, "impersonate-extra-shop.test%2f%54eam": "red" }],
  [201, { "impersonate-user": "system:serviceaccount:default:deployer" }],
  [403, { "impersonate-user": "lab-admin" }],
  [403, { "impersonate-user": "lab-admin", ...UPGRADE }],
  [403, { "impersonate-user": "system:serviceaccount:kube-system:default" }],
  [403, { ...kim, "impersonate-group": "system:masters" }],
  [403, { ...kim, "impersonate-uid": "8" }],
  [403, { ...kim, "impersonate-extra-shop.test%2f%54eam": ["red", "blue"] }],
] as const;

const answersIn = ({ stderr }) => [...stderr.matchAll(/^got (.*)$/gm)].map(([, answer]) => JSON.parse(answer));

describe.concurrent("a program that impersonates someone under run --as", () => {
  test("gets the answers that the account itself gets from the server", async ({ expect }) => {
    const program = [process.execPath, "--input-type=module", "-e", PROGRAM, JSON.stringify(CASES.map(([, it]) => it))];
    const [direct, proxied] = await Promise.all([
      run(program, { env: lab.env(account.kubeconfig) }),
      lab.doctor(["run", "--no-inspect", "--as", account.name, "--", ...program]),
    ]);
    expect(
      answersIn(direct).map(([status]) => status),
      direct.stderr,
    ).toEqual(CASES.map(([status]) => status));
    expect(answersIn(proxied)).toEqual(answersIn(direct));
  });

  test("does not become an administrator", async ({ expect }) => {
    const kubectl = ["kubectl", "--as", "kim", "--as-group", "system:masters", "get", "--raw", "/api/v1/secrets"];
    const { stderr } = await lab.doctor(["run", "--no-inspect", "--as", account.name, "--", ...kubectl]);
    expect(stderr).toContain(`User "${account.name}" cannot impersonate resource "groups"`);
  });
});
