import type { Build, Figure } from "../case.js";
import type { Contender, Cost } from "../measure.js";

const MAX_MEGABYTES = 150;
/** The collector's timing moves the peak by a few megabytes from run to run. */
const MAX_GROWTH = 1.15;

/** What a person would grep for. */
export const KEYWORD_PATTERN = [
  "Failed to watch",
  "failed to list",
  "is forbidden",
  "Waiting for caches",
  "Caches are synced",
  "Starting EventSource",
  "Starting workers",
  "Starting reflector",
  "timed out waiting",
  "no matches for kind",
  "leader lease",
  "Unauthorized",
].join("|");

export function analyzing(build: Build, file: string, prints: RegExp): Contender {
  return { command: [...build.command, "analyze", file], prints };
}

/** The least that a program can do which reads every line: it counts those for which `test` holds. */
export function bareLoop(file: string, test: string): Contender {
  const script = `(async () => {
    let rest = "", count = 0;
    for await (const chunk of require("fs").createReadStream(process.argv[1], "utf8")) {
      const lines = (rest + chunk).split("\\n");
      rest = lines.pop();
      for (const line of lines) if (${test}) count++;
    }
    console.log(count);
  })()`;
  return { command: [process.execPath, "-e", script, file], prints: /^\d{5}/ };
}

export function cpuFigures(label: string, ours: Cost, rivalName: string, rival: Cost): Figure[] {
  const detail = `CPU ${ours.cpuSeconds.toFixed(2)} s; ${rivalName} ${rival.cpuSeconds.toFixed(2)} s`;
  return [
    {
      label: `${label}, CPU / ${rivalName}'s`,
      value: ours.cpuSeconds / rival.cpuSeconds,
      unit: "×",
      atMost: 4,
      detail,
    },
    { label: `${label}, peak memory`, value: ours.megabytes, unit: "MB", atMost: MAX_MEGABYTES },
  ];
}

export function memoryFigures(build: Build, large: Cost, small: Cost): Figure[] {
  return [
    { label: `${build.name}, peak memory`, value: large.megabytes, unit: "MB", atMost: MAX_MEGABYTES },
    {
      label: `${build.name}, memory at 500 MB / at 50 MB`,
      value: large.megabytes / small.megabytes,
      unit: "×",
      atMost: MAX_GROWTH,
      detail: `${small.megabytes.toFixed(0)} MB at 50 MB`,
    },
  ];
}
