/** Well-known programs: what advice may say of each, and the words in which it logs its waits. */

import { readTypes, TYPE } from "../../errors/target.js";
import { asName, type Program } from "../row.js";

const CILIUM_AGENT: Program = {
  traits: { name: "Cilium agent", verbosity: false, pprof: "Add --pprof.", pprofPort: 6060, alwaysWatches: true },
  image: /(?:^|\/)cilium\/cilium$|(?:^|\/)cilium-agent$/,
  marks: ["subsys=k8s-watcher", "until all Cilium CRDs", "github.com/cilium/cilium/daemon/cmd"],
  messages: [
    {
      // https://github.com/cilium/cilium/blob/v1.16.0/pkg/k8s/synced/crd.go#L179
      keywords: ["Still waiting for Cilium Operator", "Unable to find all Cilium CRDs", "All Cilium CRDs have been"],
      pattern: /Still waiting for Cilium Operator|Unable to find all Cilium CRDs|(All) Cilium CRDs have been found/,
      samples: {
        "1.16": "Still waiting for Cilium Operator to register the following CRDs: [crd:ciliumnodes.cilium.io]",
        "1.13 to 1.20, at the time-out": "Unable to find all Cilium CRDs necessary within 5m0s timeout.",
        "1.13 to 1.20, done": "All Cilium CRDs have been found and are available",
      },
      read: ([, found]) => ({ type: "dependency", event: found ? "ready" : "waiting", what: "Cilium Operator" }),
    },
    {
      // No line marks this wait's end, so its beginning is not read.
      // https://github.com/cilium/cilium/blob/v1.16.0/pkg/k8s/watchers/watcher.go#L311
      keywords: ["Timed out waiting for pre-existing"],
      samples: {
        "1.13 to 1.20":
          'level=fatal msg="Timed out waiting for pre-existing resources to be received; exiting" error="timed out after 3m0s, never received event for resource \\"core/v1::Node\\""',
      },
      read: () => ({ type: "wait", event: "failed", name: "pre-existing resources", endIsLogged: false }),
    },
  ],
};

const CILIUM_OPERATOR: Program = {
  traits: {
    name: "Cilium Operator",
    verbosity: false,
    pprof: "Add --operator-pprof.",
    pprofPort: 6061,
    alwaysWatches: true,
  },
  image: /(?:^|\/)cilium\/operator(?:-\w{1,20})?$|(?:^|\/)cilium-operator(?:-\w{1,20})?$/,
  marks: ["subsys=cilium-operator", "github.com/cilium/cilium/operator/cmd"],
  messages: [],
};

const PLUGIN_WAIT = "kubernetes plugin";
/** From this release on it says when it gives up waiting, so a banner alone shows that the wait ended well. */
const FIRST_TO_SAY_UNSYNCED = "1.8.4";

// https://github.com/coredns/coredns/blob/v1.11.3/plugin/kubernetes/kubernetes.go#L277
const COREDNS: Program = {
  traits: {
    name: "CoreDNS",
    verbosity: false,
    pprof: "Add `pprof` to the Corefile.",
    pprofPort: 6053,
    // https://github.com/coredns/caddy/blob/v1.1.1/sigtrap_posix.go
    swallowsSigquit: true,
    alwaysWatches: true,
  },
  image: /(?:^|\/)coredns$/,
  marks: ["CoreDNS-1.", "] plugin/kubernetes: ", "github.com/coredns/coredns/coremain"],
  messages: [
    {
      keywords: ["waiting for Kubernetes API before", "plugin/ready: "],
      pattern:
        /waiting for Kubernetes API before|plugin\/ready: (?:Still waiting on|Plugins not ready): .{0,200}kubernetes/,
      samples: {
        "1.9.1 and later": "[INFO] plugin/kubernetes: waiting for Kubernetes API before starting server",
        "to 1.12.1, at each readiness probe": '[INFO] plugin/ready: Still waiting on: "kubernetes"',
        "1.12.2 and later, at each readiness probe": '[INFO] plugin/ready: Plugins not ready: "kubernetes"',
      },
      read: () => ({ type: "wait", event: "began", name: PLUGIN_WAIT, again: true, endIsLogged: false }),
    },
    {
      keywords: ["with unsynced Kubernetes API"],
      samples: { "1.8.4 and later": "[WARNING] plugin/kubernetes: starting server with unsynced Kubernetes API" },
      // The banner follows this line too, and must not end this wait.
      read: () => ({ type: "wait", event: "failed", name: "Kubernetes API", goesOn: true, endIsLogged: true }),
    },
    {
      keywords: ["CoreDNS-1."],
      pattern: /(?:^|\s)CoreDNS-(1\.\d{1,3}\.\d{1,3})\s{0,9}$/,
      samples: { "1.8.4 and later": "CoreDNS-1.11.3" },
      read([, version = ""]) {
        if (version.localeCompare(FIRST_TO_SAY_UNSYNCED, "en", { numeric: true }) < 0) return [];
        return { type: "wait", event: "ended", name: PLUGIN_WAIT, endIsLogged: false };
      },
    },
  ],
};

