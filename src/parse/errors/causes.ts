import type { Cause, Reason } from "../../model/facts.js";
import { escapeRegExp } from "../../util/words.js";

/**
 * A proxy that refuses the tunnel gives Go's transport a bare reason phrase, right after the URL. The API server's own
 * answers are never wrapped in one: https://github.com/golang/go/blob/go1.25.0/src/net/http/transport.go
 */
const TUNNEL_REFUSED =
  /\b(?:Get|Post|Put|Patch|Delete) "?https:\/\/[^\s"]{1,2000}"?: (?:Forbidden|Proxy Authentication Required|Method Not Allowed|Not Found|Bad Gateway|Service Unavailable|Gateway Time-?out)\b/;

/** No API server answers in HTML, so this is no stored object that fails to decode. */
const WEB_PAGE = /invalid character '<' looking for beginning of value|serializer for text\/html/;
const HANDSHAKE = /remote error: tls: (?:protocol version|handshake failure|internal error|insufficient security)/;

/** One way in which a cause shows. */
interface Wording {
  cause: Cause;
  /** Any of these gives it away. They are also what a big log is searched for. */
  words: string[];
  /** Where the words are not enough, what must match in their place. */
  pattern?: RegExp;
  /** Only Kubernetes' servers and libraries say this, so the error is theirs whatever words are around it. */
  isKubernetes?: true;
}

function anyone(cause: Cause, words: string[], pattern?: RegExp): Wording {
  return { cause, words, pattern };
}

function kubernetes(cause: Cause, words: string[], pattern?: RegExp): Wording {
  return { cause, words, pattern, isKubernetes: true };
}

/**
 * The first row that matches names the cause. The order matters where one error wraps another: a conversion
 * webhook's x509 error is not the API server's, and a dial that times out is not a slow list.
 */
