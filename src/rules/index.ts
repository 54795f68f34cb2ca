import { aggregatedApiDown } from "./aggregated-api-down.js";
import { apiserverUnreachable } from "./apiserver-unreachable.js";
import { awaitStalled } from "./await-stalled.js";
import { cacheLarge } from "./cache-large.js";
import { cacheReadBlocked } from "./cache-read-blocked.js";
import { cacheReadTooEarly } from "./cache-read-too-early.js";
import { cacheScopeMismatch } from "./cache-scope-mismatch.js";
import { cacheStale } from "./cache-stale.js";
import { clientConfigMissing } from "./client-config-missing.js";
import { conversionWebhookFailed } from "./conversion-webhook-failed.js";
import { crashed } from "./crashed.js";
import { decodeFailed } from "./decode-failed.js";
import { dependencyWaiting } from "./dependency-waiting.js";
import { handlerBlocked } from "./handler-blocked.js";
import { indexMissing } from "./index-missing.js";
import { informerNeverStarted } from "./informer-never-started.js";
import { informerOutsideFactory } from "./informer-outside-factory.js";
import { informersDiffer } from "./informers-differ.js";
import { killedDuringSync } from "./killed-during-sync.js";
import { kindNotServed } from "./kind-not-served.js";
import { leaderElectionLost } from "./leader-election-lost.js";
import { leaderElectionMisconfigured } from "./leader-election-misconfigured.js";
import { leaderElectionWaiting } from "./leader-election-waiting.js";
import { listRejected } from "./list-rejected.js";
import { listTooSlow } from "./list-too-slow.js";
import { objectOutOfScope } from "./object-out-of-scope.js";
import { portInUse } from "./port-in-use.js";
import { processStopped } from "./process-stopped.js";
import { rbacForbidden } from "./rbac-forbidden.js";
import { reconcileFailing } from "./reconcile-failing.js";
import { schemeMissing } from "./scheme-missing.js";
import { scopeEmpty } from "./scope-empty.js";
import { setupConflict } from "./setup-conflict.js";
import { sourceStartBlocked } from "./source-start-blocked.js";
import { sourceStoppedEarly } from "./source-stopped-early.js";
import type { Rule } from "./support/rule.js";
import { syncStalled } from "./sync-stalled.js";
import { throttled } from "./throttled.js";
import { tlsFailed } from "./tls-failed.js";
import { unauthorized } from "./unauthorized.js";
import { watchCacheBehind } from "./watch-cache-behind.js";
import { watchListStalled } from "./watch-list-stalled.js";
import { webhookCertMissing } from "./webhook-cert-missing.js";
import { workerStuck } from "./worker-stuck.js";

/** Causes first. */
export const RULES: readonly Rule[] = [
  aggregatedApiDown,
  apiserverUnreachable,
  awaitStalled,
  cacheLarge,
  cacheReadBlocked,
  cacheReadTooEarly,
  cacheScopeMismatch,
  cacheStale,
  clientConfigMissing,
  conversionWebhookFailed,
  crashed,
  decodeFailed,
  dependencyWaiting,
  handlerBlocked,
  indexMissing,
  informerNeverStarted,
  informerOutsideFactory,
  informersDiffer,
  killedDuringSync,
  kindNotServed,
  leaderElectionLost,
  leaderElectionMisconfigured,
  leaderElectionWaiting,
  listRejected,
  listTooSlow,
  objectOutOfScope,
  portInUse,
  processStopped,
  rbacForbidden,
  reconcileFailing,
  schemeMissing,
  scopeEmpty,
  setupConflict,
  sourceStartBlocked,
  sourceStoppedEarly,
  syncStalled,
  throttled,
  tlsFailed,
  unauthorized,
  watchCacheBehind,
  watchListStalled,
  webhookCertMissing,
  workerStuck,
].sort((a, b) => a.rank - b.rank);

export const CODES: readonly string[] = RULES.map(({ code }) => code);
