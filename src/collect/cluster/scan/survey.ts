import type { V1Pod, V1ServiceAccount } from "@kubernetes/client-node";
import type { Api } from "../../../kube/api.js";
import type { Micros } from "../../../model/evidence.js";
import type { HeldLease, Standing } from "../../../model/scan.js";
import { distinct } from "../../../util/known.js";
import { accountOf, candidateContainers, micros, namespaceOf, type PodContainer, specOf, statusOf } from "../pods.js";
import { findGrants } from "./bindings.js";
import { findLeases } from "./leases.js";
import { keyOf, listEach, type Reach } from "./lists.js";

/** Names the well-known controller that a container runs. `command` includes the arguments. */
export type ProgramOf = (container: { image: string; command: string[] }) => string | undefined;

/** What the cluster's Leases, bindings and accounts say about the pods. Each kind is listed once. */
export interface Survey {
  standingOf(podContainer: PodContainer): Standing;
  holdsLease(pod: V1Pod): boolean;
  /** By what the lists were to show. */
  reaches: Record<string, Reach[]>;
}

const METADATA_ONLY = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";
const MOST_LEASES = 5;

export async function takeSurvey(
  api: Api,
  pods: readonly V1Pod[],
  { namespace, programOf }: { namespace?: string; programOf: ProgramOf },
): Promise<Survey> {
  // Taken before the lists, so that a slow one does not make a lease look stale.
  const time = api.now();
  const unseen = new Set(distinct(pods.map(serviceAccountOf)));
  const accounts = { base: "/api/v1", resource: "serviceaccounts", scopes: [namespace], accept: METADATA_ONLY };
  const [leases, { grants, reaches }, accountsReach] = await Promise.all([
    findLeases(api, pods, namespace),
    findGrants(api, new Set(unseen), namespace),
    listEach<V1ServiceAccount>(api, accounts, ({ metadata }) => unseen.delete(keyOf(metadata))),
  ]);
  return {
    holdsLease: (pod) => leases.held.has(pod),
    reaches: {
      "who holds a Lease, and whether it is renewed": [leases.reach],
      "which accounts are bound to watch, or to a role that is missing": reaches,
      "which accounts are gone": [accountsReach],
    },
    standingOf(podContainer): Standing {
      const { pod, container } = podContainer;
      const { image = "", command = [], args = [] } = specOf(podContainer) ?? {};
      const account = serviceAccountOf(pod) ?? "";
      const { watchBinding, danglingBindings } = grants.get(account) ?? {};
      const usesAccount = accountOf(podContainer) !== undefined && pod.spec?.automountServiceAccountToken !== false;
      const isGone = unseen.has(account) && accountsReach.covers(namespaceOf(pod));
      return {
        type: "standing",
        time,
        program: programOf({ image, command: [...command, ...args] }),
        // A lease names only the pod, so it goes to the container that is likeliest to be a controller.
        leases: container === candidateContainers(pod)[0] ? stalest(leases.held.get(pod)) : undefined,
        watchBinding,
        ...(usesAccount && { danglingBindings, missingAccount: isGone ? account : undefined }),
        notReadySince: notReadySince(podContainer),
      };
    },
  };
}

/** NAMESPACE/NAME. A static pod, which its node owns, has none. */
function serviceAccountOf(pod: V1Pod): string | undefined {
  const name = pod.spec?.serviceAccountName;
  return name ? keyOf({ namespace: namespaceOf(pod), name }) : undefined;
}

function stalest(leases: HeldLease[] | undefined): HeldLease[] | undefined {
  return leases?.toSorted((a, b) => (a.renewedAt ?? 0) - (b.renewedAt ?? 0)).slice(0, MOST_LEASES);
}

function notReadySince(podContainer: PodContainer): Micros | undefined {
  const { ready, state } = statusOf(podContainer) ?? {};
  const startedAt = micros(state?.running?.startedAt);
  if (ready !== false || startedAt === undefined) return undefined;
  const condition = podContainer.pod.status?.conditions?.find(({ type }) => type === "Ready");
  return Math.max(startedAt, micros(condition?.lastTransitionTime) ?? 0);
}
