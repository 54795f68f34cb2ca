import { expect, test } from "vitest";
import { Reader } from "../../src/inspect/reader.js";
import { readSnapshot } from "../../src/parse/snapshots/index.js";
import { targetOf } from "../../src/parse/snapshots/informers.js";
import { MemoryImage } from "./image.js";

const snapshot = await new Reader(MemoryImage.load()).read();

function statementsOf(text) {
  const statements = [];
  readSnapshot({ text, number: 1 }, ({ statement }) => statements.push(statement));
  return statements;
}
const dumpOf = (changes) =>
  statementsOf(JSON.stringify({ ...snapshot, ...changes })).find(({ type }) => type === "dump");

test("its goroutines are a dump", () => {
  expect(dumpOf({}).summary).toMatchObject({
    whole: true,
    roles: {
      "factory-informer": { count: 3 },
      "handler-busy": { samples: [{ function: "main.neverReturn", parked: true }] },
    },
  });
});

test("the dump is not whole while a goroutine hides its stack", () => {
  const running = { id: 999, count: 1, state: "running", minutes: 0, stack: [] };
  expect(dumpOf({ goroutines: [...snapshot.goroutines, running] }).summary.whole).toBe(false);
  expect(dumpOf({ incomplete: ["goroutines"] }).summary.whole).toBe(false);
});

test("one that was cut is a gap", () => {
  expect(statementsOf(JSON.stringify(snapshot).slice(0, 500))).toMatchObject([{ observation: { type: "gap" } }]);
});

test.for([
  [{ goType: "*v1.DaemonSet", goPackage: "k8s.io/api/apps/v1" }, "DaemonSet daemonsets apps v1"],
  [{ goType: "*v1.Event", goPackage: "k8s.io/api/core/v1" }, "Event events  v1"],
  [{ goType: "*v1.Event", goPackage: "k8s.io/api/events/v1" }, "Event events events.k8s.io v1"],
  [{ goType: "*v1.Role", goPackage: "shop.test/vendor/k8s.io/api/rbac/v1" }, "Role roles rbac.authorization.k8s.io v1"],
  [{ goType: "*v1.Service", goPackage: "knative.dev/serving/pkg/apis/serving/v1" }, "Service - - -"],
  [
    { goType: "*v1.Service", group: "serving.knative.dev", version: "v1", kind: "Service" },
    "Service - serving.knative.dev v1",
  ],
  [
    { goType: "*unstructured.Unstructured", group: "shop.test", version: "v1", resource: "orders" },
    "- orders shop.test v1",
  ],
  [{ goType: "*v1.PartialObjectMetadata", group: "", version: "v1", resource: "pods" }, "Pod pods  v1"],
  [{ goType: "*unstructured.Unstructured" }, "- - - -"],
  [{ group: "apps", resource: "daemonset" }, "DaemonSet daemonsets apps -"],
  [{ group: "shop.test", resource: "order" }, "order - shop.test -"],
])("%o is %s", ([watched, expected]) => {
  const { kind = "-", resource = "-", group = "-", version = "-" } = targetOf(watched);
  expect([kind, resource, group, version].join(" ")).toBe(expected);
});
