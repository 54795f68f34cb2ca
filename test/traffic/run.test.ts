import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Child } from "../../src/collect/recorder/child.js";
import { processNameOf } from "../../src/collect/recorder/index.js";
import { finished, runCli, startCli } from "../cli/run-cli.js";
import { fakeServer, scratchDirectory, USER_TOKEN } from "./fake-server.js";

const CONTROLLER = [process.execPath, fileURLToPath(new URL("controller.mjs", import.meta.url))];
const node = (script) => [process.execPath, "-e", script];

/** Serves pods, and refuses everything else. */
function cluster(options = {}) {
  return fakeServer(({ url }, response) => {
    const allowed = url.startsWith("/api/v1/pods");
    response.writeHead(allowed ? 200 : 403, { "content-type": "application/json" });
    if (!allowed) response.end(JSON.stringify({ kind: "Status", code: 403, message: "Forbidden" }));
    else if (!url.includes("watch")) response.end(JSON.stringify({ kind: "PodList", items: [{ secret: "hunter2" }] }));
  }, options);
}

async function start(flags: string[], command: string[], server = cluster()) {
  const temporary = scratchDirectory();
  const env = { KUBECONFIG: (await server).kubeconfig, TMPDIR: temporary };
  const doctor = startCli(["run", "-o", "json", ...flags, "--", ...command], { env });
  onTestFinished(() => void doctor.kill("SIGHUP"));
  const done = finished(doctor);
  let stderr = "";
  doctor.stderr.on("data", (text) => {
    stderr += text;
  });
  const printed = (pattern) => vi.waitUntil(() => pattern.exec(stderr), { timeout: 40_000 });
  const report = async () => JSON.parse((await done).stdout);
  return { doctor, done, report, printed, temporary };
}

