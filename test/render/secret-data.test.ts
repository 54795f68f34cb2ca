import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { maskSecrets } from "../../src/util/mask.js";

const VALUE = "OpenSesame4711xyz";
const TEXT = `first ${VALUE} {"a": [1]}\nsecond-${VALUE}\n`;
const BASE64 = Buffer.from(VALUE).toString("base64");
const bytes = [...Buffer.from(VALUE)];
const HEX = bytes.map((byte) => byte.toString(16));
const LEAK = new RegExp(
  ["Sesame", BASE64.slice(2, 10), bytes.slice(1, 4).join(",? "), HEX.slice(1, 4).join("(?:, 0x| )")].join("|"),
);

const secret = {
  apiVersion: "v1",
  data: { "a.txt": BASE64, conn: BASE64 },
  kind: "Secret",
  metadata: { name: "orders-db" },
  stringData: { conf: TEXT, conn: `with space ${VALUE}`, long: `${VALUE} `.repeat(9).trim() },
  type: "Opaque",
};
const applied = { metadata: { annotations: { "last-applied-configuration": JSON.stringify(secret) } } };
const DUMP = `00000000  ${HEX.slice(0, 8).join(" ")}  ${HEX.slice(8, 16).join(" ")}  |OpenSesame"711xy|`;

const FORMS = {
  JSON: JSON.stringify(secret),
  "indented JSON": JSON.stringify({ items: [secret] }, null, 4),
  "a patch": JSON.stringify({ data: { gone: null, ...secret.data } }),
  "a JSON patch": JSON.stringify([
    { op: "add", path: "/data/conn", value: BASE64 },
    { op: "add", path: "/stringData", value: { a: VALUE } },
  ]),
  "an annotation": JSON.stringify(applied),
  "a cut body": `{"data":{"conn":"${BASE64.slice(0, 13)} [truncated 40 chars]`,
  "data that is not base64": JSON.stringify({ apiVersion: "v1", kind: "Secret", data: { conn: `a ${VALUE}` } }),
  YAML: stringify(secret),
  "a YAML list": stringify({ items: [{ data: secret.data }, secret, applied] }, { indentSeq: false }),
  "flow YAML": `stringData: {conn: ${VALUE}, b: two ${VALUE}}`,
  "Go's String()": `&Secret{ObjectMeta:{db},Data:map[string][]byte{conn: [${bytes.join(" ")}],},Type:Opaque,StringData:map[string]string{conn: a]${VALUE},},Immutable:nil,}`,
  "Go's %v": `{{ } {db  <nil> <nil> map[] map[] [] [] []} <nil> map[conn:[${bytes.join(" ")}]] map[conf:${TEXT}] Opaque}`,
  "Go's %+v": `{Immutable:<nil> Data:map[conn:[${bytes.join(" ")}]] StringData:map[conf:${TEXT}] Type:Opaque}`,
  "Go's %#v": `Data:map[string][]uint8{"conn":[]uint8{0x${HEX.join(", 0x")}}}, StringData:map[string]string{"a":"${VALUE}"}`,
  "its data alone": `map[a:[${bytes.join(" ")}]] map[string][]uint8{"a":[]uint8{0x${HEX.join(", 0x")}}}`,
  spew: `  StringData: (map[string]string) (len=1) {\n    (string) (len=1) "a": (string) (len=17) "${VALUE}"\n  },`,
  "an Unstructured": `&{map[apiVersion:v1 data:map[conn:${BASE64}] kind:Secret stringData:map[a:${VALUE}]]}`,
  "a hex dump": `"Response Body" body=<\n\t${DUMP}\n\t00000010  ${HEX.slice(0, 5).join(" ")} [truncated 9 chars]\n >`,
  Python: `{'api_version': 'v1',\n 'data': {'a': '${BASE64}',\n          'b': '${BASE64}'},\n 'string_data': {'a': '${VALUE}'}}`,
  Java: `Secret(apiVersion=v1, data={a=${BASE64}, b=${BASE64}}, kind=Secret, stringData={a=x ${VALUE}})`,
  Rust: `Secret { data: Some({"a": ByteString([${bytes.join(", ")}])}), string_data: Some({"a": "${VALUE}"}) }`,
};

