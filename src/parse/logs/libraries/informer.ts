import type { Cause, Statement } from "../../../model/facts.js";
import { classifyFailure } from "../../errors/failure.js";
import { errorAfter, informerError, typeOf } from "../../errors/record.js";
import { readApiUrl, readType, TYPE } from "../../errors/target.js";
import { asName, type Message, ROUTINE } from "../row.js";

type Progress = Extract<Statement, { type: "informer" }>["event"];

const PROGRESS: Record<string, Progress> = {
  "Starting reflector": "started",
  "Stopping reflector": "stopped",
  "Listing and watching": "attempt",
  "Caches populated": "synced",
  "Watch close": "watching",
};

/** A watch ends for many harmless reasons, and the relist that follows reports any that last. Only these never go away. */
const BREAKS_A_WATCH = new Set<Cause>(["decode", "scheme", "conversion-webhook", "cache-behind"]);

/** What client-go says of its informers' progress, most of it only at a raised verbosity. */
export const INFORMER_MESSAGES: Message[] = [
  {
    keywords: Object.keys(PROGRESS),
    pattern: new RegExp(`(${Object.keys(PROGRESS).join("|")})(?!d)(?: (?:for |- )?(${TYPE}))?`),
    samples: {
      "client-go to 0.32": "Starting reflector *v1.Pod (0s) from factory.go:159",
      "client-go from 0.33": '"Caches populated" type="*v1.Pod"',
    },
    read([, words = "", type], record) {
      const [target, event] = [typeOf(record, type), PROGRESS[words]];
      return event && Object.keys(target).length > 0 ? { type: "informer", event, target } : undefined;
    },
  },
  {
    keywords: ["required bookmark event", "event bookmark expired"],
    samples: {
      "client-go from 0.31": "awaiting required bookmark event for initial events stream, no events received for 10s",
    },
    read(_, { text }) {
      const waited = /(?:no events received for|received last event) ([\d.hms]{2,40})/.exec(text)?.[1];
      return { type: "bookmark-missing", seconds: waited === undefined ? undefined : durationSeconds(waited) };
    },
  },
  {
    keywords: ["(total time: "],
    pattern: /"Reflector (?:ListAndWatch|WatchList)".{0,600}?\(total time: ([\w.µ]{1,30})\)/,
    samples: { "client-go from 0.18": 'Trace[1]: "Reflector ListAndWatch" name:factory.go:159 (total time: 30001ms):' },
    read: ([, took = ""]) => ({ type: "slow-list", seconds: durationSeconds(took) }),
  },
  {
    keywords: ["(total time: "],
    pattern: /slow event handlers blocking the queue|"processorListener handler"/,
    samples: { "client-go from 0.36": 'Trace[1]: "processorListener handler" handler:main.onAdd (total time: 900ms):' },
    read: (_, { text }) => ({
      type: "slow-handler",
      handler: asName(/handler:([^\s,]{1,200})/.exec(text)?.[1]) || undefined,
    }),
  },
  {
    keywords: ["run more than once"],
    pattern: /sharedIndexInformer has started/,
    samples: { "client-go from 0.23": "The sharedIndexInformer has started, run more than once is not allowed" },
    read: () => ({ type: "informer-run-twice" }),
  },
  {
    // At verbosity 6 each request is logged, and an open watch gives the exact resource and scope.
    keywords: ["watch=true"],
    pattern: /watch=true\S{0,200} (?:status=")?200 OK/,
    samples: { "client-go to 0.32": "GET https://10.96.0.1:443/api/v1/pods?watch=true 200 OK in 2 milliseconds" },
    read(_, { text }) {
      const target = readApiUrl(text)?.target;
      return (
        target && { type: "informer", event: "watching", target, streaming: text.includes("sendInitialEvents=true") }
      );
    },
  },
  {
    keywords: ["Throttling request", "Waited for", "Waited before"],
    pattern:
      /(?:Throttling request took|Waited for) ([\d.hmsµ]{2,40})(?:,| due to client-side).{0,200}request: |Waited before sending request/,
    samples: {
      "client-go to 0.20": "Throttling request took 1.2s, request: GET:https://10.96.0.1:443/apis/apps/v1",
      "client-go 0.21 to 0.32": "Waited for 1.2s due to client-side throttling, request: GET:https://10.96.0.1:443/api",
      "client-go from 0.33": '"Waited before sending request" delay="1.2s" URL="https://10.96.0.1:443/api"',
    },
    read: ([, delay], record) => ({
      type: "throttled",
      seconds: durationSeconds(delay ?? record.field("delay") ?? ""),
      discovery: readApiUrl(record.text)?.target === undefined,
    }),
  },
  {
    // The fallback quotes an error, even a 403, that the list after it may not have.
    keywords: ["alling back to"],
    pattern: /watch-?list.{0,80}alling back to/,
    samples: { "client-go from 0.29": "The watchlist request ended with an error, falling back to the standard LIST" },
    read: () => ROUTINE,
  },
  {
    keywords: [" ended with", " closed with"],
    pattern: new RegExp(`watch of (${TYPE}) (?:ended|closed) with|watch ended with error`),
    samples: {
      "client-go to 0.32": "reflector.go:229: watch of *v1.Pod ended with: too old resource version: 7 (9)",
      "client-go from 0.33": '"Warning: watch ended with error" type="*v1.Pod" err="very short watch"',
    },
    read([words, type], record) {
      const [target, error] = [typeOf(record, type), errorAfter(words, record)];
      return BREAKS_A_WATCH.has(classifyFailure(error).cause)
        ? informerError("watch", target, error)
        : { type: "informer-error", phase: "watch", target, failure: { cause: "routine", text: "" } };
    },
  },
  {
    // Old releases log an object that they cannot decode from the stream's own goroutine, and try it again for ever.
    keywords: ["Unable to decode an event"],
    pattern: /Unable to decode an event from the watch stream: (.{1,4000})/,
    samples: {
      "client-go 0.18": "Unable to decode an event from the watch stream: v1.Invoice: error found in #10 byte",
    },
    read([, error = ""]) {
      if (classifyFailure(error).cause !== "decode") return ROUTINE;
      return informerError("watch", readType(/watch event: (\w{1,60}\.[A-Z]\w{0,100})/.exec(error)?.[1]), error);
    },
  },
  {
    // It drops each such event, so the cache goes stale while the watch stays open.
    keywords: ["watch event object"],
    pattern: new RegExp(`expected type (${TYPE}), but watch event object had|Unexpected watch event object type`),
    samples: {
      "client-go 0.18 to 0.29": "reflector.go:229: expected type *v1.Pod, but watch event object had type *v1.Node",
      "client-go 0.37": '"Unexpected watch event object type" expectedType="*v1.Pod" actualType="*v1.Node"',
    },
    read: ([words, type], record) => informerError("watch", readType(type ?? record.field("expectedType")), words),
  },
];

const SECONDS_PER_UNIT: Record<string, number> = { h: 3600, m: 60, s: 1, ms: 1e-3, µs: 1e-6, us: 1e-6, ns: 1e-9 };

/** Reads a Go duration such as 1m4.5s. A bare number is seconds, or nanoseconds where it is huge. */
function durationSeconds(text: string): number {
  const short = text.slice(0, 40);
  const bare = Number(short);
  if (Number.isFinite(bare)) return bare > 1e6 ? bare / 1e9 : bare;
  let seconds = 0;
  for (const [, amount, unit = "s"] of short.matchAll(/(\d{1,12}(?:\.\d{1,12})?)(ms|µs|us|ns|h|m|s)/g)) {
    seconds += Number(amount) * (SECONDS_PER_UNIT[unit] ?? 0);
  }
  return seconds;
}
