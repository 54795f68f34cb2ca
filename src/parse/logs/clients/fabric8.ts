import { readApiCall } from "../../../kube/paths.js";
import type { ClientLibrary } from "../../../model/client.js";
import type { Statement, Target } from "../../../model/facts.js";
import { MASKED_BODY } from "../../../util/mask/bodies.js";
import { readThrown } from "../../errors/thrown.js";
import { isFatal } from "../ending.js";
import { asName, type Client, ROUTINE } from "../row.js";
import { clientFailed, informerFailed, leaseFailed } from "./failures.js";
import { readClassName } from "./java-client.js";

export const FABRIC8_LIBRARY: ClientLibrary = {
  name: "fabric8",
  language: "Java",
  deadWatch: {
    timeout:
      "fabric8 pings its WebSockets every kubernetes.websocket.ping.interval, 30000 ms by default. A plain Watcher must watch again from onClose().",
    confirm:
      "Log informer.isWatching() and lastSyncResourceVersion(), and change an object: on a dead watch the version stands still.",
  },
  dump: "threads",
  logging: "Set the logger io.fabric8.kubernetes.client.informers to DEBUG",
  catching: "To see an informer's errors in code, give it an exceptionHandler, or wait on its stopped().",
  stops: "fabric8 stops an informer for good when its first list or watch fails, or when it cannot decode an event.",
  fixes: {
    decode: "If the object is right, fix the Java class; @JsonIgnoreProperties lets it skip unknown fields.",
  },
};

/** How an informer is named: `v1/secrets`, `apps/v1/namespaces/shop/deployments`. */
export const ENDPOINT = String.raw`([\w./-]{1,600}\w)`;

export function readEndpoint(endpoint = ""): Target {
  const { ref } = readApiCall("GET", `/${endpoint.startsWith("v1/") ? "api" : "apis"}/${endpoint}`);
  return ref ? { group: ref.group, version: ref.version, resource: ref.resource, namespace: ref.namespace } : {};
}

