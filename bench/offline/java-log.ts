import { join } from "node:path";
import type { BenchCase, Figure } from "../case.js";
import { race } from "../measure.js";
import { analyzing, bareLoop, cpuFigures } from "./figures.js";
import { JAVA_LOGS, writeJavaLog } from "./inputs.js";

export default {
  title: "200 MB Java logs in which every record is an error with a stack trace",
  async run({ builds, scratch }): Promise<Figure[]> {
    const figures: Figure[] = [];
    for (const [name, { trace, prints }] of Object.entries(JAVA_LOGS)) {
      const file = writeJavaLog(join(scratch, "java.log"), 200, trace);
      const loop = bareLoop(file, 'line.includes("Exception")');
      for (const build of builds) {
        const costs = await race({ loop, ours: analyzing(build, file, prints) }, 3);
        figures.push(...cpuFigures(`${build.name}, ${name}`, costs.ours, "loop", costs.loop));
      }
    }
    return figures;
  },
} satisfies BenchCase;
