import pLimit from "p-limit";
import { cases, type Lab, type LocalPatient, local, openLab, run } from "../test/lab/harness/index.js";
import type { BenchCase, Build, Figure } from "./case.js";
import { median } from "./measure.js";

const ROUNDS = 7;
const LOCATE_ROUNDS = 3;
const STARTS = 50;
const STARTS_AT_ONCE = 4;
const TIMED = ["factory-healthy", "manager-healthy", "scheduler-healthy"];

async function start(lab: Lab, build: Build, patient: LocalPatient, flags: string[] = []) {
  const command = [...build.command, "run", "--until-synced", "-o", "json", ...flags, "--", ...patient.command];
  const began = performance.now();
  const { stdout } = await run(command, { env: lab.env(patient.kubeconfig) });
  const { verdict, findings, runs } = JSON.parse(stdout);
  const isClean = verdict === "healthy" && findings.length === 0;
  return { ms: performance.now() - began, isClean, wasInspected: runs[0].dump !== undefined };
}

/** From the command line to the verdict, so that the last look counts too. */
async function addedTime(lab: Lab, build: Build, name: string): Promise<Figure> {
  const patient = await local(lab, name);
  const times = { with: [] as number[], without: [] as number[] };
  for (let round = 0; round < ROUNDS; round++) {
    for (const inspects of [true, false]) {
      const { ms, isClean, wasInspected } = await start(lab, build, patient, inspects ? [] : ["--no-inspect"]);
      if (!isClean || wasInspected !== inspects) throw new Error(`${name} got a wrong report`);
      times[inspects ? "with" : "without"].push(ms);
    }
  }
  await patient.remove();
  const [inspected, plain] = [median(times.with), median(times.without)];
  const detail = `${inspected.toFixed(0)} ms against ${plain.toFixed(0)} ms`;
  return { label: `${build.name}: ${name}`, value: inspected / plain, unit: "× plain", atMost: 1.1, detail };
}

/** The program's own CPU time for one start, which the shell reports once the program has been stopped. */
async function locateCost(lab: Lab, build: Build, name: string): Promise<Figure> {
  const patient = await local(lab, name);
  const timed = ["sh", "-c", 'trap : TERM; "$@"; times', "sh", ...patient.command];
  const seconds = { with: [] as number[], without: [] as number[] };
  for (let round = 0; round < LOCATE_ROUNDS; round++) {
    for (const flags of [["--locate"], []]) {
      const command = [...build.command, "run", "--until-synced", ...flags, "--", ...timed];
      const { stderr } = await run(command, { env: lab.env(patient.kubeconfig) });
      const [, user, system] = [...stderr.matchAll(/^0m([\d.]+)s 0m([\d.]+)s$/gm)].at(-1) ?? [];
      if (!user) throw new Error(`${name} was not timed`);
      seconds[flags.length > 0 ? "with" : "without"].push(Number(user) + Number(system));
    }
  }
  await patient.remove();
  const [located, plain] = [median(seconds.with), median(seconds.without)];
  const detail = `${located.toFixed(2)} s against ${plain.toFixed(2)} s`;
  return { label: `${build.name}: CPU of ${name} with --locate`, value: located / plain, unit: "× plain", detail };
}

/** What memory holds differs from start to start, so one that passes proves little. */
async function falseAlarms(lab: Lab, build: Build): Promise<Figure> {
  // A leader's next start would stand by until its last lease had expired, so each start gets a namespace of its own.
  const healthy = cases([]).filter(({ expected }) => expected.verdict === "healthy" && !expected.code);
  const starts = Array.from({ length: STARTS }, (_, index) => healthy[index % healthy.length] ?? []).flat();
  const alarms = await pLimit(STARTS_AT_ONCE).map(starts, async ({ name, era }) => {
    const patient = await local(lab, name, { era });
    const { isClean, wasInspected } = await start(lab, build, patient);
    await patient.remove();
    return isClean && wasInspected ? [] : [`${name} (${era})`];
  });
  const detail = alarms.flat().join(", ") || `${healthy.length} healthy patients and eras`;
  return {
    label: `${build.name}: not healthy, of ${STARTS} starts`,
    value: alarms.flat().length,
    unit: "",
    atMost: 0,
    detail,
  };
}

export default {
  title: "run --until-synced with inspection, against --no-inspect",
  async run({ builds }): Promise<Figure[]> {
    const lab = await openLab();
    try {
      const figures: Figure[] = [];
      for (const build of builds) {
        for (const name of TIMED) figures.push(await addedTime(lab, build, name));
        for (const name of TIMED) figures.push(await locateCost(lab, build, name));
        figures.push(await falseAlarms(lab, build));
      }
      return figures;
    } finally {
      await lab.stop();
    }
  },
} satisfies BenchCase;