const WORDINGS: Wording[] = [
  kubernetes("conversion-webhook", ["conversion webhook"], /conversion webhook for|conversion webhook.{0,40}failed/),
  kubernetes(
    "admission",
    ["admission webhook ", '" is invalid: ', "is forbidden"],
    /admission webhook .{1,300}? denied|" is invalid: |is forbidden: (?:cannot set|exceeded quota|failed quota|violates|unable to|error looking up)/,
  ),
  kubernetes("other", ["failed calling webhook", "admission webhook ", 'Internal Server Error: "/apis/']),
  kubernetes("unavailable", [
    "error trying to reach service",
    "stale GroupVersion discovery",
    "no endpoints available for service",
  ]),
  // The API server answers, with an error that it met itself: of its etcd, its KMS plugin or its authorizer.
  anyone(
    "other",
    ["Internal error occurred", "Internal Server Error", "transport: "],
    /Internal (?:error occurred|Server Error): .{0,600}(?:dial |x509: )|transport: (?:[Ee]rror while dialing|authentication handshake)/,
  ),
  anyone("unreachable", [": Forbidden", "Proxy Authentication", "Method Not Allowed"], TUNNEL_REFUSED),
  anyone("unreachable", ["looking for beginning", "for text/html"], WEB_PAGE),
  anyone("tls", [
    "x509: ",
    "tls: failed to verify",
    "tls: bad cert",
    "tls: expired cert",
    "tls: unknown cert",
    "tls: certificate required",
    "tls: first record",
    "server gave HTTP response to HTTPS",
  ]),
  anyone("tls", ["remote error: tls: "], HANDSHAKE),
  kubernetes("unauthorized", [
    "asked for the client to provide credentials",
    "must be logged in to the server",
    "getting credentials: exec",
  ]),
  anyone(
    "unauthorized",
    ["Unauthorized", "getting credentials: ", "failed to refresh token: "],
    /\bUnauthorized\b|getting credentials: |failed to refresh token: /,
  ),
  anyone(
    "forbidden",
    ["unknown (get "],
    /(?:^|: )(?:unknown(?: \(get [^)]{1,300}\)|\W{0,4}$)|[Ff]orbidden(?: \(|\W{0,4}$))/,
  ),
  kubernetes("scheme", [
    "no kind is registered for the type",
    "must be registered to the Scheme",
    '" is registered for version',
    "is not suitable for converting to",
  ]),
  // kubectl and Helm share the first two: https://github.com/kubernetes/cli-runtime/blob/v0.34.0/pkg/resource/mapper.go
  // The others are Helm's own and Flux's. Each has a space, so that no name can pass for one.
  anyone(
    "manifest",
    [],
    /(?:resource mapping not found|unable to recognize |build kubernetes object|failed to install CRD |dry-run failed|apply failed).{0,4000}?(?:no matches for|could not find the requested)/,
  ),
  anyone(
    "not-served",
    ["no matches for", "could not find the requested", "API group", "have a resource type", "support API version"],
    /no matches for (?:kind|[\w./-]{1,300}, Resource=)|could not find the requested resource|failed to find API group|doesn't have a resource type|server does not support API version|customresourcedefinitions?\.apiextensions\.k8s\.io "[\w.-]{1,253}" not found/,
  ),
  kubernetes(
    "rejected",
    ["known field selector", "field label "],
    /is not a known field selector|field label (?:"[^"]{1,253}" )?not supported/,
  ),
  anyone("rejected", [
    "unable to parse requirement",
    "invalid selector: ",
    "invalid field selector: ",
    "rejected our request for an unknown reason",
  ]),
  kubernetes("cache-behind", ["Too large resource version", "ResourceVersionTooLarge"]),
  anyone("canceled", ["context canceled", "operation was canceled"]),
  anyone("unreachable", [
    "dial tcp",
    "dial udp",
    "dial unix",
    "connection refused",
    "no route to host",
    "network is unreachable",
    "no such host",
    "TLS handshake timeout",
    "while waiting for connection",
    "proxyconnect",
    "server misbehaving",
  ]),
  kubernetes("throttled", [
    "has received too many requests",
    "Too many requests, please try again later",
    "rate limiter Wait returned",
    "storage is (re)initializing",
  ]),
  anyone("throttled", ["too many requests", "Too many requests", "Too Many Requests", "rate: Wait("]),
  // A list's items, as encoding/json and jsoniter name them.
  kubernetes(
    "decode",
    ["List.Items: ", "unable to understand list result", "StorageError: "],
    /cannot unmarshal .{1,200}?[ .]items\.(?:spec|status|metadata)|\bv\d\w{0,20}\.\w{1,100}List\.Items: |unable to understand list result|StorageError: (?:invalid|corrupt) object/,
  ),
  anyone("decode", [
    "cannot unmarshal",
    "error found in #",
    "time: unknown unit",
    "time: invalid duration",
    "time: missing unit",
    'parsing time "',
    "quantities must match",
    "illegal base64",
    "proto: wrong",
    "proto: illegal",
    "unable to parse quantity",
    'unknown value "',
    'unknown field "',
  ]),
  anyone(
    "decode",
    ["invalid character '", "nmarshal", "to decode", "error decoding"],
    /invalid character '.{1,8}' |[Uu]nmarshal\w{0,8}:|(?:failed|unable) to (?:unmarshal|decode(?! an event)(?=.{9}))|error (?:decoding|unmarshal)/,
  ),
  kubernetes("slow", [
    "unable to return a response in the time allotted",
    "request did not complete within",
    "when reading response body",
    "etcdserver: request timed out",
    "continue parameter is too old",
  ]),
  anyone("slow", [
    "did not complete within",
    "stream error: stream ID",
    "ateway Timeout",
    "ateway Time-out",
    "while reading body",
    "received message larger than max",
  ]),
  anyone(
    "routine",
    ["too old resource version", "is too old", "very short watch", "sent GOAWAY", "write gate is closed"],
    /too old resource version|resourceVersion for the provided \w{1,8} is too old|very short watch|GOAWAY|write gate is closed/,
  ),
  anyone("routine", ["the object has been modified", "Operation cannot be fulfilled", "already exists"]),
  kubernetes("unavailable", [
    "currently unable to handle the request",
    "apiserver not ready",
    "apiserver is shutting down",
  ]),
  anyone("unavailable", ["ervice Unavailable", "ervice unavailable", "erviceUnavailable", "Bad Gateway"]),
  anyone("unreachable", [
    "connection reset by peer",
    "client connection lost",
    "i/o timeout",
    "broken pipe",
    "connection timed out",
    "no cached connection",
  ]),
  anyone("unreachable", ['": EOF'], /: EOF\b/),
  anyone("deadline", ["deadline exceeded", "Client.Timeout exceeded", "timed out waiting for the condition"]),
];

export type CausePattern = [cause: Cause, pattern: RegExp, isKubernetes?: true];

export const CAUSES: CausePattern[] = WORDINGS.map(({ cause, words, pattern, isKubernetes }) => [
  cause,
  pattern ?? new RegExp(words.map(escapeRegExp).join("|")),
  isKubernetes,
]);

export const CAUSE_KEYWORDS: string[] = [
  ...WORDINGS.flatMap(({ words }) => words),
  "cannot list",
  "cannot watch",
  "an error on the server",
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
  routine: [
    ["exists", /already exists/],
    ["conflict", /has been modified|cannot be fulfilled/],
  ],
  unavailable: [
    ["gateway", /Bad Gateway/],
    ["cannot-serve", /unable to handle|not ready|shutting down|navailable/],
  ],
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
    ["not-found", /" not found/],
  ],
  forbidden: [["unstated", /(?:^|: )unknown\b/]],
  rejected: [["unstated", /for an unknown reason/]],
  "not-served": [["no-mapping", /no matches for/]],
};

/** The words in which the programs of some language name causes. */
export interface Vocabulary {
  causes: CausePattern[];
  reasons(cause: Cause): [Reason, RegExp][];
}

export const GO: Vocabulary = { causes: CAUSES, reasons: (cause) => REASONS[cause] ?? [] };
