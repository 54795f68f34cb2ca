import { expect, test } from "vitest";
import { looked, orders } from "../support/snapshots.js";

const weight = (mb) => ({
  heapBytes: mb * 1e6,
  fields: [
    { path: "data", bytes: mb * 0.75e6 },
    { path: "metadata.managedFields", bytes: mb * 0.2e6 },
  ],
});
const report = (informer, process) => looked([{ informers: [orders({ items: 4000, ...informer })], ...process }]);

test("it says which cache, which fields, and what each change would save in the library's terms", () => {
  const { verdict, findings, runs } = report(
    { weight: weight(40), owner: "manager", handlers: [] },
    { memoryLimitBytes: 128e6 },
  );
  expect(verdict).toBe("healthy");
  expect(runs[0].informers[0].heapBytes).toBe(40e6);
  expect(findings).toMatchObject([{ severity: "note", title: "ConfigMap cache takes 40 MB, 31% of the memory limit" }]);
  expect(findings[0].detail).toBe("Most of it is data (30 MB) and metadata.managedFields (8 MB).");
  expect(findings[0].fix).toMatch(
    /ByObject: saves about 10 kB.*DisableFor: saves about 40 MB.*OnlyMetadata.*30 MB.*DefaultTransform.*8 MB/,
  );
});

test("a cache whose events are handled is not offered an uncached read", () => {
  const [{ title, fix }] = report({ weight: weight(40) }, { residentBytes: 100e6 }).findings;
  expect(title).toMatch(/40% of the process$/);
  expect(fix).toMatch(/metadatainformer/);
  expect(fix).not.toMatch(/read from the server/);
});

test.for([
  [4, { residentBytes: 10e6, memoryLimitBytes: 16e6 }],
  [40, { residentBytes: 400e6, memoryLimitBytes: 1e9 }],
  [40, {}],
])("%d MB of %o is no note", ([mb, process]) => {
  expect(report({ weight: weight(mb) }, process).findings).toEqual([]);
});
