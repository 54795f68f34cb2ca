import type { HeldList } from "../../model/trial.js";
import { distinct } from "../../util/known.js";
import { counted, duration, someOf } from "../../util/words.js";
import type { Attempt, Variation } from "./attempt.js";
import { informersOf } from "./expect-file.js";

/** Long enough for the other caches to fill, and for the workers to take their first items. */
const HOLD_MS = 3000;

/**
 * Starts the command as it is, and then once for each resource that it watches, with that one's first list held back.
 * Gives the first attempt that goes wrong, or else the first of all.
 */
export async function shake(
  attempt: (variation: Variation) => Promise<Attempt>,
  mostRuns: number,
  interrupt: AbortSignal,
): Promise<Attempt> {
  let runs = 1;
  const plain = await attempt({ number: runs, name: "plain", progress: "Run 1, as it is" });
  if (!plain.isWell()) return plain.remark("--shake stopped at its first run, in which nothing was held back.");
  const resources = distinct(informersOf(plain.report().runs.at(-1)).map(({ resource }) => resource));
  let usual = plain.cacheUses;
  let hasRepeatedPlain = false;
  const passed: string[] = [];
  const unawaited: HeldList[] = [];

  for (const name of resources) {
    if (runs >= mostRuns || interrupt.aborted) break;
    const of = Math.min(mostRuns, runs + resources.length - passed.length);
    const progress = `Run ${++runs} of ${of}, with ${name} held back`;
    const held = await attempt({ number: runs, name, progress, delay: { verb: "list", name, ms: HOLD_MS }, usual });
    // The first run may have left objects behind, which change what any later one writes.
    if (held.report().verdict === "broken" && !hasRepeatedPlain && runs < mostRuns && !interrupt.aborted) {
      const again = await attempt({ number: ++runs, name: "plain", progress: `Run ${runs}, as it is, to compare` });
      if (!again.isWell() && !interrupt.aborted)
        return again.remark("This is a later run of --shake, with nothing held back.");
      hasRepeatedPlain = true;
      usual = distinct([...usual, ...again.cacheUses]);
      held.observe({ type: "trial", usualCacheUses: usual });
    }
    if (interrupt.aborted) break;
    if (!held.isWell())
      return held.remark(`--shake stopped here, at resource ${passed.length + 1} of ${resources.length}.`);
    passed.push(name);
    unawaited.push(...held.unawaited);
  }

  if (unawaited.length > 0) plain.observe({ type: "trial", unawaited });
  plain.remark(
    `--shake held back ${counted(passed.length, "resource")} for ${duration(HOLD_MS)} each, and saw no early read.`,
  );
  const left = resources.slice(passed.length);
  const why = interrupt.aborted ? "it was interrupted" : "--max-runs allows more runs";
  return left.length === 0 ? plain : plain.remark(`It did not try ${someOf(left, 5)}; ${why}.`);
}
