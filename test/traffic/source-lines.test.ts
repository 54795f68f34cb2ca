import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { sourceLinesOf } from "../../src/collect/process/source-lines.js";
import { scratchDirectory } from "./fake-server.js";

function quoted(fileIn: (project: string) => string, line = 2) {
  const project = join(scratchDirectory(), "shop");
  const files = ["cmd/main.go", "vendor/example.com/lib/cache.go", "notes.txt", "../shop-secrets/main.go"];
  for (const file of files) {
    mkdirSync(dirname(join(project, file)), { recursive: true });
    writeFileSync(join(project, file), "package main\r\n\tlister := pods.Lister()\r\n");
  }
  writeFileSync(join(project, "go.mod"), "// The shop\nmodule example.com/shop\n");
  symlinkSync("../shop-secrets/main.go", join(project, "link.go"));
  const snapshot = { frames: [{ file: fileIn(project), line }], informers: [{ requestedAt: [0], startedAt: [0] }, {}] };
  return sourceLinesOf(snapshot as never, project);
}

test.for([
  ["cmd/main.go", (project) => join(project, "cmd/main.go")],
  ["cmd/main.go", () => "example.com/shop/cmd/main.go"],
  ["cmd/main.go", () => "./cmd/main.go"],
  ["vendor/example.com/lib/cache.go", () => "example.com/lib@v1.2.0/cache.go"],
] as const)("%s is quoted, by its full path or as -trimpath names it", ([path, fileIn]) => {
  expect(quoted(fileIn)).toMatchObject([{ path, line: 2, text: "lister := pods.Lister()" }]);
});

test.for([
  ["outside the directory", (project) => `${project}-secrets/main.go`],
  ["outside, by way of the module", () => "example.com/shop/../shop-secrets/main.go"],
  ["outside, by way of a link", (project) => join(project, "link.go")],
  ["that is not Go", (project) => join(project, "notes.txt")],
  ["of another module", () => "example.com/other/cmd/main.go"],
] as const)("a file %s is not quoted", ([, fileIn]) => {
  expect(quoted(fileIn)).toEqual([]);
});

test("a line past the end of the file is not quoted", () => {
  expect(quoted(() => "./cmd/main.go", 40)).toEqual([]);
});
