import { describe, expect, test } from "vitest";
import { parseArguments } from "../../src/cli/arguments.js";
import { flagsOf } from "../../src/cli/catalog.js";
import { defineCommand, REPORT_FLAGS } from "../../src/cli/command.js";
import { repeatable } from "../../src/cli/dispatch.js";
import { flagValues } from "../../src/cli/flag-values.js";
import { UserError } from "../../src/util/errors.js";

const command = defineCommand({
  name: "sample",
  usage: "",
  summary: "",
  examples: [],
  flags: {
    ...REPORT_FLAGS,
    all: { alias: "A", type: "boolean" },
    label: { alias: "l", type: "string" },
    mode: { type: "string", bare: "plain" },
    port: { type: "number" },
    token: { type: "string" },
    save: { type: "string" },
  },
  run: async () => {},
});

const split = (line: string) => parseArguments(line.split(" "), flagsOf(command));
const values = (line: string) => flagValues(command, split(line));

describe("flags are read as kubectl reads them", () => {
  test.for([
    ["x", { output: "text", ignore: [] }],
    ["-o json", { output: "json" }],
    ["-ojson", { output: "json" }],
    ["-o=json", { output: "json" }],
    ["--output=json", { output: "json" }],
    ["-o yaml --output json", { output: "json" }],
    ["-Aojson", { all: true, output: "json" }],
    ["--all=false", { all: false }],
    ["-A --no-all", { all: false }],
    ["-lapp=a,tier!=b", { label: "app=a,tier!=b" }],
    ["--label 007", { label: "007" }],
    ["--label=", { label: "" }],
    [`--label='a'`, { label: "'a'" }],
    ["--label - x", { label: "-" }],
    ["-l=-x", { label: "-x" }],
    ["-A=false", { all: false }],
    ["-v6 -v=6 -v 6 --v=6 --v 6 -ojson", { output: "json" }],
    ["--mode operand", { mode: "plain" }],
    ["--mode=strong", { mode: "strong" }],
    ["--port 8080", { port: 8080 }],
    ["--ignore throttled file", { ignore: ["throttled"] }],
    ["--ignore throttled,tls-failed, --ignore throttled", { ignore: ["throttled", "tls-failed"] }],
  ] as const)("%s", ([line, expected]) => {
    expect(values(line)).toMatchObject(expected);
  });

  test("operands and the words after -- stay as typed", () => {
    const { operands, rest } = split("1e3 --all false - -o json -- go run . -o x -- y");
    expect(operands).toEqual(["1e3", "false", "-"]);
    expect(rest).toEqual(["go", "run", ".", "-o", "x", "--", "y"]);
  });
});

test.for([
  ["-o xml", 'unknown format "xml" for -o; choose from text, json, yaml, markdown, html, junit, rbac, role'],
  ["--fail-on warning,note", 'unknown word "note" for --fail-on; choose from warning, standby'],
  ["-o", "--output needs a value"],
  ["--label --all", "--label needs a value"],
  ["--ignore throttled,rbac", 'unknown code "rbac" for --ignore; did you mean rbac-forbidden?'],
  ["--ignore nonsense", '"kubectl informer-doctor explain" lists them'],
  ["--port http", '--port takes a number, not "http"'],
  ["--all=yes", '--all takes true or false, not "yes"'],
  ["--nope=secret", 'unknown flag --nope; see "kubectl informer-doctor sample --help"'],
  ["--no-label", "unknown flag --no-label"],
  ["-xyz", "unknown flag -x"],
  ["-v", "-v needs a value"],
  ["--constructor", "unknown flag --constructor"],
])("%s is refused", ([line = "", message]) => {
  expect(() => values(line)).toThrow(UserError);
  expect(() => values(line)).toThrow(message);
});

test.for([
  ["a.log -o json --ignore throttled", "a.log --ignore throttled"],
  ["-Aojson --save dir", "-A"],
  ["--mode x --mode=strong", "x --mode --mode=strong"],
  ["--all=false -l=-x", "-A=false -l=-x"],
  ["it's$HOME.log", String.raw`'it'\''s$HOME.log'`],
  ["--token=hunter2 https://me:hunter2@host/x", "https://USER:PASSWORD@host/x --token TOKEN"],
  ["run -o json -- make -o x", "run -- make -o x"],
])("a hint repeats %s as %s", ([line = "", expected]) => {
  expect(repeatable(split(line), command.flags)).toBe(`kubectl informer-doctor ${expected}`);
});
