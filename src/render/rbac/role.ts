import type { ProcessReport, Report, Right } from "../../model/report.js";
import type { RequestKind } from "../../model/traffic.js";
import { UserError } from "../../util/errors.js";
import { groupBy } from "../../util/group.js";
import { distinct } from "../../util/known.js";
import { someOf } from "../../util/words.js";
import { toYaml } from "../yaml.js";
import { comment, RBAC_GROUP, rulesFor } from "./manifests.js";

/** One run shows only some of the verbs that a kind of request can need. */
const COMPANIONS: [applies: (request: RequestKind) => boolean | undefined, verbs: string[]][] = [
  // A streaming list never lists, unless the server cannot stream.
  [({ verb }) => verb === "list" || verb === "watch", ["list", "watch"]],
  // Only the first replica creates the lease, and a standby only reads it.
  [isElection, ["get", "create", "update"]],
  // An event that repeats is patched.
  [({ resource, verb }) => resource === "events" && (verb === "create" || verb === "patch"), ["create", "patch"]],
  [({ isApply, resource }) => isApply && !resource.includes("/"), ["create", "patch"]],
  // A WebSocket is opened with a GET, for which Kubernetes 1.35 and later also ask for `create`.
  [({ verb, resource }) => verb === "get" && STREAMS.test(resource), ["get", "create"]],
];
const STREAMS = /^pods\/(?:exec|attach|portforward)$/;
const WRITES = new Set(["create", "update", "patch", "delete", "deletecollection"]);
/** Every authenticated user may ask about itself. */
const ABOUT_ITSELF = /^selfsubject(?:access|rules)?reviews$/;
/** A request's path is the caller's to choose, and must not become a wildcard: `patch apps deployments/scale shop`. */
const PLAIN_NAMES = /^[a-z]+ [a-z\d.-]* (?:[a-z\d-]+(?:\/[a-z\d-]+)?|userextras\/[^\s*]+) [a-z\d-]*$/;

/** The least roles that cover all the traffic of one process. */
export function toRole({ processes, verdict }: Report): string {
  const process = onlyCaller(processes);
  const { requests = [] } = process;
  const name = nameOf(process);
  const seen = requests.filter((it) => isPlain(it) && !ABOUT_ITSELF.test(it.resource));
  const readLeases = leasesOnlyRead(seen);
  const rights = withoutCovered(seen.flatMap((request) => rightsFor(request, readLeases)));
  const roles = rulesByScope(rights).map(([namespace, rules]) => ({
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: namespace ? "Role" : "ClusterRole",
    metadata: { name, ...(namespace && { namespace }) },
    rules,
  }));
  const remarks = distinct([
    `The rights that ${name} was seen to use. This covers only what was seen: code that did not run may need more.`,
    verdict === "healthy"
      ? undefined
      : `The verdict was ${verdict}, so the start may have stopped short of some requests.`,
    rights.some(({ verb }) => verb === "impersonate")
      ? "With impersonate it has every right of the identities named. What it did as them needs their roles, and is not here."
      : undefined,
    readLeases.length > 0
      ? `These leases were only read: ${someOf(distinct(readLeases.map(leaseName)), 5)}. To lead on one, it needs create and update too.`
      : undefined,
    ...requests
      .filter((it) => !isPlain(it))
      .map(({ group, resource, verb }) => `Left out, since it is no valid name: ${group} ${resource} ${verb}`),
  ]);
  return [comment(remarks) + offerWiderWrites(seen, rights), ...roles.map(toYaml)].join("---\n");
}

function rightsFor(request: RequestKind, readLeases: RequestKind[]): Right[] {
  const { group, resource, namespace, name = "" } = request;
  const verbs = [request.verb, ...COMPANIONS.flatMap(([applies, more]) => (applies(request) ? more : []))];
  // A write is held to its own lease where it would otherwise reach one that is only read. RBAC cannot name a create.
  const isBesideReadLease = isLease(request) && readLeases.some((lease) => lease.namespace === namespace);
  const isNamed = (verb: string): boolean =>
    verb === "impersonate" || (isBesideReadLease && WRITES.has(verb) && verb !== "create");
  return verbs
    .filter((verb) => name !== "" || !isNamed(verb))
    .map((verb) => ({ verb, group, resource, namespace, name: isNamed(verb) ? name : "" }));
}

