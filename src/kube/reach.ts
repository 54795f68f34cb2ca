import { describeError, UserError } from "../util/errors.js";
import { Api } from "./api.js";
import { ApiError, hasStatus } from "./api-error.js";
import type { Connection } from "./connection.js";

/** Says why a request failed without which there is nothing to report. */
export function connectionFailure({ server: { origin } }: Connection, error: unknown): UserError {
  if (error instanceof UserError) return error;
  if (hasStatus(error, 401)) return new UserError(`the API server at ${origin} rejects your credentials; log in again`);
  if (error instanceof ApiError) return new UserError(`the API server at ${origin} answered: ${error.message}`);
  return new UserError(`cannot reach the API server at ${origin}: ${describeError(error)}`);
}

/** Throws unless the server can be reached and knows the user, and lets them impersonate. Other refusals pass. */
export async function checkConnection(connection: Connection, interrupt: AbortSignal): Promise<void> {
  try {
    await new Api(connection, interrupt).request("/version");
  } catch (error) {
    const isOurs =
      !(error instanceof ApiError) || hasStatus(error, 401, 407) || /cannot impersonate/.test(error.message);
    if (isOurs) throw connectionFailure(connection, error);
  }
}
