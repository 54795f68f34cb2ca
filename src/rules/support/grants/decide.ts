import type { Denial } from "../../../model/facts.js";
import type { RefusedRequest, RoleSubject } from "../../../model/report.js";
import { distinct } from "../../../util/known.js";
import { listed } from "../../../util/words.js";

/** The refused verb, and those that the client goes on to use once it is allowed. */
const INFORMER_VERBS = new Map([
  ["list", ["list", "watch"]],
  ["watch", ["watch"]],
]);
const LOCK_VERBS = new Map([
  ["get", ["get", "create", "update"]],
  ["create", ["create", "update"]],
  ["update", ["update"]],
]);

/** A refusal, with what the evidence for it allows. */
export interface Claim {
  denial: Denial;
  /** The wire, an audit log, an access review or a client library's own record shows it. */
  isProven: boolean;
  /** It is a read of the program's own, which no watch follows. */
  isPlainRead?: boolean;
}

export const UNPROVEN = "no client library's own record shows this refusal, and a log can repeat a stranger's text";

/**
 * Decides what fixes each refusal of one process. Only a proven one earns a grant, and all rights go to one subject:
 * the process's `account` where that is known, and else the one that the refusals agree on.
 */
export function decideGrants(claims: Claim[], account: string | undefined, election: Election): RefusedRequest[] {
  const usersOf = (some: Claim[]): string[] => distinct(some.map(({ denial }) => denial.user));
  const proven = usersOf(claims.filter(({ isProven }) => isProven));
  return claims.map(({ denial: stated, isProven, isPlainRead }): RefusedRequest => {
    const named = isProven || proven.length > 0 ? proven : usersOf(claims);
    const subject = account ?? (named.length === 1 ? named[0] : undefined);
    const denial = { ...stated, user: stated.user ?? subject };
    if (denial.user !== subject) {
      const declined = subject
        ? `the process acts as ${subject}`
        : `the refusals name ${listed(named, 3)}, and one process has one account; say which with analyze --as USER`;
      return { ...denial, declined, suspect: true };
    }
    const { grant, ...refusal } = decide(denial, election, isPlainRead);
    if (!grant) return refusal;
    return isProven ? { ...refusal, grant } : { ...refusal, declined: UNPROVEN };
  });
}

function decide(denial: Denial, election: Election, isPlainRead = false): RefusedRequest {
  const { user, namespace, group, resource, verb } = denial;
  const lock = !isPlainRead && LOCK_VERBS.has(verb) ? lockName(denial, election) : undefined;
  const verbs = isPlainRead ? [verb] : (lock === undefined ? INFORMER_VERBS : LOCK_VERBS).get(verb);
  const name = lock ?? denial.name ?? "";
  const objection = objectionTo(denial, name);
  if (objection) return { ...denial, declined: objection, suspect: true };
  if (lock !== undefined && !wouldElectionUse(denial, lock, election)) {
    return { ...denial, declined: `no leader election would use ${namespace}/${lock} as its lock`, suspect: true };
  }
  if (!verbs) return denial;
  const subject = user && roleSubjectOf(user);
  if (!subject || namespace === undefined || group === undefined || !resource) {
    return { ...denial, verbs, declined: `the evidence names no ${unnamedParts(denial).join(" and no ")}` };
  }
  if (lock !== undefined && namespace === "") {
    return { ...denial, declined: "a lease lies in a namespace, and the request named none", suspect: true };
  }
  // RBAC cannot limit a create to a name.
  const rights = verbs.map((verb) => ({ namespace, group, resource, verb, name: verb === "create" ? "" : name }));
  return { ...denial, verbs, grant: { subject, rights } };
}

function unnamedParts({ user, namespace, group, resource }: Denial): string[] {
  const known = { user: Boolean(user), resource: Boolean(resource), "API group": group !== undefined };
  return Object.entries({ ...known, scope: namespace !== undefined }).flatMap(([part, named]) => (named ? [] : part));
}

