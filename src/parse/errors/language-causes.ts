import type { Cause, Reason } from "../../model/facts.js";
import { CAUSES, REASONS, type Vocabulary } from "./causes.js";
import { STATUSES } from "./statuses.js";

/** As urllib3, aiohttp, the JDK, OkHttp, Netty and Node's tunnel agent say that a proxy did not connect them. */
const NO_TUNNEL =
  /Tunnel connection failed|(?:Cannot|Unable to) connect to proxy|ClientHttpProxyError|Unable to tunnel through proxy|response code for CONNECT|ProxyConnectException|tunneling socket could not be established/;

/** The words of the JVM, Python, Rust, Node and .NET for what goes wrong before any answer, or in reading it. */
const OF_THE_LANGUAGE: [Cause, RegExp][] = [
  [
    "decode",
    /Cannot (?:deserialize|construct instance)|(?:MismatchedInput|InvalidFormat|UnrecognizedProperty|ValueInstantiation|JsonMapping|JsonSyntax)Exception|deserialize watch event|Error deserializing response(?!: EOF)|SerdeError\((?!Error\("EOF)|JSON value could not be converted|Invalid value for `\w{1,100}`/,
  ],
  [
    "tls",
    /PKIX path|SSLPeerUnverified|No subject alternative|CertificateException|fatal alert: (?:bad_cert|certificate_|unknown_ca)|CERTIFICATE_VERIFY_FAILED|certificate verify failed|invalid peer certificate|InvalidCertificate\(|self[- ]signed certificate|unable to (?:verify the first|get local issuer) certificate|certificate has expired|does not match certificate's altnames|remote certificate (?:is invalid|was rejected)|WRONG_VERSION_NUMBER|NotSslRecordException/,
  ],
  ["unreachable", NO_TUNNEL],
  ["unauthorized", /Ran out of valid credentials/],
  [
    "unreachable",
    /Connection refused|ConnectionRefused|ConnectException|Connect call failed|Failed to (?:establish a new connection|connect to)|Cannot connect to host|ClientConnector\w{0,20}Error|Connect(?:ion)?Timeout|[Cc]onnect timed out|UnknownHostException|NameResolutionError|No route to host|Network is unreachable|E(?:CONNREFUSED|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH)|connect ETIMEDOUT|error trying to connect|client error \(Connect\)|Error\(Connect\b|Name or service not known|Timed out connecting|Failed to open TCP connection/,
  ],
  ["canceled", /\b(?:Interrupted|Cancellation|OperationCanceled)Exception|CancelledError/],
  // An idle watch is cut by whatever lies between the client and the server, and the client opens another.
  [
    "routine",
    /[Cc]onnection (?:reset|was closed|closed|broken)|Connection(?:Reset|Aborted)|ECONNRESET|Read timed out|ServerDisconnected|ClientPayloadError|IncompleteRead|InvalidChunkLength|ended prematurely|Premature close|reading events stream|ReadEvents\(|EOF while parsing|does not contain any JSON tokens|past the end of the stream/,
  ],
];

/** The commonest of those, for a record that names no client library. */
export const LANGUAGE_KEYWORDS = [
  "Connection refused",
  "ECONNREFUSED",
  "imed out connecting",
  "PKIX path",
  "verify failed",
  "invalid peer certificate",
];

/** How each library gives the status of an answer, as a number or as its name. */
function status(code: number): [Cause, RegExp] {
  const { name, cause } = STATUSES[code] ?? { name: "Error", cause: "other" };
  const before = String.raw`code[=:] ?|Code: |"code":|'code': |Exception: \(|Received |HTTP |Error: |Error\(`;
  const names = `${name}|${name.replaceAll(" ", "")}`;
  return [
    cause,
    new RegExp(String.raw`(?:${before})${code}\b|(?:Message: |Error: |status code '|API)(?:${names})(?:Error)?\b`),
  ];
}

/** These count only where the server's own sentence is missing. */
const OF_THE_STATUS: [Cause, RegExp][] = [
  ["not-served", /404 page not found/],
  ...[401, 403, 409, 410, 429, 503, 504].map(status),
  ["deadline", /TimeoutException|TimeoutError|deadline has elapsed|TimedOut/],
];

/** For a list or a watch this means that the resource is not served, and for one object only that it is absent. */
export const [, NOT_FOUND] = status(404);

const MORE_REASONS: Partial<Record<Cause, [Reason, RegExp][]>> = {
  tls: [
    ["strict-x509", /Missing (?:Authority|Subject) Key Identifier|does not include key usage|not marked critical/],
    ["certificate-expired", /Expired|NotAfter|(?:validity|timestamp) check failed/],
    ["wrong-name", /not verified|No subject alternative|NotValidForName|altnames|(?:Hostname|address) mismatch/],
    ["not-tls", /WRONG_VERSION_NUMBER|NotSslRecord/],
    ["client-certificate", /fatal alert/],
  ],
  unreachable: [
    ["proxy", NO_TUNNEL],
    ["default-address", /host='localhost', port=80\b|(?:localhost|127\.0\.0\.1|::1):8080\b/],
    ["dns", /UnknownHost|NameResolution|ENOTFOUND|EAI_AGAIN|dns error|service not known|name resolution/],
    ["refused", /Connection ?[Rr]efused|ECONNREFUSED/],
  ],
};

export const OTHER_LANGUAGES: Vocabulary = {
  causes: [...OF_THE_LANGUAGE, ...CAUSES, ...OF_THE_STATUS],
  reasons: (cause) => [...(MORE_REASONS[cause] ?? []), ...(REASONS[cause] ?? [])],
};
