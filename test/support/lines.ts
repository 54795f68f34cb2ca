/** Log lines in the libraries' formats. Times are seconds after 10:00 on 14 March 2026. */

import { at } from "./diagnose.js";

const iso = (seconds: number) => new Date(at(seconds) / 1000).toISOString();

export const log = (...lines: (string | string[])[]) => `${lines.flat().join("\n")}\n`;

export function klog(seconds: number, text: string, level = "I", file = "main.go:10") {
  return `${level}0314 ${iso(seconds).slice(11, 23)}001       1 ${file}] ${text}`;
}

export function zap(seconds: number, message: string, fields = {}, level = "info") {
  return JSON.stringify({ level, ts: iso(seconds), msg: message, ...fields });
}

export const repeat = (times: number[], line: (seconds: number) => string) => times.map(line);

const REFLECTOR = "k8s.io/client-go/informers/factory.go:159";

export const listFailed = (seconds: number, type: string, error: string) =>
  klog(seconds, `${REFLECTOR}: Failed to watch ${type}: failed to list ${type}: ${error}`, "E", "reflector.go:147");
export const watchFailed = (seconds: number, type: string, error: string) =>
  klog(seconds, `${REFLECTOR}: Failed to watch ${type}: ${error}`, "E", "reflector.go:147");
export const started = (seconds: number, type: string) =>
  klog(seconds, `Starting reflector ${type} (0s) from ${REFLECTOR}`);
export const populated = (seconds: number, type: string) =>
  klog(seconds, `Caches populated for ${type} from ${REFLECTOR}`);

export const waiting = (seconds: number, name = "drain") => klog(seconds, `Waiting for caches to sync for ${name}`);
export const synced = (seconds: number, name = "drain") => klog(seconds, `Caches are synced for ${name}`);
export const gaveUp = (seconds: number, name = "drain") => klog(seconds, `unable to sync caches for ${name}`, "E");
export const chatter = (seconds: number) => klog(seconds, "Nothing to do");

export const boot = (seconds: number) => zap(seconds, "starting manager", { logger: "setup" });
export const source = (seconds: number, description: string, controller = "order") =>
  zap(seconds, "Starting EventSource", {
    controller,
    source: description.startsWith("*") ? `kind source: ${description}` : description,
  });
export const workers = (seconds: number, controller = "order") =>
  zap(seconds, "Starting workers", { controller, "worker count": 1 });
export const timedOut = (seconds: number, type: string, controller = "order") =>
  zap(
    seconds,
    "Could not wait for Cache to sync",
    {
      controller,
      error: `failed to wait for ${controller} caches to sync: timed out waiting for cache to be synced for Kind ${type}`,
    },
    "error",
  );
export const reconcileFailed = (seconds: number, error: string) =>
  zap(seconds, "Reconciler error", { controller: "order", reconcileID: "5d1c", error }, "error");
export const crashed = (seconds: number, error: string) =>
  zap(seconds, "unable to start manager", { logger: "setup", error }, "error");
export const stopping = (seconds: number) => zap(seconds, "Stopping and waiting for non leader election runnables");

/** A controller whose start completes. */
export const HEALTHY_START = [boot(0), source(0, "*v1.ConfigMap"), workers(1)];

export const seekingLease = (seconds: number) => klog(seconds, "attempting to acquire leader lease shop/orders...");
export const gotLease = (seconds: number) => klog(seconds, "successfully acquired lease shop/orders");
export const leaseFailed = (seconds: number, error: string) =>
  klog(seconds, `error retrieving resource lock shop/orders: ${error}`, "E", "leaderelection.go:332");
export const lostLease = (seconds: number) =>
  klog(seconds, "failed to renew lease shop/orders: timed out waiting for the condition");

export function forbidden(verb: string, qualified: string, namespace = "") {
  const [resource, ...group] = qualified.split(".");
  const scope = namespace ? `in the namespace "${namespace}"` : "at the cluster scope";
  return `${qualified} is forbidden: User "system:serviceaccount:shop:orders" cannot ${verb} resource "${resource}" in API group "${group.join(".")}" ${scope}`;
}

export const request = (error: string, path = "/api/v1/pods?limit=500&resourceVersion=0") =>
  `Get "https://10.96.0.1:443${path}": ${error}`;
export const REFUSED = "dial tcp 10.96.0.1:443: connect: connection refused";