/** `LeaseLock: shop - orders (orders-1)` */
function leaseIn(text: string): string | undefined {
  const [, namespace, name] = /Lock: (\S{1,63}) - (\S{1,253}) \(/.exec(text) ?? [];
  return name === undefined ? undefined : `${namespace}/${name}`;
}

const LOCK = "'LeaseLock: shop - orders (orders-1)";
const REFUSED = "Failure executing: GET at: https://10.96.0.1/api/v1/pods?watch=true. Message: Forbidden.";

// https://github.com/fabric8io/kubernetes-client/tree/v7.4.0/kubernetes-client/src/main/java/io/fabric8/kubernetes/client
export const FABRIC8: Client = {
  library: FABRIC8_LIBRARY,
  mark: /io\.fabric8\.kubernetes|\bio?\.f(?:ab)?\.k(?:ub)?\.c/,
  agent: /^fabric8-kubernetes-client\//,
  messages: [
    {
      keywords: [", will stop", ", will retry"],
      pattern: new RegExp(`(listSyncAndWatch|watch) failed for ${ENDPOINT}, will (stop|retry)`),
      samples: {
        "6.7 and later": "ERROR Reflector:168 - listSyncAndWatch failed for v1/pods, will stop",
        "6.2 and later, once it has synced": "WARN  Reflector:174 - watch failed for v1/pods, will retry",
      },
      read: ([, call, endpoint, then], record) =>
        informerFailed(record, {
          target: readEndpoint(endpoint),
          phase: call === "watch" ? "watch" : "list",
          isFinal: then === "stop",
        }),
    },
    {
      // Neither is followed by another try.
      keywords: ["closing with exception", "starting ReflectorRunnable"],
      pattern: /(Watch closing with exception)|Error while starting ReflectorRunnable watch/,
      samples: {
        "4 to 5.3": "java.util.concurrent.RejectedExecutionException: Error while starting ReflectorRunnable watch",
        "5.12": "Watch closing with exception",
      },
      read: ([, closes], record) => informerFailed(record, { phase: closes ? "watch" : "list", isFinal: true }),
    },
    {
      keywords: ["and reflector for", "Listing items ("],
      pattern: /(?:and reflector for|Listing items \((\d{1,9})\) for resource) class ([\w.$]{1,300})/,
      samples: {
        "5.12, started": "informer: ready to run resync and reflector for class a.Loom with resync 0",
        "4 and 5, listed": "Listing items (3) for resource class a.Loom v211",
      },
      read: ([, objects, name]) => ({
        type: "informer",
        event: objects ? "synced" : "started",
        target: readClassName(name),
        objects: objects ? +objects : undefined,
      }),
    },
    {
      keywords: ["and reflector for", "Listing items (", "Watch started for"],
      pattern: new RegExp(String.raw`(?:(and reflector)|Listing items \((\d{1,9})\)|Watch started) for ${ENDPOINT}`),
      samples: {
        "7.8, started": "Ready to run resync and reflector for v1/pods with resync 0",
        "7.8, listed": "Listing items (3) for apps/v1/namespaces/shop/deployments at v211",
        "7.8, watching": "Watch started for v1/pods",
      },
      read([, starts, objects, endpoint]): Statement {
        const event = starts ? "started" : objects ? "synced" : "watching";
        return { type: "informer", event, target: readEndpoint(endpoint), objects: objects ? +objects : undefined };
      },
    },
    {
      keywords: ["while acquiring lock"],
      samples: { "7.8": `Exception occurred while acquiring lock ${LOCK} retrying...'` },
      read: (_, record) => leaseFailed(record, leaseIn(record.text)),
    },
    {
      keywords: ["LeaseLock: ", "ConfigMapLock: ", "is held by"],
      pattern:
        /(Attempting|Failed) to acquire (?:leader )?lease '|(Acquired) (?:leader )?lease '|Lock is held by (\S{1,300}) and|(Renew) deadline reached/,
      samples: {
        "7.8, trying": `Attempting to acquire leader lease ${LOCK}'...`,
        "7.8, standby": "Lock is held by orders-2 and has not yet expired",
        "7.8, won": `Acquired lease ${LOCK}'`,
        "to 6.6, won": `Successfully Acquired leader lease ${LOCK}'`,
        "7.8, lost": `Renew deadline reached after 10 seconds while renewing lock ${LOCK.slice(1)}`,
      },
      read([, tries, won, holder], { text }): Statement {
        const event = tries ? "attempt" : won ? "acquired" : holder ? "held" : "lost";
        return { type: "lease", event, lease: leaseIn(text), holder: asName(holder) || undefined };
      },
    },
    {
      keywords: ["Exec Failure: HTTP", "Error received: Status("],
      samples: {
        "4 to 6.6": "Exec Failure: HTTP 403, Status: 403 - Forbidden",
        "7.8": "Error received: Status(apiVersion=v1, code=500, message=no luck), will retry",
      },
      read: (_, record) => informerFailed(record, { phase: "watch" }),
    },
    {
      // An idle watch that was cut ends in the same words.
      keywords: ["Exec Failure"],
      samples: { "4 and 5": String.raw`Exec Failure\njava.net.ConnectException: Failed to connect to /10.96.0.1:443` },
      read: (_, record) =>
        ["unreachable", "tls"].includes(readThrown(record.line).failure.cause)
          ? informerFailed(record, { phase: "watch" })
          : ROUTINE,
    },
    {
      // The chain of fields begins with the event or the list, and the class after that is the watched one.
      keywords: ["reference chain", "deserialize watch event"],
      pattern:
        /(?:\.WatchEvent\["object"\]|List\["items"\]->[\w.]{1,40}\[\d{1,9}\])->[\w.$]{0,300}?(\w{1,100})\["|deserialize watch event/,
      samples: {
        "7.8":
          'MismatchedInputException: no (through reference chain: io.fabric8.kubernetes.api.model.WatchEvent["object"]->a.Loom["spec"])',
        "7.8, of one event": "Couldn't deserialize watch event: {Loom left out}",
      },
      read([, kind], record) {
        if (!record.line.includes("fabric8") && kind !== undefined) return undefined;
        const isWrapped = /start informer for|during event processing/.test(record.text);
        // The reflector has logged an uncaught one already, under the resource's name, which need not be the class's.
        const target = isFatal(record) ? {} : { kind: kind ?? new RegExp(MASKED_BODY.pattern).exec(record.text)?.[1] };
        return isWrapped ? undefined : informerFailed(record, { target });
      },
    },
    {
      keywords: ["WatcherException"],
      pattern: /WatcherException: too old/,
      samples: { "7.8": "io.fabric8.kubernetes.client.WatcherException: too old resource version: 7 (9)" },
      read: () => ROUTINE,
    },
    {
      keywords: ["KubernetesClientException", "Failure executing"],
      samples: { "7.8": `io.fabric8.kubernetes.client.KubernetesClientException: ${REFUSED}` },
      read: (_, record) => clientFailed(record),
    },
  ],
};
