import type { Statement, Target } from "../../../model/facts.js";
import { isListOrWatch } from "../../errors/request.js";
import { readThrown } from "../../errors/thrown.js";
import type { LogRecord } from "../formats/record.js";
import { asName, type Client, ROUTINE, type Said } from "../row.js";
import { clientFailed, informerFailed, reconciled, reconcileFailed } from "./failures.js";

/** kopf watches these to notice new ones, and does without where it may not. */
const OPTIONAL_TO_KOPF = ["customresourcedefinitions", "namespaces"];
const OWN_RESOURCES = [...OPTIONAL_TO_KOPF, "clusterkopfpeerings", "kopfpeerings"];
/** `looms.v1.mill.example` */
const RESOURCE = String.raw`([\w-]{1,100})\.(v\w{1,20})(?:\.([\w.-]{1,253}))?`;

function requestFailed(record: LogRecord): Said {
  if (record.text.includes("closed; will re-authenticate")) return ROUTINE;
  const { failure, request } = readThrown(record.line);
  if (!isListOrWatch(request)) return clientFailed(record);
  const isOptional = failure.cause === "forbidden" && OPTIONAL_TO_KOPF.includes(request?.target?.resource ?? "");
  return isOptional ? ROUTINE : informerFailed(record);
}

const MOST_SELECTORS = 50;
const SELECTOR = /Selector\([^)]{0,900}\)/g;

/** `Selector(group='mill.example', version='v1', any_name='looms')` */
function readSelector(selector: string): Target {
  const part = (keys: string): string | undefined => new RegExp(`\\b(?:${keys})='([^']{0,253})'`).exec(selector)?.[1];
  const [kind, resource] = [part("kind"), part("any_name|plural|singular|shortcut")];
  return { group: part("group"), version: part("version"), kind, resource };
}

/** kopf says once that it will not watch something, and nothing when that changes. */
function unserved(target: Target, text: string): Statement {
  const failure = { cause: "not-served", text: asName(text), isFinal: true } as const;
  return { type: "informer-error", phase: "setup", target, failure };
}

