// Records the memory image that test/inspect reads without Go:  npx tsx test/lab/inspect-record.ts
import { readSegments } from "../../src/inspect/image/segments.js";
import { Memory } from "../../src/inspect/memory/memory.js";
import { openProcess } from "../../src/inspect/memory/process.js";
import { Reader } from "../../src/inspect/reader.js";
import { MemoryImage, QUESTIONS } from "../inspect/image.js";
import { Running } from "./harness/index.js";
import { specimenProgram } from "./harness/tools.js";

import { isEveryKindReady, snapshotWhen } from "./inspect-support.js";

// A process holds a copy of its environment and its own path, and neither belongs in the repository.
const script = 'exec 3<"$0"; exec env -i /dev/fd/3 every-kind';
const specimen = new Running(["sh", "-c", script, await specimenProgram("newest")]);
await specimen.waitForOutput(/ready/);
const pid = specimen.child.pid ?? 0;
await snapshotWhen(pid, isEveryKindReady);
specimen.signal("SIGSTOP");

const live = openProcess(pid);
const image = new MemoryImage(live.programHeaders, new Map(), live);
// These are searched from end to end once a test has damaged what they hold.
const memory = new Memory(image);
memory.allow(Number.POSITIVE_INFINITY);
for (const segment of readSegments(memory).writable) memory.range(segment);
for (const question of Object.values(QUESTIONS)) {
  const reader = new Reader(image, { question });
  await reader.read();
  await reader.read();
}
image.save();
await specimen.stop(0);
