import type { Statement, Target } from "../../../model/facts.js";
import { asName, type Client, ROUTINE } from "../row.js";
import { clientFailed, informerFailed, leaseFailed } from "./failures.js";

/** Generated classes have the version before the Kind, and some the group before that: V1Pod, CoreV1Event. */
export function readClassName(name = ""): Target {
  const [, version, kind] =
    /(?:^|[.$])(?:[A-Z][a-z]{1,30})?(V\d{1,2}(?:[aAbB][a-z]{3,4}\d{1,2})?)([A-Z]\w{0,100})$/.exec(name) ?? [];
  if (kind !== undefined) return { kind, version: version?.toLowerCase() };
  const bare = /\w{1,100}$/.exec(name)?.[0];
  return bare === "DynamicKubernetesObject" ? {} : { kind: bare };
}

const POD = "class io.kubernetes.client.openapi.models.V1Pod";
const REFUSED = "io.kubernetes.client.openapi.ApiException: Message: HTTP response code: 401";
const DISCOVERY = "discovery client";
const CLASS = String.raw`(?:class )?([\w.$]{1,300})#`;

// https://github.com/kubernetes-client/java/blob/v24.0.0/util/src/main/java/io/kubernetes/client/informer/cache/ReflectorRunnable.java
export const JAVA_CLIENT: Client = {
  library: {
    name: "the Java client",
    language: "Java",
    deadWatch: {
      timeout:
        "Pass params.timeoutSeconds on to the call that the informer is given. Its read time-out must be 0, so set pingInterval() on the OkHttpClient too.",
      confirm: "Log informer.lastSyncResourceVersion(), and change an object: on a dead watch it stands still.",
    },
    dump: "threads",
    logging: "Set the logger io.kubernetes.client.informer to DEBUG",
    catching:
      "To see an informer's errors, pass an exception handler to sharedIndexInformerFor, and log the ApiException's getCode() and getResponseBody().",
  },
  mark: /io\.kubernetes\.client\.|\bi\.k\.c\.(?:informer|[ie]\.)/,
  agent: /^Kubernetes Java Client\//,
  messages: [
    {
      keywords: ["#Start listing", "#Extract resource"],
      pattern: new RegExp(`${CLASS}(?:(Start) listing and watching|Extract resourceVersion)`),
      samples: {
        "27, at each try": `${POD}#Start listing and watching...`,
        "27, listed": `${POD}#Extract resourceVersion 211 list meta`,
      },
      read: ([, name, tries]) => ({
        type: "informer",
        event: tries ? "attempt" : "synced",
        target: readClassName(name),
      }),
    },
    {
      keywords: ["#Reflector loop", "#Failed to list-watch", "#Watch failed as"],
      pattern: new RegExp(`${CLASS}(?:Reflector loop failed|Failed to list-watch|(Watch) failed as)`),
      samples: {
        "9 and later": `${POD}#Reflector loop failed unexpectedly`,
        "to 8": `${POD}#Failed to list-watch: {}`,
        "to 8, of a watch": `${POD}#Watch failed as timeout unexpected`,
      },
      read: ([, name, watch], record) =>
        informerFailed(record, { target: readClassName(name), phase: watch ? "watch" : "list" }),
    },
    {
      // Once it has its list, this info is all that it logs of a server that is gone.
      keywords: ["#Watch get connect"],
      pattern: new RegExp(`${CLASS}(Watch get connect exception)`),
      samples: { "18 and later": `${POD}#Watch get connect exception, retry watch` },
      read: ([, name, text = ""]) => ({
        type: "informer-error",
        phase: "watch",
        target: readClassName(name),
        failure: { cause: "unreachable", text, ownServer: true },
      }),
    },
    {
      keywords: ["re-list-watch", "#Read timeout"],
      samples: { "27": `${POD}#Read timeout retry list and watch` },
      read: () => ROUTINE,
    },
    {
      keywords: ["Fail to start controller"],
      pattern: /Fail to start controller (\S{1,200}): Timed out/,
      samples: { "27": "Fail to start controller orders: Timed out waiting for cache to be synced." },
      read: ([, name]) => ({ type: "wait", event: "failed", name: asName(name), endIsLogged: true, timedOut: true }),
    },
    {
      // Spring Cloud Kubernetes' discovery client, which logs the first once a second.
      keywords: ["cache of informers", "Cache fully loaded"],
      pattern: /(Waiting) for the cache of informers to be fully loaded|Cache fully loaded \(total /,
      samples: {
        "Spring Cloud Kubernetes, before": "Waiting for the cache of informers to be fully loaded..",
        "Spring Cloud Kubernetes, after": "Cache fully loaded (total 3 services), discovery client is now available",
      },
      read: ([, began]) => ({ type: "wait", event: began ? "began" : "ended", name: DISCOVERY, endIsLogged: true }),
    },
    {
      keywords: ["cache to be ready"],
      pattern: /Timeout waiting for informers cache to be ready(, ignoring)?/,
      samples: { "Spring Cloud Kubernetes": "Timeout waiting for informers cache to be ready" },
      read: ([, ignoring]) => ({
        type: "wait",
        event: "failed",
        name: DISCOVERY,
        endIsLogged: true,
        timedOut: true,
        goesOn: ignoring !== undefined,
      }),
    },
    {
      keywords: ["election with lock", "currently held by"],
      pattern: /Start leader election with lock (\S{1,320})|LeaderElection lock is currently held by (\S{1,300})/,
      samples: {
        "27, trying": "Start leader election with lock shop/orders",
        "27, standby": "LeaderElection lock is currently held by orders-2",
      },
      // It names the holder whenever that changes, also to itself, and only then says that it has won.
      read: ([, lease, holder]): Statement =>
        holder ? { type: "lease", event: "held", holder } : { type: "lease", event: "attempt", lease },
    },
    {
      // client-go has the first of these too, but no exception after it.
      keywords: [
        "retrieving resource lock",
        "ing lease lock",
        "ing configmap lock",
        "ing endpoints lock",
        "or renewing the lease",
      ],
      pattern:
        /(?:Error retrieving resource lock ([\w./-]{1,320})|received \d{1,3} when (?:creat|updat)ing \w{1,20} lock|error on acquiring or renewing the lease).{0,8000}io\.kubernetes\.client\./,
      samples: {
        "27, reading": String.raw`Error retrieving resource lock shop/orders\n${REFUSED}`,
        "27, writing": String.raw`received 401 when creating lease lock\n${REFUSED}`,
      },
      read: ([, lease], record) => leaseFailed(record, lease),
    },
    {
      keywords: ["lose leadership"],
      samples: { "27": "Failed to renew lease, lose leadership" },
      read: () => ({ type: "lease", event: "lost" }),
    },
    {
      keywords: ["ApiException"],
      pattern: /io\.kubernetes\.client\.(?:openapi\.)?ApiException/,
      samples: { "27": REFUSED },
      read: (_, record) => clientFailed(record),
    },
  ],
};