// A sidecar's wait for its driver's socket is csi-lib-utils's, and so among the libraries' messages.
const CSI_PROVISIONER: Program = {
  traits: {
    name: "csi-provisioner",
    verbosity: "-v=3",
    pprof: "Add --enable-pprof and --http-endpoint=localhost:PORT.",
    alwaysWatches: true,
  },
  image: /(?:^|\/)csi-provisioner$/,
  marks: ["csi-provisioner.go:"],
  messages: [
    {
      // https://github.com/kubernetes-sigs/sig-storage-lib-external-provisioner/blob/master/controller/controller.go
      keywords: ["Starting provisioner controller", "Started provisioner controller"],
      pattern: /Start(ing|ed) provisioner controller/,
      samples: {
        "2026, before": '"Starting provisioner controller" component="disk.example_node-1"',
        "2026, after": '"Started provisioner controller" component="disk.example_node-1"',
      },
      read: ([, ending]) => ({
        type: "wait",
        event: ending === "ing" ? "began" : "ended",
        name: "provisioner",
        endIsLogged: true,
      }),
    },
  ],
};

const CSI_SIDECAR: Program = {
  traits: { name: "CSI sidecar", verbosity: "-v=3", alwaysWatches: true },
  image: /(?:^|\/)csi-(?:attacher|resizer|snapshotter)$/,
  marks: ["Starting CSI attacher"],
  messages: [],
};

const SOURCES_WAIT = { type: "wait", name: "sources", endIsLogged: false } as const;

// From 0.13.6 it discards client-go's errors, so its time-out is all that a log shows of a refused list.
// https://github.com/kubernetes-sigs/external-dns/blob/v0.22.0/controller/execute.go
const EXTERNAL_DNS: Program = {
  traits: { name: "external-dns", verbosity: false, pprof: false, alwaysWatches: true },
  image: /(?:^|\/)external-dns$/,
  marks: ["config: {APIServerURL:", "sigs.k8s.io/external-dns/source"],
  messages: [
    {
      keywords: ["failed to sync "],
      pattern: new RegExp(String.raw`failed to sync (${TYPE})(?: (?:after|with timeout) \w{1,20})?: context deadline`),
      samples: {
        "0.13 to 0.17": 'level=fatal msg="failed to sync *v1.Ingress: context deadline exceeded"',
        "0.13 to 0.17, of a CRD":
          'level=fatal msg="failed to sync a.example/v1, Resource=routes: context deadline exceeded"',
        "0.22": 'level=fatal msg="failed to sync *v1.Ingress after 1m0s: context deadline exceeded"',
      },
      read: ([, type = ""]) => ({ ...SOURCES_WAIT, event: "failed", pending: readTypes(type) }),
    },
    {
      keywords: ["All records are already up to date"],
      samples: { "0.13 and later": 'level=info msg="All records are already up to date"' },
      read: () => ({ ...SOURCES_WAIT, event: "ended" }),
    },
  ],
};

