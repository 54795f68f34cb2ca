import { closeSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { BenchCase, Figure } from "./case.js";
import { race } from "./measure.js";
import { analyzing } from "./offline/figures.js";

const CLIENTS = 200;
const RESOURCES = ["pods", "services", "configmaps", "secrets", "endpoints", "serviceaccounts", "events", "nodes"];
const NAMESPACES = 20;
const WATCH_SECONDS = 300;
const START_MS = Date.UTC(2026, 0, 15, 9);
const SMALL = 19;
const LARGE = 285;

/** What one controller does in one second: it starts, renews its lease and its watches, and reconciles. */
function eventsOf(client: number, second: number): object[] {
  const name = `operator-${client}`;
  const events: object[] = [];
  const stamp = (at: number): string => new Date(START_MS + at * 1000 + client * 4).toISOString().replace("Z", "000Z");
  const log = (
    verb: string,
    requestURI: string,
    { stage = "ResponseComplete", began = second, code = 200 } = {},
  ): void => {
    const offset = verb === "list" ? 0 : 0.05;
    events.push({
      kind: "Event",
      apiVersion: "audit.k8s.io/v1",
      level: "Metadata",
      auditID: `${client}-${began}-${verb}-${requestURI.split("?")[0]?.split("/").at(-1)}`.padStart(36, "0"),
      stage,
      requestURI,
      verb,
      user: {
        username: `system:serviceaccount:${name}:manager`,
        groups: ["system:serviceaccounts", `system:serviceaccounts:${name}`, "system:authenticated"],
        extra: { "authentication.kubernetes.io/pod-name": [`${name}-7d9c5b8f4-q2xbm`] },
      },
      sourceIPs: [`10.0.0.${client}`],
      userAgent: `${name}/v0.0.0 (linux/amd64) kubernetes/$Format`,
      responseStatus: { metadata: {}, code },
      requestReceivedTimestamp: stamp(began + offset),
      stageTimestamp: stamp(second + offset + (stage === "ResponseStarted" ? 0.002 : 0.001)),
      annotations: { "authorization.k8s.io/decision": code === 403 ? "forbid" : "allow" },
    });
  };
  for (const resource of RESOURCES) {
    const list = `/api/v1/${resource}?limit=500&resourceVersion=0`;
    const watch = `/api/v1/${resource}?allowWatchBookmarks=true&resourceVersion=7&timeoutSeconds=${WATCH_SECONDS}&watch=true`;
    if (client === 0 && resource === "secrets") {
      if (second % 10 === 0) log("list", list, { code: 403 });
    } else if (second % WATCH_SECONDS === 0) {
      if (second === 0) log("list", list);
      else log("watch", watch, { began: second - WATCH_SECONDS });
      log("watch", watch, { stage: "ResponseStarted" });
    }
  }
  const object = `/api/v1/namespaces/shop-${second % NAMESPACES}/configmaps/order-${second}`;
  if (second % 2 === 0) log("update", `/apis/coordination.k8s.io/v1/namespaces/${name}/leases/leader`);
  else for (const verb of ["get", "update"]) log(verb, object);
  return events;
}

function writeAuditLog(path: string, megabytes: number): string {
  const fd = openSync(path, "w");
  for (let second = 0, written = 0; written < megabytes * 1e6; second++) {
    const events = Array.from({ length: CLIENTS }, (_, client) => eventsOf(client, second)).flat();
    written += writeSync(fd, events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  }
  closeSync(fd);
  return path;
}

export default {
  title: `An audit log of ${CLIENTS} controllers, one of them refused`,
  async run({ builds, scratch }): Promise<Figure[]> {
    const [smallLog, largeLog] = [
      writeAuditLog(join(scratch, "small.log"), SMALL),
      writeAuditLog(join(scratch, "large.log"), LARGE),
    ];
    const figures: Figure[] = [];
    for (const build of builds) {
      const prints = /Secret[^\n]*forbidden/;
      const { small, large } = await race(
        { small: analyzing(build, smallLog, prints), large: analyzing(build, largeLog, prints) },
        1,
      );
      figures.push(
        {
          label: `${build.name}, peak memory at ${LARGE} MB`,
          value: large.megabytes,
          unit: "MB",
          atMost: 200,
          detail: `CPU ${large.cpuSeconds.toFixed(1)} s`,
        },
        {
          label: `${build.name}, memory at ${LARGE} MB / at ${SMALL} MB`,
          value: large.megabytes / small.megabytes,
          unit: "×",
          atMost: 1.15,
          detail: `${small.megabytes.toFixed(0)} MB at ${SMALL} MB`,
        },
      );
    }
    return figures;
  },
} satisfies BenchCase;
