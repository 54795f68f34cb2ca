import { allow } from "../rbac.js";
import { configMap } from "./objects.js";
import { ERAS, type Patient } from "./types.js";

const VOLUMES = { namespaced: allow("get list watch create delete", "volumes.storage.lab.test") };

/** Programs that do one job and exit, as those on a developer's machine do. */
export const COMMAND_PATIENTS: Patient[] = [
  {
    name: "delete-race",
    summary: "Pulumi: a late GET overwrites the watcher's 'deleted', so it stalls until --await-timeout",
    eras: ERAS,
    scenario: "delete-race",
    expected: { verdict: "broken", code: "await-stalled" },
    needs: ["wire"],
    rights: VOLUMES,
    shown: { log: /Waiting for the deletion/ },
  },
  {
    name: "delete-race-fixed",
    summary: "The same traffic, but 'deleted' is one-way and the informer starts through its factory",
    eras: ERAS,
    scenario: "delete-fixed",
    expected: { verdict: "healthy" },
    needs: ["wire"],
    rights: VOLUMES,
    shown: { log: /Deleted/ },
  },
  {
    name: "delete-held-by-finalizer",
    summary: "Waits for a delete that a finalizer really holds, and exits 1 at --await-timeout",
    eras: ERAS,
    scenario: "delete-held",
    expected: { verdict: "broken", code: "crashed" },
    needs: ["wire"],
    rights: { namespaced: allow("get list watch delete", "configmaps") },
    objects: (namespace) => [configMap(namespace, "ledger", { finalizers: ["lab.test/hold"] })],
    shown: { log: /Waiting for the deletion/ },
  },
  {
    name: "bulk-list",
    summary: "Syncs 20,000 PodTemplates, prints 'synced N objects in M ms' on stdout and exits",
    eras: ERAS,
    scenario: "bulk-list",
    expected: { verdict: "healthy" },
    needs: ["wire"],
    rights: { namespaced: allow("list watch", "podtemplates") },
    bulk: 20_000,
    shown: { log: /synced \d+ objects/ },
  },
];
