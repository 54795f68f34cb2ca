import type { Fact, Statement } from "../../model/facts.js";
import { distinct } from "../../util/known.js";
import { complaintIn } from "../errors/complaint.js";
import { leadingWords } from "../errors/failure.js";
import { ERROR_KEYWORDS, readError } from "../errors/record.js";
import { keywordTest } from "../input/keywords.js";
import { METRIC_MESSAGES } from "../metrics/series.js";
import { PASTED_KEYWORDS } from "../pasted.js";
import { OTHER_CLIENT_MESSAGES } from "./clients/index.js";
import { deathIn } from "./ending.js";
import { LogRecord } from "./formats/record.js";
import { LAST_WORDS_KEYWORDS } from "./last-words.js";
import { CACHE_MESSAGES } from "./libraries/cache.js";
import { CONTROLLER_RUNTIME_MESSAGES } from "./libraries/controller-runtime.js";
import { CSI_MESSAGES } from "./libraries/csi.js";
import { HEALTH_MESSAGES } from "./libraries/health.js";
import { INFORMER_MESSAGES } from "./libraries/informer.js";
import { LEASE_MESSAGES } from "./libraries/lease.js";
import { LIFECYCLE_MESSAGES } from "./libraries/lifecycle.js";
import { controllerName } from "./libraries/reconcile.js";
import { SETUP_MESSAGES } from "./libraries/setup.js";
import { WAIT_MESSAGES } from "./libraries/waits.js";
import { PROGRAMS } from "./programs/index.js";
import type { Message } from "./row.js";
import { withTrust } from "./trust.js";

/** The first row that reads a line wins. These know a library's or a program's exact words. */
const EXACT: readonly Message[] = [
  ...METRIC_MESSAGES,
  ...OTHER_CLIENT_MESSAGES,
  ...SETUP_MESSAGES,
  ...CACHE_MESSAGES,
  ...CONTROLLER_RUNTIME_MESSAGES,
  ...INFORMER_MESSAGES,
  ...LEASE_MESSAGES,
  ...HEALTH_MESSAGES,
  ...PROGRAMS.flatMap(({ messages }) => messages),
  ...CSI_MESSAGES,
];
/** These know words that many programs use, so an error that names its cause comes before them. */
const LOOSE: readonly Message[] = [...WAIT_MESSAGES, ...LIFECYCLE_MESSAGES];
export const MESSAGES: readonly Message[] = [...EXACT, ...LOOSE];

export const MESSAGE_KEYWORDS: readonly string[] = distinct([
  ...MESSAGES.flatMap(({ keywords }) => keywords),
  ...ERROR_KEYWORDS,
  ...LAST_WORDS_KEYWORDS,
  ...PASTED_KEYWORDS,
]);

/** What one line says. */
export interface LineReading extends Pick<Fact, "kind" | "words"> {
  statements: Statement[];
  row?: Message;
}

const hasKeyword = keywordTest(MESSAGE_KEYWORDS);
const ANY_LINE = /^/;

export function readMessage(line: string): LineReading {
  const record = new LogRecord(line);
  const death = deathIn(record);
  const reading = ((hasKeyword(line) || death) && readRecord(line, record)) || { statements: [] };
  const said = withTrust(reading.statements, record);
  const statements = [...said, ...(death ? [death] : complaintIn(record, said))];
  const [failure] = statements.flatMap((statement) => ("failure" in statement && statement.failure) || []);
  const words = [failure?.words, reading.words, death && leadingWords(record.message)].find(
    (it) => it && line.includes(it),
  );
  return { ...reading, statements, words };
}

function readRecord(line: string, record: LogRecord): LineReading | undefined {
  const exact = readByRows(EXACT, line, record);
  const statements = exact ? undefined : readError(record);
  return exact ?? (statements ? { statements } : readByRows(LOOSE, line, record));
}

function readByRows(rows: readonly Message[], line: string, record: LogRecord): LineReading | undefined {
  for (const row of rows) {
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
