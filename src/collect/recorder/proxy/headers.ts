import { unescaped } from "../../../kube/paths.js";
import type { Impersonation, RequestTraits } from "../../../model/traffic.js";

/** By lower-case name. Repeated headers, such as Warning and Impersonate-Group, stay apart. */
export type Headers = Record<string, string | string[]>;

/** These describe one connection, not the message; HTTP/2 forbids them. */
const HOP_BY_HOP = new Set([
  "connection",
  "host",
  "http2-settings",
  "keep-alive",
  "proxy-authorization",
  "proxy-connection",
  "te",
  "transfer-encoding",
  "upgrade",
]);

const EXTRA = "impersonate-extra-";

/** The headers to pass on, from a flat list of names and values. */
export function endToEnd(raw: readonly string[]): Headers {
  const headers: Headers = Object.create(null);
  for (let i = 0; i + 1 < raw.length; i += 2) {
    const name = String(raw[i]).toLowerCase();
    const value = String(raw[i + 1]);
    if (name.startsWith(":") || HOP_BY_HOP.has(name)) continue;
    const earlier = headers[name];
    headers[name] = earlier === undefined ? value : [earlier, value].flat();
  }
  return headers;
}

/** What the recording keeps of a request's headers. */
export function traitsOf(headers: Headers): RequestTraits & { agent: string } {
  const first = (name: string): string => valuesOf(headers, name)[0] ?? "";
  return {
    agent: first("user-agent"),
    as: readImpersonation(headers),
    isApply: first("content-type").startsWith("application/apply-patch+") || undefined,
    metadataOnly: first("accept").split(",")[0]?.includes("as=PartialObjectMetadata") || undefined,
  };
}

/** Reads the headers as the API server does. A `user` of "" means that only the other parts were sent. */
export function readImpersonation(headers: Headers): Impersonation | undefined {
  const [user = ""] = valuesOf(headers, "impersonate-user");
  const [uid] = valuesOf(headers, "impersonate-uid");
  const groups = valuesOf(headers, "impersonate-group");
  const extras = Object.keys(headers)
    .filter((name) => name.startsWith(EXTRA))
    .flatMap((name) => valuesOf(headers, name).map((value) => ({ key: unescaped(name.slice(EXTRA.length)), value })));
  return user || uid || groups.length + extras.length > 0 ? { user, uid: uid || undefined, groups, extras } : undefined;
}

export function impersonationHeaders({ user, uid, groups, extras }: Impersonation): Headers {
  const pairs = [
    ["impersonate-user", user],
    ...(uid ? [["impersonate-uid", uid]] : []),
    ...groups.map((group) => ["impersonate-group", group]),
    ...extras.map(({ key, value }) => [EXTRA + escaped(key), value]),
  ];
  return endToEnd(pairs.flat().map((text) => Buffer.from(text).toString("latin1")));
}

/** A header's name has no case, so capitals are escaped too. */
function escaped(key: string): string {
  return key.replace(/[^a-z\d._-]+/g, (text) => Buffer.from(text).toString("hex").replace(/../g, "%$&"));
}

export function withoutImpersonation(headers: Headers): Headers {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !name.startsWith("impersonate-")));
}

/** Go sends text as UTF-8, and Node reads each byte of a header as one character. */
function valuesOf(headers: Headers, name: string): string[] {
  return [headers[name] ?? []].flat().map((value) => Buffer.from(value, "latin1").toString().trim());
}
