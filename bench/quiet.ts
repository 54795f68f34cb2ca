import { readFileSync } from "node:fs";
import type { Report } from "../src/model/report.js";
import type { Manifest } from "../test/lab/harness/api.js";
import { IDLE_CONTAINER, order } from "../test/lab/harness/catalogue/objects.js";
import { churn } from "../test/lab/harness/churn.js";
import { type Era, type Lab, local, run, startLab, workloadManifest } from "../test/lab/harness/index.js";
import type { BenchCase, Build, Figure } from "./case.js";

const LOOKS = 50;
const PATIENTS: [name: string, era: Era, isBusy: boolean][] = [
  ["manager-quiet", "newest", true],
  ["queue-quiet", "oldest", true],
  ["manager-quiet", "middle", false],
  ["manager-backlog", "newest", false],
  ["queue-backlog", "middle", false],
];

/** Counts the looks that give anything but a healthy verdict with no warning. */
async function falseAlarms(lab: Lab, { command }: Build, label: string, pid: number): Promise<Figure> {
  const alarms: string[] = [];
  for (let look = 0; look < LOOKS; look++) {
    const flags = ["--pid", String(pid), "--kubeconfig", lab.kubeconfig, "-o", "json"];
    const { stdout, stderr } = await run([...command, "attach", ...flags], { env: lab.env() });
    if (stdout === "") throw new Error(stderr);
    const { verdict, findings }: Report = JSON.parse(stdout);
    const alarm = findings.find(({ severity }) => severity !== "note");
    if (alarm || verdict !== "healthy") alarms.push(alarm?.title ?? verdict);
  }
  return { label, value: alarms.length, unit: `of ${LOOKS}`, atMost: 0, detail: [...new Set(alarms)].join("; ") };
}

async function patient(lab: Lab, build: Build, [name, era, isBusy]: (typeof PATIENTS)[number]): Promise<Figure> {
  // At this pace a backlog outlasts the looks.
  const admitted = await local(lab, name, { era, args: name.endsWith("backlog") ? ["--work-time=1s"] : [] });
  const running = admitted.start();
  await running.waitForOutput(admitted.patient.shown.log);
  const stop = churn(lab, (round) => (isBusy ? [order(admitted.namespace, `o${round % 5}`, "fast", `t${round}`)] : []));
  const label = `${name}, ${era}${isBusy ? ", busy" : ""}`;
  return await falseAlarms(lab, build, label, running.child.pid ?? 0).finally(() =>
    Promise.all([stop(), running.stop(0)]),
  );
}

/** Its pods fit no node, so the controllers have work and the node has none. */
function rescaled(namespace: string, round: number): Manifest[] {
  const spec = { containers: [IDLE_CONTAINER], nodeSelector: { pool: "none" } };
  return [workloadManifest("Deployment", { namespace, name: "web" }, spec, Math.floor(round / 10) % 3)];
}

/** The lab's own, which is a child of this process and has the rights to do its work. */
async function controllerManager(lab: Lab, build: Build): Promise<Figure> {
  const children = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");
  const pid = children.find((child) => readFileSync(`/proc/${child}/comm`, "utf8").startsWith("kube-controller"));
  const namespace = await lab.createNamespace("shop");
  const stop = churn(lab, (round) => rescaled(namespace, round));
  return await falseAlarms(lab, build, "kube-controller-manager, busy", Number(pid)).finally(stop);
}

export default {
  title: "false alarms in repeated looks at healthy controllers",
  async run({ builds: [build] }): Promise<Figure[]> {
    if (!build) return [];
    const lab = await startLab();
    return await Promise.all([
      controllerManager(lab, build),
      ...PATIENTS.map((each) => patient(lab, build, each)),
    ]).finally(() => lab.stop());
  },
} satisfies BenchCase;
