import { join } from "node:path";
import type { BenchCase, Figure } from "../case.js";
import { race } from "../measure.js";
import { analyzing, bareLoop, cpuFigures } from "./figures.js";
import { ERROR_LOGS, JAVA_LOGS, writeErrorLog, writeJavaLog } from "./inputs.js";

const MEGABYTES = 200;
/** `test` is what the rival's loop does with each line. */
const LOGS = [
  ...Object.entries(ERROR_LOGS).map(([name, { record, prints }]) => ({
    name,
    prints,
    test: "JSON.parse(line).msg",
    write: (path: string) => writeErrorLog(path, MEGABYTES, record),
  })),
  ...Object.entries(JAVA_LOGS).map(([name, { trace, prints }]) => ({
    name: `Java, ${name}`,
    prints,
    test: 'line.includes("Exception")',
    write: (path: string) => writeJavaLog(path, MEGABYTES, trace),
  })),
];

export default {
  title: `${MEGABYTES} MB logs in which every record is an error: as JSON, or in Java with a stack trace`,
  async run({ builds, scratch }): Promise<Figure[]> {
    const figures: Figure[] = [];
    for (const { name, prints, test, write } of LOGS) {
      const file = write(join(scratch, "errors.log"));
      for (const build of builds) {
        const costs = await race({ loop: bareLoop(file, test), ours: analyzing(build, file, prints) }, 3);
        figures.push(...cpuFigures(`${build.name}, ${name}`, costs.ours, "loop", costs.loop));
      }
    }
    return figures;
  },
} satisfies BenchCase;
