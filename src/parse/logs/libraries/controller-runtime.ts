import type { SourceName, Statement, Target } from "../../../model/facts.js";
import { mergeKnown } from "../../../util/known.js";
import { classifyFailure } from "../../errors/failure.js";
import { readType, TYPE } from "../../errors/target.js";
import type { LogRecord } from "../formats/record.js";
import { after, asName, type Message } from "../row.js";
import { controllerName, withReconcile } from "./reconcile.js";

const KIND_SOURCE = new RegExp(`(?:kind source:|for Kind) (${TYPE})`);

function sourceTarget(text: string): Target | undefined {
  const type = KIND_SOURCE.exec(text)?.[1];
  return type === undefined ? undefined : readType(type);
}

function sourceName(text: string | undefined): SourceName {
  // Up to 0.10.2 a typed source is logged with an empty Kind, and JSON output holds the source as an object.
  const description = asName(text).replace(/: \/, Kind=$/, "");
  if (description.startsWith("{")) return { description: "source", type: "unknown" };
  const type = (["kind", "channel", "informer"] as const).find((word) => description.startsWith(`${word} source`));
  return { description, type: type ?? "custom" };
}

function sourceStarted(_: RegExpExecArray, record: LogRecord): Statement {
  const described = /(?:kind|channel|func|informer) source: [^"]{1,200}/.exec(record.text)?.[0];
  const field = record.field("source");
  const text = field?.startsWith("{") || field?.includes("source") ? field : (described ?? field);
  const [name, source] = [controllerName(record), sourceName(text)];
  return { type: "controller", event: "source", name, source, target: sourceTarget(source.description) };
}

function syncTimeout(_: RegExpExecArray, record: LogRecord): Statement[] {
  const { text } = record;
  const name = asName(/failed to wait for (\S{1,200}) caches to sync/.exec(text)?.[1]) || controllerName(record);
  const target = sourceTarget(text);
  const timeout: Statement = {
    type: "controller",
    event: "sync-timeout",
    name,
    target,
    handlerPending: text.includes("handler did not sync") || undefined,
    canceled: /context canceled|did not sync/.test(text) || undefined,
  };
  // Up to 0.10 a source gives up at once, and the wait reports the source's own error.
  const failure = classifyFailure(record.error ?? after(record, "caches to sync"));
  if (["other", "canceled", "deadline"].includes(failure.cause)) return [timeout];
  return [
    { type: "informer-error", phase: "setup", target: mergeKnown<Target>(target, failure.target), failure },
    timeout,
  ];
}

/** https://github.com/kubernetes-sigs/controller-runtime/blob/v0.24.1/pkg/internal/controller/controller.go */
export const CONTROLLER_RUNTIME_MESSAGES: Message[] = [
  {
    keywords: ["Reconciler error"],
    samples: { "controller-runtime from 0.6": '"Reconciler error" controller="order" error="no price"' },
    read(_, record) {
      const failure = classifyFailure(record.error ?? after(record, "Reconciler error"));
      return withReconcile(record, { type: "reconcile-error", controller: controllerName(record), failure });
    },
  },
  {
    keywords: ["Starting EventSource"],
    samples: { "controller-runtime from 0.6": '"Starting EventSource" source="kind source: *v1.Pod"' },
    read: sourceStarted,
  },
  {
    keywords: ["Starting Controller"],
    pattern: /Starting Controller(?![\w ]\w)/,
    samples: { "controller-runtime from 0.6": '"Starting Controller" controller="order"' },
    read(_, record) {
      const name = controllerName(record);
      return name === "" ? undefined : { type: "controller", event: "started", name };
    },
  },
  {
    keywords: ["ing workers", "ted workers"],
    pattern: /\b(?:[Ss]tart(?:ing|ed)|(Stopping)) workers\b/,
    samples: {
      "controller-runtime from 0.6": '"Starting workers" controller="order"',
      "sample-controller and its copies": "Started workers",
    },
    read([, stops], record) {
      const workers: Statement = {
        type: "controller",
        event: stops ? "stopped" : "workers",
        name: controllerName(record),
      };
      // Up to 0.8 that is all that a shutdown logs.
      return stops ? [workers, { type: "lifecycle", event: "shutdown" }] : workers;
    },
  },
  {
    keywords: ["waiting for source"],
    pattern: /timed out waiting for source (.{1,2000}?) to Start/,
    samples: { "controller-runtime from 0.20": "timed out waiting for source func source: 0x16ae740 to Start." },
    read: ([, source], record) => ({
      type: "controller",
      event: "source-timeout",
      name: controllerName(record),
      source: sourceName(source),
    }),
  },
  {
    keywords: ["wait for Cache", "caches to sync", "cache to be synced"],
    pattern:
      /Could not wait for Cache to sync|failed to wait for \S{1,200} caches to sync(?:[: ]|$)|timed out waiting for cache to be synced/,
    samples: {
      "controller-runtime from 0.6": '"Could not wait for Cache to sync" controller="order"',
      "controller-runtime from 0.9":
        "failed to wait for order caches to sync: timed out waiting for cache to be synced",
    },
    read: syncTimeout,
  },
  {
    keywords: ["uccessfully Reconciled", "Reconcile succe", "Successfully synced"],
    pattern:
      /uccessfully Reconciled|Reconcile succe(?:ssful|eded)|Successfully synced(?: '|" (?:resource|object)Name=)/,
    samples: {
      "controller-runtime 0.6": '"Successfully Reconciled" controller="order"',
      "controller-runtime from 0.16": '"Reconcile successful" controller="order"',
      "sample-controller": "Successfully synced 'shop/orders'",
      "knative.dev/pkg": "Reconcile succeeded",
    },
    read: (_, record) => ({ type: "controller", event: "reconciled", name: controllerName(record) }),
  },
  {
    keywords: ["SetLogger(...) was never"],
    samples: { "controller-runtime from 0.15": "log.SetLogger(...) was never called; logs will not be displayed." },
    read: () => ({ type: "log-discarded" }),
  },
];
