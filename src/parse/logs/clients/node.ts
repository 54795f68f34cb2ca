import { isListOrWatch, requestIn } from "../../errors/request.js";
import type { Client } from "../row.js";
import { clientFailed, informerFailed } from "./failures.js";

const OF_KUBERNETES = /client-node|audit-id|"kind":"Status"/;
const BARE_STATUS = /Error: (?:Forbidden|Unauthorized|Not Found)\\{1,4}n\s{0,20}at /;
const LIST = "request to https://10.96.0.1/api/v1/pods failed, reason: connect ECONNREFUSED 10.96.0.1:443";

// https://github.com/kubernetes-client/javascript/blob/1.4.0/src/cache.ts
export const CLIENT_NODE: Client = {
  library: {
    name: "client-node",
    language: "Node",
    deadWatch: {
      timeout:
        "client-node 1.4 sets no time-out: pass timeoutSeconds in the query of Watch.watch(), and watch again from its done callback. From 2.0 an informer renews its watch every 30s.",
      confirm: "Log informer.latestResourceVersion(), and change an object: on a dead watch it stands still.",
    },
    catching:
      'To see an informer\'s errors, listen with informer.on("error", …): start() resolves even when the list fails.',
    stops: "client-node stops an informer at any error but 410 Gone, until the program calls start() again.",
  },
  mark: /@kubernetes\/client-node/,
  // Before 2.0 it leaves the agent to node-fetch.
  agent: /^(?:kubernetes-client-javascript\/|node-fetch\b)/,
  messages: [
    {
      keywords: ["HTTP-Code: ", "HttpError: HTTP"],
      samples: { "1.4": String.raw`Error: HTTP-Code: 401\nBody: "{\"kind\":\"Status\"}"` },
      read: (_, record) => (OF_KUBERNETES.test(record.text) ? clientFailed(record) : undefined),
    },
    {
      keywords: ["failed, reason: "],
      samples: { "1.4": `FetchError: ${LIST}` },
      read(_, record) {
        const request = requestIn(record.text);
        if (!request?.target) return undefined;
        // The error has no frame of the client's, and no method, so a collection is taken for a list.
        return isListOrWatch(request) && !record.informational ? informerFailed(record) : clientFailed(record);
      },
    },
    {
      // Before 1.0 the error has only the address, so that must be one that API servers have.
      keywords: ["Error: connect E"],
      pattern: /Error: connect E[A-Z]{1,20} ((?:10|172)\.[\d.]{3,8}\.1:443|[\d.]{7,15}:6443)\b/,
      samples: { "before 1.0": "Error: connect ETIMEDOUT 10.96.0.1:443" },
      read: (_, record) => clientFailed(record),
    },
    {
      // Of a refused watch the client keeps only the reason phrase, which any HTTP client might throw.
      keywords: ["Error: Forbidden", "Error: Unauthorized", "Error: Not Found"],
      samples: { "1.4": String.raw`Error: Forbidden\nat Watch.watch (client-node/dist/watch.js:45:31)` },
      read(_, record) {
        if (!BARE_STATUS.test(record.line) || !/\b(?:watch|informer)/i.test(record.line)) return undefined;
        const said = informerFailed(record, { phase: "watch" });
        if (said.type !== "informer-error" || record.line.includes("client-node")) return said;
        return said.failure.cause === "forbidden" ? { ...said, failure: { ...said.failure, reason: "unstated" } } : [];
      },
    },
  ],
};
