import type { Manifest } from "../api.js";
import { apiService } from "../extension.js";
import type { BulkResource } from "./types.js";

export const IDLE_CONTAINER = { name: "idle", image: "lab.test/idle", command: ["sleep", "86400"] };

export function configMap(namespace: string, name = "settings", metadata: object = {}): Manifest {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name, ...metadata }, data: { mode: "fast" } };
}

/** What a patient's worker does with an order. `block-handler` stops the event handler of a plain queue. */
type OrderMode = "fast" | "hang" | "fail" | "block-handler";

export function order(namespace: string, name: string, mode: OrderMode = "fast", tier = "tin"): Manifest {
  return { ...configMap(namespace, name, { labels: { tier } }), data: { mode } };
}

/** What each object of a filled namespace holds. A Secret has 8 KiB of data. */
export const BULK_CONTENT: Record<BulkResource, object> = {
  podtemplates: { template: { spec: { containers: [IDLE_CONTAINER] } } },
  configmaps: { data: { mode: "fast" } },
  secrets: { stringData: { bundle: "x".repeat(8192) } },
};

export function daemonSet(namespace: string): Manifest {
  const labels = { app: "disk-driver" };
  return {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata: { namespace, name: "disk-driver" },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [IDLE_CONTAINER] } },
    },
  };
}

export function heldLease(namespace: string): Manifest {
  const renewTime = new Date().toISOString().replace("Z", "000Z");
  return {
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
    metadata: { namespace, name: "orders" },
    spec: { holderIdentity: "other-replica", leaseDurationSeconds: 86_400, acquireTime: renewTime, renewTime },
  };
}

function serviceWithNoPods(namespace: string, name: string): Manifest {
  const spec = { selector: { app: name }, ports: [{ port: 9443 }] };
  return { apiVersion: "v1", kind: "Service", metadata: { namespace, name }, spec };
}

/** Each patient gets an API group of its own, so that its fault reaches no other. */
export const groupOf = (namespace: string): string => `${namespace}.lab.test`;

export const invoicesPath = (namespace: string): string => `/apis/${groupOf(namespace)}/v1/invoices`;

function invoiceDefinition(group: string, conversion: object): Manifest {
  const schema = { openAPIV3Schema: { type: "object" } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `invoices.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind: "Invoice", plural: "invoices" },
      versions: ["v1", "v2"].map((name) => ({ name, served: true, storage: name === "v2", schema })),
      conversion,
    },
  };
}

/**
 * An Invoice stored at v2, which only a webhook that is down could turn into the v1 that the patient watches.
 * The webhook comes last, or the API server would go on serving v1 from the empty cache that it filled first.
 */
export function unconvertibleInvoice(namespace: string): Manifest[] {
  const group = groupOf(namespace);
  const service = { namespace, name: "invoice-webhook", port: 9443, path: "/convert" };
  const webhook = { conversionReviewVersions: ["v1"], clientConfig: { service } };
  return [
    serviceWithNoPods(namespace, service.name),
    invoiceDefinition(group, { strategy: "None" }),
    { apiVersion: `${group}/v2`, kind: "Invoice", metadata: { namespace, name: "first" } },
    invoiceDefinition(group, { strategy: "Webhook", webhook }),
  ];
}

export function deadApiService(namespace: string): Manifest[] {
  const service = { namespace, name: "invoice-api", port: 9443 };
  return [serviceWithNoPods(namespace, service.name), apiService(groupOf(namespace), service)];
}
