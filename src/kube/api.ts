import { setMaxListeners } from "node:events";
import packageJson from "../../package.json" with { type: "json" };
import type { Micros } from "../model/evidence.js";
import { describeError } from "../util/errors.js";
import { parseJson } from "../util/json.js";
import { pause } from "../util/pause.js";
import { ApiError, hasStatus } from "./api-error.js";
import type { Connection, Credentials } from "./connection.js";
import { exchange, type Limits, type Reply, TimeoutError } from "./http.js";

export const USER_AGENT = `kubectl-informer-doctor/${packageJson.version}`;

const MAX_BYTES = 256 * 1024 * 1024;
const PAGE_SIZE = 500;
const MAX_RETRIES = 5;
/** Priority and Fairness asks for up to 32 s. */
const LONGEST_RETRY_SECONDS = 60;
const PULSE_TIMEOUT_MS = 2000;

type Query = Record<string, string | number | boolean | undefined>;

interface RequestOptions extends Partial<Pick<Limits, "maxBytes" | "totalMs" | "keepPartial">> {
  query?: Query;
  accept?: string;
  body?: object;
  /** By default GET, or POST with a body. */
  method?: "PATCH" | "DELETE";
  contentType?: string;
}

/** The API server's REST interface. client-node's typed clients can neither time out nor be stopped. */
export class Api {
  /** Aborts on an interrupt, on `close`, and once the server has stopped answering. */
  readonly signal: AbortSignal;
  private readonly ended = new AbortController();
  private pausedUntil = 0;
  private clockOffsetMs = 0;
  private hasAnswered = false;
  private pulse: Promise<void> | undefined;

  constructor(
    readonly connection: Connection,
    readonly interrupt: AbortSignal,
  ) {
    this.signal = this.ended.signal;
    setMaxListeners(0, this.signal);
    interrupt.addEventListener("abort", () => this.ended.abort(new Error("interrupted")));
  }

  /** The time by the cluster's clock. */
  now(): Micros {
    return Math.round(Date.now() + this.clockOffsetMs) * 1000;
  }

  async json<T>(path: string, options?: RequestOptions): Promise<T> {
    const value = parseJson((await this.request(path, options)).body.toString());
    if (typeof value === "object" && value !== null) return value as T;
    throw new Error("the answer is not JSON; is this a Kubernetes API server?");
  }

