/** What the tests of `--inspect=node` share, on the lab's own node and on the QEMU guest. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { V1Pod } from "@kubernetes/client-node";
import { type Lab, PROJECT_ROOT } from "./harness/index.js";

export const GUIDE = readFileSync(join(PROJECT_ROOT, "docs", "in-cluster.md"), "utf8");
const [, CLEAN_UP = "", LABEL] = /^ +kubectl (delete pods -A -l (\S+))$/m.exec(GUIDE) ?? [];

/** The guide's command for the pods that a killed run left, as kubectl's arguments. */
export const CLEAN_UP_ARGUMENTS = CLEAN_UP.split(" ");

export const NEVER_STARTED = { code: "informer-never-started", subject: { kinds: ["DaemonSet"] } };

export const memoryGap = (report) => report.gaps.find(({ what }) => what === "the process's memory");

export const podsAnnounced = (stderr: string): string[] => stderr.match(/^Creating pod \S+/gm) ?? [];

/** Those that the guide's label finds. */
export async function readerPods(lab: Lab, namespace: string): Promise<V1Pod[]> {
  const path = `/api/v1/namespaces/${namespace}/pods?labelSelector=${LABEL}`;
  return (await lab.api.get<{ items: V1Pod[] }>(path)).items;
}