function isRunning(pid: string) {
  try {
    process.kill(Number(pid), 0);
    // A container's first process may leave orphans unreaped.
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

describe("run ends", () => {
  test("with --until-synced, and its saved evidence gives the same report", async () => {
    const saved = join(scratchDirectory(), "saved");
    const run = await start(["--until-synced", "--save", saved], [...CONTROLLER, "pods"]);
    const report = await run.report();
    expect([(await run.done).code, report.verdict]).toEqual([0, "healthy"]);
    expect(report.runs[0].informers).toMatchObject([{ kind: "Pod", state: "synced", objects: 1 }]);
    expect(JSON.parse((await runCli(["analyze", saved, "-o", "json"])).stdout)).toEqual(report);
    const everything = readdirSync(saved).map((file) => readFileSync(join(saved, file), "utf8"));
    expect(everything.join()).not.toMatch(new RegExp(`hunter2|${USER_TOKEN}`));
  });

  test("with a command that is done before its watch is sent, and passes it", async () => {
    const report = await (await start(["--until-synced"], [...CONTROLLER, "pods", "--brief"])).report();
    expect(report).toMatchObject({ verdict: "healthy", gaps: [], runs: [{ informers: [{ state: "synced" }] }] });
  });

  test("at --timeout with a command that is still being built, and advises more time", async () => {
    const report = await (await start(["--timeout", "2s"], node("setInterval(() => {}, 1000)"))).report();
    expect(report.processes).toMatchObject([{ verdict: "inconclusive", next: ["Give it longer with --timeout."] }]);
  });

  test("at --timeout, and fails a CI job whose informer is refused", async () => {
    const run = await start(["--timeout", "6s", "--as", "jo"], [...CONTROLLER, "pods", "nodes"]);
    const report = await run.report();
    expect((await run.done).code).toBe(1);
    expect(report.findings).toMatchObject([{ code: "rbac-forbidden", subject: { kinds: ["Node"], user: "jo" } }]);
    expect(report.remarks.join()).toMatch(/run again/);
  });

  test("on Ctrl-C, and judges what it saw before it stopped the command", async () => {
    const run = await start([], [...CONTROLLER, "pods"]);
    await run.printed(/informer Pod: synced/);
    run.doctor.kill("SIGINT");
    expect((await run.done).stderr).toMatch(/Failed to watch/);
    expect(await run.report()).toMatchObject({ verdict: "healthy", findings: [], gaps: [] });
  });

  test("when the command exits, whose output goes to stderr and is read as a log", async () => {
    const fault = 'E0105 09:00:00.000000 7 main.go:9] "setup" err="the cache is not started, can not read objects"';
    const run = await start(
      [],
      node(`console.log("out"); process.stderr.write(${JSON.stringify(fault)}); process.exitCode = 7`),
    );
    const report = await run.report();
    expect((await run.done).stderr.split("\n")).toEqual(expect.arrayContaining(["out", fault]));
    expect(report.findings).toMatchObject([{ code: "cache-read-too-early" }]);
    expect(report.findings[0].effects).toContain("The process then ended.");
  });
});

test.for([
  ["process.exit(7)", /\b7\b/],
  ['process.kill(process.pid, "SIGSEGV")', /\b139\b/],
])("a command that ends by %s has crashed", async ([script, code]) => {
  const { verdict, findings } = await (await start([], node(script))).report();
  expect([verdict, findings[0].code]).toEqual(["broken", "crashed"]);
  expect(JSON.stringify(findings)).toMatch(code);
});

describe.each([
  ["Ctrl-C", "SIGINT"],
  ["a closed terminal", "SIGHUP"],
] as const)("after %s", (_, signal) => {
  test("nothing that the command started is left, nor its kubeconfig", async () => {
    const stubborn = 'process.on("SIGTERM", () => {}); console.log("pid", process.pid); setTimeout(() => {}, 60_000)';
    const parent = `require("child_process").spawn(process.execPath, ["-e", ${JSON.stringify(stubborn)}], { detached: true, stdio: "inherit" })`;
    const run = await start([], node(parent));
    const [, pid] = await run.printed(/pid (\d+)/);
    expect([isRunning(pid), readdirSync(run.temporary).length]).toEqual([true, 1]);
    run.doctor.kill(signal);
    await run.done;
    await vi.waitUntil(() => !isRunning(pid), { timeout: 10_000 });
    expect(readdirSync(run.temporary)).toEqual([]);
  });
});

describe.runIf(process.platform === "linux")("a process that leaves its session and its parent", () => {
  test("is recorded for as long as it lives where the command only launched it, and is then ended", async () => {
    const launcher = ["sh", "-c", 'setsid "$@" >/dev/null 2>&1 & echo "pid $!"', "sh", ...CONTROLLER, "pods"];
    const run = await start(["--until-synced"], launcher);
    const [, pid] = await run.printed(/pid (\d+)/);
    expect(await run.report()).toMatchObject({ verdict: "healthy", runs: [{ informers: [{ state: "synced" }] }] });
    expect(isRunning(pid)).toBe(false);
  });

  test("is ended with the command, and a process that the command did not start is not", async () => {
    const run = await start([], ["sh", "-c", '(setsid sleep 60 >/dev/null 2>&1 & echo "pid $!"); sleep 60']);
    const [, pid] = await run.printed(/pid (\d+)/);
    const bystander = spawn("sleep", ["60"], { detached: true, stdio: "ignore" });
    onTestFinished(() => void bystander.kill());
    run.doctor.kill("SIGINT");
    await run.done;
    expect([isRunning(pid), isRunning(String(bystander.pid))]).toEqual([false, true]);
  });
});

test("a command that is stopped is woken, so that it can end in good order", async () => {
  const script = 'trap "echo bye; exit" TERM; echo ready; kill -STOP $$; sleep 60';
  const run = await start(["--timeout", "2s"], ["sh", "-c", script]);
  expect((await run.done).stderr).toMatch(/ready\n.*bye\n/s);
});

test("output with no newline is handed on in pieces of a bounded size", async () => {
  const lengths = [];
  const onLines = (lines) => lengths.push(lines.length);
  await using child = await Child.start(node("process.stdout.write(Buffer.alloc(20e6, 97))"), { env: {}, onLines });
  await once(child.exited, "abort");
  expect(Math.max(...lengths)).toBeLessThan(2.5e6);
  expect(lengths.reduce((sum, length) => sum + length - 1, 0)).toBe(20e6);
});

test("of such a piece, only the start is evidence", async () => {
  const saved = join(scratchDirectory(), "saved");
  await (await start(["--save", saved], node("process.stdout.write(Buffer.alloc(10e6, 97))"))).done;
  const { length } = readFileSync(join(saved, "01-output.txt"));
  expect([length > 0, length < 1e6]).toEqual([true, true]);
});

test("the kubeconfig is its owner's alone, keeps the context and namespace, and holds no credential of the user's", async () => {
  const show = `const { KUBECONFIG } = process.env, mode = (path) => (fs.statSync(path).mode & 0o777).toString(8);
    console.log("modes", mode(KUBECONFIG), mode(path.dirname(KUBECONFIG)), JSON.stringify(JSON.parse(fs.readFileSync(KUBECONFIG))))`;
  const [, modes, config] = await (await start([], node(show))).printed(/modes (\d+ \d+) (.*)/);
  expect(modes).toBe("600 700");
  expect(JSON.parse(config)).toMatchObject({
    "current-context": "dev",
    contexts: [{ context: { namespace: "shop" } }],
  });
  expect(config).not.toContain(USER_TOKEN);
});

test("a custom resource is one informer, though only its answer names the Kind; a second on it is a duplicate", async () => {
  const server = fakeServer(({ url }, response) => {
    response.writeHead(200, { "content-type": "application/json" });
    if (!url.includes("watch")) response.end(JSON.stringify({ kind: "OrderList", items: [] }));
  });
  const { runs } = await (await start(["--until-synced"], [...CONTROLLER, "orders", "orders"], server)).report();
  expect(runs[0].informers.map(({ kind, state, duplicate }) => [kind, state, duplicate])).toEqual([
    ["Order", "synced", undefined],
    ["Order", "synced", true],
  ]);
});

describe("--then", () => {
  test("runs after the start with the user's kubeconfig and context, and is not read as the log", async () => {
    const server = await cluster();
    const script = 'echo "panic: $KUBECONFIG"; cat $(echo "$KUBECONFIG" | cut -d: -f1)';
    const run = await start(["--context", "dev", "--then", script], [...CONTROLLER, "pods"], Promise.resolve(server));
    const { code, stderr } = await run.done;
    expect(stderr).toMatch(new RegExp(`Pod: synced[^]*:${server.kubeconfig}\n[^]*"current-context": "dev"`));
    expect([code, (await run.report()).remarks, readdirSync(run.temporary)]).toEqual([
      0,
      ["The --then command passed."],
      [],
    ]);
  });

  test("that fails gives exit 1", async () => {
    const run = await start(["--then", "exit 4"], [...CONTROLLER, "pods"]);
    expect(await run.report()).toMatchObject({ verdict: "healthy", remarks: [expect.stringMatching(/exit code 4/)] });
    expect((await run.done).code).toBe(1);
  });

  test("is not run after an error, at which --fail-fast stops; nor is --write-expect written", async () => {
    const file = join(scratchDirectory(), "informers.yaml");
    const flags = ["--fail-fast", "--timeout", "0", "--write-expect", file, "--then", `touch ${file}`];
    const run = await start(flags, [...CONTROLLER, "nodes"]);
    expect((await run.report()).remarks.join()).toMatch(/was not run.*--fail-fast stopped/);
    expect([(await run.done).code, existsSync(file)]).toEqual([1, false]);
  });
});

test("{kubeconfig} in an argument is the proxy's", async () => {
  const run = await start(
    [],
    ["sh", "-c", 'test "$1" = "--file=$KUBECONFIG" && echo same', "sh", "--file={kubeconfig}"],
  );
  expect((await run.done).stderr).toContain("same");
});

test("a program that never used the proxy is told so", async () => {
  const run = await start([], node(""));
  expect((await run.report()).gaps).toMatchObject([{ why: "the command never used the proxy" }]);
  expect((await run.done).code).toBe(3);
});

describe("a server that is down is no finding about the command", () => {
  const failure = {
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/cannot reach the API server.*connection refused/),
  };

  test("which is then not started", async () => {
    const server = await cluster();
    server.stop();
    const { done } = await start([], node('console.log("started")'), Promise.resolve(server));
    expect(await done).toMatchObject(failure);
    expect((await done).stderr).not.toContain("started");
  });

  test("even if the command dies of it", async () => {
    const server = await cluster();
    const run = await start(
      [],
      ["sh", "-c", '"$@"; "$@" --impatient', "sh", ...CONTROLLER, "pods"],
      Promise.resolve(server),
    );
    await run.printed(/informer Pod: synced/);
    server.stop();
    expect(await run.done).toMatchObject(failure);
  });
});

test.for<[string[], RegExp]>([
  [[], /put the command to run after "--"/],
  [["manager"], /run -- manager/],
  [["--", "no-such-program"], /cannot run "no-such-program": no such command/],
  [["--timeout", "soon", "--", "x"], /--timeout takes a duration/],
  [["--delay", "pods", "--", "x"], /--delay takes RESOURCE=DURATION/],
  [["--shake", "--max-runs", "1", "--", "x"], /--max-runs takes a whole number/],
  [["--expect", "no-such-file", "--", "x"], /cannot read no-such-file/],
  [["--shake", "--server", "https://cluster.invalid", "--", "x"], /--shake .* pass --allow-writes/],
  [["--delay", "pods=1s", "--server", "https://127.0.0.1.invalid", "--", "x"], /--delay .* pass --allow-writes/],
  [["--pprof", "ftp://x", "--", "x"], /--pprof takes a port or an address/],
])("run %j is an error", async ([args, message]) => {
  const temporary = scratchDirectory();
  const { code, stdout, stderr } = await runCli(["run", ...args], {
    env: { KUBECONFIG: (await cluster()).kubeconfig, TMPDIR: temporary },
  });
  expect([code, stdout, readdirSync(temporary)]).toEqual([2, "", []]);
  expect(stderr.trim().split("\n").at(-1)).toMatch(message);
});

test.for([
  ["./bin/manager --leader-elect", "manager"],
  ["/usr/bin/env A=b go run ./cmd/agent -v=2", "go run agent"],
  ["sh -c true", "sh"],
])("the report calls `%s` %s", ([command, name]) => {
  expect(processNameOf(command.split(" "))).toBe(name);
});
