/** What follows from `--delay` and `--shake`: a read that came too early, and a wait that is not the program's fault. */

import type { Target } from "../../model/facts.js";
import type { HeldList } from "../../model/trial.js";
import { isSameKind, type Run } from "../../startup/index.js";
import { step } from "./next-steps.js";
import { kindsOf, qualified, subjectOf, titled } from "./phrases.js";
import { quoteAll } from "./quotes.js";
import type { Draft } from "./rule.js";

const FIX = "Add that informer's HasSynced to the WaitForCacheSync that comes before the workers.";

/** A log's own clock may have whole seconds, or no zone, so its lines are counted instead. */
function cameBefore({ by, seen: { first } }: Run["cacheUses"][number], { released }: HeldList): boolean {
  if (!released) return true;
  return by === "miss" ? first.line <= released.outputLines : (first.time ?? 0) < released.time;
}

function targetOf({ group, resource }: HeldList, { informers }: Run): Target {
  const informer = informers.find(({ target }) => target.group === group && target.resource === resource);
  return { kind: informer?.target.kind, group, resource };
}

export function readWhileHeld(run: Run): Draft | undefined {
  const { heldLists = [], usualCacheUses } = run.trial ?? {};
  const unusual = run.cacheUses.filter(({ key }) => !usualCacheUses?.includes(key));
  const early = heldLists.flatMap((list) => {
    const target = targetOf(list, run);
    const uses = unusual.filter((use) => isSameKind(use.target, target) && cameBefore(use, list));
    return uses.length > 0 ? [{ list, target, uses }] : [];
  });
  if (early.length === 0) return nothingWaited(run);
  const uses = early.flatMap((it) => it.uses);
  const targets = early.map(({ target }) => target);
  const missed = uses.some(({ by }) => by === "miss");
  // Many programs write at their start, whatever their caches hold.
  const isTelling = missed || usualCacheUses !== undefined;
  const delays = early.map(({ list }) => `--delay ${qualified(list)}=${list.ms / 1000}s`).join(" ");
  const deed = missed ? "looked in its empty cache" : "wrote to that resource";
  const otherwise = usualCacheUses ? ", which shows in no run without the delay" : "";
  return {
    title: titled(kindsOf(targets), "cache read before it had synced"),
    severity: isTelling ? "error" : "warning",
    confidence: isTelling ? "likely" : "possible",
    subject: subjectOf(targets),
    evidence: quoteAll(uses.map(({ seen }) => seen)),
    detail: `While the first list was held back, the program ${deed}${otherwise}. A slow list does the same in production.`,
    fix: FIX,
    confirm: isTelling
      ? step("Reproduce it:", `kubectl informer-doctor run --until-synced ${delays} -- COMMAND`)
      : step("Compare it with a run that has no delay:", "kubectl informer-doctor run --shake -- COMMAND"),
  };
}

/** A program that reads an empty cache in silence gives no other sign. */
function nothingWaited(run: Run): Draft | undefined {
  const lists = run.trial?.unawaited ?? [];
  if (lists.length === 0) return undefined;
  const targets = lists.map((list) => targetOf(list, run));
  return {
    title: titled(kindsOf(targets), "cache not waited for"),
    severity: "note",
    confidence: "possible",
    subject: subjectOf(targets),
    evidence: lists.map((list) => ({
      source: "run",
      line: 0,
      text: `no goroutine waited for a cache while the first list of ${qualified(list)} was held back`,
    })),
    detail:
      "If the program reads that cache as it starts, a slow list makes it act on an empty one. " +
      "A wait that is not one of the client libraries' is not seen.",
    fix: FIX,
    confirm: step("Find where its lister is first used, and whether a wait for its HasSynced comes before that."),
  };
}

/** Whether a finding says only that the start waits, while nothing but a list that is held back is outstanding. */
export function blamesHeldList({ symptom }: Draft, { trial, informers }: Run): boolean {
  const held = (trial?.heldLists ?? []).filter(({ released }) => !released);
  if (held.length === 0 || (symptom?.type !== "stall" && symptom?.type !== "slowness")) return false;
  const isHeld = ({ group, resource }: Target): boolean =>
    held.some((list) => list.group === group && list.resource === resource);
  return informers.every(({ synced, target }) => synced || isHeld(target));
}