const ISTIO_EVENTS = { "waiting for sync...": "began", "sync complete": "ended", "sync failed": "failed" } as const;

const ISTIOD: Program = {
  traits: {
    name: "istiod",
    verbosity: "--vklog=3",
    pprof: "It serves pprof to localhost unless --profile=false is set.",
    pprofPort: 8080,
    alwaysWatches: true,
  },
  image: /istio[\w-]{0,20}\/pilot$|(?:^|\/)pilot-discovery$/,
  marks: ["FLAG: --monitoringAddr=", "istio.io/istio/pilot/pkg/bootstrap"],
  messages: [
    {
      // Its WaitForCacheSync logs nothing for five seconds, and fails only when it is told to stop.
      // https://github.com/istio/istio/blob/master/pkg/kube/client.go
      keywords: Object.keys(ISTIO_EVENTS),
      pattern: /(waiting for sync\.\.\.|sync complete|sync failed)\s{1,9}name=(.{1,200}?) attempt=\d/,
      samples: {
        "2026, still waiting": "info\twaiting for sync...\tname=crd watcher attempt=50 time=4.3s",
        "2026, done": "info\tsync complete\tname=crd watcher attempt=7 time=127ms",
        "2026, stopped": "error\tsync failed\tname=crd watcher attempt=90 time=8.4s",
      },
      read([, words, name]) {
        const event = ISTIO_EVENTS[words as keyof typeof ISTIO_EVENTS];
        const [again, canceled] = [event === "began" || undefined, event === "failed" || undefined];
        return { type: "wait", event, name: asName(name), again, canceled, endIsLogged: true };
      },
    },
    {
      // https://github.com/istio/istio/blob/master/pilot/pkg/bootstrap/server.go
      keywords: ["Waiting for caches to be synced", "All controller caches have been synced"],
      pattern: /\binfo\s{1,9}(?:(Waiting) for caches to be synced\s{0,9}$|All controller caches have been synced)/,
      samples: {
        "2026, before": "info\tWaiting for caches to be synced",
        "2026, after": "info\tAll controller caches have been synced up in 1.2s",
      },
      read: ([, began]) => ({ type: "wait", event: began ? "began" : "ended", name: "server", endIsLogged: true }),
    },
  ],
};

// The first line goes through a fallback logger and the last through the configured one, which may drop it.
const INFORMERS_WAIT = { type: "wait", name: "informers", endIsLogged: false } as const;

/** Any program on knative.dev/pkg, such as Knative's and Tekton's controllers. */
const KNATIVE: Program = {
  traits: {
    name: "Knative",
    // Its klog flags exist, but klog then writes through a zap logger that has no level below debug.
    verbosity: false,
    pprof: 'Set runtime-profiling: enabled (in older releases, profiling.enable: "true") in config-observability.',
    pprofPort: 8008,
    alwaysWatches: true,
  },
  image: /knative\.dev\/[\w-]{1,60}\/cmd\/(?:controller|webhook)$/,
  marks: ["injection/injection.go:", "sharedmain/main.go:"],
  messages: [
    {
      // https://github.com/knative/pkg/blob/main/injection/injection.go
      keywords: ["Starting informers..."],
      pattern: /injection\/injection\.go:/,
      samples: { all: '{"level":"info","caller":"injection/injection.go:63","msg":"Starting informers..."}' },
      read: () => ({ ...INFORMERS_WAIT, event: "began" }),
    },
    {
      // It fails only once it is told to stop, as by the kubelet after its probes have failed for long enough.
      keywords: ["failed to wait for cache at index"],
      samples: { all: '{"msg":"Failed to start informers","error":"failed to wait for cache at index 5 to sync"}' },
      read: () => ({ ...INFORMERS_WAIT, event: "failed" }),
    },
    {
      // https://github.com/knative/pkg/blob/main/injection/sharedmain/main.go
      keywords: ["Starting controllers..."],
      pattern: /sharedmain\/main\.go:/,
      samples: { all: '{"severity":"INFO","caller":"sharedmain/main.go:334","message":"Starting controllers..."}' },
      read: () => ({ ...INFORMERS_WAIT, event: "ended" }),
    },
  ],
};