const eachLine = (frame) => (text) => text.split("\n").map(frame).join("\n");
const FRAMES = {
  bare: (text) => text,
  "with CRLF": eachLine((line) => `${line}\r`),
  "with the kubelet's times": eachLine((line, at) => `2026-01-02T03:04:05.${7 ** (at % 9)}Z stderr F ${line}`),
  "in a JSON record": (text) => JSON.stringify({ msg: text, level: "info" }),
  "in a record in Docker's JSON": (text) => JSON.stringify({ log: `${JSON.stringify({ msg: text })}\n` }),
  "in a klog value": (text) => `I0102 03:04:05.000000 1 a.go:1] "Got" body=${JSON.stringify(text)}`,
};
const ERROR = 'E0102 03:04:06.000000 1 reflector.go:1] secrets is forbidden: User "a" cannot list resource "secrets"';

describe.for(Object.entries(FRAMES))("%s", ([, frame]) => {
  test.for(Object.entries(FORMS))("a Secret as %s is masked, and the log goes on", ([, form]) => {
    const log = `${frame(form)}\n${frame(ERROR)}`;
    const masked = maskSecrets(log);
    expect(log).toMatch(LEAK);
    expect(masked).not.toMatch(LEAK);
    expect(masked.split("\n").length).toBe(log.split("\n").length);
    expect(masked.split("\n").at(-1)).toBe(frame(ERROR));
    expect(maskSecrets(masked)).toBe(masked);
  });
});

test.for(["YAML", "indented JSON", "a hex dump"])("%s is masked where each line is a record of its own", (name) => {
  for (const frame of [
    (line) => JSON.stringify({ log: `${line}\n`, stream: "stdout" }),
    (line, at) => `I0102 03:04:05.00000${at % 10}       1 main.go:9] ${line}`,
  ]) {
    expect(maskSecrets(eachLine(frame)(FORMS[name]))).not.toMatch(LEAK);
  }
});

test("a line from another stream does not end the data", () => {
  expect(maskSecrets(`data:\n  a: ${BASE64}\n${ERROR}\n  b: ${BASE64}`)).toBe(
    `data:\n  a: [masked]\n${ERROR}\n  b: [masked]`,
  );
});

test("a Go map that was cut does not take the log with it", () => {
  expect(maskSecrets("Data:map[a:[1 2\nwaiting")).toBe("Data:map[[masked]\nwaiting");
  expect(maskSecrets("StringData:map[a:b\nc\nINFO waiting\nstill")).toMatch(/\n\[masked\]\nINFO waiting\nstill$/);
});

test("the keys and the rest of the object stay, and JSON stays valid", () => {
  const masked = (map) => Object.fromEntries(Object.keys(map).map((key) => [key, "[masked]"]));
  const expected = { ...secret, data: masked(secret.data), stringData: masked(secret.stringData) };
  for (const indent of [0, 2]) expect(JSON.parse(maskSecrets(JSON.stringify(secret, null, indent)))).toEqual(expected);
  expect(maskSecrets(FORMS.YAML)).toContain("kind: Secret\nmetadata:\n  name: orders-db\n");
});

test.for([
  '{"message":"sync failed","data":{"level":"warn","error":"secrets is forbidden","path":"/api/v1/pods"}}',
  "response: {\n  data: {\n    reason: 'Unauthorized',\n    code: 401,\n    message: 'no such user'\n  }\n}",
  "failed to read data:\n  reason: connection refused\n  host: 10.0.0.1",
  'failed to decode data: json: cannot unmarshal string; "f:data":{".":{},"f:conn":{}}',
  '"metadata":{"name":"abcd1234"} ports:[80 443] map[app:orders]',
  "goroutine 10 [select]:\nmain.run(0xc000000010, 0x20)",
])("what is not a Secret's data stays: %j", (text) => {
  expect(maskSecrets(text)).toBe(text);
});
