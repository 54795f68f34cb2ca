/**
 * Whether a synced cache still follows the server: look at the informer's version, ask the server for a change since
 * then, and look again.
 */

import type { Check, CheckOf, CheckResults, Micros, Selection } from "../../model/evidence.js";
import type { InspectedInformer } from "../../model/memory.js";
import { SECOND } from "../../util/time.js";
import { answerTo, checkKey } from "./answers.js";
import { backingOff } from "./dumps.js";
import type { Run } from "./run.js";
import { coverageOf, informersAsked, isSecrets, selectionOf } from "./scope.js";
import { canBeSame } from "./targets.js";
import type { Informer, OrderedAnswer } from "./types.js";

type Change = NonNullable<CheckResults["change-since"]["change"]>;
type ChangeAnswer = Extract<OrderedAnswer, { check: { type: "change-since" } }>;

export type Freshness =
  | { state: "fresh" }
  /** Without a `change`, it is the object of `why` that it lacks. */
  | { state: "stale"; seconds: number; change?: Change }
  /** It lacks something, and a look after `waitMs` will show whether it goes on lacking it. */
  | { state: "behind"; waitMs: number }
  | { state: "unknown"; why: "secrets" | "scope" | "not-asked" | "expired" | "cluster" | "unproven" | "failing" };

/** A watch delivers within milliseconds, and one that has ended is opened again within a second or two. */
const STALE_AFTER = 4 * SECOND;
/** For this long, what the server said at one look holds for the next. */
const ANSWER_HOLDS = 10 * SECOND;
const FIRST_WAIT_MS = 200;
/** A few, since the first objects of one may all have been deleted. */
const WITNESSES = 3;

export function freshnessOf(informer: Informer, run: Run): Freshness {
  if (isSecrets(informer.target)) return { state: "unknown", why: "secrets" };
  if (!informer.inspected || !isRunning(informer, run))
    return { state: "unknown", why: informer.inspected ? "failing" : "not-asked" };
  const selection = selectionOf(informer);
  if (!selection) return { state: "unknown", why: "scope" };
  const answer = answerAbout(informer, selection, run);
  const change = answer && isOfItsVersion(answer, informer) ? answer.result.change : undefined;
  const lackingSince = change ? lookAfter(answer?.afterLook, run) : lacksObjectSince(informer, run);
  const isLacking = change !== undefined || lackingSince !== undefined;
  if (!isLacking && !answer) return { state: "unknown", why: "not-asked" };
  const isSame = isSameCluster(informer, run);
  if (isSame === false || (!isSame && !isLacking)) return { state: "unknown", why: "cluster" };
  if (!isLacking) return answer?.result.expired ? { state: "unknown", why: "expired" } : { state: "fresh" };
  if (lackingSince === undefined) return { state: "behind", waitMs: FIRST_WAIT_MS };
  const lacked = (run.snapshot?.time ?? 0) - lackingSince;
  if (lacked >= STALE_AFTER)
    return isSame ? { state: "stale", seconds: lacked / SECOND, change } : { state: "unknown", why: "unproven" };
  return {
    state: "behind",
    waitMs: lacked === 0 && !change ? FIRST_WAIT_MS : (STALE_AFTER - lacked) / 1000 + FIRST_WAIT_MS,
  };
}

export function freshnessChecks(run: Run): (Check | undefined)[] {
  const look = run.snapshot?.time;
  const running = run.informers.filter((informer) => isRunning(informer, run));
  const own = running.flatMap((informer): (Check | undefined)[] => {
    const [selection, resourceVersion] = [selectionOf(informer), informer.inspected?.resourceVersion];
    if (!selection || !resourceVersion || look === undefined) return [];
    const answer = answerAbout(informer, selection, run);
    if (!answer) return [{ type: "change-since", ...selection, resourceVersion, look }];
    // In a program that watches two clusters, another informer's objects are not enough for an alarm.
    return answer.result.change && isOfItsVersion(answer, informer) ? [identityCheck(informer)] : [];
  });
  const mayDiffer = running.some(({ firstRequest }) => !firstRequest);
  return [...own, ...(mayDiffer ? witnessesOf(run).map(identityCheck) : [])];
}

