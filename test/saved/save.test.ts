import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { collectFiles } from "../../src/collect/files/index.js";
import { SavingSink } from "../../src/collect/saved/save.js";
import { spySink, tempDir, tempFile } from "../attach/support.js";

const LOG = { source: "pod/orders log", process: "shop/orders/manager", generation: 2 };
const TOKEN = "Zq81xTnVb7Lw04PdYh2K";

function saveExample() {
  const dir = join(tempDir(), "new", "evidence");
  const live = spySink();
  const saving = new SavingSink(dir, live.sink);
  const log = saving.open(LOG);
  const traffic = saving.open({ source: "../traffic" });
  log.write(Buffer.from(`one\nAuthorization: Bearer ${TOKEN.slice(0, 5)}`));
  traffic.write(Buffer.from("GET /api\n"));
  saving.observe(LOG, { type: "pod-event", reason: "Unhealthy", message: `probe with token=${TOKEN} failed` });
  log.write(Buffer.from(`${TOKEN.slice(5)}\nunfinished`));
  log.flush();
  traffic.end();
  log.end();
  return { dir, live };
}

async function replayed(dir: string) {
  const spy = spySink();
  await collectFiles([dir], spy.sink);
  return spy;
}

function editManifest(dir: string, edit: (manifest) => void) {
  const manifest = JSON.parse(readFileSync(join(dir, "manifest.json"), "utf8"));
  edit(manifest);
  writeFileSync(join(dir, "manifest.json"), JSON.stringify(manifest));
}

test("a replay makes the same calls in the same order", async () => {
  const { dir, live } = saveExample();
  expect(live.textOf(LOG.source)).toBe("one\nAuthorization: Bearer [masked]\nunfinished");
  expect((await replayed(dir)).calls).toEqual(live.calls);
});

test("no file holds a secret, even one that arrived in two pieces", () => {
  const { dir } = saveExample();
  expect(readdirSync(dir)).toEqual([
    "01-pod-orders-log.txt",
    "02-..-traffic.txt",
    "manifest.json",
    "observations.jsonl",
  ]);
  for (const file of readdirSync(dir)) expect(readFileSync(join(dir, file), "utf8")).not.toContain(TOKEN.slice(5));
});

test("only the owner may read it", () => {
  const { dir } = saveExample();
  for (const file of [".", ...readdirSync(dir)]) expect(statSync(join(dir, file)).mode & 0o077).toBe(0);
});

test("UTF-16 is masked too", async () => {
  const dir = tempDir();
  const input = new SavingSink(dir, spySink().sink).open(LOG);
  input.write(Buffer.from(`\ufeffpassword=${TOKEN}\n`, "utf16le"));
  input.end();
  expect((await replayed(dir)).textOf(LOG.source)).toBe("password=[masked]\n");
});

test("nothing that exists is written over or mixed with", () => {
  expect(() => new SavingSink(saveExample().dir, spySink().sink)).toThrow("it is not empty");
  const file = tempFile("mine");
  expect(() => new SavingSink(file, spySink().sink)).toThrow("it is a file");
  expect(readFileSync(file, "utf8")).toBe("mine");
});

test("when saving fails, the diagnosis still gets everything", () => {
  const dir = join(tempDir(), "evidence");
  const live = spySink();
  const saving = new SavingSink(dir, live.sink);
  rmSync(dir, { recursive: true });
  saving.open(LOG).write(Buffer.from("one\n"));
  expect(live.textOf(LOG.source)).toBe("one\n");
  expect(saving.failure?.message).toMatch(/is incomplete: it cannot be written \(no such file/);
});

test("a folder that cannot be written says so", () => {
  expect(() => new SavingSink(join(tempFile("mine"), "evidence"), spySink().sink)).toThrow(
    /it cannot be written \(.*not a directory/,
  );
});

const keepOnly = (file: string, part: (text: string) => string) => (dir: string) =>
  writeFileSync(join(dir, file), part(readFileSync(join(dir, file), "utf8")));

test.for([
  ["a log cut in mid-line", keepOnly("01-pod-orders-log.txt", (text) => text.slice(0, 8)), "lacks 1 line", true],
  ["a log that is gone", (dir) => rmSync(join(dir, "01-pod-orders-log.txt")), "lacks 2 lines", true],
  ["a log with lines taken out", keepOnly("01-pod-orders-log.txt", () => "one\n"), "lacks 1 line", false],
  ["a record cut in mid-line", keepOnly("observations.jsonl", (text) => text.slice(0, -9)), "stops early", true],
  ["a record cut at a line", keepOnly("observations.jsonl", (text) => `${text.split("\n")[0]}\n`), "stops early", true],
  ["a record that is gone", (dir) => rmSync(join(dir, "observations.jsonl")), "stops early", true],
] as const)("%s still opens, and says that it is incomplete", async ([, damage, why, undermines]) => {
  const { dir } = saveExample();
  damage(dir);
  const { observed, textOf } = await replayed(dir);
  expect(textOf("../traffic")).toBe("GET /api\n");
  expect(observed("gap")[0]).toMatchObject({ why: expect.stringMatching(`is incomplete: .*${why}`), undermines });
  expect(observed("gap")[0].harmless).toBeUndefined();
});

test("what a later release adds within the format is a gap that counts", async () => {
  const { dir, live } = saveExample();
  const additions = [{ type: "weather" }, { type: "answer", check: { type: "quota" }, result: {} }];
  for (const observation of additions) {
    appendFileSync(join(dir, "observations.jsonl"), `${JSON.stringify({ origin: LOG, observation })}\r\n`);
  }
  const { calls, observed } = await replayed(dir);
  expect(calls.slice(0, -2)).toEqual(live.calls);
  expect(observed("gap").map(({ what, harmless }) => [what.split(" ").at(-1), harmless])).toEqual([
    ['"weather"', undefined],
    ['"quota"', undefined],
  ]);
});

test("a newer format is refused by name", async () => {
  const { dir } = saveExample();
  writeFileSync(join(dir, "manifest.json"), '{"format": "informer-doctor-evidence", "formatVersion": 99}');
  rmSync(join(dir, "observations.jsonl"));
  await expect(replayed(dir)).rejects.toThrow(/saved in format 99, and this release reads up to format 2; upgrade/);
});

test.for(["{", "null", '{"origin": {"source": "x"}, "observation": {"type": "gap"}}'])(
  "the damaged observation %s is named by its line",
  async (line) => {
    const { dir } = saveExample();
    writeFileSync(join(dir, "observations.jsonl"), `\n${line}\n`);
    await expect(replayed(dir)).rejects.toThrow("observations.jsonl:2 is damaged");
  },
);

test("a directory from somebody else cannot lead to a file outside it", async () => {
  const outside = tempFile("private");
  const byName = saveExample().dir;
  editManifest(byName, (manifest) => Object.assign(manifest.inputs[0], { file: outside }));
  await expect(replayed(byName)).rejects.toThrow("manifest.json is damaged");
  const byLink = saveExample().dir;
  rmSync(join(byLink, "01-pod-orders-log.txt"));
  symlinkSync(outside, join(byLink, "01-pod-orders-log.txt"));
  await expect(replayed(byLink)).rejects.toThrow("not a regular file");
});

test("another program's manifest.json is not saved evidence", async () => {
  const dir = tempDir();
  writeFileSync(join(dir, "manifest.json"), '{"formatVersion": 1}');
  expect((await replayed(dir)).textOf(join(dir, "manifest.json"))).toBe('{"formatVersion": 1}');
});
