import { allow } from "../rbac.js";
import { configMap } from "./objects.js";
import { ERAS, type Patient } from "./types.js";

const SERVING = { log: /Serving orders/ };

const common = {
  eras: ERAS,
  args: () => ["--namespaced"],
  expected: { verdict: "healthy" },
  needs: ["memory"],
  rights: { namespaced: allow("list watch", "configmaps", "services", "pods", "secrets") },
  objects: (namespace) => [configMap(namespace)],
  shown: SERVING,
} satisfies Partial<Patient>;

/** A sound program, and as `NAME-late` the same one with its ConfigMaps requested after the start. */
function soundAndLate(sound: Pick<Patient, "name" | "summary"> & Partial<Patient>, shown = SERVING): Patient[] {
  const patient = { ...common, scenario: sound.name, ...sound };
  return [
    patient,
    {
      ...patient,
      name: `${sound.name}-late`,
      summary: "The same, with its ConfigMaps requested after the start",
      args: () => ["--namespaced", "--late"],
      expected: { verdict: "broken", code: "informer-never-started", subject: "configmap" },
      shown,
    },
  ];
}

/** Programs that start informers their own way, and one whose cache is heavy. */
export const OTHER_FACTORY_PATIENTS: Patient[] = [
  ...soundAndLate(
    { name: "istio", summary: "A factory shaped like Istio's; waits for each informer in kube.WaitForCacheSync" },
    { log: /Initialized/ },
  ),
  ...soundAndLate({ name: "lasso", summary: "Rancher's real lasso factory", eras: ["newest"] }),
  ...soundAndLate({ name: "own-run", summary: "Calls Run on a factory's informers itself, as Knative does" }),
  {
    ...common,
    name: "heavy-secrets",
    summary: "Caches 1,000 Secrets of 8 KiB (--secrets-as), and prints 'cached N secrets in M bytes' by Go's count",
    scenario: "secrets",
    bulk: 1000,
    bulkOf: "secrets",
    shown: { log: /cached (\d+) secrets in (\d+) bytes/ },
  },
];