/** One that fails, or backs off, is stale for a reason that its own finding gives. */
function isRunning(informer: Informer, run: Run): boolean {
  const { inspected } = informer;
  const isFailing = run.failures.some((it) => it.status === "lasting" && it.informer === informer);
  const isRetrying = inspected?.watch === undefined && backingOff(run) > 0;
  const isAlive = !run.process?.stopped && !run.death && !run.shutdown && !run.signal;
  return inspected?.state === "synced" && isAlive && !isFailing && !isRetrying;
}

function isOfItsVersion({ check }: ChangeAnswer, { inspected }: Informer): boolean {
  return check.resourceVersion === inspected?.resourceVersion;
}

/** What the server said of its present version, or else the change that it has caught up with since. */
function answerAbout(informer: Informer, selection: Selection, run: Run): ChangeAnswer | undefined {
  const key = checkKey({ type: "any-object", ...selection });
  const answers = run.answers.filter((answer): answer is ChangeAnswer => {
    if (answer.check.type !== "change-since") return false;
    const { resourceVersion: _version, look: _look, ...selected } = answer.check;
    return checkKey({ ...selected, type: "any-object" }) === key;
  });
  const isRecent = ({ check }: ChangeAnswer): boolean => (run.snapshot?.time ?? 0) - check.look <= ANSWER_HOLDS;
  const isLeft = (answer: ChangeAnswer): boolean =>
    !run.informers.some((it) => canBeSame(it.target, informer.target) && isOfItsVersion(answer, it));
  const own = answers.filter((answer) => isOfItsVersion(answer, informer));
  return (
    own.find(({ result }) => result.change) ??
    own.findLast(isRecent) ??
    answers.findLast((answer) => answer.result.change && isRecent(answer) && isLeft(answer))
  );
}

function lookAfter(time: Micros | undefined, { looks }: Run): Micros | undefined {
  return looks.find((look) => look.time > (time ?? Number.POSITIVE_INFINITY))?.time;
}

/** The object of `why` is read before the first look. So it shows a stale cache whose version the server has forgotten. */
function lacksObjectSince(informer: Informer, run: Run): Micros | undefined {
  const { question, looks } = run;
  if (!question?.resourceVersion || !informersAsked(run).includes(informer)) return undefined;
  const lacks = ({ lookup }: InspectedInformer): boolean =>
    lookup !== undefined && (!lookup.cached || Number(lookup.resourceVersion) < Number(question.resourceVersion));
  // One that is past the object's version has seen what became of it, such as its deletion.
  const isBefore = Number(informer.inspected?.resourceVersion) < Number(question.resourceVersion);
  if (!informer.inspected || !lacks(informer.inspected) || !isBefore) return undefined;
  if (coverageOf(informer, question, run).result !== "yes") return undefined;
  const isIt = (it: InspectedInformer): boolean => canBeSame(it.target, informer.target) && it.state === "synced";
  return looks.find(({ informers }) => informers.some((it) => isIt(it) && lacks(it)))?.time;
}

function identityCheck(informer: Informer): CheckOf<"first-objects"> | undefined {
  const selection = selectionOf(informer);
  return selection && informer.inspected?.sampleUids?.length ? { type: "first-objects", ...selection } : undefined;
}

/** Those that cost the server least to list: the ones with no selector. */
function witnessesOf({ informers }: Run): Informer[] {
  const isFiltered = ({ target }: Informer): number => Number(Boolean(target.labelSelector ?? target.fieldSelector));
  return informers
    .filter((informer) => identityCheck(informer) !== undefined)
    .sort((a, b) => isFiltered(a) - isFiltered(b))
    .slice(0, WITNESSES);
}

/** Addresses prove nothing: a cluster has many, and two clusters can have the same. UIDs do, and so does `run`'s proxy. */
export function isSameCluster(informer: Informer, run: Run): boolean | undefined {
  const holdsSameObjects = (it: Informer): boolean | undefined =>
    answerTo(run, identityCheck(it))?.uids.some((uid) => it.inspected?.sampleUids?.includes(uid));
  const uid = informer.inspected?.lookup?.uid;
  if (uid !== undefined && uid === run.question?.uid) return true;
  const own = holdsSameObjects(informer);
  if (own !== undefined) return own;
  if (informer.firstRequest && run.shows.has("every-request")) return true;
  const others = witnessesOf(run).flatMap((it) => holdsSameObjects(it) ?? []);
  return others.length > 0 ? others.every(Boolean) : undefined;
}
