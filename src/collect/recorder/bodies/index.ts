import { createGunzip } from "node:zlib";
import type { ApiCall, ResponseSummary } from "../../../model/traffic.js";
import { json } from "./json.js";
import { protobuf } from "./protobuf.js";
import type { Encoding, Scanner, Summary } from "./scanner.js";
import { Finder } from "./scanner.js";
import { OpaqueWatchScanner, WatchScanner } from "./watch.js";

const LARGEST_OBJECT = 4 * 1024 * 1024;
const LONGEST_REASON = 1000;
const GUNZIP_CHUNK = 256 * 1024;

type Names = NonNullable<ResponseSummary["lacks"]>;

export interface ResponseHead {
  status: number;
  contentType: string;
  contentEncoding: string;
}

/** What the recorder wants to know of one response. */
export interface Interest {
  call: ApiCall;
  /** The response is a lease, or an object that the program has deleted. */
  wantsObject: boolean;
  /** Deleted objects to look for in a list. */
  sought: Names;
  listed(outcome: ResponseSummary): void;
  grew(): void;
  deleted(object: Summary): void;
}

export interface BodyReader {
  write(chunk: Buffer): void;
  end(): Promise<ResponseSummary>;
}

/** Reads a copy of the body, so nothing here can delay or change what the program gets. */
export function readBody(head: ResponseHead, interest: Interest): BodyReader | undefined {
  const scanner = scannerFor(head, interest);
  if (!scanner) return undefined;
  if (head.contentEncoding === "") return { write: (chunk) => scanner.write(chunk), end: async () => scanner.result() };
  if (head.contentEncoding !== "gzip") return undefined;
  const gunzip = createGunzip({ chunkSize: GUNZIP_CHUNK }).on("data", (chunk: Buffer) => scanner.write(chunk));
  const drained = new Promise((resolve) => gunzip.on("end", resolve).on("error", resolve));
  return {
    write: (chunk) => void gunzip.write(chunk),
    async end(): Promise<ResponseSummary> {
      gunzip.end();
      await drained;
      return scanner.result();
    },
  };
}

function scannerFor({ status, contentType }: ResponseHead, interest: Interest): Scanner | undefined {
  const encoding = contentType.includes("protobuf") ? protobuf : contentType.includes("json") ? json : undefined;
  if (status >= 400) return scanWhole((body) => ({ reason: reasonIn(body, encoding) }));
  if (interest.call.verb === "watch") return scanWatch(encoding, interest);
  if (!encoding) return undefined;
  if (interest.call.verb === "list") return scanList(encoding, interest);
  if (!interest.wantsObject) return undefined;
  return scanWhole((body) => {
    const { holder, finalizers } = encoding.summarize(body);
    return { holder, finalizers: finalizers?.length ? finalizers : undefined };
  });
}

function scanList(encoding: Encoding, { sought, call }: Interest): Scanner {
  const list = encoding.scanList();
  const search = searchFor(sought, encoding);
  let bytes = 0;
  return {
    write(chunk): void {
      bytes += chunk.length;
      list.write(chunk);
      search.write(chunk);
    },
    result(): ResponseSummary {
      const outcome = list.result();
      const isWhole = !outcome.more && !call.options?.continued;
      return { ...outcome, bytes, lacks: isWhole ? search.lacks() : undefined };
    },
  };
}

function scanWatch(encoding: Encoding | undefined, interest: Interest): Scanner | undefined {
  const streaming = interest.call.options?.streaming ?? false;
  if (!encoding) return streaming ? new OpaqueWatchScanner(interest) : undefined;
  const search = searchFor(interest.sought, encoding);
  return new WatchScanner(encoding, streaming, {
    listBytes: search.write,
    listed: (outcome) => interest.listed({ ...outcome, lacks: search.lacks() }),
    grew: interest.grew,
    deleted: interest.deleted,
  });
}

/** A name that occurs anywhere counts as present, which errs towards saying nothing. */
function searchFor(sought: Names, encoding: Encoding): { write(chunk: Buffer): void; lacks(): Names | undefined } {
  const finders = sought.map(({ name }) => new Finder(encoding.nameBytes(name)));
  return {
    write(chunk): void {
      for (const finder of finders) finder.write(chunk);
    },
    lacks: () => (finders.every(({ found }) => found) ? undefined : sought.filter((_, i) => !finders[i]?.found)),
  };
}

function scanWhole(read: (body: Buffer) => ResponseSummary): Scanner {
  const chunks: Buffer[] = [];
  let size = 0;
  return {
    write(chunk): void {
      if (size < LARGEST_OBJECT) chunks.push(chunk);
      size += chunk.length;
    },
    result: () => read(Buffer.concat(chunks)),
  };
}

function reasonIn(body: Buffer, encoding: Encoding | undefined): string | undefined {
  const reason = encoding ? encoding.summarize(body).reason : body.toString("utf8", 0, LONGEST_REASON).trim();
  return reason?.slice(0, LONGEST_REASON) || undefined;
}
