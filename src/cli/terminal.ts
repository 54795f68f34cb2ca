import type { Style } from "../render/style.js";

const DEFAULT_WIDTH = 100;
const MIN_WIDTH = 40;

interface Screen {
  isTTY?: boolean;
  columns?: number;
  rows?: number;
}

/** How to draw on a stream. `--no-color` arrives here as NO_COLOR. */
export function terminalStyle(stream: Screen, env: NodeJS.ProcessEnv = process.env): Style {
  const height = stream.isTTY && stream.rows ? stream.rows - 1 : undefined;
  const continuesCommands = height !== undefined && process.platform !== "win32";
  return { width: widthOf(stream, env), height, continuesCommands, color: wantsColor(stream, env) };
}

/** Whether lines on the stream can be redrawn. */
export function isInteractive(stream: Screen, env: NodeJS.ProcessEnv = process.env): boolean {
  return stream.isTTY === true && env.TERM !== "dumb";
}

function widthOf(stream: Screen, env: NodeJS.ProcessEnv): number {
  const width = [stream.columns, Number(env.COLUMNS)].find(
    (columns) => Number.isInteger(columns) && Number(columns) > 0,
  );
  return Math.max(MIN_WIDTH, width ?? DEFAULT_WIDTH);
}

function wantsColor(stream: Screen, env: NodeJS.ProcessEnv): boolean {
  if (env.NO_COLOR) return false;
  if (env.FORCE_COLOR !== undefined) return env.FORCE_COLOR !== "0" && env.FORCE_COLOR !== "false";
  return isInteractive(stream, env);
}
