import { MASKED_BODY } from "../../../util/mask/bodies.js";
import { requestIn } from "../../errors/request.js";
import { type Client, ROUTINE } from "../row.js";
import { clientFailed, configMissing, informerFailed, reconciled, reconcileFailed } from "./failures.js";

/** A watcher's errors as Display and as Debug print them, and its own warning for a 403. */
const OF_A_LIST = ["initial object list", "InitialListFailed", "watch list error with 403"];
const OF_A_WATCH = [
  "start watching object",
  "watch stream failed",
  "apiserver during watch",
  "WatchStartFailed",
  "WatchFailed",
  "WatchError(",
  "watcher error 403",
  "watchevent error 403",
  "initlist error with 403",
];
const VAGUE = "failed with error client error (Connect)";
const TARGET = ["kube_client::client", "kube::client"];

// https://github.com/kube-rs/kube/blob/2.0.1/kube-runtime/src/watcher.rs
export const KUBE_RS: Client = {
  library: {
    name: "kube-rs",
    language: "Rust",
    deadWatch: {
      timeout:
        "watcher::Config::timeout() sets how long one watch lasts, 290s by default. Keep polling the stream after an error.",
      confirm: "Log each item of the watcher's stream, and change an object: a dead watch yields nothing.",
    },
    logging: "Set RUST_LOG=info,kube=debug",
    catching:
      "To see a watcher's errors, log each Err of its stream with {:?}: the Display form may leave out the cause.",
    fixes: { decode: "To skip such objects instead, watch DeserializeGuard<K>." },
  },
  mark: /\bkube(?:_client|_runtime)?::(?:client|watcher|controller|runtime)/,
  messages: [
    {
      // The reader has put the Kind in place of the answer.
      keywords: [...TARGET, MASKED_BODY.keyword],
      pattern: new RegExp(`(?:client: |"message":")${MASKED_BODY.pattern}`),
      samples: { "4.2": 'WARN kube_client::client: {SecretList left out}, Error("missing field `a`")' },
      read: ([text, kind = ""]) => ({
        type: "informer-error",
        phase: "list",
        target: kind === "object" ? {} : { kind: kind.replace(/List$/, "") },
        failure: { cause: "decode", text },
      }),
    },
    {
      keywords: [...OF_A_LIST, ...OF_A_WATCH, "event queue error"],
      samples: {
        "4.2, as Display": "failed to perform initial object list: ApiError: Unauthorized",
        "to 2.0, as Debug": 'WatchError(ErrorResponse { status: "Failure", reason: "Expired", code: 410 })',
        "4.2, its own warning": 'watcher watchevent error 403: Status { reason: "Forbidden", code: 403 }',
        "to 3.1, with no cause": "reconcile failed: event queue error",
      },
      read: (_, record) =>
        informerFailed(record, { phase: OF_A_WATCH.some((words) => record.text.includes(words)) ? "watch" : "list" }),
    },
    {
      keywords: ["reconciler for object", "ReconcilerFailed"],
      samples: { "4.2": "reconciler for object Loom.v1.mill.example/north.yard failed: no luck" },
      read: (_, record) => reconcileFailed(record),
    },
    {
      keywords: TARGET,
      pattern: /(?:eof|timeout) in poll/,
      samples: { "4.2": "WARN kube_client::client: eof in poll: unexpected end of file" },
      read: () => ROUTINE,
    },
    {
      keywords: TARGET,
      pattern: /Unsuccessful data error parse: (404 page not found)/,
      samples: { "4.2": "WARN kube_client::client: Unsuccessful data error parse: 404 page not found" },
      read: ([text, words]) => ({ type: "api-error", failure: { cause: "not-served", text, words }, fatal: false }),
    },
    {
      keywords: ["InferConfig", "to infer config"],
      samples: { "4.2": "Error: Failed to infer configuration: failed to infer config: in-cluster: (no)" },
      read: (_, record) => configMissing(record),
    },
    {
      keywords: [...TARGET, "Api(ErrorResponse", "Api(Status", "ApiError: "],
      pattern: /failed with error|Api\((?:ErrorResponse|Status) \{|ApiError: .{0,4000}\((?:ErrorResponse|Status) \{/,
      samples: {
        "4.2": "ERROR kube_client::client::builder: failed with error client error (Connect)",
        "any, in the program's words": 'Api(ErrorResponse { message: "Unauthorized", code: 401 })',
      },
      read(_, record) {
        // Without its span the line says only "Connect", for a refused certificate too.
        if (!record.text.includes(VAGUE) || requestIn(record.text)) return clientFailed(record);
        const failure = { cause: "unreachable", reason: "unstated", text: VAGUE, ownServer: true } as const;
        return { type: "api-error", failure, fatal: false };
      },
    },
    {
      keywords: ["reconciling object", "store is ready, "],
      pattern: /reconciling object\{|"name":"reconciling object"|store is ready, starting runner/,
      samples: {
        "4.2": "INFO reconciling object{object.ref=Loom.v1.mill.example/north.yard}: mill: done",
        "4.2, synced": "DEBUG kube_runtime::controller: store is ready, starting runner",
      },
      read: () => reconciled(),
    },
  ],
};
