import { requestIn } from "../../errors/request.js";
import type { Client } from "../row.js";
import { clientFailed, configMissing, informerFailed } from "./failures.js";

/** Every client that OpenAPI's generator makes has an ApiException, and nearly every Python program uses urllib3. */
const OF_KUBERNETES = /kubernetes(?:_asyncio)?[./](?:client|watch|dynamic)|audit-id|"kind":"Status"/i;

// https://github.com/kubernetes-client/python/blob/v33.1.0/kubernetes/client/exceptions.py
export const PYTHON_CLIENT: Client = {
  library: {
    name: "the Python client",
    language: "Python",
    deadWatch: {
      timeout:
        "Pass timeout_seconds and a longer _request_timeout to Watch().stream(), and call it in a loop: with timeout_seconds it does not open the watch again by itself.",
      confirm: "Log the Watch's resource_version, and change an object: on a dead watch it stands still.",
    },
    catching: "To see a watch's errors, catch ApiException around the loop over Watch().stream(), and log its body.",
    stops: "the Python client raises a watch's error to its caller, and does not try again.",
  },
  mark: /kubernetes(?:_asyncio)?[./](?:client|watch|config)[./]\w{1,60}\.(?:py|ApiException)/,
  agent: /^OpenAPI-Generator\/.{1,40}\/python/,
  messages: [
    {
      // The thread or the task is gone, while the process stays up.
      keywords: ["Exception in thread", "was never retrieved"],
      pattern:
        /(?:^Exception in thread|exception was never retrieved).{0,20000}kubernetes(?:_asyncio)?\/watch\/watch\.py/s,
      samples: { "35": String.raw`Exception in thread Thread-1:\nFile "kubernetes/watch/watch.py"\nValueError: no` },
      read: (_, record) => informerFailed(record, { phase: "watch", isFinal: true }),
    },
    {
      keywords: ["ApiException", "HTTP response body"],
      pattern: /\(\d{1,3}\)\s{1,9}Reason: /,
      samples: { "35": String.raw`kubernetes.client.exceptions.ApiException: (401)\nReason: Unauthorized` },
      read: (_, record) => (OF_KUBERNETES.test(record.text) ? clientFailed(record) : undefined),
    },
    {
      keywords: ["after connection broken", "Max retries exceeded"],
      samples: {
        "urllib3 1 and 2": "Retrying (Retry(total=2)) after connection broken by 'Connection refused': /api/v1/pods",
      },
      read(_, record) {
        const request = requestIn(record.text);
        const isOwn = request?.target ?? request?.discovery?.group ?? OF_KUBERNETES.exec(record.text);
        return isOwn ? clientFailed(record) : undefined;
      },
    },
    {
      keywords: ["ConfigException"],
      pattern: /ConfigException: (?:Service (?:host\/port|token file)|Invalid kube-config file\. No configuration)/,
      samples: { "35": "kubernetes.config.config_exception.ConfigException: Service host/port is not set." },
      read: (_, record) => configMissing(record),
    },
    {
      // It checks each object against its model, and raises out of the whole list or watch.
      keywords: ["Invalid value for `"],
      pattern: /kubernetes\/watch\/watch\.py.{0,20000}ValueError: Invalid value for `/,
      samples: {
        "35": String.raw`File "kubernetes/watch/watch.py"\nValueError: Invalid value for ${"`type`"}`,
      },
      read: (_, record) => clientFailed(record),
    },
  ],
};
