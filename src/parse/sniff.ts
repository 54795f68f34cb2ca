import { startsDump, startsMetrics } from "./input/shapes.js";
import { TRAFFIC_KEYWORDS } from "./traffic/index.js";

/** A `sample` is a dump, a page of metrics or a health page: it shows one moment of a process whose log is elsewhere. */
export type Content = "traffic" | "cluster-info" | "objects" | "gcloud's YAML" | "sample" | "log";

/** `kubectl cluster-info dump` begins with its nodes, as JSON or YAML, and a pod's logs.txt with a marker. */
const CLUSTER_INFO = /^(?:\s*\{\s*"kind": "NodeList"|apiVersion: v1\r?\nitems:|\s*==== START logs for container )/;
// {"kind": "EventList", ...        [{"metadata": ...
const OBJECTS = /^\s*(?:\[\s*)?\{\s*"(?:kind|apiVersion|metadata)":/;
const GCLOUD_YAML = /^---\r?\n(?:httpRequest:|insertId: )/;
// [+]ping ok
const HEALTH_CHECK = /^\[[+-]\]\w/;

/** What a file holds, by its first few kilobytes. It only says where the file belongs: every line is read for itself. */
export function contentOf(head: string): Content {
  if (CLUSTER_INFO.test(head)) return "cluster-info";
  if (GCLOUD_YAML.test(head)) return "gcloud's YAML";
  if (TRAFFIC_KEYWORDS.some((key) => head.includes(`"${key}`))) return "traffic";
  if (OBJECTS.test(head)) return "objects";
  const [first = ""] = head.trimStart().split(/\r?\n/, 1);
  return startsDump(first) || startsMetrics(first) || HEALTH_CHECK.test(first) ? "sample" : "log";
}
