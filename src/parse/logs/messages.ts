import type { Fact, Statement } from "../../model/facts.js";
import { leadingWords } from "../errors/failure.js";
import { keywordTest } from "../input/keywords.js";
import { METRIC_MESSAGES } from "../metrics/series.js";
import { OTHER_CLIENT_MESSAGES } from "./clients/index.js";
import { deathIn } from "./ending.js";
import { LogRecord } from "./formats/record.js";
import { CACHE_MESSAGES } from "./libraries/cache.js";
import { apiError, CLIENT_MESSAGES, UNPLACED_401 } from "./libraries/client.js";
import { CONTROLLER_RUNTIME_MESSAGES } from "./libraries/controller-runtime.js";
import { CSI_MESSAGES } from "./libraries/csi.js";
import { HEALTH_MESSAGES } from "./libraries/health.js";
import { INFORMER_MESSAGES } from "./libraries/informer.js";
import { LEASE_MESSAGES } from "./libraries/lease.js";
import { LIFECYCLE_MESSAGES } from "./libraries/lifecycle.js";
import { controllerName } from "./libraries/reconcile.js";
import { REFLECTOR_MESSAGES } from "./libraries/reflector.js";
import { SETUP_MESSAGES } from "./libraries/setup.js";
import { WAIT_MESSAGES } from "./libraries/waits.js";
import { LAST_RESORT_MESSAGES, WORK_QUEUE_MESSAGES } from "./libraries/work-queue.js";
import { PROGRAMS } from "./programs/index.js";
import type { Message } from "./row.js";
import { withTrust } from "./trust.js";

/** The first row that reads a line wins, so exact messages come before the looser ones. */
export const MESSAGES: readonly Message[] = [
  ...METRIC_MESSAGES,
  ...OTHER_CLIENT_MESSAGES,
  ...SETUP_MESSAGES,
  ...CACHE_MESSAGES,
  ...CONTROLLER_RUNTIME_MESSAGES,
  ...REFLECTOR_MESSAGES,
  ...INFORMER_MESSAGES,
  ...LEASE_MESSAGES,
  ...HEALTH_MESSAGES,
  ...PROGRAMS.flatMap(({ messages }) => messages),
  ...CSI_MESSAGES,
  ...WORK_QUEUE_MESSAGES,
  ...CLIENT_MESSAGES,
  ...WAIT_MESSAGES,
  ...LIFECYCLE_MESSAGES,
  ...LAST_RESORT_MESSAGES,
  UNPLACED_401,
];

export const MESSAGE_KEYWORDS: readonly string[] = [...new Set(MESSAGES.flatMap(({ keywords }) => keywords))];

/** What one line says. */
export interface Reading extends Pick<Fact, "kind" | "words"> {
  statements: Statement[];
  row?: Message;
}

const COMPLAINT: Statement = { type: "lifecycle", event: "complaint" };
const hasKeyword = keywordTest(MESSAGE_KEYWORDS);
const ANY_LINE = /^/;

export function readMessage(line: string): Reading {
  const record = new LogRecord(line);
  const death = deathIn(record);
  const reading = (hasKeyword(line) && readByRows(line, record)) || { statements: [] };
  // Any API error that ends the process counts, also in words that no keyword covers.
  const said = reading.row || !death ? reading.statements : [apiError(record) ?? []].flat();
  const statements = [...withTrust(said, record), ...(death ? [death] : [])];
  const isComplaint = statements.length === 0 && !reading.row && record.level === "error";
  const [failure] = statements.flatMap((statement) => ("failure" in statement && statement.failure) || []);
  const words = [failure?.words, reading.words, death && leadingWords(record.message)].find(
    (it) => it && line.includes(it),
  );
  return { ...reading, statements: isComplaint ? [COMPLAINT] : statements, words };
}

function readByRows(line: string, record: LogRecord): Reading | undefined {
  for (const row of MESSAGES) {
    const keyword = row.keywords.find((word) => line.includes(word));
    const match = keyword === undefined ? null : (row.pattern ?? ANY_LINE).exec(record.text);
    const said = match ? row.read(match, record) : undefined;
    if (said === undefined) continue;
    const kind = METRIC_MESSAGES.includes(row) ? "metrics" : "log";
    return { statements: [said].flat(), row, kind, words: leadingWords(match?.[0]) ?? keyword };
  }
  return undefined;
}

type ReadMark = (line: string) => Statement | undefined;

function version(library: "client-go" | "controller-runtime"): ReadMark {
  const pattern = new RegExp(String.raw`k8s\.io/${library}@(v0\.\d{1,3}\.\d{1,3})`);
  return (line) => {
    const number = pattern.exec(line)?.[1];
    return number === undefined ? undefined : { type: "version", library, version: number };
  };
}

/** Marks that can be on every line of a log, and that say all they have to say the first time. */
export const FIRST_HIT_MESSAGES: Record<string, ReadMark> = {
  reconcileID: (line) => ({ type: "controller", event: "reconciled", name: controllerName(new LogRecord(line)) }),
  "client-go@v": version("client-go"),
  "controller-runtime@v": version("controller-runtime"),
  ...Object.fromEntries(
    PROGRAMS.flatMap(({ marks, traits }) =>
      marks.map((mark): [string, ReadMark] => [mark, () => ({ type: "program", program: traits })]),
    ),
  ),
};
