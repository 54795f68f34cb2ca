import { spawn } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, finished } from "../cli/run-cli.js";
import { scratchDirectory } from "../cli/scratch.js";

/** util-linux's `script` gives the program a real terminal, which in line mode would cut a line at 4 KB. */
function onTerminal(command: string) {
  const env = { ...process.env, TERM: "xterm", NO_COLOR: "1", CI: undefined };
  const child = spawn("script", ["-qec", command, join(scratchDirectory(), "typescript")], { env });
  let screen = "";
  const shows = (words: string) =>
    new Promise<void>((resolve) => {
      child.stdout.on("data", (text) => {
        screen += text;
        if (screen.includes(words)) resolve();
      });
    });
  return { keyboard: child.stdin, shows, result: finished(child) };
}

const PROGRAM = `'${process.execPath}' '${CLI}'`;

test("a 10 KB line that is pasted at the prompt arrives whole", async () => {
  const error = 'pods is forbidden: User "agent" cannot list resource "pods" in API group "" at the cluster scope';
  const line = JSON.stringify({ level: "error", context: "x".repeat(10_000), msg: `failed to list *v1.Pod: ${error}` });
  const { keyboard, shows, result } = onTerminal(PROGRAM);
  await shows("Ctrl-D");
  keyboard.write(`${line}\r\x04`);
  expect(await result).toMatchObject({ code: 1, stdout: expect.stringContaining("Pod list forbidden by RBAC") });
});

test("Ctrl-C at the prompt ends the program", async () => {
  const { keyboard, shows, result } = onTerminal(PROGRAM);
  await shows("Ctrl-D");
  keyboard.write("half a line\x03");
  expect((await result).code).toBe(130);
});

test("long work shows progress, and Ctrl-C on a pipe gives the report so far", async () => {
  const { keyboard, shows, result } = onTerminal(`(yes 'Starting workers' | head -9999; sleep 600) | ${PROGRAM}; :`);
  await shows("Reading stdin");
  keyboard.write("\x03");
  expect((await result).stdout).toMatch(/healthy/i);
});
