import { parseClockTime, parseTime } from "../../../util/time.js";
import { Header } from "../../logs/formats/header.js";
import type { ProcessName, Unwrapped } from "../row.js";
import { startsEntry } from "../shapes.js";
import { processOfEntry } from "./envelopes.js";
import { processOfUnit } from "./process-names.js";

// 2026-01-15T09:00:00.123Z        Thu 2026-01-15 09:00:00 UTC        1768467600123
const TIME = String.raw`(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?(?<time>\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z| ?[+-]\d\d:?\d\d| UTC)?|1\d{12})`;
// node-1 kubelet        CET node-1 kubelet
const UNIT = String.raw`(?:[A-Z]{3,4} )?(?<host>[\w.-]+) (?<unit>[\w.@/-]+)`;

/** The prefixes that can be known by their shape alone. The first that matches is taken off. */
const PREFIXES = Object.values({
  // 2026-01-15T09:00:00.123456789Z stderr F
  "a CRI file": `${TIME} (?<channel>stdout|stderr) (?<tag>[FP])`,
  // After a full date, `word word: ` is more often a sentence, so it takes a process id to be syslog.
  // 2026-01-15T09:00:00+0000 node-1 kubelet[812]:
  "journalctl -o short-iso": String.raw`${TIME} ${UNIT}\[\d+\]:`,
  // 2026-01-15T09:00:00Z {namespace="shop", pod="orders-0"}
  logcli: String.raw`${TIME} \{(?<labels>(?:\w+="[^"]*"(?:, )?)*)\} {0,200}`,
  "kubectl logs --timestamps, and log viewers": TIME,
  // Jan 15 09:00:00 node-1 kubelet[812]:
  syslog: String.raw`(?<floating>[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d(?:\.\d{1,9})?) ${UNIT}(?:\[\d+\])?:`,
  // [pod/orders-0/manager]
  "kubectl logs --prefix": String.raw`\[pod/(?<pod>[a-z0-9.-]+)/(?<container>[a-z0-9-]+)\]`,
  // orders-1  |
  "docker compose": String.raw`(?<name>[\w.-]{0,200}[A-Za-z][-_]\d{1,6}) +\|`,
}).map((source) => new RegExp(String.raw`^${source}(?:[ \t]|$)`));

export function withoutKnownPrefix(text: string): Unwrapped | undefined {
  if (text.startsWith("{") || text.startsWith("\t")) return undefined;
  for (const prefix of PREFIXES) {
    const match = prefix.exec(text);
    if (!match?.groups) continue;
    const { time, floating, channel, tag } = match.groups;
    // A level right after it shows that a time is the logger's own.
    if (time && Header.atStart(text)?.level) return undefined;
    const rest = text.slice(match[0].length);
    return {
      text: !channel && /^ +[^\s]/.test(rest) && startsEntry(rest.trimStart()) ? rest.trimStart() : rest,
      time: parseTime(time),
      floatingTime: floating === undefined ? undefined : parseClockTime(floating)?.time,
      process: processOf(match.groups),
      partial: tag === "P" ? "yes" : undefined,
      channel,
    };
  }
  return undefined;
}

function processOf({ host, unit, labels, pod, container, name }: Record<string, string>): ProcessName | undefined {
  if (unit) return processOfUnit(host, unit);
  if (!labels) return pod || name ? { pod, container, name } : undefined;
  return processOfEntry(Object.fromEntries([...labels.matchAll(/(?:^|, )(\w+)="([^"]*)"/g)].map((it) => it.slice(1))));
}
