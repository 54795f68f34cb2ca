import { readResourceRef } from "../../../kube/paths.js";
import type { ResourceRef } from "../../../model/traffic.js";
import { type JsonObject, listOf, numberOf, objectOf, textOf } from "../../../util/json.js";
import { parseTime } from "../../../util/time.js";
import type { Request } from "../request.js";
import { holderOf, refusalOf } from "./audit-event.js";

/** The HTTP status for each google.rpc.Code. */
const HTTP_STATUS = [200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401];

/** Reads a Cloud Logging entry of GKE. It has no query, and one time: that of the stage. */
export function readGkeEntry(entry: JsonObject, line: number): Request | undefined {
  const payload = objectOf(entry.protoPayload);
  const operation = objectOf(entry.operation);
  const verb = textOf(payload.methodName)?.split(".").at(-1);
  const path = textOf(payload.resourceName) ?? "";
  const time = parseTime(entry.timestamp);
  if (isOfOtherService(entry) || !verb || time === undefined) return undefined;

  const metadata = objectOf(payload.requestMetadata);
  const status = objectOf(payload.status);
  // Google's front end may add its own mark to the agent.
  const agent = (textOf(metadata.callerSuppliedUserAgent) ?? "").replace(/(,gzip\(gfe\)){1,8}$/, "");
  const user = textOf(objectOf(payload.authenticationInfo).principalEmail) ?? "";
  return {
    type: "request",
    id: textOf(operation.id) ?? textOf(entry.insertId) ?? [time, user, verb, path].join(),
    stage: verb === "watch" && String(operation.last).toLowerCase() !== "true" ? "started" : "complete",
    line,
    receivedAt: time,
    time,
    verb,
    path,
    ref: refOf(path) ?? refOf(textOf(objectOf(listOf(payload.authorizationInfo)[0]).resource) ?? ""),
    agent,
    caller: { user, agent, replica: textOf(metadata.callerIp) ?? "" },
    status: HTTP_STATUS[numberOf(status.code) ?? 0] ?? 500,
    reason: textOf(status.message),
    refusal: refusalOf(objectOf(entry.labels)),
    holder: holderOf(payload.response),
  };
}

/** An export may hold the audit entries of all of a project's services. */
export function isOfOtherService(entry: unknown): boolean {
  return (objectOf(objectOf(entry).protoPayload).serviceName ?? "k8s.io") !== "k8s.io";
}

/** Reads `core/v1/namespaces/shop/pods` and `apps/v1/daemonsets`. */
function refOf(resourceName: string): ResourceRef | undefined {
  const [group, version, ...parts] = resourceName.split("/");
  if (!group || !version || !/^v\d/.test(version)) return undefined;
  return readResourceRef(group === "core" ? "" : group, version, parts);
}
