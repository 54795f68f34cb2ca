import type { Cause } from "../../model/facts.js";

/** What an HTTP status means. `certain`: it settles the cause. Otherwise the server's message may name a better one. */
export const STATUSES: Readonly<Record<string, { name: string; cause: Cause; certain?: true }>> = {
  400: { name: "Bad Request", cause: "rejected" },
  401: { name: "Unauthorized", cause: "unauthorized", certain: true },
  403: { name: "Forbidden", cause: "forbidden", certain: true },
  404: { name: "Not Found", cause: "not-served", certain: true },
  409: { name: "Conflict", cause: "routine" },
  410: { name: "Gone", cause: "routine", certain: true },
  429: { name: "Too Many Requests", cause: "throttled" },
  499: { name: "Client Closed Request", cause: "canceled", certain: true },
  500: { name: "Internal Server Error", cause: "other" },
  502: { name: "Bad Gateway", cause: "unreachable" },
  503: { name: "Service Unavailable", cause: "unavailable" },
  504: { name: "Gateway Timeout", cause: "slow" },
};
