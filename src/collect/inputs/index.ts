import type { EvidenceSink } from "../../model/evidence.js";
import { contentOf } from "../../parse/sniff.js";
import { UserError } from "../../util/errors.js";
import { Bundle } from "../bundles/bundle.js";
import { readClusterInfo } from "../bundles/cluster-info.js";
import { isSavedEvidence } from "../saved/format.js";
import { pour } from "./chunks.js";
import { DamageError } from "./errors.js";
import type { Chunks, Host, Input, InputFile, InputFolder } from "./input.js";
import { Meter } from "./limits.js";
import { openFile, type Reading } from "./open.js";

const NO_LOGS = "it holds no log, goroutine dump or metrics";
const EMPTY = "it is empty";
const AFTER_EMPTY =
  "; after a restart use kubectl logs --previous, and for a program that logs nothing, attach TYPE/NAME --inspect";

/** Reads files, archives and folders into the sink. Plain files are evidence about one process. */
export async function readInputs(inputs: readonly Input[], sink: EvidenceSink, host: Host): Promise<void> {
  const reading: Reading = { sink, host, meter: new Meter(host.progress), nesting: 0 };
  const empty: { name: string; why: string }[] = [];
  for (const input of inputs) {
    const { name } = input;
    reading.meter.begin(name);
    const why = await ("files" in input ? readFolder(input, reading) : readFile(input, reading)).catch((error) => {
      throw error instanceof UserError ? new UserError(`cannot read ${name}: ${error.message}`) : error;
    });
    if (why) empty.push({ name, why });
  }
  const [first] = empty;
  if (first && empty.length === inputs.length)
    throw new UserError(`cannot read ${first.name}: ${first.why}${first.why === EMPTY ? AFTER_EMPTY : ""}`);
  for (const { name, why } of empty) sink.observe({ source: name }, { type: "gap", what: name, why });
}

/** Returns why the folder gave nothing, if so. */
async function readFolder(folder: InputFolder, reading: Reading): Promise<string | undefined> {
  if (!(await isSavedEvidence(folder))) return (await Bundle.readFolder(folder, reading)) ? undefined : NO_LOGS;
  await (await import("../saved/replay.js")).replaySaved(folder, reading.sink);
  return undefined;
}

/** Returns why the file gave nothing, if so. */
async function readFile(file: InputFile, reading: Reading): Promise<string | undefined> {
  let why = EMPTY;
  const found = await openFile(file, reading, {
    text(head, chunks): Promise<boolean> {
      why = NO_LOGS;
      return readText(file.name, head, chunks, reading.sink);
    },
    archive(members, deeper): Promise<boolean> {
      why = NO_LOGS;
      return Bundle.readArchive(file.name, members, deeper);
    },
  });
  return found ? undefined : why;
}

async function readText(source: string, head: string, chunks: Chunks, sink: EvidenceSink): Promise<boolean> {
  const content = contentOf(head);
  if (content === "cluster-info") return readClusterInfo(source, chunks, sink);
  if (content === "gcloud's YAML") {
    const why = "it is gcloud's YAML, whose records are read only in part";
    sink.observe({ source }, { type: "gap", what: `much of ${source}`, why, remedy: "export it with --format=json" });
  }
  await pour(chunks, sink.open({ source })).catch((error) => {
    if (!(error instanceof DamageError)) throw error;
    sink.observe({ source }, { type: "gap", what: `the end of ${source}`, why: error.message });
  });
  return true;
}
