import type { Statement } from "../../../model/facts.js";
import { reconcileError } from "../../errors/record.js";
import { readQualifiedResource } from "../../errors/target.js";
import type { LogRecord } from "../formats/record.js";
import { asName, type Message, ROUTINE } from "../row.js";
import { listerMiss } from "./lister.js";

type Purpose = Extract<Statement, { type: "server" }>["purpose"];

function boot(marker: string): Statement {
  return { type: "lifecycle", event: "boot", marker };
}

function server(purpose: Purpose, address: string | undefined, secure?: boolean): Statement[] {
  const marker = boot(`${purpose} server`);
  return address === undefined ? [marker] : [marker, { type: "server", purpose, address: asName(address), secure }];
}

function managerServer(_: RegExpExecArray, record: LogRecord): Statement[] | undefined {
  const name = record.field("name", "kind");
  const purpose = name === "health probe" ? "probe" : name === "pprof" || name === "metrics" ? name : undefined;
  // Some loggers print the address as an object.
  const port = record.field("Port");
  return purpose && server(purpose, port === undefined ? record.field("addr") : `:${port}`);
}

export const LIFECYCLE_MESSAGES: Message[] = [
  {
    keywords: ["tarting manager", "Starting the Cmd."],
    pattern: /\b[Ss]tarting manager\b|Starting the Cmd\./,
    samples: { "kubebuilder's scaffolds": "starting manager", "operator-sdk 0.x": "Starting the Cmd." },
    read: () => [boot("manager"), { type: "manager" }],
  },
  {
    keywords: ["Golang settings", "Go Version: "],
    samples: { "Kubernetes' components": '"Golang settings" GOGC=""', "operator-sdk 0.x": "Go Version: go1.13.15" },
    read: () => boot("runtime"),
  },
  {
    keywords: ["Feature gate default"],
    pattern: /Feature gate default state.{1,20}WatchListClient/,
    samples: { "client-go from 0.30": '"Feature gate default state" feature="WatchListClient" enabled=false' },
    read: () => boot("feature gates"),
  },
  {
    keywords: ["etrics server"],
    pattern: /[Mm]etrics server is starting to listen|Serving metrics server/,
    samples: {
      "controller-runtime to 0.15": '"Metrics server is starting to listen" addr=":8080"',
      "controller-runtime from 0.16": '"Serving metrics server" bindAddress=":8443" secure=true',
    },
    read: (_, record) => server("metrics", record.field("bindAddress", "addr"), record.field("secure") === "true"),
  },
  {
    keywords: ["tarting server"],
    samples: { "controller-runtime from 0.11": '"starting server" name="health probe" addr="[::]:8081"' },
    read: managerServer,
  },
  {
    keywords: ["Serving securely on"],
    pattern: /Serving securely on ([\w.:[\]-]{1,100})/,
    samples: { "k8s.io/apiserver from 0.18": "Serving securely on 127.0.0.1:10259" },
    read: ([, address]) => server("secure", address, true),
  },
  {
    keywords: [
      "Stopping and waiting for",
      "Shutdown signal received",
      "[graceful-termination]",
      "proceeding to shutdown",
    ],
    samples: { "controller-runtime from 0.11": "Stopping and waiting for caches" },
    read: () => ({ type: "lifecycle", event: "shutdown" }),
  },
  {
    keywords: [
      "SIGTERM",
      " SIGINT",
      "SIGINT ",
      '"SIGINT"',
      "=SIGINT",
      "(SIGINT",
      "eceived termination",
      "eceived signal",
      "ignal received",
      "termination signal",
      "shutdown signal",
      "to terminate",
    ],
    pattern:
      /(?:received|caught|got|handling)\b.{0,30}(?:SIGTERM|SIGINT|signal)|(?:SIGTERM|SIGINT|signal)\b.{0,12}(?:received|caught)|Requested to terminate/i,
    samples: {
      "many programs": "Received SIGTERM, exiting",
      "Kubernetes' components": "Requested to terminate, exiting",
    },
    read: (_, { text }) =>
      /hangup|SIGHUP|SIGUSR|child|reload/i.test(text) ? [] : { type: "lifecycle", event: "signal" },
  },
  {
    keywords: ["SIGQUIT: "],
    pattern: /^\W{0,4}SIGQUIT: /,
    samples: { "Go's runtime": "SIGQUIT: quit" },
    read: () => ({ type: "lifecycle", event: "quit" }),
  },
  {
    keywords: ["Unhandled Error"],
    samples: { "apimachinery from 0.31": '"Unhandled Error" err="no price" logger="UnhandledError"' },
    read: (_, record) => (record.text.includes("no longer exists") ? ROUTINE : reconcileError(record)),
  },
  {
    // Only its repeating shows that the program cannot do without, so it counts at any level.
    keywords: ["CRD not ", "CRD is not ", "CRD does not "],
    pattern: /CRD (?:is |does )?not (?:found|installed|exist).{0,80}\b(?:retry|wait|try)/i,
    samples: { "cert-manager's cainjector": "certificates.cert-manager.io CRD not found, retrying with a backoff..." },
    read([text], { message }) {
      const name = /(?<![\w./-])[a-z]{2,63}(?:\.[a-z0-9-]{1,63}){2,8}(?![\w/])/.exec(message)?.[0];
      const target = name === undefined ? undefined : readQualifiedResource(name);
      return { type: "api-error", failure: { cause: "not-served", reason: "probe", text, target }, fatal: false };
    },
  },
  {
    keywords: ['" not found'],
    samples: { "every generated lister": 'daemonset.apps "disk" not found' },
    read: (_, record) => listerMiss(record),
  },
  {
    keywords: ["context canceled"],
    samples: { "Go's context package": "request aborted: context canceled" },
    read: () => ({ type: "lifecycle", event: "canceled" }),
  },
];
