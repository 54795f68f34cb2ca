import { readApiCall } from "../../../kube/paths.js";
import type { Impersonation, RequestStage } from "../../../model/traffic.js";
import { type JsonObject, numberOf, objectOf, textOf, textsOf } from "../../../util/json.js";
import { parseTime } from "../../../util/time.js";
import type { Request } from "../request.js";

const STAGES = new Map<unknown, RequestStage>([
  ["RequestReceived", "received"],
  ["ResponseStarted", "started"],
  ["ResponseComplete", "complete"],
  ["Panic", "complete"],
]);
const POD_NAME = "authentication.kubernetes.io/pod-name";
/** The event has no content type. But only an apply may have this option, and Go's clients send it even when false. */
const APPLY_OPTION = /[?&]force=/;
/** The server adds these to an impersonated identity by itself. */
const IMPLIED_GROUP = /^system:(?:(?:un)?authenticated|serviceaccounts(?::.*)?)$/;
const PORTAL_TIME = /^(\d\d?)\/(\d\d?)\/(\d{4}),? (\d\d?):([\d:.]+)\s([AP]M)$/;

/** Reads an audit.k8s.io Event, which is also what EKS and AzureDiagnostics wrap. */
export function readAuditEvent(event: JsonObject, line: number): Request | undefined {
  const id = textOf(event.auditID);
  const uri = textOf(event.requestURI);
  const verb = textOf(event.verb);
  const receivedAt = parseTime(event.requestReceivedTimestamp);
  const stage = STAGES.get(event.stage);
  if (!id || !uri || !verb || !stage || receivedAt === undefined) return undefined;

  const { path, ref, options } = readApiCall(verb === "list" || verb === "watch" ? "GET" : "POST", uri);
  const user = objectOf(event.user);
  const status = objectOf(event.responseStatus);
  const agent = textOf(event.userAgent) ?? "";
  const username = textOf(user.username) ?? "";
  const as = impersonationOf(objectOf(event.impersonatedUser));
  return {
    type: "request",
    id,
    stage,
    line,
    receivedAt,
    time: parseTime(event.stageTimestamp) ?? receivedAt,
    verb,
    path,
    ref,
    options,
    agent,
    caller: {
      user: as?.user ?? username,
      agent,
      replica: textsOf(objectOf(user.extra)[POD_NAME])[0] ?? textsOf(event.sourceIPs)[0] ?? "",
    },
    impersonator: as && { user: username, as },
    isApply: (verb === "patch" && APPLY_OPTION.test(uri)) || undefined,
    status: numberOf(status.code),
    reason: textOf(status.message),
    refusal: refusalOf(objectOf(event.annotations)),
    holder: holderOf(event.responseObject),
  };
}

function impersonationOf({ username, uid, groups, extra }: JsonObject): Impersonation | undefined {
  const user = textOf(username);
  if (user === undefined) return undefined;
  return {
    user,
    uid: textOf(uid),
    groups: textsOf(groups).filter((group) => !IMPLIED_GROUP.test(group)),
    extras: Object.entries(objectOf(extra)).flatMap(([key, values]) =>
      textsOf(values).map((value) => ({ key, value })),
    ),
  };
}

/** Reads a row of Azure's AKSAudit table: the same event under other names. */
export function readAksRow(row: JsonObject, line: number): Request | undefined {
  const event = {
    auditID: row.AuditId,
    stage: row.Stage,
    requestURI: row.RequestUri,
    verb: row.Verb,
    user: row.User,
    impersonatedUser: row.ImpersonatedUser,
    userAgent: row.UserAgent,
    sourceIPs: row.SourceIps,
    responseStatus: row.ResponseStatus,
    responseObject: row.ResponseObject,
    annotations: row.Annotations,
    requestReceivedTimestamp: fromPortalTime(row.RequestReceivedTime ?? row.TimeGenerated),
    stageTimestamp: fromPortalTime(row.StageReceivedTime),
  };
  return readAuditEvent(event, line);
}

/** Azure's portal exports `1/5/2026, 9:00:00.123 PM`. */
function fromPortalTime(value: unknown): unknown {
  const match = PORTAL_TIME.exec(textOf(value) ?? "");
  if (!match) return value;
  const [, month, day, year, hour, rest, half] = match;
  const two = (digits: unknown): string => String(digits).padStart(2, "0");
  return `${year}-${two(month)}-${two(day)}T${two((Number(hour) % 12) + (half === "PM" ? 12 : 0))}:${rest}`;
}

export function refusalOf(annotations: JsonObject): string | undefined {
  if (annotations["authorization.k8s.io/decision"] !== "forbid") return undefined;
  return textOf(annotations["authorization.k8s.io/reason"]) ?? "";
}

export function holderOf(lease: unknown): string | undefined {
  return textOf(objectOf(objectOf(lease).spec).holderIdentity);
}
