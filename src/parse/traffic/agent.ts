/** What a user agent tells of the program and its library. */

import { clientWithAgent } from "../logs/clients/index.js";
import { isRecorded, listsOrWatches, type Request } from "./request.js";

const REFUSALS = new Set([400, 401, 403, 404]);
const DEFAULT_AGENT = /^(.* kubernetes\/[^/\s]+)\/.*$/s;
const ELECTION_SUFFIX = /\/leader-election$/;
const RELEASED_COMPONENT =
  /^(?:kube[\w-]*|cloud-controller-manager)\/v1\.(\d{1,4}\.\d{1,4})\S* .* kubernetes\/[0-9a-f]{7}/;
const GO_AGENT = /^Go-http-client\/|^\S+ \([a-z]+\/[a-z\d]+\)| kubernetes\//;
const INTERACTIVE = /^(?:kubectl|oc|k9s|helm|curl|mozilla)(?:\.exe|[\d.]*)?(?:\/|$)/i;

/** One program's clients differ by what `rest.AddUserAgent` appends: `/leader-election`, `/shared-informers`. */
export function programAgent(agent: string): string {
  return agent.replace(DEFAULT_AGENT, "$1").replace(ELECTION_SUFFIX, "");
}

export function isElectionAgent(agent: string): boolean {
  return ELECTION_SUFFIX.test(agent);
}

export function isClientGoAgent(agent: string): boolean {
  return agent.includes(" kubernetes/");
}

/** Also with an agent of its own, if that has client-go's form: `cainjector/v1.16.0 (linux/amd64) cert-manager/`. */
export function isGoAgent(agent: string): boolean {
  return GO_AGENT.test(agent);
}

/** A person's tool, whose failures are no controller's. */
export function isInteractiveAgent(agent: string): boolean {
  return INTERACTIVE.test(agent);
}

/** Only Kubernetes' own programs carry the library's version; others give their own, or v0.0.0. */
export function clientGoVersionOf(agent: string): string | undefined {
  const release = RELEASED_COMPONENT.exec(agent)?.[1];
  return release && `v0.${release}`;
}

/** kopf watches CRDs whatever the program handles, and does without where it may not. That is no informer of its own. */
export function isLibrarysOwn(request: Request): boolean {
  if (!listsOrWatches(request)) return false;
  return clientWithAgent(request.agent)?.ownResources?.includes(request.ref?.resource ?? "") === true;
}

/** A refusal after which this client's library does not try again. */
export function isFinal(request: Request): boolean {
  const isRefused = listsOrWatches(request) && REFUSALS.has(request.status ?? 0);
  return isRefused && clientWithAgent(request.agent)?.library.stops !== undefined;
}

/** An audit log holds every script of the cluster too, so there only the query marks a list as an informer's. */
export function isGivenUpList(list: Request): boolean {
  return isFinal(list) && (isRecorded(list) || list.options?.resourceVersion === "0");
}
