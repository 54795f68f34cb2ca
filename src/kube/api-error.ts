import { STATUS_CODES } from "node:http";
import type { V1Status } from "@kubernetes/client-node";
import { parseJson } from "../util/json.js";
import type { Reply } from "./http.js";

/** The API server's refusal, in its own words. */
export class ApiError extends Error {
  readonly status: number;
  /** With 410, for a list whose own token has expired. */
  readonly continueToken: string | undefined;

  constructor({ status, body }: Pick<Reply, "status" | "body">) {
    const text = body.toString("utf8", 0, 4096).trim();
    const { message, metadata } = (text.startsWith("{") ? Object(parseJson(text)) : { message: text }) as V1Status;
    const isProse = typeof message === "string" && message !== "" && !message.startsWith("<");
    super(isProse ? message.slice(0, 500) : `${status} ${STATUS_CODES[status] ?? ""}`.trim());
    this.status = status;
    this.continueToken = status === 410 ? (metadata as { continue?: string } | undefined)?.continue : undefined;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof ApiError && statuses.includes(error.status);
}
