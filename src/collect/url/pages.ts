import { STATUS_CODES } from "node:http";
import type { Limits, Reply } from "../../kube/http.js";
import type { Micros } from "../../model/evidence.js";
import { describeError } from "../../util/errors.js";
import { byteSize } from "../../util/words.js";

export const PAGES = ["goroutines", "metrics", "health"] as const;
export type DebugPage = (typeof PAGES)[number];

/** Go cuts a goroutine dump at 64 MiB. */
const MAX_PAGE_BYTES = 65 * 1024 * 1024;

/** A page is made at once, so one that keeps trickling is given up sooner than a log, with what has come. */
export function pageLimits(timeoutMs: number, signal: AbortSignal): Limits {
  return { timeoutMs, totalMs: 2 * timeoutMs, maxBytes: MAX_PAGE_BYTES, keepPartial: true, signal };
}

/** What a debug endpoint may ask for. These are never the cluster's credentials. */
export interface EndpointAccess {
  token?: string;
  ca?: Buffer;
  cert?: Buffer;
  key?: Buffer;
  insecure?: boolean;
}

/** An HTTP server of the process: a port of its pod, or a URL. */
export interface Endpoint {
  /** Names it in messages, such as `port 8080`. */
  name: string;
  /** The user gave its address. */
  isUrl?: boolean;
  /** The name that quotes from one of its pages carry. */
  source(path: string): string;
  /** The time by the clock that the process's log keeps. */
  now(): Micros;
  get(path: string): Promise<Reply>;
}

export interface Text {
  source: string;
  body: Buffer;
  time: Micros;
  /** Why only a part came. */
  cutShort?: string;
}

/** The way to every endpoint is barred, so the message names none of them. */
export class BarredError extends Error {
  constructor(
    message: string,
    readonly remedy?: string,
  ) {
    super(message);
  }
}

export interface PageMiss {
  why: string;
  remedy?: string;
  /** The server answered, and has no such page. */
  absent?: boolean;
  /** No other endpoint can be reached either. */
  barred?: boolean;
}

/**
 * A page that broke off is cut back to a whole line, which begins with `lastLine`. A dump that ends on a header with no
 * stack cannot be taken for a whole one.
 */
const SHAPES: Record<DebugPage, { paths: string[]; opening: RegExp; lastLine?: string }> = {
  goroutines: { paths: ["/debug/pprof/goroutine?debug=2"], opening: /^goroutine \d+ /, lastLine: "goroutine " },
  metrics: { paths: ["/metrics"], opening: /^(?:# (?:HELP|TYPE) |[a-z]+_\w+(?:\{.*\})? [\d.e+-]+$)/m },
  health: { paths: ["/readyz?verbose", "/healthz?verbose"], opening: /^(?:ok\s*$|\[[+-]\])/ },
};
const MOST_FAILED_CHECKS = 4;

export async function fetchPage(page: DebugPage, endpoint: Endpoint): Promise<[Text, ...Text[]] | PageMiss> {
  try {
    return await fetchFrom(endpoint, page);
  } catch (error) {
    if (error instanceof BarredError) return { why: error.message, remedy: error.remedy, barred: true };
    const untrusted = /CERT|UNABLE_TO_VERIFY/.test((error as NodeJS.ErrnoException).code ?? "");
    const remedy = untrusted ? "Pass --endpoint-ca FILE or --endpoint-insecure." : undefined;
    return { why: `${endpoint.name}: ${describeError(error)}`, remedy };
  }
}

async function fetchFrom(endpoint: Endpoint, page: DebugPage): Promise<[Text, ...Text[]] | PageMiss> {
  const { paths, opening, lastLine = "" } = SHAPES[page];
  for (const path of paths) {
    const { status, body, cut, failure = cut ? "a page may be no longer" : undefined } = await endpoint.get(path);
    const bare = path.replace(/\?.*/, "");
    if (opening.test(body.toString("utf8", 0, 4096))) {
      const text = { source: endpoint.source(bare), body, time: endpoint.now() };
      if (!failure) return [text, ...(page === "health" ? await withheldReasons(endpoint, bare, body) : [])];
      const cutShort = `${endpoint.name} sent ${byteSize(body.length)} and no end: ${describeError(failure)}`;
      return [{ ...text, body: upToLast(lastLine, body), cutShort }];
    }
    if (failure && !cut) throw failure;
    if (status !== 404 && status >= 400) return refusal(endpoint, bare, status);
  }
  return { why: notServed(page, [endpoint]), absent: true };
}

function upToLast(lineStart: string, body: Buffer): Buffer {
  const whole = body.subarray(0, body.lastIndexOf("\n") + 1);
  const start = whole.subarray(0, -1).lastIndexOf(`\n${lineStart}`) + 1;
  return whole.subarray(0, whole.indexOf("\n", start) + 1);
}

/** A series with no labels, such as those that Prometheus's client library gives of every process. */
export function gaugeIn({ body }: Text, name: string): number | undefined {
  const value = new RegExp(`^${name} (\\S+)`, "m").exec(body.toString("latin1"))?.[1];
  return Number(value) || undefined;
}

export function notServed(page: DebugPage, asked: readonly Endpoint[]): string {
  return `${page === "goroutines" ? "no pprof" : "not served"} on ${asked.map(({ name }) => name).join(" or ")}`;
}

function refusal({ name }: Endpoint, path: string, status: number): PageMiss {
  const why = `${name} answered ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  if (status !== 401 && status !== 403) return { why };
  return { why, remedy: `Pass a token that may get ${path} with --endpoint-token-file.` };
}

/** A failed check gives its reason, such as the informers that have not synced, only on a page of its own. */
async function withheldReasons(endpoint: Endpoint, path: string, body: Buffer): Promise<Text[]> {
  const failed = [...body.toString().matchAll(/^\[-\](\w[\w/-]*) /gm)];
  const texts = failed.slice(0, MOST_FAILED_CHECKS).map(async ([, check]) => {
    const reply = await endpoint.get(`${path}/${check}`).catch(() => undefined);
    const source = endpoint.source(`${path}/${check}`);
    return reply?.status === 500 ? [{ source, body: reply.body, time: endpoint.now() }] : [];
  });
  return (await Promise.all(texts)).flat();
}
