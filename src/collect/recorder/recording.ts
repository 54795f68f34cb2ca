import { objectKey, readApiCall } from "../../kube/paths.js";
import type { ByteSink, Micros } from "../../model/evidence.js";
import type {
  ApiCall,
  RecordedEvent,
  RequestStage,
  RequestTraits,
  ResourceRef,
  ResponseSummary,
} from "../../model/traffic.js";
import { BoundedMap } from "../../util/bounded-map.js";
import { type BodyReader, type ResponseHead, readBody } from "./bodies/index.js";
import type { Summary } from "./bodies/scanner.js";
import { now } from "./clock.js";

const MOST_DELETES = 512;
const MOST_SOUGHT = 16;

/** The outcome of a request whose answer did not come, or not whole. */
export const UNANSWERED = { status: undefined } as const;

/** What the proxy tells about one request, in this order. */
export interface Exchange {
  respond(head: ResponseHead): void;
  data(chunk: Buffer): void;
  /** Only the first call counts. */
  finish(outcome?: Pick<ResponseSummary, "status" | "reason" | "abandoned">): void;
}

/** Writes the traffic that passes the proxy as JSON lines. */
export class Recording {
  requests = 0;
  /** Objects that the program has deleted and that no watch has yet reported gone. */
  private readonly deletes = new BoundedMap<string, ResourceRef>(MOST_DELETES);
  /** Streamed lists that have brought more objects since the last tick. */
  private readonly growing = new Set<number>();
  /** A compressed body is understood a little after it has passed; later lines wait, to keep the order. */
  private written: Promise<void> = Promise.resolve();
  private sealed = false;

  constructor(private readonly sink: ByteSink) {}

  begin(method: string, uri: string, traits: RequestTraits & { agent: string }): Exchange {
    const call = readApiCall(method, uri);
    const { ref, verb } = call;
    const request = { id: ++this.requests, method, uri: recordedUri(call, uri), ...traits, receivedAt: now() };
    const record = (event: RequestStage, outcome: ResponseSummary | Promise<ResponseSummary>): void =>
      this.write(Promise.resolve(outcome).then((known) => ({ event, ...request, ...known })));
    if (verb === "delete" && ref && !ref.subresource) this.deletes.set(objectKey(ref), ref);
    this.write({ event: "received", ...request }, request.receivedAt);

    let status: number | undefined;
    let body: BodyReader | undefined;
    let finished = false;
    return {
      respond: (head) => {
        status = head.status;
        if (status === 101 || (verb === "watch" && status < 400)) record("started", { status });
        if (status === 101) return;
        body = readBody(head, {
          call,
          wantsObject: ref !== undefined && (ref.resource === "leases" || this.deletes.has(objectKey(ref))),
          sought: ref && call.options ? this.deletedWithin(ref) : [],
          listed: (outcome) => record("listed", { status, ...outcome }),
          grew: () => this.growing.add(request.id),
          deleted: (object) => ref && this.sawDeleted(ref, object),
        });
      },
      data: (chunk) => body?.write(chunk),
      finish: (outcome) => {
        if (finished) return;
        finished = true;
        const read = body?.end() ?? Promise.resolve({});
        body = undefined;
        record(
          "complete",
          read.then((seen) => ({ status, ...seen, ...outcome })),
        );
      },
    };
  }

  /** Marks the passing of time, and resolves once all lines so far are written. */
  async tick(): Promise<void> {
    this.write({ event: "tick", growing: this.growing.size > 0 ? [...this.growing] : undefined });
    this.growing.clear();
    await this.written;
    if (!this.sealed) this.sink.flush();
  }

  /** Ends the recording. A command with no `exitCode` is about to be stopped, and what it does then is not evidence. */
  async seal(exitCode?: number): Promise<void> {
    this.write({ event: exitCode === undefined ? "stopped" : "exited", exitCode });
    this.sealed = true;
    await this.written;
    this.sink.end();
  }

  private write(event: RecordedEvent | Promise<RecordedEvent>, time = now()): void {
    if (this.sealed) return;
    this.written = this.written.then(async () => this.sink.write(Buffer.from(recordedLine(await event, time))));
  }

  private deletedWithin({ group, resource, namespace }: ResourceRef): { namespace: string; name: string }[] {
    return [...this.deletes.values()]
      .filter((ref) => ref.group === group && ref.resource === resource && [ref.namespace, ""].includes(namespace))
      .slice(-MOST_SOUGHT)
      .map((ref) => ({ namespace: ref.namespace, name: ref.name ?? "" }));
  }

  private sawDeleted(watched: ResourceRef, { namespace = "", name }: Summary): void {
    const object = { ...watched, namespace, name };
    if (this.deletes.delete(objectKey(object))) this.write({ event: "deleted", object });
  }
}

export function recordedLine(event: RecordedEvent, time: Micros): string {
  const receivedAt = "receivedAt" in event ? timestamp(event.receivedAt) : undefined;
  return `${JSON.stringify({ informerDoctorTraffic: 1, time: timestamp(time), ...event, receivedAt })}\n`;
}

function timestamp(time: Micros): string {
  const micros = String(time % 1000).padStart(3, "0");
  return new Date(Math.floor(time / 1000)).toISOString().replace("Z", `${micros}Z`);
}

/** Other queries can hold secrets, as exec's command does; a page's token holds an object's key. */
function recordedUri({ options, path }: ApiCall, uri: string): string {
  return options ? uri.replace(/([?&]continue=)[^&]+/, "$1next") : path;
}