// https://github.com/nolar/kopf/tree/1.38.0/kopf/_core
export const KOPF: Client = {
  library: {
    name: "kopf",
    language: "Python",
    deadWatch: {
      timeout: "Set settings.watching.server_timeout and a longer client_timeout; neither is set by default.",
      confirm: "Run it with --debug, and change an object: on a dead watch nothing is logged for it.",
    },
    logging: "Start kopf with --verbose",
    stops: "kopf gives up a watcher after nine attempts, and its process may stay up without it.",
    fixes: {
      "not-served":
        "kopf notices a new CRD only if it may watch CRDs; if it may not, restart it. If it calls the name ambiguous, the CRD is there: give the handler its group.",
    },
    deadlock: "Give each replica a --priority of its own, or run a single one with --standalone.",
  },
  mark: /\bkopf\.(?:_co|objects|activities|reactor|engines|clients)/,
  agent: /^kopf\//,
  ownResources: OWN_RESOURCES,
  messages: [
    {
      keywords: ["Initial authentication"],
      pattern: /Initial authentication has been initiated/,
      samples: { "1.44": "Initial authentication has been initiated." },
      read: () => ({ type: "lifecycle", event: "boot", marker: "kopf" }),
    },
    {
      keywords: ["the watch-stream"],
      pattern: new RegExp(String.raw`Starting the watch-stream for ${RESOURCE} (?:cluster-wide|in '([\w-]{1,63}))`),
      samples: { "1.44": "Starting the watch-stream for looms.v1.mill.example cluster-wide." },
      read: ([, resource = "", version, group = "", namespace = ""]) =>
        OWN_RESOURCES.includes(resource)
          ? []
          : { type: "informer", event: "started", target: { resource, version, group, namespace } },
    },
    {
      keywords: ["peering CRD is missing"],
      samples: { "1.44": "Pausing the watch-stream for looms.v1.a cluster-wide (blockers: peering CRD is missing)." },
      read(_, { text }) {
        const resource = text.includes(" cluster-wide ") ? "clusterkopfpeerings" : "kopfpeerings";
        return unserved({ group: "kopf.dev", resource }, "peering CRD is missing");
      },
    },
    {
      // Its streams are held until the peering shows that it is this replica's turn.
      keywords: ["the watch-stream"],
      pattern: /(?:Pausing|Freezing|(Resuming)) the watch-stream for /,
      samples: {
        "1.44": "Pausing the watch-stream for looms.v1.mill.example cluster-wide (blockers: default@None).",
        "1.44, let go": "Resuming the watch-stream for looms.v1.mill.example cluster-wide.",
        "to 1.29": "Freezing the watch-stream for looms.v1.mill.example cluster-wide (blockers: default).",
      },
      read: ([, resumes]) => ({ type: "lease", event: resumes ? "acquired" : "attempt" }),
    },
    {
      keywords: ["Request attempt"],
      pattern: /Request attempt #\S{1,9} failed/,
      samples: {
        "1.44": "Request attempt #1/9 failed; will retry: GET https://10.96.0.1:443/api/v1/pods -> APIServerError()",
      },
      read: (_, record) => requestFailed(record),
    },
    {
      keywords: [" has failed: "],
      pattern: new RegExp(String.raw`Watcher for (?:${RESOURCE}|\S{1,400})@([\w-]{1,63}) has failed`),
      samples: { "1.44": "Watcher for looms.v1.mill.example@none has failed: Ran out of valid credentials." },
      read([, resource, version, group = resource && "", scope], record) {
        const target = { resource, version, group, namespace: scope?.toLowerCase() === "none" ? "" : scope };
        return informerFailed(record, { target, isFinal: true });
      },
    },
    {
      keywords: [" has failed: "],
      pattern: /(?:(?:Resource|Namespace) observer|Credentials retriever|Peering \S{1,20} for \S{1,400}) has failed/,
      samples: { "1.44": "Resource observer has failed: Ran out of valid credentials." },
      read: (_, record) => clientFailed(record),
    },
    {
      keywords: ["Unresolved resources"],
      samples: {
        "1.44": "Unresolved resources cannot be served (try creating their CRDs): Selector(any_name='looms')",
      },
      read: (_, { text }) =>
        [...text.matchAll(SELECTOR)].slice(0, MOST_SELECTORS).map(([it]) => unserved(readSelector(it), it)),
    },
    {
      // It goes on to call the same name unresolved, which alone would send the user after a CRD that is there.
      keywords: ["Ambiguous resources"],
      pattern: new RegExp(String.raw`Ambiguous resources will not be served \(.{1,40}\): (${SELECTOR.source})`),
      samples: {
        "1.29 and later":
          "Ambiguous resources will not be served (try specifying API groups): Selector(any_name='looms')",
      },
      read: ([text, selector = ""]) => unserved(readSelector(selector), text),
    },
    {
      keywords: ["Not enough permissions to"],
      pattern: /Not enough permissions to (?:watch for|list) (?:resources|namespaces)/,
      samples: { "1.44": "Not enough permissions to watch for resources: changes will not be noticed" },
      read: () => ROUTINE,
    },
    {
      keywords: ["' succeeded.", "' failed "],
      pattern:
        /(?:Handler|Timer|Daemon) '[^']{1,200}' (?:succeeded|failed (temporarily|permanently|with an exception))/,
      samples: {
        "1.44": "[shop/one] Handler 'made' succeeded.",
        "to 1.37, failing": "[shop/one] Handler 'made' failed with an exception. Will retry.",
        "1.44, failing": "[shop/one] Handler 'made' failed with an exception and will try again in 60 seconds: no",
      },
      read([, how], record) {
        // Early releases call a login or a start-up activity a handler too.
        if (record.text.includes("kopf.activities")) return [];
        return how === "with an exception" ? reconcileFailed(record) : reconciled();
      },
    },
    {
      keywords: ["operations in favour", "Resuming operations"],
      pattern:
        /(?:Paus|Freez)ing operations in favour of \[(?:<Peer |Peer\()?([^\s:,]{1,200})|Resuming operations after/,
      samples: {
        "1.44, standby": "Pausing operations in favour of [<Peer orders-2: priority=100, lifetime=60>].",
        "1.44, active": "Resuming operations after the pause. Conflicting operators with the same priority are gone.",
      },
      read: ([, holder]) => ({ type: "lease", event: holder ? "paused" : "acquired", holder }),
    },
    {
      keywords: ["with the same priority", "all operators, including"],
      pattern: /conflicting operators with the same priority|(?:Paus|Freez)ing all operators/,
      samples: { "1.44": "Pausing all operators, including self: [<Peer orders-2: priority=0>]" },
      read: ([text]) => [
        { type: "lease", event: "paused" },
        { type: "lease", event: "error", failure: { cause: "other", text, isFinal: true } },
      ],
    },
    {
      keywords: ["clients.errors.API", "LoginError"],
      pattern: /kopf\.[\w.]{1,60}\.(?:API\w{0,20}|Login)Error/,
      samples: { "1.44": "kopf._cogs.structs.credentials.LoginError: Ran out of valid credentials." },
      read: (_, record) => clientFailed(record),
    },
  ],
};
