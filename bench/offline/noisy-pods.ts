import { join } from "node:path";
import type { BenchCase, Figure } from "../case.js";
import { race } from "../measure.js";
import { analyzing, cpuFigures, KEYWORD_PATTERN } from "./figures.js";
import { writeNoisyLog } from "./inputs.js";

const PODS = 500;
const NAME_LETTERS = "bcdfghjklmnpqrstvwxz";

function podOf(index: number): string {
  const number = (index * 7) % PODS;
  return `shop${number}-7d9c5b8f4-q2x${NAME_LETTERS[number % 20]}m`;
}

const kubectl = (index: number): string => `[pod/${podOf(index)}/manager] `;
const stern = (index: number): string => `${podOf(index)} manager `;
const STREAMS = {
  kubectl: { prefix: kubectl, starts: 0 },
  stern: { prefix: stern, starts: 0 },
  "500 starts": { prefix: kubectl, starts: PODS },
};

export default {
  title: "200 MB of application noise from 500 interleaved controllers, one of them refused",
  async run({ builds, scratch }): Promise<Figure[]> {
    const figures: Figure[] = [];
    for (const [name, { prefix, starts }] of Object.entries(STREAMS)) {
      const file = writeNoisyLog(join(scratch, "pods.log"), 200, prefix, starts);
      const grep = { command: ["grep", "-cE", KEYWORD_PATTERN, file], prints: starts ? /^2020$/m : /^20$/m };
      for (const build of builds) {
        const costs = await race({ grep, ours: analyzing(build, file, /rbac-forbidden/) }, 3);
        figures.push(...cpuFigures(`${build.name}, ${name}`, costs.ours, "grep", costs.grep));
      }
    }
    return figures;
  },
} satisfies BenchCase;
