import type { MetricName, Statement } from "../../model/facts.js";
import { STATUSES } from "../errors/statuses.js";
import { asName, type Message } from "../logs/row.js";

type Labels = Partial<Record<string, string>>;
type SeriesReader = (labels: Labels, value: number) => Statement | undefined;

function metric(name: MetricName, of: string | undefined, value: number, series = ""): Statement {
  return { type: "metric", name, of: asName(of), series, value };
}

function responses({ code = "", host }: Labels, value: number): Statement {
  const cause = code === "<error>" ? "unreachable" : STATUSES[code]?.cause;
  return { type: "metric", name: "responses", of: asName(code), series: asName(host), value, cause };
}

function informer(event: "created" | "started" | "synced", { group = "", version, resource }: Labels): Statement {
  return { type: "informer", event, target: { group, version, resource } };
}

const SERIES: Record<string, SeriesReader> = {
  controller_runtime_max_concurrent_reconciles: ({ controller }, value) => metric("workers", controller, value),
  controller_runtime_active_workers: ({ controller }, value) => metric("active-workers", controller, value),
  controller_runtime_reconcile_total: ({ controller, result }, value) =>
    metric(result === "error" ? "reconcile-errors" : "reconcile-successes", controller, value, asName(result)),
  workqueue_longest_running_processor_seconds: ({ name }, value) => metric("longest-running-seconds", name, value),
  workqueue_unfinished_work_seconds: ({ name }, value) => metric("unfinished-seconds", name, value),
  workqueue_depth: ({ name, priority }, value) => metric("queue-depth", name, value, asName(priority)),
  rest_client_requests_total: (labels, value) => (labels.method === "GET" ? responses(labels, value) : undefined),
  leader_election_master_status: ({ name }, value) => metric("leading", name, value),
  // The first series appears when an informer is made, the second when it is run.
  informer_store_resource_version: (labels, value) => informer(value > 0 ? "synced" : "created", labels),
  informer_queued_items: (labels) => informer("started", labels),
};

const SAMPLE = new RegExp(String.raw`(${Object.keys(SERIES).join("|")})\{([^{}]{0,2000})\} {1,8}([\d.e+-]{1,30})`);

/** Prometheus's text format. */
export const METRIC_MESSAGES: Message[] = [
  {
    keywords: [
      "controller_runtime_",
      "workqueue_longest",
      "workqueue_unfinished",
      "workqueue_depth",
      "rest_client_requests",
      "leader_election_master",
      "informer_store_",
      "informer_queued_",
    ],
    pattern: SAMPLE,
    samples: {
      "controller-runtime from 0.7": 'controller_runtime_active_workers{controller="order"} 1',
      "client-go from 0.36": 'informer_queued_items{group="",name="agent",resource="pods",version="v1"} 0',
    },
    read([, series = "", labelText = "", value]) {
      const pairs = [...labelText.matchAll(/(\w{1,60})="([^"]{0,253})"/g)].map(([, key, text]) => [key, text]);
      const number = Number(value);
      return (Number.isFinite(number) ? SERIES[series]?.(Object.fromEntries(pairs), number) : undefined) ?? [];
    },
  },
];
