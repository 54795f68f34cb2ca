import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test, vi } from "vitest";
import { lab, parseReport } from "./attach-support.js";
import { LAB_SOURCE } from "./harness/cache.js";
import { local, patientNamed } from "./harness/index.js";

vi.setConfig({ maxConcurrency: 8 });

/** Each patient with a late request, and what stands in the line of that request and in the line of the start. */
const LATE = [
  ["late-informer-awaited", "DaemonSets().Informer()", "a.factory.Start("],
  ["late-lister", "DaemonSets().Lister()", "a.factory.Start("],
  ["late-lister-silent", "DaemonSets().Lister()", "a.factory.Start("],
  ["late-lister-awaited", "configMaps.Lister()", "a.factory.Start("],
  ["late-lister-read", "configMaps.Lister()", "a.factory.Start("],
  ["istio-late", "NewFilteredConfigMapInformer(", "factory.Start("],
  ["lasso-late", 'WithKind("ConfigMap")', "factory.Start("],
  ["own-run-late", "ConfigMaps().Informer()", "informer.Run("],
].flatMap(([name, request, start]) => patientNamed(name).eras.map((era) => ({ name, era, request, start })));

const sourceLine = (file: string, line: string) =>
  readFileSync(join(LAB_SOURCE, "patients", file), "utf8").split("\n")[Number(line) - 1];

test.concurrent.for(LATE)("run --locate gives both lines: $name, $era", async (late, { expect, onTestFinished }) => {
  // An informer of which only the lister is kept can be collected at any time, and its allocation's record with it.
  const patient = await local(lab, late.name, { era: late.era, pprof: false, env: { GOGC: "off" } });
  onTestFinished(() => patient.remove());
  const doctor = lab.startDoctor(["run", "--locate", "--as", patient.user, "-o", "json", "--", ...patient.command]);
  onTestFinished(() => void doctor.signal("SIGHUP"));
  await doctor.waitForOutput(/\(informer-never-started\)/);
  doctor.signal("SIGINT");
  const result = await doctor.done;
  const [finding] = parseReport(result).findings;
  expect([result.code, finding?.code]).toEqual([1, "informer-never-started"]);

  const told = JSON.stringify(finding);
  const lines = /requested at (\w+\.go):(\d+) .*?after Start at (\w+\.go):(\d+)/.exec(told);
  expect(lines, told).not.toBeNull();
  expect(sourceLine(lines[1], lines[2])).toContain(late.request);
  expect(sourceLine(lines[3], lines[4])).toContain(late.start);
});
