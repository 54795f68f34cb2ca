/** Without a keyword, an info or a debug record shows only that its process was alive. */

import { Header } from "../logs/formats/header.js";
import type { Level } from "../logs/formats/table.js";

export function levelOf(text: string): Level | undefined {
  const header = Header.atStart(text);
  return (header?.nested ?? header)?.level;
}

export function isRoutine(level: Level | undefined): boolean {
  return level === "info" || level === "debug";
}
