import { join } from "node:path";
import type { BenchCase, Figure } from "../case.js";
import { race } from "../measure.js";
import { analyzing, bareLoop, cpuFigures } from "./figures.js";
import { ERROR_LOGS, writeErrorLog } from "./inputs.js";

export default {
  title: "200 MB JSON logs in which every line is an error with a name of its own",
  async run({ builds, scratch }): Promise<Figure[]> {
    const figures: Figure[] = [];
    for (const [name, { record, prints }] of Object.entries(ERROR_LOGS)) {
      const file = writeErrorLog(join(scratch, "errors.log"), 200, record);
      const loop = bareLoop(file, "JSON.parse(line).msg");
      for (const build of builds) {
        const costs = await race({ loop, ours: analyzing(build, file, prints) }, 3);
        figures.push(...cpuFigures(`${build.name}, ${name}`, costs.ours, "loop", costs.loop));
      }
    }
    return figures;
  },
} satisfies BenchCase;
