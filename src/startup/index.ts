/** Folds facts into one model for each run of a process. This is all of it that the rules and the verdict may read. */

export { findBuiltIn, isBuiltInGroup, isLease } from "../kube/kinds.js";
export { FoldedInput } from "./fold/input.js";
export { groupByProcess, type Observed, type ProcessEvidence, processIdOf } from "./fold/processes.js";
export { accessCheck, apiServiceCheck, isAllowedNow, scopeChecks, servedCheck } from "./run/access.js";
export { answerTo, checkKey } from "./run/answers.js";
export { buildRuns } from "./run/build.js";
export { isFilled } from "./run/completion.js";
export { isLastingLeaseError } from "./run/doubt.js";
export {
  backingOff,
  type Caught,
  caught,
  countInDump,
  isUndecided,
  placeInDump,
  UNSYNCED_ROLES,
  WAITER_ROLES,
} from "./run/dumps.js";
export { type Freshness, freshnessChecks, freshnessOf, isSameCluster } from "./run/freshness.js";
export { informerState, provenInformers } from "./run/informer-state.js";
export { startOf } from "./run/informers.js";
export { placeInSnapshot, requestedInformers } from "./run/inspected.js";
export { leaseCheck } from "./run/lease.js";
export { metricsNamed } from "./run/metrics.js";
export { LONG_WAIT_SECONDS, OVERDUE_SECONDS, secondsSince } from "./run/patience.js";
export { libraryOf } from "./run/program.js";
export {
  mayBeStuck,
  nextLookForQueuesMs,
  type Queue,
  queuesAsked,
  queuesOf,
  SLOW_WORKER_SECONDS,
  STUCK_WORKER_SECONDS,
  secondsAllHeld,
} from "./run/queues.js";
export { isController, type Run } from "./run/run.js";
export {
  type Coverage,
  coverageOf,
  fieldCheck,
  informersAsked,
  isSecrets,
  type ObjectInQuestion,
  scopeOf,
} from "./run/scope.js";
export { isWrite } from "./run/signs.js";
export { completeTarget, isMetadataOnly, isNamed, isSameKind, kindOf, targetKey } from "./run/targets.js";
export type {
  Completion,
  Controller,
  Death,
  Doubt,
  Informer,
  Lease,
  Source,
  Stall,
  TrackedFailure,
} from "./run/types.js";
export {
  comparePlaces,
  earliest,
  isAfter,
  lastOf,
  latest,
  type Place,
  type Seen,
  type Sighting,
  type StatementOf,
  secondsBetween,
  spanSeconds,
  totalCount,
} from "./sighting.js";
