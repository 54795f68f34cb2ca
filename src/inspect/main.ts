/**
 * The reader in a pod. With a request as its argument, it answers that and ends. With none, it answers each line of its
 * input. An answer is one inspection a line, and then an empty line.
 */
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Inspection, ReadRequest } from "../model/snapshot.js";
import { findInNamespace } from "./find.js";
import { Inspector } from "./inspector.js";
import { isSupportedSystem, refusal } from "./kernel.js";

const BETWEEN_LOOKS_MS = 2000;
const CONTAINER_ID = /^[0-9a-f]{12,}$/;

/** Kept between requests, since the ages in a snapshot come from successive reads. */
let latest: { key: string; inspector: Inspector } | undefined;

async function inspect({ command, containerId, twice, ...options }: ReadRequest): Promise<Inspection[]> {
  if (!isSupportedSystem()) return [refusal("unsupported-system")];
  const pid = findInNamespace(command, containerId);
  if (pid === undefined) return [refusal("no-process")];
  const key = JSON.stringify([pid, options]);
  if (latest?.key !== key) {
    latest?.inspector.close();
    latest = { key, inspector: new Inspector(pid, options) };
  }
  return twice ? await latest.inspector.readTwice() : [await latest.inspector.settle()];
}

function answer(inspections: Inspection[]): void {
  for (const inspection of inspections) console.log(JSON.stringify(inspection));
  console.log();
}

async function answerOne({ againForMs = 0, ...request }: ReadRequest): Promise<void> {
  let inspections = await inspect(request);
  answer(inspections);
  const end = Date.now() + againForMs;
  while (Date.now() < end && !inspections.some((inspection) => "refused" in inspection)) {
    await sleep(BETWEEN_LOOKS_MS);
    inspections = await inspect({ ...request, twice: false });
    answer(inspections);
  }
}

async function serve(): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    const request: ReadRequest = JSON.parse(line);
    // It sees every process of a node, and must read only the one that it is asked about.
    answer(CONTAINER_ID.test(request.containerId ?? "") ? await inspect(request) : [refusal("no-process")]);
  }
}

// Under `node -e`, the first argument takes the place of a script's name.
const [, argument] = process.argv;
void (argument === undefined ? serve() : answerOne(JSON.parse(argument)));
