import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { informersOf, readExpectation, writeExpectation } from "../../src/cli/run/expect-file.js";
import { scratchDirectory } from "./fake-server.js";

function fileWith(content: string | Buffer) {
  const file = join(scratchDirectory(), "informers.yaml");
  writeFileSync(file, content);
  return file;
}

test("the file is sorted, has each informer once, and reads back however it was saved", () => {
  const pods = { resource: "pods", group: "", namespace: "123", labelSelector: "!a,b in (c)" };
  const informers = [
    pods,
    { resource: "deployments", group: "apps", namespace: "", metadataOnly: true },
    pods,
    { kind: "Node" },
  ];
  const file = fileWith("");
  writeExpectation(file, informersOf({ informers } as never));
  const text = readFileSync(file, "utf8");
  expect(text.split("\n").slice(1)).toEqual([
    "informers:",
    "  - resource: deployments.apps",
    "    metadataOnly: true",
    "  - resource: pods",
    '    namespace: "123"',
    '    labelSelector: "!a,b in (c)"',
    "",
  ]);
  const read = [
    { resource: "deployments.apps", metadataOnly: true, line: 3 },
    { resource: "pods", namespace: "123", labelSelector: "!a,b in (c)", line: 5 },
  ];
  for (const saved of [
    text,
    Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le"),
    `---\n${text.slice(text.indexOf("\n") + 1)}`,
  ]) {
    expect(readExpectation(fileWith(saved)).informers).toEqual(read);
  }
});

test.for([
  ["", /:1: the file must hold a list/],
  ["informers:\n  - resource: pods\n  - resource: Deployment\n", /:3: a resource is a plural/],
  ["informers:\n  - resource: pods\n    namespaces: shop\n", /:3: an informer has a resource, and may have/],
  ["informers:\n  - resource: pods\n  - namespace: shop\n", /:3: an informer has a resource/],
  ["informers:\n  - resource: pods\n    resource: nodes\n", /:3: Map keys must be unique/],
  ["informers:\n  - resource: pods\n  - resource: *none\n", /informers.yaml.*alias/],
] as const)("%j is an error", ([text, message]) => {
  expect(() => readExpectation(fileWith(text))).toThrow(message);
});
