import type { Manifest } from "./api.js";
import { BULK_CONTENT } from "./catalogue/objects.js";
import type { BulkResource, Patient } from "./catalogue/types.js";
import type { Lab } from "./lab.js";
import { grant, type Rights, untilGranted } from "./rbac.js";
import { waitFor } from "./wait.js";

export const SERVICE_ACCOUNT = "controller";

export interface AdmissionOptions {
  /** An existing namespace to use, in place of a new one. It holds one patient. */
  namespace?: string;
  /** In place of the patient's own. */
  rights?: Rights;
  /** Applied after the patient's own objects. */
  objects?: (namespace: string) => Manifest[];
  /** In place of the patient's own number of objects. */
  bulk?: number;
}

/** A patient's place in the cluster: its namespace, account, rights and objects. */
export interface Admission {
  namespace: string;
  /** system:serviceaccount:NAMESPACE:controller */
  user: string;
  /** Deletes all of it. */
  remove(): Promise<void>;
}

async function fill(
  lab: Lab,
  namespace: string,
  count: number,
  resource: BulkResource = "podtemplates",
): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < count) {
      const metadata = { name: `bulk-${next++}` };
      await lab.api.call("POST", `/api/v1/namespaces/${namespace}/${resource}`, {
        metadata,
        ...BULK_CONTENT[resource],
      });
    }
  };
  await Promise.all(Array.from({ length: 16 }, worker));
}

async function untilFailing(lab: Lab, path: string): Promise<void> {
  await waitFor(`${path} to fail`, async () => (await lab.api.send("GET", `${path}?limit=1`)).status >= 500);
}

export async function admit(lab: Lab, patient: Patient, options: AdmissionOptions): Promise<Admission> {
  // The name gives nothing away: a diagnosis must not be able to lean on it.
  const namespace = options.namespace ?? (await lab.createNamespace("shop"));
  const account = { name: SERVICE_ACCOUNT, namespace };
  const user = `system:serviceaccount:${namespace}:${SERVICE_ACCOUNT}`;
  const rights = options.rights ?? patient.rights;
  const manifests: Manifest[] = [
    { apiVersion: "v1", kind: "ServiceAccount", metadata: account },
    ...grant(namespace, { kind: "ServiceAccount", ...account }, rights, namespace),
    ...(patient.objects?.(namespace) ?? []),
    ...(options.objects?.(namespace) ?? []),
  ];
  await lab.api.apply(...manifests);
  await untilGranted(lab.api, user, rights, namespace);
  if (patient.failingPath) await untilFailing(lab, patient.failingPath(namespace));
  await fill(lab, namespace, options.bulk ?? patient.bulk ?? 0, patient.bulkOf);
  const clusterScoped = manifests.filter(({ metadata }) => !metadata.namespace);
  return {
    namespace,
    user,
    remove: () =>
      lab.api.delete({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } }, ...clusterScoped),
  };
}
