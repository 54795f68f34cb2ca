import { setTimeout as sleep } from "node:timers/promises";
import type { Manifest } from "./api.js";
import type { Lab } from "./lab.js";

const PAUSE_MS = 50;

/** Keeps writing the objects of round 0, 1, 2 and so on, until the returned function is called. */
export function churn(lab: Lab, objectsOf: (round: number) => Manifest[]): () => Promise<void> {
  let isStopped = false;
  const writing = (async (): Promise<void> => {
    for (let round = 0; !isStopped; round++) {
      await lab.api.apply(...objectsOf(round));
      await sleep(PAUSE_MS);
    }
  })();
  return () => {
    isStopped = true;
    return writing;
  };
}