  /** Like `json`, but an object that does not exist is no error. */
  async find<T>(path: string, options?: RequestOptions): Promise<T | undefined> {
    try {
      return await this.json<T>(path, options);
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  async list<T>(path: string, query: Query = {}): Promise<T[]> {
    const items: T[] = [];
    for await (const item of this.items<T>(path, { query })) items.push(item);
    return items;
  }

  /** Holds only one page at a time, for a caller that keeps little of each item. */
  async *items<T>(path: string, { query, accept }: RequestOptions = {}): AsyncGenerator<T> {
    const pageAt = (token?: string): Promise<{ items?: T[]; metadata?: { continue?: string } }> =>
      this.json(path, { query: { ...query, limit: PAGE_SIZE, continue: token }, accept });
    // For a token that has expired, the server offers one that goes on from the same key in its latest state.
    const goOn = (error: unknown): ReturnType<typeof pageAt> =>
      error instanceof ApiError && error.continueToken ? pageAt(error.continueToken) : Promise.reject(error);
    let next: string | undefined;
    do {
      const page = await pageAt(next).catch(goOn);
      yield* page.items ?? [];
      next = page.metadata?.continue;
    } while (next);
  }

  async request(path: string, options: RequestOptions = {}): Promise<Reply> {
    for (let retries = 0; ; retries++) {
      while (this.pausedUntil > Date.now()) await pause(this.pausedUntil - Date.now(), this.signal);
      const reply = await this.sendPatiently(path, options);
      if (reply.status >= 200 && reply.status < 300) return reply;
      const seconds = retryAfterSeconds(reply);
      if (seconds === undefined || seconds > LONGEST_RETRY_SECONDS || retries === MAX_RETRIES)
        throw new ApiError(reply);
      // Every request waits, not only the one that was turned away.
      this.pausedUntil = Math.max(this.pausedUntil, Date.now() + seconds * 1000);
    }
  }

  /** Tells one slow kubelet, webhook or pod from a dead server, for which every later request would wait in vain. */
  async throwIfServerIsDead(): Promise<void> {
    if (this.hasAnswered && !this.signal.aborted) {
      this.pulse ??= this.checkPulse();
      await this.pulse;
    }
    this.signal.throwIfAborted();
  }

  close(): void {
    this.ended.abort(new Error("closed"));
    this.connection.close();
  }

  private async sendPatiently(path: string, options: RequestOptions): Promise<Reply> {
    const send = (): Promise<Reply> => this.sendAsUser(path, options);
    try {
      // A kept-alive socket may have been closed by the other end just now. A patch may have been applied by then.
      const isWorthAnotherTry = ({ code }: NodeJS.ErrnoException): boolean =>
        code === "ECONNRESET" && options.method !== "PATCH";
      return await send().catch((error) => (isWorthAnotherTry(error) ? send() : Promise.reject(error)));
    } catch (error) {
      await this.throwIfServerIsDead();
      throw error;
    }
  }

  private async checkPulse(): Promise<void> {
    try {
      const timeoutMs = Math.min(PULSE_TIMEOUT_MS, this.connection.timeoutMs || PULSE_TIMEOUT_MS);
      await this.send("/version", {}, await this.connection.credentials(), timeoutMs);
    } catch (error) {
      const why = error instanceof TimeoutError ? "" : ` (${describeError(error)})`;
      this.ended.abort(new Error(`the API server stopped answering${why}`));
    }
    this.pulse = undefined;
  }

  private async sendAsUser(path: string, options: RequestOptions): Promise<Reply> {
    const { connection } = this;
    const credentials = await connection.credentials();
    const reply = await this.send(path, options, credentials, connection.timeoutMs);
    if (reply.status !== 401 || !(await connection.renewAfter401(credentials))) return reply;
    return await this.send(path, options, await connection.credentials(), connection.timeoutMs);
  }

  private async send(
    path: string,
    options: RequestOptions,
    credentials: Credentials,
    timeoutMs: number,
  ): Promise<Reply> {
    const { query = {}, accept = "application/json, */*", body, contentType = "application/json" } = options;
    const { method = body ? "POST" : "GET", maxBytes = MAX_BYTES, totalMs, keepPartial } = options;
    const url = this.connection.url(path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined && value !== "") url.searchParams.set(name, String(value));
    }
    const { agent, headers: identity } = credentials;
    const headers = {
      ...identity,
      Accept: accept,
      "User-Agent": USER_AGENT,
      ...(body && { "Content-Type": contentType }),
    };
    const sentAt = Date.now();
    const limits = { timeoutMs, totalMs, maxBytes, keepPartial, signal: this.signal };
    const reply = await exchange(url, { method, agent, headers }, limits, JSON.stringify(body));
    if (!this.hasAnswered) this.clockOffsetMs = clockOffsetMs(reply, sentAt, Date.now());
    this.hasAnswered = true;
    return reply;
  }
}

/** The Date header has whole seconds, so the local clock is kept unless the header rules it out. */
function clockOffsetMs({ headers }: Reply, sentAt: number, receivedAt: number): number {
  const serverTime = Date.parse(headers.date ?? "");
  const disagrees = serverTime > receivedAt || serverTime + 1000 < sentAt;
  return disagrees ? serverTime + 500 - receivedAt : 0;
}

/** Undefined where the server does not ask for another try. */
function retryAfterSeconds({ status, headers }: Reply): number | undefined {
  const header = headers["retry-after"];
  if (status !== 429 && (status < 500 || header === undefined)) return undefined;
  const seconds = /^\d+$/.test(header ?? "") ? Number(header) : (Date.parse(header ?? "") - Date.now()) / 1000;
  return Number.isNaN(seconds) ? 1 : seconds;
}
