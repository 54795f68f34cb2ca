import type { ProcessReport, Report } from "../../model/report.js";
import type { RequestKind } from "../../model/traffic.js";
import { UserError } from "../../util/errors.js";
import { groupBy } from "../../util/group.js";
import { distinct } from "../../util/known.js";
import { someOf } from "../../util/words.js";
import { toYaml } from "../yaml.js";
import { comment, RBAC_GROUP, rulesFor } from "./manifests.js";

/** One run shows only some of each set: a streaming list never lists, and only the first replica creates the lease. */
const TOGETHER: { resource?: string; verbs: string[] }[] = [
  { verbs: ["list", "watch"] },
  { resource: "leases", verbs: ["get", "create", "update"] },
  // An event that repeats is patched.
  { resource: "events", verbs: ["create", "patch"] },
];
/** Every authenticated user may ask about itself. */
const ABOUT_ITSELF = /^selfsubject(?:access|rules)?reviews$/;
/** A request's path is the caller's to choose, and must not become a wildcard. */
const PLAIN_NAMES = /^[a-z]+ [a-z\d.-]* [a-z\d-]+(?:\/[a-z\d-]+)? [a-z\d-]*$/;

/** The least roles that cover all the traffic of one process. */
export function toRole({ processes, verdict }: Report): string {
  const process = onlyCaller(processes);
  const { requests = [] } = process;
  const rights = requests.filter((it) => isPlain(it) && !ABOUT_ITSELF.test(it.resource)).flatMap(withCompanions);
  const keyOf = ({ group, resource, verb }: RequestKind): string => `${group} ${resource} ${verb}`;
  const everywhere = new Set(rights.filter(({ namespace }) => namespace === "").map(keyOf));
  const needed = rights.filter((right) => right.namespace === "" || !everywhere.has(keyOf(right)));
  const name = nameOf(process);
  const roles = [...groupBy(needed, ({ namespace }) => namespace)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([namespace, own]) => ({
      apiVersion: `${RBAC_GROUP}/v1`,
      kind: namespace ? "Role" : "ClusterRole",
      metadata: { name, ...(namespace && { namespace }) },
      rules: rulesFor(own.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1)).map((right) => ({ ...right, name: "" }))),
    }));
  const remarks = [
    `The rights that ${name} was seen to use. This covers only what was seen: code that did not run may need more.`,
    ...(verdict === "healthy"
      ? []
      : [`The verdict was ${verdict}, so the start may have stopped short of some requests.`]),
    ...distinct(
      requests.filter((it) => !isPlain(it)).map((right) => `Left out, since it is no valid name: ${keyOf(right)}`),
    ),
  ];
  return [comment(remarks), ...roles.map(toYaml)].join("---\n");
}

function onlyCaller(processes: readonly ProcessReport[]): ProcessReport {
  const callers = processes.filter(({ requests }) => requests);
  const [first] = callers;
  if (!first) throw new UserError("-o role needs API traffic, and none was seen; use run, or analyze an audit log");
  if (callers.length === 1) return first;
  const ids = callers.map(({ id }) => id);
  throw new UserError(`-o role is for one program; choose with --client from: ${someOf(ids, 5)}`);
}

function isPlain({ verb, group, resource, namespace }: RequestKind): boolean {
  return PLAIN_NAMES.test(`${verb} ${group} ${resource} ${namespace}`);
}

function withCompanions(request: RequestKind): RequestKind[] {
  const set = TOGETHER.find(
    ({ resource = request.resource, verbs }) => resource === request.resource && verbs.includes(request.verb),
  );
  return (set?.verbs ?? [request.verb]).map((verb) => ({ ...request, verb }));
}

/** The program of `go run manager`, or of the user agent `manager/v0.0.0 (linux/amd64)`. */
function nameOf({ id, agent }: ProcessReport): string {
  const program = agent === undefined ? id.split(" ").at(-1) : agent.split(/[ /]/)[0];
  return (
    program
      ?.toLowerCase()
      .replace(/\.(?:go|exe)$/, "")
      .slice(0, 63)
      .match(/[a-z\d]+/g)
      ?.join("-") ?? "controller"
  );
}
