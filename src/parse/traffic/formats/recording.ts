import * as v from "valibot";
import { readApiCall } from "../../../kube/paths.js";
import { parseTime } from "../../../util/time.js";
import type { Traffic } from "../request.js";

const TIME = v.pipe(v.unknown(), v.transform(parseTime), v.number());
const ID = v.pipe(v.number(), v.transform(String));
const NAME = { namespace: v.string(), name: v.string() };
const OUTCOME = v.partial(
  v.object({
    status: v.number(),
    reason: v.string(),
    link: v.object({ cause: v.picklist(["tls", "unreachable", "unauthorized"]), text: v.string(), host: v.string() }),
    streamError: v.object({ status: v.number(), reason: v.string() }),
    abandoned: v.boolean(),
    kind: v.string(),
    objects: v.number(),
    bytes: v.number(),
    more: v.boolean(),
    lacks: v.array(v.object(NAME)),
    finalizers: v.array(v.string()),
    holder: v.string(),
  }),
);
const REQUEST = { id: ID, method: v.string(), uri: v.string(), agent: v.string(), receivedAt: TIME };
const TRAITS = v.partial(
  v.object({
    as: v.object({
      user: v.string(),
      uid: v.optional(v.string()),
      groups: v.array(v.string()),
      extras: v.array(v.object({ key: v.string(), value: v.string() })),
    }),
    isApply: v.boolean(),
    metadataOnly: v.boolean(),
  }),
);
const OBJECT = v.object({ group: v.string(), version: v.string(), resource: v.string(), ...NAME });
const STAGE = v.picklist(["received", "started", "listed", "complete"]);
const CLOCK = { growing: v.optional(v.array(ID), []), exitCode: v.optional(v.number()) };
const LINE = v.variant("event", [
  v.object({ event: STAGE, time: TIME, ...REQUEST, ...TRAITS.entries, ...OUTCOME.entries }),
  v.object({ event: v.picklist(["tick", "exited", "stopped"]), time: TIME, ...CLOCK }),
  v.object({ event: v.literal("deleted"), time: TIME, object: OBJECT }),
]);

/** Reads a `RecordedEvent`, as `run` writes it. */
export function readRecording(record: unknown, line: number): Traffic | undefined {
  const { success, output } = v.safeParse(LINE, record);
  if (!success) return undefined;
  if ("object" in output) return { type: output.event, line, time: output.time, ref: output.object };
  if ("growing" in output) {
    const { event: type, ...mark } = output;
    return { type, line, ...mark };
  }
  const { event: stage, method, uri, ...request } = output;
  // Release 0.1 recorded a WebSocket as complete as soon as it was open.
  const isStillOpen = request.status === 101 && request.abandoned === undefined;
  return { type: "request", stage: isStillOpen ? "started" : stage, line, ...request, ...readApiCall(method, uri) };
}
