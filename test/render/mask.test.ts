import { generateKeyPairSync } from "node:crypto";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createLineMasker, maskSecrets } from "../../src/util/mask.js";
import { SECRET_FORMS } from "./secret-forms.js";

const base64url = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const JWT = `${base64url({ alg: "RS256" })}.${base64url({ sub: "agent" })}.c2lnbmF0dXJl`;
const { privateKey, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-384" });
const PEM = privateKey.export({ type: "pkcs8", format: "pem" }).toString().trim();
const PEM_LINES = PEM.split("\n");
const BODY = PEM_LINES.slice(1, -1);

const SECRETS = [
  ["Authorization: Bearer abc123.def-456", "Authorization: Bearer [masked]"],
  ['-H "authorization: bearer s3cr3tvalue" url', '-H "authorization: bearer [masked]" url'],
  ["map[Authorization:[Bearer opensesame]]", "map[Authorization:[Bearer [masked]]]"],
  ["Bearer token-4f9a8b7c", "Bearer [masked]"],
  ["Bearer sha256~Ab_cD", "Bearer [masked]"],
  ["Authorization: Basic dXNlcjpwYXNz", "Authorization: Basic [masked]"],
  [`sent ${JWT}.`, "sent [masked]."],
  [`"a\\n${JWT}"`, '"a\\n[masked]"'],
  [`cut ${JWT.slice(0, 30)}`, "cut [masked]"],
  [`data: ${Buffer.from(JWT).toString("base64")}`, "data: [masked]"],
  [`client-key-data: ${Buffer.from(PEM).toString("base64")}`, "client-key-data: [masked]"],
  ['Get "https://admin:hunter2@10.0.0.1:6443/api"', 'Get "https://admin:[masked]@10.0.0.1:6443/api"'],
  ["postgres://app:p@ss:w0rd@db/shop", "postgres://app:[masked]@db/shop"],
  ["postgres://app:ab/cd@db/shop", "postgres://app:[masked]@db/shop"],
  ["redis://:123456@cache", "redis://:[masked]@cache"],
  ["https:\\/\\/u:pw@host", "https:\\/\\/u:[masked]@host"],
  ["https://ghp_0123456789abcdefghijklmn@git.example", "https://[masked]@git.example"],
  ['rest.Config{BearerToken:"abcdef", Host:"h"}', 'rest.Config{BearerToken:"[masked]", Host:"h"}'],
  ['{"log":"{\\"password\\":\\"two words\\"}"}', '{"log":"{\\"password\\":\\"[masked]\\"}"}'],
  ["/api?access_token=abcdef&watch=true", "/api?access_token=[masked]&watch=true"],
  ["kubelet --token abcdef --v=2", "kubelet --token [masked] --v=2"],
  ["token: abcdef.0123456789abcdef", "token: [masked]"],
];

const ORDINARY = [
  'failed to list *v1.Secret: secrets is forbidden: User "dev@example.com" cannot list resource "secrets"',
  "[invalid bearer token, service account token has expired]",
  'WWW-Authenticate: Bearer realm="registry"',
  "Bearer token is missing",
  "Authorization: Bearer <masked>",
  "cannot get token: tokenreviews.authentication.k8s.io is forbidden",
  'failed to refresh token: Post "https://10.0.0.1:443/api": x509: unknown authority',
  "failed to refresh token: x509: certificate has expired",
  "failed to list *v1alpha1.Password: passwords.generators.example.io is forbidden",
  "failed to wait for token caches to sync kind source: *v1.Token: timed out",
  'Failed to watch *v1.AccessToken: "Unauthorized"',
  '{"msg":"no token:","controller":"token","automountServiceAccountToken":true}',
  'logger="legacy-serviceaccount-token-cleaner-controller" secret="shop/db"',
  "pkg/mod/k8s.io/client-go@v0.28.3/tools/cache/reflector.go:229",
  "https://10.96.0.1:443/apis/apps/v1 from client-go@v0.28.3",
  '{"url":"https://host:6443","user":"a@b.example"}',
  "https://[fd00::1]:443/users/a@b.example",
  "docker://registry:5000/app@sha256:0123 oci://app:v1@sha256:0123",
  `/api/v1/pods?continue=${base64url({ v: "meta.k8s.io/v1", rv: 5 })}&limit=500`,
  "fieldSelector=type%3Dkubernetes.io%2Fservice-account-token",
  'secret "db-password" not found',
  "secret=orders-tls imagePullSecret=regcred --tls-secret webhook-cert secretName=db --token-file=/run/token",
  'Secret="shop/db" ExternalSecret="shop/db" AccessToken="shop/ci" "Secret":{"name":"db","namespace":"shop"}',
  'User "system:serviceaccount:auth:external-secret" cannot list resource "secrets"',
  "--user system:serviceaccount:token:agent",
  "failed to get secret: secrets is forbidden",
  "failed to list /v1, Kind=Secret: Unauthorized",
  "failed to read the api-key: context deadline exceeded",
  "failed to get password: connection refused",
  "cannot refresh token: expired",
  "dial tcp auth:8443: connect: connection refused",
  "authorization: access denied",
  "--endpoint-token needs a value; see --token TOKEN",
  'key="shop/orders" bypass=on PWD=/srv --anonymous-auth=false sigs.k8s.io/controller-runtime@v0.20.0',
  '"authorization.k8s.io/decision":"allow" password=""',
  "pod/orders-5bbbd8b7c7-7fnp4 orders-5bbbd8b7c7-7fnp4_0b7bff18-82a4-4468-ef96-2ad0291a372a",
  "main.(*v1beta1).get_ValidatingWebhookConfigurationV1 *v1.CSIStorageCapacityV1Beta1List",
  "containerd://0b7bff1882a44468ef962ad0291a372aba018595b0e60adb9547aca95f119039",
  "password is required; the password was not set, password is too short",
  "mysql -h db -P 3306 -p; mysql-operator -port 80",
  'events "orders.18a3f0c2d4e5b6a7" is forbidden; token expired; token controller-manager-token-x7k2p',
  "https://10.0.0.1/apis/coordination.k8s.io/v1/namespaces/a/leases/0b7bff1882a44468ef962ad0291a372a",
  "https://book.example/reference/ValidatingWebhookConfiguration https://r.example/v2/a/blobs/sha256:0b7bff1882a44468ef",
  publicKey.export({ type: "spki", format: "pem" }).toString(),
];

describe("maskSecrets", () => {
  it.each(SECRETS)("masks secret %#", (text, masked) => {
    expect(maskSecrets(text)).toBe(masked);
    expect(maskSecrets(masked)).toBe(masked);
  });

  it.each(SECRET_FORMS)("masks the whole value in $text", ({ text, hidden }) => {
    const masked = maskSecrets(text);
    const inRecord = JSON.parse(maskSecrets(JSON.stringify({ msg: text.replaceAll("\n", " ") }))).msg;
    for (const part of hidden) expect(masked).not.toContain(part);
    if (!/\n|^ /.test(text)) for (const part of hidden) expect(inRecord).not.toContain(part);
    expect(maskSecrets(masked)).toBe(masked);
  });

  it.each([
    (body) => `WARN kube_client::client: ${body}, Error("invalid type", line: 1, column: 834)`,
    (body) => JSON.stringify({ fields: { message: `${body}, Error("invalid type")` }, target: "kube::client" }),
    (body) => `ERROR Couldn't deserialize watch event: ${body}`,
    (body) => JSON.stringify({ message: `Couldn't deserialize watch event: ${body}`, level: "ERROR" }),
  ])("takes out a body that a client could not decode: %#", (logged) => {
    const body = JSON.stringify({ kind: "SecretList", items: [{ data: { a: "c2VjcmV0", b: '"}, Error(' } }] });
    expect(maskSecrets(logged(body))).toBe(logged("{SecretList left out}"));
    expect(maskSecrets(logged(body.slice(0, 50)))).toBe(logged("{SecretList left out}"));
  });

  it.each(ORDINARY)("leaves ordinary line %# alone", (text) => {
    expect(maskSecrets(text)).toBe(text);
  });

  it("keeps JSON valid, at any depth of quoting", () => {
    const pieces = fc.constantFrom(
      ...SECRETS.map(([text]) => text),
      ...SECRET_FORMS.map(({ text }) => text),
      ...ORDINARY,
      "password='",
      "--token",
      PEM,
      PEM_LINES[0],
      "token=",
      '"',
      "\\",
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 4 }), fc.array(pieces, { maxLength: 2 }), (first, second) => {
        const record = JSON.stringify({ msg: first.join(" "), err: second.join(" "), level: "info" });
        expect(JSON.parse(maskSecrets(record)).level).toBe("info");
        const wrapped = maskSecrets(JSON.stringify({ log: record }));
        expect(JSON.parse(JSON.parse(wrapped).log).level).toBe("info");
      }),
      { seed: 1, numRuns: 5000 },
    );
  });

  // In quadratic time, any one of these would outlast the test's time-out many times over.
  it.each([
    ...[
      "eyJ",
      "eyJa.",
      "://",
      "://a:",
      "://a:b/",
      "bearer ",
      "Bearer",
      "token=",
      'token:"',
      "token\\",
      "\\",
      "ZXlKaGJHY2",
    ],
    ...[
      "password=[",
      "password='",
      "password: a ",
      "--token ",
      "a:",
      "a-",
      "xoxb-1-",
      "pass=a,",
      "secret=a ",
      "a:b@",
      "auth:auth",
    ],
    ...["data:", '"data":{', "data: a: ", 'stringData:{a:"', "Data:map[", "} <nil> map[a:[1] ", "a:[1 ", '\\"data:\\n'],
    ...["mysql ", "password is ", "token ", "http://a/", "GET /", "00000000 ", "data: \t", '"path":"/data', "a1"],
    ...["name: A_PASS", "value: ", "Cookie: *", 'secret="a', "ab_"],
    ...["authorization: ", "-----BEGIN ", "-----BEGIN PRIVATE KEY-----", "A ", "A", " ", "@", "a -----END "],
  ])("gets through a megabyte of %j", (piece) => {
    const line = `@${piece.repeat(1e6 / piece.length)}`;
    for (const before of ["", PEM_LINES[0], `${PEM_LINES[0]}\n`, `${PEM_LINES[0]}\n${"a ".repeat(1e5)}`]) {
      expect(maskSecrets(`${before}${line}\nnext line`)).toMatch(/\nnext line$/);
    }
  });
});