function isLease({ group, resource }: RequestKind): boolean {
  return group === "coordination.k8s.io" && resource === "leases";
}

function isElection(request: RequestKind): boolean {
  return isLease(request) && (request.isElection || request.verb === "create" || request.verb === "update");
}

function leaseName({ namespace, name }: RequestKind): string {
  return `${namespace}/${name}`;
}

function leasesOnlyRead(seen: RequestKind[]): RequestKind[] {
  const leases = seen.filter(isLease);
  const written = new Set(leases.filter((it) => it.isElection || WRITES.has(it.verb)).map(leaseName));
  // A create has no name in its path, but follows the read that found no lease.
  const created = new Set(leases.filter(({ verb }) => verb === "create").map(({ namespace }) => namespace));
  const named = (namespace: string): number =>
    distinct(leases.filter((it) => it.namespace === namespace).map(({ name }) => name)).length;
  return leases.filter(
    (it) =>
      it.verb === "get" && !written.has(leaseName(it)) && !(created.has(it.namespace) && named(it.namespace) === 1),
  );
}

function keyOf({ group, resource, verb, name }: Right): string {
  return `${group} ${resource} ${verb} ${name}`;
}

/** Without the rights that a cluster-wide one already gives. */
function withoutCovered(rights: Right[]): Right[] {
  const everywhere = new Set(rights.filter(({ namespace }) => namespace === "").map(keyOf));
  return rights.filter((right) => right.namespace === "" || !everywhere.has(keyOf(right)));
}

function rulesByScope(rights: Right[]): [namespace: string, rules: object[]][] {
  const sorted = rights.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
  return [...groupBy(sorted, ({ namespace }) => namespace)]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([namespace, own]) => [namespace, rulesFor(own)]);
}

/** A controller writes where its objects are, and one run shows only the namespaces that had some. */
function offerWiderWrites(seen: RequestKind[], granted: Right[]): string {
  const resourceOf = ({ group, resource }: Right): string => `${group} ${resource.split("/")[0]}`;
  const watches = groupBy(
    granted.filter(({ verb }) => verb === "watch"),
    resourceOf,
  );
  const has = new Set(granted.map((right) => `${right.namespace} ${keyOf(right)}`));
  const wider = seen
    .filter((it) => it.namespace !== "" && (WRITES.has(it.verb) || STREAMS.test(it.resource)) && !isElection(it))
    .flatMap((write) => rightsFor(write, []))
    .flatMap((write) => watches.get(resourceOf(write))?.map(({ namespace }) => ({ ...write, namespace })) ?? [])
    .filter((right) => !has.has(`${right.namespace} ${keyOf(right)}`));
  if (wider.length === 0) return "";
  const resources = someOf(distinct(wider.map(({ resource }) => resource.split("/")[0])).sort(), 5);
  const offers = rulesByScope(wider).map(
    ([namespace, rules]) =>
      comment([`To allow them, add to the ${namespace ? `Role in ${namespace}` : "ClusterRole"}:`]) +
      toYaml(rules).replace(/^(?=.)/gm, "#   "),
  );
  const warning = `Writes will be refused elsewhere: they are allowed only where they were seen, but it watches ${resources} more widely.`;
  return `#\n${comment([warning])}${offers.join("")}`;
}

function onlyCaller(processes: readonly ProcessReport[]): ProcessReport {
  const callers = processes.filter(({ requests }) => requests);
  const [first] = callers;
  if (!first) throw new UserError("-o role needs API traffic, and none was seen; use run, or analyze an audit log");
  if (callers.length === 1) return first;
  const ids = callers.map(({ id }) => id);
  throw new UserError(`-o role is for one program; choose with --client from: ${someOf(ids, 5)}`);
}

function isPlain({ verb, group, resource, namespace, name }: RequestKind): boolean {
  // Without a name, the rule would cover every identity.
  return PLAIN_NAMES.test(`${verb} ${group} ${resource} ${namespace}`) && (verb !== "impersonate" || Boolean(name));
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
