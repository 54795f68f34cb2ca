import type { ApiCall, Impersonation, ListOptions, ResourceRef } from "../model/traffic.js";
import { UserError } from "../util/errors.js";

const VERB_OF_METHOD: Readonly<Record<string, string>> = {
  GET: "get",
  HEAD: "get",
  POST: "create",
  PUT: "update",
  PATCH: "patch",
  DELETE: "delete",
};
const NAMESPACE_SUBRESOURCES = new Set(["status", "finalize"]);
const SERVICE_ACCOUNT = /^system:serviceaccount:([a-z\d](?:[a-z\d-]*[a-z\d])?):([a-z\d](?:[a-z\d.-]*[a-z\d])?)$/;
const DISCOVERY_PATH = /^\/(?:api(?:\/(v\w+))?|apis(?:\/([^/]+)(?:\/([^/]+))?)?)\/?$/;

/**
 * Reads a request line the way the API server does:
 * https://github.com/kubernetes/apiserver/blob/master/pkg/endpoints/request/requestinfo.go
 */
export function readApiCall(method: string, uri: string): ApiCall {
  const mark = uri.indexOf("?");
  const path = mark < 0 ? uri : uri.slice(0, mark);
  const verb = VERB_OF_METHOD[method] ?? method.toLowerCase();
  const found = readResourcePath(path);
  if (!found) return { verb, path };
  const { ref, legacyWatch } = found;
  if (ref.name !== undefined && !legacyWatch) return { verb, path, ref };
  if (verb !== "get") return { verb: verb === "delete" ? "deletecollection" : verb, path, ref };
  const query = new URLSearchParams(mark < 0 ? "" : uri.slice(mark + 1));
  const options = readListOptions(query);
  if (ref.name !== undefined) options.fieldSelector ??= `metadata.name=${ref.name}`;
  return { verb: legacyWatch || isSet(query.get("watch")) ? "watch" : "list", path, ref, options };
}

/** Reads `[namespaces/NS/]RESOURCE[/NAME[/SUBRESOURCE]]`. */
export function readResourceRef(group: string, version: string, parts: readonly string[]): ResourceRef | undefined {
  const namespaced = parts[0] === "namespaces" && parts.length > 2 && !NAMESPACE_SUBRESOURCES.has(parts[2] ?? "");
  const [resource, name, subresource] = namespaced ? parts.slice(2) : parts;
  if (!resource) return undefined;
  return { group, version, resource, namespace: namespaced ? (parts[1] ?? "") : "", name, subresource };
}

/** Which group and version a discovery request asks about; neither for the list of all groups. */
export function readDiscoveryPath(path: string): { group?: string; version?: string } | undefined {
  const match = DISCOVERY_PATH.exec(path);
  if (!match) return undefined;
  const [, coreVersion, group, version] = match;
  return coreVersion ? { group: "", version: coreVersion } : { group, version };
}

/** Whether a request is how a client-go reflector begins, which it never repeats once it has a list. */
export function isOpening({ verb, options }: ApiCall): boolean {
  if (!options) return false;
  if (verb === "watch") return options.streaming && !options.resourceVersion;
  return options.resourceVersion === "0" && options.limit !== undefined;
}

/** What a caller must have the right to `impersonate`, in the order in which the API server checks it. */
export function impersonatedBy({ user, groups, extras, uid }: Impersonation): ResourceRef[] {
  const core = { group: "", version: "", namespace: "" };
  const authentication = { group: "authentication.k8s.io", version: "v1", namespace: "" };
  const [, namespace, account] = SERVICE_ACCOUNT.exec(user) ?? [];
  return [
    namespace
      ? { ...core, resource: "serviceaccounts", namespace, name: account }
      : { ...core, resource: "users", name: user },
    ...groups.map((name) => ({ ...core, resource: "groups", name })),
    ...extras.map(({ key, value }) => ({ ...authentication, resource: "userextras", subresource: key, name: value })),
    ...(uid ? [{ ...authentication, resource: "uids", name: uid }] : []),
  ];
}

/** The same for one object in every version of its API. */
export function objectKey({ group, resource, namespace, name }: ResourceRef): string {
  return [group, resource, namespace, name].join("/");
}

function readResourcePath(path: string): { ref: ResourceRef; legacyWatch: boolean } | undefined {
  const [root, ...parts] = path.split("/").filter(Boolean).map(unescaped);
  if (root !== "api" && root !== "apis") return undefined;
  const group = root === "api" ? "" : parts.shift();
  const version = parts.shift();
  if (group === undefined || version === undefined) return undefined;
  const legacyWatch = parts[0] === "watch" && parts.length > 1;
  const ref = readResourceRef(group, version, legacyWatch ? parts.slice(1) : parts);
  return ref && { ref, legacyWatch };
}

function readListOptions(query: URLSearchParams): ListOptions {
  return {
    labelSelector: query.get("labelSelector") || undefined,
    fieldSelector: query.get("fieldSelector") || undefined,
    resourceVersion: query.get("resourceVersion") || undefined,
    limit: Number(query.get("limit")) || undefined,
    timeoutSeconds: Number(query.get("timeoutSeconds")) || undefined,
    continued: Boolean(query.get("continue")),
    streaming: isSet(query.get("sendInitialEvents")),
  };
}

function isSet(value: string | null): boolean {
  return value !== null && value !== "0" && value.toLowerCase() !== "false";
}

/** Text that is not validly escaped stays as it is. */
export function unescaped(segment: string): string {
  if (!segment.includes("%")) return segment;
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** Builds a path from names that may come out of a log; none can lead to another resource. */
export function apiPath(parts: TemplateStringsArray, ...names: string[]): string {
  const bad = names.find((name) => /^\.{0,2}$|[/%]/.test(name));
  if (bad !== undefined) throw new UserError(`"${bad}" is not a valid name`);
  return String.raw(parts, ...names.map(encodeURIComponent));
}
