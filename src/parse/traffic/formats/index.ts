import { isObject, parseJson } from "../../../util/json.js";
import type { Traffic } from "../request.js";
import { readAksRow, readAuditEvent } from "./audit-event.js";
import { isOfOtherService, readGkeEntry } from "./gke-entry.js";
import { readRecording } from "./recording.js";

/** Each format, by a `key` that only its records have. A program's log may name an audit ID too, hence the `sign`. */
const FORMATS = [
  { key: "auditID", sign: /requestReceivedTimestamp|audit\.k8s\.io\\?\/v1/, read: readAuditEvent },
  { key: "AuditId", sign: /RequestUri/, read: readAksRow },
  { key: "protoPayload", sign: /methodName/, read: readGkeEntry },
  { key: "informerDoctorTraffic", sign: /event/, read: readRecording },
];
const DEEPEST_ENVELOPE = 6;

export const TRAFFIC_KEYWORDS: readonly string[] = FORMATS.map(({ key }) => key);

const ANY_KEY = new RegExp(TRAFFIC_KEYWORDS.join("|"));

export function looksLikeTraffic(text: string): boolean {
  return (
    ANY_KEY.test(text) && FORMATS.some(({ key, sign }) => text.includes(key) && sign.test(text)) && text.includes("{")
  );
}

/** Finds the records in a line, through any prefix, list or envelope that an export put around them. */
export function readTraffic(text: string, line: number): { found: Traffic[]; isWhole: boolean } {
  const found: Traffic[] = [];
  let isWhole = true;
  const searchText = (text: string, depth: number): void => {
    const value = embeddedJson(text);
    if (value === undefined) isWhole = false;
    else search(value, depth);
  };
  const search = (value: unknown, depth: number): void => {
    if (depth > DEEPEST_ENVELOPE) return;
    if (typeof value === "string") {
      if (looksLikeTraffic(value)) searchText(value, depth + 1);
      return;
    }
    if (typeof value !== "object" || value === null) return;
    const format = FORMATS.find(({ key }) => key in value);
    const traffic = isObject(value) ? format?.read(value, line) : undefined;
    const before = found.length;
    if (traffic) found.push(traffic);
    else for (const inner of Object.values(value)) search(inner, depth + 1);
    if (format && found.length === before && !isOfOtherService(value)) isWhole = false;
  };
  searchText(text, 0);
  return { found, isWhole };
}

function embeddedJson(text: string): unknown {
  const whole = text.startsWith("[") || text.startsWith('"') ? parseJson(text) : undefined;
  return whole ?? parseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
}
