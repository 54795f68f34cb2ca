import type { Statement } from "../../../model/facts.js";
import type { ListScope, ResourceRef } from "../../../model/traffic.js";
import type { Moment, Request } from "../request.js";

/** States a fact, with the quote that a report shows for it. */
export type Say = (statement: Statement, place: Moment, text: string) => void;

export function listScopeOf({ group, version, resource, namespace }: ResourceRef): ListScope {
  return { group, version, resource, namespace };
}

/** As RBAC names it: `pods`, `pods/status`. */
export function resourceOf({ resource, subresource }: ResourceRef): string {
  return subresource ? `${resource}/${subresource}` : resource;
}

/** As `daemonsets.apps`, or `pods/web-0 in shop`. */
export function describeRef({ group, resource, namespace, name, subresource }: ResourceRef): string {
  const path = [group ? `${resource}.${group}` : resource, name, subresource].filter(Boolean).join("/");
  return namespace ? `${path} in ${namespace}` : path;
}

/** As `list pods in shop (app=web): 200, 12 objects`. */
export function quoteRequest(request: Request, outcome?: string): string {
  const { verb, ref, path, options } = request;
  const selectors = [options?.labelSelector, options?.fieldSelector].filter(Boolean).join(", ");
  const words = [options?.streaming && "streaming", verb, ref ? describeRef(ref) : path, selectors && `(${selectors})`];
  return words.filter(Boolean).join(" ") + (outcome ? `: ${outcome}` : "");
}

export function quoteFailure(request: Request, text: string): string {
  const status = request.link ? undefined : (request.streamError?.status ?? request.status);
  return quoteRequest(request, status === undefined || text.startsWith(`${status} `) ? text : `${status} ${text}`);
}
