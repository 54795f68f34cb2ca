import { impersonatedBy } from "../../../kube/paths.js";
import type { RequestKind, ResourceRef } from "../../../model/traffic.js";
import { readDenial } from "../../errors/denial.js";
import { isElectionAgent } from "../agent.js";
import type { Request } from "../request.js";
import { quoteRequest, resourceOf, type Say } from "./say.js";

const MOST_SAID = 4096;
/** Most callers in an audit log never turn out to be controllers. */
const MOST_KEPT = 32;

/** Says each kind of request that one client makes, once: the rights that it uses. */
export class Requests {
  private readonly known = new Set<string>();
  private kept: Parameters<Say>[] = [];

  constructor(private readonly say: Say) {}

  see(request: Request, isOfInterest: boolean): void {
    const { ref, status } = request;
    const hasRoom = this.known.size < (isOfInterest ? MOST_SAID : MOST_KEPT);
    if (ref && status !== undefined && hasRoom) this.keep(request, ref, status);
    if (isOfInterest && this.kept.length > 0) for (const fact of this.kept.splice(0)) this.say(...fact);
  }

  forget(): void {
    this.known.clear();
  }

  private keep(request: Request, ref: ResourceRef, status: number): void {
    const { verb, line, receivedAt } = request;
    const isLease = ref.resource === "leases" && ref.group === "coordination.k8s.io";
    const kind = {
      ...kindOf(verb, { ...ref, name: isLease ? ref.name : undefined }),
      isApply: request.isApply,
      isElection: (isLease && isElectionAgent(request.agent)) || undefined,
      impersonates: impersonationsOf(request),
    };
    const key = `${status} ${JSON.stringify(kind)}`;
    if (this.known.has(key)) return;
    this.known.add(key);
    // An update or a patch that makes the object needs the right to create it too.
    for (const used of status === 201 && verb !== "create" ? [verb, "create"] : [verb]) {
      const place = { line, time: receivedAt };
      this.kept.push([{ type: "request", ...kind, verb: used, status }, place, quoteRequest(request, `${status}`)]);
    }
  }
}

function kindOf(verb: string, ref: ResourceRef): RequestKind {
  return { verb, group: ref.group, resource: resourceOf(ref), namespace: ref.namespace, name: ref.name };
}

/** Of an impersonation that was refused, an audit log has only the server's message. */
function impersonationsOf({ as, status, reason }: Request): RequestKind[] | undefined {
  if (as) return impersonatedBy(as).map((part) => kindOf("impersonate", part));
  const denial = status === 403 && reason ? readDenial(reason) : undefined;
  if (denial?.verb !== "impersonate") return undefined;
  const { verb, group = "", resource = "", namespace = "", name } = denial;
  return [{ verb, group, resource, namespace, name }];
}