describe("private keys", () => {
  it.each([
    ["bare", (line) => line],
    ["indented", (line) => `    ${line}`],
    ["with CRLF", (line) => `${line}\r`],
    ["in a CRI file", (line) => `2026-01-02T03:04:05.678901234Z stderr F ${line}`],
    ["in Docker's JSON", (line) => JSON.stringify({ log: `${line}\n`, stream: "stderr" })],
  ])("masks the lines of one that is %s, and keeps their framing", (_name, frame) => {
    const after = frame("Caches are synced");
    expect([...PEM_LINES.map(frame), after].map(createLineMasker())).toEqual([
      frame(PEM_LINES[0]),
      ...BODY.map(() => frame("[masked]")),
      frame(PEM_LINES.at(-1)),
      after,
    ]);
  });

  it.each([
    ["escaped", JSON.stringify({ key: PEM })],
    ["flattened", PEM_LINES.join(" ")],
    ["as an array", JSON.stringify(PEM_LINES)],
    ["clipped", JSON.stringify(PEM_LINES.slice(0, -1).join("\n"))],
    ["after other text", `loaded key: ${PEM}`],
    [
      "encrypted",
      [PEM_LINES[0], "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00", "", ...PEM_LINES.slice(1)].join("\n"),
    ],
  ])("masks one that is %s", (_name, text) => {
    const masked = maskSecrets(text);
    for (const line of BODY) expect(masked).not.toContain(line.slice(2, 14));
    expect(maskSecrets(masked)).toBe(masked);
  });

  it("does not eat the log after a key that never ends", () => {
    const log = [
      "I0102 03:04:05.000000 1 reflector.go:1] Caches populated for *v1.PartialObjectMetadata",
      "Initialized",
    ];
    expect([PEM_LINES[0], BODY[0], ...log].map(createLineMasker()).slice(1)).toEqual(["[masked]", ...log]);
  });
});
