import { fromUtf8 } from "../../../util/bytes.js";
import { UserError } from "../../../util/errors.js";
import { parseTime } from "../../../util/time.js";
import { KEYS } from "../../logs/formats/table.js";
import { MAX_JSON_DEPTH } from "../limits.js";
import { isBlank, isFrameFunction, isFrameLocation, startsEntry } from "../shapes.js";
import { asFields, type Fields, fieldAt, textAt } from "./entry-fields.js";
import { pathsOf } from "./envelope-table.js";

const [LINES, RECORDS, LEVELS] = [pathsOf("line"), pathsOf("record"), pathsOf("level")];
const STORES_KEYS = new Set([...LINES, ...pathsOf("marks")].map((path) => path.split(".")[0]));
const LOGGERS_KEYS = [...KEYS.level, ...KEYS.error, "ts", "logger", "caller"];
const KLOG_LEVELS: Record<string, string> = { warning: "W", error: "E", critical: "F", alert: "F", emergency: "F" };

/** Whether these are the fields of a program's record, alone or merged into a store's entry. */
export function isOwnRecord(fields: Fields): boolean {
  return "msg" in fields || "error" in fields || ("level" in fields && ("message" in fields || "target" in fields));
}

/** The line that the program wrote, put together again where the store took it apart. */
export function lineOfEntry(entry: Fields): string | undefined {
  // journald writes a message that holds control characters as a list of bytes.
  if (Array.isArray(entry.MESSAGE)) return fromUtf8(Uint8Array.from(entry.MESSAGE.filter(Number.isInteger)));
  const line = textAt(entry, LINES) ?? (LINES.some((path) => fieldAt(entry, path) === "") ? "" : undefined);
  if (line !== undefined && (startsEntry(line) || isBlank(line) || isFrameLocation(line) || isFrameFunction(line)))
    return line;
  const parts = RECORDS.map((path) => asFields(fieldAt(entry, path)));
  const record = parts.find((part) => part) ?? (isOwnRecord(entry) ? withoutStoresKeys(entry) : undefined);
  const level = textAt(entry, LEVELS)?.toLowerCase();
  if (!record) return line;
  if (line === undefined)
    return textAt(record, ["MESSAGE"]) ?? klogLine(entry, record, level) ?? asJson({ level, ...record });
  return level || LOGGERS_KEYS.some((key) => key in record) ? asJson({ level, msg: line, ...record }) : line;
}

function withoutStoresKeys(entry: Fields): Fields {
  return Object.fromEntries(Object.entries(entry).filter(([key]) => !STORES_KEYS.has(key.split(".")[0])));
}

/** Google's agent leaves a text line's message and klog's process id, and moves the rest of the header to the entry. */
function klogLine(entry: Fields, { message, pid, ...others }: Fields, level = ""): string | undefined {
  if (typeof message !== "string" || Object.keys(others).length > 0) return undefined;
  const [time, file] = [parseTime(entry.timestamp), textAt(entry, ["sourceLocation.file"])];
  if (pid === undefined || time === undefined || file === undefined) return message;
  const clock = new Date(time / 1000).toISOString().slice(5, 20).replace("-", "").replace("T", " ");
  const letter = Object.hasOwn(KLOG_LEVELS, level) ? KLOG_LEVELS[level] : "I";
  const [id, line] = [pid, fieldAt(entry, "sourceLocation.line") ?? 0].map((value) =>
    asJson(value).replaceAll('"', ""),
  );
  return `${letter}${clock}${String(time).slice(-6)} ${id?.padStart(7)} ${file}:${line}] ${message}`;
}

function asJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    throw new UserError(`its JSON nests deeper than the limit of ${MAX_JSON_DEPTH}`);
  }
}