function objectionTo({ user, namespace, group, resource, reserved }: Denial, name: string): string | undefined {
  if (user === "system:anonymous") return "the client sent no credentials, and a grant would open this to everyone";
  if (user?.startsWith("system:node:")) return "the Node authorizer limits a node on purpose";
  if (reserved) return "the cluster's provider refuses this whatever RBAC allows, so use another namespace";
  if (user && !roleSubjectOf(user)) return "the user's name is not valid";
  if (resource && !isLabel(resource)) return "the resource's name is not valid";
  if (group && !isSubdomain(group)) return "the API group is not valid";
  if (namespace && !isLabel(namespace)) return "the namespace is not valid";
  if (name && !isObjectName(name)) return "the object's name is not valid";
  return undefined;
}

/** What the evidence says of the election, each as NAMESPACE/NAME. */
export interface Election {
  /** The lock that any line names, if only an error. */
  named?: string;
  /** The lock that the program is seen to campaign for. */
  sought?: string;
}

const LOCK_LIKE = /leader|lock|election|lease|^[a-f\d]{8}\./;
/** Whoever may write these can change who is let in, or where traffic goes. */
const CLUSTER_OBJECT =
  /^(?:kube-system\/(?:aws-auth|coredns|kube-dns|kube-proxy|kubeadm-|kubelet-|extension-apiserver-)|kube-public\/|default\/kubernetes$|[^/]+\/kube-root-ca\.crt$)/;
/** These Leases are heartbeats: https://kubernetes.io/docs/concepts/architecture/leases/ */
const HEARTBEAT = /^(?:kube-node-lease\/|kube-system\/(?:kube-)?apiserver-)/;

function isOfLeases({ resource, group = "coordination.k8s.io" }: Denial): boolean {
  return resource === "leases" && group === "coordination.k8s.io";
}

/** The name of the lock that a request was for ("" if not known), or nothing if it was for no lock. */
function lockName(denial: Denial, { named }: Election): string | undefined {
  const { group, resource, namespace, name } = denial;
  const [leaseNamespace, leaseName] = named?.split("/") ?? [];
  const known = leaseNamespace === namespace ? leaseName : undefined;
  if (isOfLeases(denial)) return name ?? known ?? "";
  const isOldLock = group === "" && (resource === "configmaps" || resource === "endpoints");
  return isOldLock && known && (name ?? known) === known ? known : undefined;
}

/** Before client-go 0.24 a lock could be any ConfigMap, so one line that calls a ConfigMap a lock is not enough. */
function wouldElectionUse(denial: Denial, name: string, { sought }: Election): boolean {
  const lock = `${denial.namespace}/${name}`;
  if (isOfLeases(denial)) return !HEARTBEAT.test(lock);
  return !CLUSTER_OBJECT.test(lock) && (lock === sought || LOCK_LIKE.test(name));
}

/* Names come from logs, which anyone may have written. None of these patterns lets a wildcard or a subresource by. */

const LABEL = /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/;
const OBJECT_NAME = /^[A-Za-z0-9][\w.:-]{0,252}$/;
const USER_NAME = /^[A-Za-z0-9][\w.:@/+=#|-]{0,511}$/;
const SERVICE_ACCOUNT = "system:serviceaccount:";

function isLabel(name: string): boolean {
  return LABEL.test(name);
}

function isSubdomain(name: string): boolean {
  return name.length <= 253 && name.split(".").every(isLabel);
}

function isObjectName(name: string): boolean {
  return OBJECT_NAME.test(name);
}

function roleSubjectOf(user: string): RoleSubject | undefined {
  if (!USER_NAME.test(user)) return undefined;
  if (!user.startsWith(SERVICE_ACCOUNT)) return { kind: "User", name: user };
  const [namespace = "", name = "", ...extra] = user.slice(SERVICE_ACCOUNT.length).split(":");
  return isLabel(namespace) && isSubdomain(name) && extra.length === 0
    ? { kind: "ServiceAccount", name, namespace }
    : undefined;
}
