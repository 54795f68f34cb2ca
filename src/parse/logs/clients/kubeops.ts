import { type Client, ROUTINE } from "../row.js";
import { clientFailed, configMissing, informerFailed, leaseFailed, reconcileFailed } from "./failures.js";
import { readClassName } from "./java-client.js";

// https://github.com/dotnet/dotnet-operator-sdk/tree/main/src/KubeOps.Operator/Watcher
export const KUBEOPS: Client = {
  library: {
    name: "KubeOps",
    language: ".NET",
    deadWatch: {
      timeout: "KubeOps sets no time-out on a watch: it opens the next one only when the connection ends.",
      confirm: 'Change an object: on a dead watch no "Received watch event" is logged for it.',
    },
    logging: "Set Logging__LogLevel__KubeOps=Debug",
  },
  mark: /\bKubeOps\.\w|\bk8s\.(?:Autorest|Kubernetes)\b/,
  agent: /^kubernetes-csharp\//,
  messages: [
    {
      keywords: ["Starting resource watcher"],
      pattern: /Starting resource watcher for ([\w.]{0,300}\w)/,
      samples: { "13.1": "Starting resource watcher for V1Loom." },
      read: ([, name]) => ({ type: "informer", event: "started", target: readClassName(name) }),
    },
    {
      keywords: ["watching the resource"],
      pattern: /error while watching the resource "?([\w.]{0,300}\w)/,
      samples: { "13.1": 'There was an error while watching the resource "Mill.Entities.V1Loom".' },
      read: ([, name], record) => informerFailed(record, { target: readClassName(name), phase: "watch" }),
    },
    {
      keywords: ["Received watch event"],
      pattern: /Received watch event "\w{1,20}" for "(\w{1,100})\//,
      samples: { "13.1": 'Received watch event "Added" for "Loom/north", last observed resource version: 7.' },
      read: ([, kind]) => ({ type: "informer", event: "watching", target: { kind } }),
    },
    {
      keywords: ["and is reconnecting"],
      samples: { "13.1": "Watcher for V1Loom was terminated and is reconnecting." },
      read: () => ROUTINE,
    },
    {
      keywords: ["This instance st"],
      pattern: /This instance (?:(started)|stopped) leading/,
      samples: { "13.1": "This instance started leading, starting watcher." },
      read: ([, leads]) => ({ type: "lease", event: leads ? "acquired" : "lost" }),
    },
    {
      keywords: ["to hold leadership"],
      samples: { "13.1": "Failed to hold leadership. Wait 2s before attempting to reacquire leadership." },
      read: (_, record) => leaseFailed(record, undefined),
    },
    {
      keywords: ["Reconciliation of ", '" reconciliation for "'],
      pattern:
        /Reconciliation of (?:Added|Modified|Deleted) for \S{1,400} failed\.|Queued "\w{1,20}" reconciliation for .{1,500}" failed\./,
      samples: {
        "8 and 9": "Reconciliation of Added for Loom/north failed.",
        "13.1": 'Queued "Added" reconciliation for "Loom/north" failed.',
      },
      read: (_, record) => reconcileFailed(record),
    },
    {
      keywords: ["KubeConfigException"],
      pattern: /KubeConfigException: (?:kubeconfig file not found|Unable to load in-cluster)/i,
      samples: { "13.1": "k8s.Exceptions.KubeConfigException: kubeconfig file not found at /home/app/.kube/config" },
      read: (_, record) => configMissing(record),
    },
    {
      keywords: ["HttpOperationException"],
      pattern: /\bk8s\.(?:Autorest|Kubernetes)\b/,
      samples: {
        "13.1": "k8s.Autorest.HttpOperationException: invalid status code 'Unauthorized'",
      },
      read: (_, record) => clientFailed(record),
    },
  ],
};
