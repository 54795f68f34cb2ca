import { expect, test } from "vitest";
import { cases } from "./support/cases.js";
import { diagnose } from "./support/diagnose.js";

const naming = (findings) =>
  findings.map(({ title, subject }) => `${title} ${JSON.stringify(subject)}`.toLowerCase()).join();

test("the fixtures are found", () => {
  expect(cases.length).toBeGreaterThan(200);
});

test.for(cases)("$dir: $inputs", (want) => {
  const { verdict, findings, runs } = diagnose(...want.texts());
  const codes = findings.map(({ code }) => code);
  const errors = findings.filter(({ severity }) => severity === "error");

  expect([want.verdict].flat()).toContain(verdict);
  expect(errors.length > 0).toBe(verdict === "broken");
  if (want.primary) expect(codes[0]).toBe(want.primary);
  if (want.subject) expect(naming(findings.slice(0, 1))).toContain(want.subject);
  if (want.confidence) expect(want.confidence).toContain(findings[0].confidence);
  expect(codes).toEqual(expect.arrayContaining(want.also ?? []));
  expect(codes.filter((code) => want.never?.includes(code))).toEqual([]);
  for (const word of want.innocent ?? []) expect(naming(errors)).not.toContain(word);
  for (const word of want.says ?? []) expect(JSON.stringify(findings).toLowerCase()).toContain(word);
  if (want.order) {
    expect(runs[0].informers.filter(({ state }) => state !== "never-started").map(({ kind }) => kind)).toEqual(
      want.order,
    );
  }
  for (const { evidence, confidence, confirm, fix } of findings) {
    expect(evidence.length).toBeGreaterThan(0);
    expect(fix).not.toBe("");
    expect(confirm === undefined ? confidence : "confirmed").toBe("confirmed");
  }
});
