import type { ResponseSummary } from "../../../model/traffic.js";
import { type Encoding, Finder, kindOfObjects, type Scanner, type Summary } from "./scanner.js";

const END_OF_LIST = Buffer.from("k8s.io/initial-events-end");
/** Far more than etcd stores. A stream with a longer event is not what it claims to be. */
const LARGEST_EVENT = 32 * 1024 * 1024;

export interface WatchListener {
  /** The bookmark that ends a streamed list has come. */
  listed(outcome: ResponseSummary): void;
  /** More objects of a streamed list have come. */
  grew(): void;
  deleted(object: Summary): void;
  /** Sees the bytes of a streamed list. */
  listBytes?(chunk: Buffer): void;
}

/** Follows a watch event by event, holding at most the one that is not yet whole. */
export class WatchScanner implements Scanner {
  private held: Buffer[] = [];
  private heldBytes = 0;
  private first = true;
  private objects = 0;
  private bytes = 0;
  private kind: string | undefined;
  private streamError: ResponseSummary["streamError"];

  constructor(
    private readonly encoding: Encoding,
    private listing: boolean,
    private readonly listener: WatchListener,
  ) {}

  write(chunk: Buffer): void {
    if (this.listing) this.listener.listBytes?.(chunk);
    if (this.heldBytes > LARGEST_EVENT) return;
    const { encoding, objects: before } = this;
    let at = 0;
    let end = this.heldBytes > 0 ? encoding.restEnd(chunk, this.held, this.heldBytes) : encoding.eventEnd(chunk, 0);
    for (; end >= 0; end = encoding.eventEnd(chunk, at)) {
      if (this.heldBytes === 0) this.count(chunk, at, end);
      else this.countHeld(chunk.subarray(0, end));
      at = end;
    }
    if (at < chunk.length) this.held.push(chunk.subarray(at));
    this.heldBytes += chunk.length - at;
    if (this.listing && this.objects > before) this.listener.grew();
  }

  result(): ResponseSummary {
    return { kind: this.kind, streamError: this.streamError };
  }

  private countHeld(rest: Buffer): void {
    const event = Buffer.concat([...this.held, rest]);
    this.held = [];
    this.heldBytes = 0;
    this.count(event, 0, event.length);
  }

  private count(buffer: Buffer, start: number, end: number): void {
    this.bytes += end - start;
    if (!this.first && this.encoding.isAdded(buffer, start)) this.objects++;
    else this.readEvent(buffer.subarray(start, end));
  }

  private readEvent(event: Buffer): void {
    this.first = false;
    const { type, object } = this.encoding.readEvent(event);
    this.kind ??= kindOfObjects(object.kind);
    if (type === "ADDED") this.objects++;
    else if (type === "DELETED") this.listener.deleted(object);
    else if (type === "ERROR") this.streamError = { status: object.status ?? 500, reason: object.reason ?? "" };
    else if (type === "BOOKMARK" && this.listing && event.includes(END_OF_LIST)) {
      this.listing = false;
      this.listener.listed({ kind: this.kind, objects: this.objects, bytes: this.bytes });
    }
  }
}

/** For a format that is not understood, such as CBOR: the bookmark's annotation is plain text in any of them. */
export class OpaqueWatchScanner implements Scanner {
  private readonly bookmark = new Finder(END_OF_LIST);
  private bytes = 0;

  constructor(private readonly listener: WatchListener) {}

  write(chunk: Buffer): void {
    if (this.bookmark.found) return;
    this.bytes += chunk.length;
    this.bookmark.write(chunk);
    if (this.bookmark.found) this.listener.listed({ bytes: this.bytes });
    else this.listener.grew();
  }

  result(): ResponseSummary {
    return {};
  }
}
