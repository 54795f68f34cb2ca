import type { Denial, Failure, Target } from "../../../model/facts.js";
import { SECOND } from "../../../util/time.js";
import { classifyFailure } from "../../errors/failure.js";
import { STATUSES } from "../../errors/statuses.js";
import { readQualifiedResource } from "../../errors/target.js";
import { isFinal } from "../agent.js";
import { listsOrWatches, type Request } from "../request.js";
import { listScopeOf, resourceOf } from "./say.js";

/** A request that its caller drops sooner was cancelled. Leader election allows each 5 s by default. */
const SHORTEST_DEADLINE = 2 * SECOND;

/** Why a request failed, if it did. */
export function failureOf(request: Request): Failure | undefined {
  const target = request.ref && listScopeOf(request.ref);
  if (request.link)
    return { ...request.link, reason: classifyFailure(request.link.text).reason, target, ownServer: true };
  const { status, reason } = request.streamError ?? request;
  if (wasGivenUp(request)) return { cause: "deadline", text: "no answer in time", target, ownServer: true };
  if (status === undefined || status < 400) return undefined;

  // Only a list or watch has a selector to reject; a bad write is the reconciler's affair.
  const known = status === 400 && !listsOrWatches(request) ? undefined : STATUSES[status];
  const text = withRefusal(reason || (known?.name ?? "Error"), request.refusal);
  const said = classifyFailure(text);
  const cause = known && (known.certain || said.cause === "other") ? known.cause : said.cause;
  const denial = cause === "forbidden" ? denialOf(request, said.denial) : undefined;
  const told = cause === said.cause ? said : undefined;
  return {
    cause,
    reason: told?.reason,
    words: told?.words,
    field: told?.field,
    text: said.text,
    target,
    denial,
    host: said.host,
    isFinal: isFinal(request) || undefined,
    ownServer: true,
  };
}

/** The resource whose CRD the request asked for by name, if there is none. */
export function missingCrdOf({ verb, status, ref }: Request): Target | undefined {
  const isMissing = verb === "get" && status === 404 && ref?.resource === "customresourcedefinitions";
  return isMissing && ref.name ? readQualifiedResource(ref.name) : undefined;
}

/** A list that takes long is told as a slow list instead. */
function wasGivenUp(request: Request): boolean {
  const { abandoned, status, time, receivedAt } = request;
  return (
    abandoned === true && status === undefined && !listsOrWatches(request) && time - receivedAt >= SHORTEST_DEADLINE
  );
}

function withRefusal(reason: string, refusal: string | undefined): string {
  return refusal && !reason.includes(refusal) ? `${reason}: ${refusal}` : reason;
}

/** Admission and quotas answer 403 too, but only to writes, and not in the authorizer's words. */
function denialOf({ verb, ref, caller, refusal }: Request, said: Denial | undefined): Denial | undefined {
  const isRead = verb === "get" || verb === "list" || verb === "watch";
  if (!ref || said?.verb === "impersonate" || !(said || isRead || refusal !== undefined)) return said;
  return {
    ...said,
    verb,
    user: said?.user ?? caller?.user,
    group: ref.group,
    resource: resourceOf(ref),
    namespace: said?.namespace ?? ref.namespace,
    name: said?.name ?? ref.name,
  };
}
