import type { Statement } from "../../../model/facts.js";
import { readQualifiedResource } from "../../errors/target.js";
import { asName, type Client } from "../row.js";
import { ENDPOINT, FABRIC8_LIBRARY, readEndpoint } from "./fabric8.js";
import { informerFailed, reconcileFailed } from "./failures.js";

// https://github.com/operator-framework/java-operator-sdk/tree/v5.1.2/operator-framework-core/src/main/java/io/javaoperatorsdk/operator
export const JAVA_OPERATOR_SDK: Client = {
  library: FABRIC8_LIBRARY,
  mark: /io\.javaoperatorsdk|\bio?\.j(?:av)?\.o(?:pe)?\./,
  messages: [
    {
      // Its shutdown hook logs this after System.exit too, so it does not show that anybody asked.
      keywords: ["Operator SDK "],
      pattern: /Operator SDK \S{1,40} is shutting down/,
      samples: { "1.9 and later": "Operator SDK 5.1.2 is shutting down..." },
      read: () => ({ type: "lifecycle", event: "shutdown" }),
    },
    {
      keywords: ["Operator SDK "],
      pattern: /Operator SDK \S{1,40} \(commit: .{0,100} starting/,
      samples: { "5.5": "Operator SDK 5.1.2 (commit: 0a1b2c3) built on Mon Jan 06 2025 starting..." },
      read: () => ({ type: "lifecycle", event: "boot", marker: "Operator SDK" }),
    },
    {
      // A standby's informers start too, so this is a wait for caches, and no sign that workers run.
      keywords: ["' controller "],
      pattern: /'([^']{1,200})' controller (?:(for reconciler)|started)/,
      samples: {
        "5.5, before": "Starting 'loom' controller for reconciler: a.LoomReconciler, resource: a.Loom",
        "5.5, after": "'loom' controller started",
      },
      read: ([, name, began]) => ({
        type: "wait",
        event: began ? "began" : "ended",
        name: asName(name),
        endIsLogged: true,
      }),
    },
    {
      keywords: ["Informer startup error", "error in informer"],
      pattern: new RegExp(
        `(?:(Will periodically retry)|Operator will be stopped)\\. Informer: ${ENDPOINT}|Fatal error in informer: ${ENDPOINT}`,
      ),
      samples: {
        "5.5": "Informer startup error. Operator will be stopped. Informer: v1/pods",
        "5.5, if set to go on": "Informer startup error. Will periodically retry. Informer: v1/pods",
        "5.5, once it has synced": "Fatal error in informer: v1/pods. Stopping the operator",
      },
      read([, retries, atStart, later], record): Statement {
        const said = informerFailed(record, { target: readEndpoint(atStart ?? later), isFinal: !retries });
        return orTimeOut(said, !retries);
      },
    },
    {
      keywords: ["start informer for"],
      pattern: /Couldn't start informer for ([\w.-]{1,300}?)\.?\/(v\w{1,20}) resources/,
      samples: { "5.5": "OperatorException: Couldn't start informer for looms.mill.example/v1 resources" },
      read: ([, resource = "", version], record) =>
        orTimeOut(
          informerFailed(record, { target: { ...readQualifiedResource(resource), version }, isFinal: true }),
          true,
        ),
    },
    {
      keywords: ["MissingCRDException"],
      pattern: /'([\w.-]{1,300})' \w{1,20} CRD was not found/,
      samples: { "1.9 and later": "MissingCRDException: 'looms.mill.example' v1 CRD was not found on the cluster" },
      read: ([text, name = ""]) => ({
        type: "informer-error",
        phase: "list",
        target: readQualifiedResource(name),
        failure: { cause: "not-served", text, isFinal: true },
      }),
    },
    {
      keywords: ["during event processing"],
      pattern: /rror during event processing/,
      samples: { "5.5": "Error during event processing ExecutionScope{ resource id: ResourceID{name='a'}}" },
      read: (_, record) =>
        reconcileFailed(
          record,
          /ReconcilerExecutor-(\S{1,200}?)-\d/.exec(record.text)?.[1],
          record.text.includes("last attempt"),
        ),
    },
    {
      // Every replica names each holder that it sees, itself included. A released lease has none.
      keywords: ["New leader with identity"],
      pattern: /New leader with identity:(?: (?!null\b)([^\s"]{1,300}))?/,
      samples: { "3.2 and later": "New leader with identity: orders-2" },
      read: ([, holder]) => ({ type: "lease", event: holder ? "held" : "attempt", holder }),
    },
    {
      // Only the winner of an election logs this. Without an election, processing starts silently.
      keywords: ["Started event processing"],
      pattern: /Started event processing for controller: ([^\s"]{1,200})/,
      samples: { "3.2 and later": "Started event processing for controller: loom" },
      read: ([, name]) => [
        { type: "lease", event: "acquired" },
        { type: "controller", event: "workers", name: asName(name) },
      ],
    },
    {
      keywords: ["Stopped leading"],
      pattern: /Stopped leading(?: for identity: \S{1,300} Exiting|, configured not to exit)/,
      samples: {
        "3.2 and later": "Stopped leading for identity: orders-1. Exiting.",
        "5.5, if set to go on": "Stopped leading, configured not to exit",
      },
      read: () => ({ type: "lease", event: "lost" }),
    },
    {
      keywords: ["to lease resource"],
      pattern: /No permission to lease resource(?:\.? in namespace: ([\w-]{1,63}))?/,
      samples: { "5.5": "No permission to lease resource. in namespace: shop; missing required verbs: get" },
      read: ([words, namespace], { text }) => ({
        type: "lease",
        event: "error",
        failure: {
          cause: "forbidden",
          text: words,
          isFinal: true,
          denial: {
            verb: /required verbs: \[?(\w{1,20})/.exec(text)?.[1] ?? "get",
            group: "coordination.k8s.io",
            resource: "leases",
            namespace,
          },
        },
      }),
    },
  ],
};

/** The SDK's own limit on the wait for a cache ends in a bare TimeoutException, which is no failed request. */
function orTimeOut(said: Statement, gaveUp: boolean): Statement {
  if (said.type !== "informer-error" || said.failure.cause !== "deadline") return said;
  const pending = [said.target];
  return { type: "wait", event: "failed", name: "", endIsLogged: true, timedOut: true, pending, goesOn: !gaveUp };
}
