import type { Check, CheckOf, CheckResults } from "../model/evidence.js";
import type { Reason, Target } from "../model/facts.js";
import { answerTo, isBuiltInGroup, type Run } from "../startup/index.js";
import { adviceFor, lasting, quoteNewestReason, targetsOf } from "./support/failures.js";
import { step } from "./support/next-steps.js";
import { kindsOf, resourceArgument, shared, subjectOf, titled } from "./support/phrases.js";
import { quoteAnswer } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";
import { discoveryChecks, servedAs, silentSuspects } from "./support/suspects.js";

type Webhook = CheckResults["conversion-webhook"];

const BRING_IT_UP =
  "Bring up the webhook's pods and Service. If this controller serves the webhook itself, it must do so before its caches sync.";
const FIXES: Partial<Record<Reason, string>> = {
  "webhook-tls": "Put the webhook's current CA in the CRD's spec.conversion.webhook.clientConfig.caBundle.",
  "webhook-service": "The CRD names a Service that does not exist. Install it, or fix spec.conversion.webhook.",
  "webhook-path": "The webhook answers 404. Register its /convert handler, or fix the path in the CRD.",
};

function webhookCheck({ group, kind }: Target): CheckOf<"conversion-webhook"> | undefined {
  return group && kind && !isBuiltInGroup(group) ? { type: "conversion-webhook", group, kind } : undefined;
}

function deadWebhook(run: Run, target: Target): Webhook | undefined {
  const webhook = answerTo(run, webhookCheck(target));
  return webhook?.configured && webhook.readyEndpoints === 0 ? webhook : undefined;
}

function describe(target: Target, { service }: Webhook): string {
  return `the conversion webhook of ${target.kind}.${target.group}, Service ${service}, has no ready endpoints`;
}

function sharedCause(targets: Target[]): string | undefined {
  const group = shared(targets.map((target) => target.group));
  return group && `conversion webhook of ${group}`;
}

/** A streamed list that the server cannot start is retried in silence. */
function foundByAsking(run: Run): Draft | undefined {
  for (const informer of silentSuspects(run)) {
    const candidates = servedAs(informer, run) ?? [];
    for (const { kind, group, version, resource } of candidates) {
      const target = { kind, group, resource };
      const webhook = deadWebhook(run, target);
      if (!webhook) continue;
      return {
        title: titled([kind], "conversion webhook is down"),
        confidence: candidates.length === 1 ? "likely" : "possible",
        subject: subjectOf([target]),
        evidence: [quoteAnswer(describe(target, webhook))],
        detail:
          "The start has stalled with no error, as it does when the server cannot convert the objects that it is to stream.",
        fix: BRING_IT_UP,
        confirm: step("", `kubectl get ${resourceArgument({ ...target, version })} -A`),
        sharedCause: sharedCause([target]),
        culprits: [target],
      };
    }
  }
  return undefined;
}

export const conversionWebhookFailed: Rule = {
  code: "conversion-webhook-failed",
  rank: 220,
  explains: ["stall", "slowness"],
  judge(run): Draft | undefined {
    const failures = lasting(run, "conversion-webhook");
    if (failures.length === 0) return foundByAsking(run);
    const targets = targetsOf(failures);
    const answers = targets.flatMap((target) => {
      const webhook = deadWebhook(run, target);
      return webhook ? quoteAnswer(describe(target, webhook)) : [];
    });
    return {
      title: titled(kindsOf(targets), "conversion webhook failed"),
      confidence: "confirmed",
      subject: { ...subjectOf(targets), host: shared(failures.map(({ failure }) => failure.host)) },
      evidence: [...quoteNewestReason(failures), ...answers.slice(0, 1)],
      detail: "The API server cannot list objects that are stored in another version.",
      fix: adviceFor(failures, FIXES, BRING_IT_UP),
      sharedCause: sharedCause(targets),
      culprits: targets,
    };
  },
  checks(run): (Check | undefined)[] {
    const suspects = silentSuspects(run).flatMap((informer) => servedAs(informer, run) ?? []);
    return [
      ...discoveryChecks(run),
      ...[...targetsOf(lasting(run, "conversion-webhook")), ...suspects].map(webhookCheck),
    ];
  },
};