// They replace client-go's feature gates with their own:
// https://github.com/kubernetes/kubernetes/blob/v1.34.0/pkg/features/kube_features.go#L2083
const COMPONENT = { verbosity: "-v=3", hasFeatureGates: true } as const;
const TO_A_TOKEN =
  "It serves pprof over HTTPS, to a token that may get /debug/pprof/*, unless --profiling=false is set.";

function component(name: string, pprof: string, pprofPort: number, ...marks: string[]): Program {
  return {
    traits: { name, ...COMPONENT, pprof, pprofPort, alwaysWatches: true },
    image: new RegExp(`(?:^|/)${name}(?:-\\w{1,10})?$`),
    marks: [`k8s.io/kubernetes/cmd/${name}/`, ...marks],
    messages: [],
  };
}

const KUBERNETES_COMPONENTS: Program[] = [
  component("kube-scheduler", TO_A_TOKEN, 10259, "Starting Kubernetes Scheduler"),
  component("kube-controller-manager", TO_A_TOKEN, 10257, 'logger="garbage-collector-controller"'),
  component("kube-proxy", "Set enableProfiling: true in its configuration, or else add --profiling.", 10249),
];

const CLUSTER_AUTOSCALER: Program = {
  traits: { name: "cluster-autoscaler", ...COMPONENT, pprof: "Add --profiling.", pprofPort: 8085, alwaysWatches: true },
  image: /(?:^|\/)cluster-autoscaler$/,
  marks: ["] Cluster Autoscaler 1.", "static_autoscaler.go:"],
  messages: [
    {
      // The wait has no end line of its own, and the main loop logs only at -v=4.
      // https://github.com/kubernetes/autoscaler/blob/cluster-autoscaler-1.35.0/cluster-autoscaler/main.go
      keywords: ["blocking until caches are synced", "] Starting main loop"],
      pattern: /(Initializing) resource informers, blocking|static_autoscaler\.go:\d{1,5}\] Starting main loop/,
      samples: {
        "1.33 to 1.35": "Initializing resource informers, blocking until caches are synced",
        "1.28 to 1.35, at -v=4": "I0314 10:00:01.000001       1 static_autoscaler.go:290] Starting main loop",
      },
      read: ([, began]) => ({
        type: "wait",
        event: began ? "began" : "ended",
        name: "resource informers",
        endIsLogged: false,
      }),
    },
  ],
};

// Other programs embed its discovery, and have flags of their own, so no mark comes from that package.
const PROMETHEUS: Program = {
  traits: {
    name: "Prometheus",
    verbosity: "--log.level=debug",
    pprof: "It always serves pprof, on its web port.",
    pprofPort: 9090,
  },
  image: /(?:^|\/)prometheus$/,
  marks: ['"Starting Prometheus"', "Starting Prometheus Server", "k8s_client_runtime", "prometheus/cmd/prometheus/"],
  messages: [],
};

const DELETE_TIMEOUT_SECONDS = 600;
// The last read and the progress display add a moment to the time-out.
const SLACK_SECONDS = 5;

/** These only group other resources, and take as long as their slowest member. */
const CONTAINER_GROUPS = /^(?:yaml|helm\.sh|kustomize)$/;

const PULUMI: Program = {
  traits: { name: "pulumi-kubernetes", pprof: false },
  image: /pulumi-resource-kubernetes/,
  marks: [],
  messages: [
    {
      keywords: ["deleted (", "deleted original ("],
      pattern:
        /kubernetes:([\w.-]{1,253})\/(v\w{1,20}):(\w{1,100}) {1,200}(\S{1,400}) {1,200}deleted (?:original )?\((\d{1,6})(?:\.\d{1,3})?s\)/,
      samples: {
        "Pulumi 3": "kubernetes:core/v1:ConfigMap shop deleted (600s)",
        "Pulumi 3, in a replacement": "kubernetes:apps/v1:Deployment shop deleted original (601s)",
      },
      read([, group = "", version, kind, name, took]) {
        const seconds = Number(took);
        const overrun = seconds - DELETE_TIMEOUT_SECONDS;
        if (CONTAINER_GROUPS.test(group) || overrun < 0 || overrun > SLACK_SECONDS) return [];
        const target = { group: group === "core" ? "" : group, version, kind };
        return { type: "await", sign: "took-whole-timeout", target, name, seconds };
      },
    },
  ],
};

