import type { Cause, Reason } from "../../model/facts.js";

/**
 * A proxy that refuses the tunnel gives Go's transport a bare reason phrase, right after the URL. The API server's own
 * answers are never wrapped in one: https://github.com/golang/go/blob/go1.25.0/src/net/http/transport.go
 */
const TUNNEL_REFUSED =
  /\b(?:Get|Post|Put|Patch|Delete) "?https:\/\/[^\s"]{1,2000}"?: (?:Forbidden|Proxy Authentication Required|Method Not Allowed|Not Found|Bad Gateway|Service Unavailable|Gateway Time-?out)\b/;

/** No API server answers in HTML, so this is no stored object that fails to decode. */
const WEB_PAGE = /invalid character '<' looking for beginning of value|serializer for text\/html/;
const HANDSHAKE = /remote error: tls: (?:protocol version|handshake failure|internal error|insufficient security)/;

/**
 * The first pattern that matches names the cause. The order matters where one error wraps another: a conversion
 * webhook's x509 error is not the API server's, and a dial that times out is not a slow list.
 */
export const CAUSES: [Cause, RegExp][] = [
  ["conversion-webhook", /conversion webhook for|conversion webhook.{0,40}failed/],
  [
    "admission",
    /admission webhook .{1,300}? denied|" is invalid: |is forbidden: (?:cannot set|exceeded quota|failed quota|violates|unable to|error looking up)/,
  ],
  ["other", /failed calling (?:admission )?webhook|admission webhook |Internal Server Error: "\/apis\//],
  ["unavailable", /error trying to reach service|stale GroupVersion discovery|no endpoints available for service/],
  // The API server answers, with an error that it met itself: of its etcd, its KMS plugin or its authorizer.
  [
    "other",
    /Internal (?:error occurred|Server Error): .{0,600}(?:dial |x509: )|transport: (?:[Ee]rror while dialing|authentication handshake)/,
  ],
  ["unreachable", TUNNEL_REFUSED],
  ["unreachable", WEB_PAGE],
  [
    "tls",
    /x509: |tls: (?:failed to verify|bad cert|expired cert|unknown cert|certificate required|first record)|server gave HTTP response to HTTPS/,
  ],
  ["tls", HANDSHAKE],
  [
    "unauthorized",
    /\bUnauthorized\b|asked for the client to provide credentials|getting credentials: |failed to refresh token: |must be logged in/,
  ],
  ["forbidden", /(?:^|: )(?:unknown(?: \(get [^)]{1,300}\)|\W{0,4}$)|[Ff]orbidden(?: \(|\W{0,4}$))/],
  [
    "scheme",
    /no kind is registered for the type|must be registered to the Scheme|no kind "\w{1,100}" is registered for|is not suitable for converting to/,
  ],
  // kubectl and Helm share the first two: https://github.com/kubernetes/cli-runtime/blob/v0.34.0/pkg/resource/mapper.go
  // The others are Helm's own and Flux's. Each has a space, so that no name can pass for one.
  [
    "manifest",
    /(?:resource mapping not found|unable to recognize |build kubernetes object|failed to install CRD |dry-run failed|apply failed).{0,4000}?(?:no matches for|could not find the requested)/,
  ],
  [
    "not-served",
    /no matches for (?:kind|[\w./-]{1,300}, Resource=)|could not find the requested resource|failed to find API group|doesn't have a resource type|server does not support API version|customresourcedefinitions?\.apiextensions\.k8s\.io "[\w.-]{1,253}" not found/,
  ],
  [
    "rejected",
    /is not a known field selector|field label (?:"[^"]{1,253}" )?not supported|unable to parse requirement|invalid (?:field )?selector: |rejected our request for an unknown reason/,
  ],
  ["cache-behind", /Too large resource version|ResourceVersionTooLarge/],
  ["canceled", /context canceled|operation was canceled/],
  [
    "unreachable",
    /dial (?:tcp|udp|unix)|connection refused|no route to host|network is unreachable|no such host|TLS handshake timeout|while waiting for connection|proxyconnect|server misbehaving/,
  ],
  [
    "throttled",
    /too many requests|Too [Mm]any [Rr]equests|rate limiter Wait returned|rate: Wait\(|storage is \(re\)initializing/,
  ],
  [
    "decode",
    /cannot unmarshal|error found in #\d|unable to understand list result|time: (?:unknown unit|invalid duration|missing unit)|parsing time "|quantities must match|illegal base64|proto: (?:wrong|illegal)|unable to parse quantity|invalid character '.{1,8}' |[Uu]nmarshal\w{0,8}:|(?:failed|unable) to (?:unmarshal|decode(?! an event))|error (?:decoding|unmarshal)|unknown (?:value|field) "|StorageError: (?:invalid|corrupt) object/,
  ],
  [
    "slow",
    /unable to return a response in the time allotted|did not complete within|when reading response body|stream error: stream ID|etcdserver: request timed out|[Gg]ateway Time-?out|continue parameter is too old|while reading body|received message larger than max/,
  ],
  [
    "routine",
    /too old resource version|resourceVersion for the provided \w{1,8} is too old|very short watch|the object has been modified|Operation cannot be fulfilled|already exists|GOAWAY|write gate is closed/,
  ],
  [
    "unavailable",
    /currently unable to handle the request|[Ss]ervice ?[Uu]navailable|apiserver not ready|apiserver is shutting down|Bad Gateway/,
  ],
  [
    "unreachable",
    /connection reset by peer|client connection lost|i\/o timeout|broken pipe|connection timed out|: EOF\b|no cached connection/,
  ],
  ["deadline", /deadline exceeded|Client\.Timeout exceeded|timed out waiting for the condition/],
];

/** Within a cause, likewise. A failed lookup of a name often ends in "connection refused" from the resolver. */
export const REASONS: Partial<Record<Cause, [Reason, RegExp][]>> = {
  tls: [
    ["handshake", HANDSHAKE],
    ["certificate-expired", /expired|not yet valid/],
    ["wrong-name", /is valid for|IP SANs|not valid for/],
    ["not-tls", /HTTP response to HTTPS|first record/],
    ["client-certificate", /bad cert|unknown cert|certificate required/],
  ],
  unauthorized: [["credential-plugin", /getting credentials/]],
  unreachable: [
    [
      "default-address",
      /\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::8080|:80)?\/|tcp (?:127\.0\.0\.1|\[::1\]):(?:8080|80)\b/,
    ],
    ["dns", /no such host|server misbehaving|lookup \S{1,253}(?: on |: )/],
    ["proxy", /proxyconnect/],
    ["proxy", TUNNEL_REFUSED],
    ["web-page", WEB_PAGE],
    ["no-sockets", /[Tt]oo many open files/],
    ["refused", /connection refused/],
    ["reset", /connection reset by peer|client connection lost|broken pipe|: EOF\b/],
  ],
  unavailable: [["cannot-serve", /unable to handle|not ready|shutting down|navailable/]],
  "conversion-webhook": [
    ["webhook-tls", /x509: |tls: /],
    ["webhook-service", /service "[^"]{1,253}" not found/],
    ["webhook-path", /could not find the requested resource/],
  ],
  throttled: [
    ["cache-initializing", /\(re\)initializing/],
    ["client-limit", /rate limiter|rate: Wait/],
  ],
  other: [
    ["recovered-panic", /^panic: /],
    ["no-namespace", /namespaces "[^"]{1,63}" not found|an empty namespace may not be set/],
  ],
  forbidden: [["unstated", /(?:^|: )unknown\b/]],
  rejected: [["unstated", /for an unknown reason/]],
  "not-served": [["no-mapping", /no matches for/]],
};

/** The words in which the programs of some language name causes. */
export interface Vocabulary {
  causes: [Cause, RegExp][];
  reasons(cause: Cause): [Reason, RegExp][];
}

export const GO: Vocabulary = { causes: CAUSES, reasons: (cause) => REASONS[cause] ?? [] };