/** Each provider's name, by its Go package. */
const PROVIDERS: Record<string, string> = { ingress: "kubernetes", crd: "kubernetescrd", gateway: "kubernetesgateway" };

// At its default level it logs nothing of a start, good or bad. Both rows are from --log.level=DEBUG.
const TRAEFIK: Program = {
  traits: {
    name: "Traefik",
    verbosity: false,
    pprof: "Add --api.debug, which serves pprof wherever its API is served: with --api.insecure, to anyone.",
    pprofPort: 8080,
    alwaysWatches: true,
  },
  image: /(?:^|\/)traefik$/,
  marks: ["Traefik version ", "github.com/traefik/traefik/v"],
  messages: [
    {
      // https://github.com/traefik/traefik/blob/v3.8.0/pkg/provider/aggregator/aggregator.go#L220
      keywords: [".Provider provider configuration"],
      pattern: /\*(ingress|crd|gateway)\.Provider provider configuration/,
      samples: { "2.11 and later": "DBG *ingress.Provider provider configuration config={}" },
      read: ([, from = ""]) => ({ type: "wait", event: "began", name: PROVIDERS[from] ?? from, endIsLogged: true }),
    },
    {
      // A provider sends its first configuration once its caches have synced.
      // https://github.com/traefik/traefik/blob/v3.8.0/pkg/server/configurationwatcher.go#L125
      keywords: ["Configuration received", "Skipping empty configuration"],
      samples: {
        "2.11": 'level=debug msg="Skipping empty configuration." providerName=kubernetescrd',
        "3": 'DBG Configuration received config={"http":{}} providerName=kubernetes',
      },
      read(_, record) {
        const name = record.field("providerName") ?? "";
        if (!Object.values(PROVIDERS).includes(name)) return undefined;
        return { type: "wait", event: "ended", name, endIsLogged: true };
      },
    },
  ],
};

// Providers with a main of their own have other flags, so no mark comes from the library that they share.
const VIRTUAL_KUBELET: Program = {
  traits: { name: "virtual-kubelet", verbosity: "--klog.v=3", pprof: false, alwaysWatches: true },
  image: /(?:^|\/)virtual-kubelet$/,
  marks: ["VK to be ready", "virtual-kubelet/node-cli"],
  messages: [
    {
      // https://github.com/virtual-kubelet/virtual-kubelet/blob/v1.0.0/cmd/virtual-kubelet/internal/commands/root/root.go#L236
      keywords: ["VK to be ready", "starting up VK"],
      pattern: /VK to be ready|(Error) while starting up VK/,
      samples: {
        "node-cli 0.1": "Waiting for pod controller / VK to be ready",
        "node-cli 0.1, with --startup-timeout": "Error while starting up VK: context deadline exceeded",
      },
      read: ([, failed]) => ({ type: "wait", event: failed ? "failed" : "began", name: "", endIsLogged: false }),
    },
    {
      keywords: ["Pod cache in-sync"],
      samples: { "1.0 and later": "Pod cache in-sync" },
      read: () => ({ type: "wait", event: "ended", name: "", endIsLogged: false }),
    },
  ],
};

export const PROGRAMS: readonly Program[] = [
  CILIUM_AGENT,
  CILIUM_OPERATOR,
  CLUSTER_AUTOSCALER,
  COREDNS,
  CSI_PROVISIONER,
  CSI_SIDECAR,
  EXTERNAL_DNS,
  ISTIOD,
  KNATIVE,
  ...KUBERNETES_COMPONENTS,
  PROMETHEUS,
  PULUMI,
  TRAEFIK,
  VIRTUAL_KUBELET,
];
