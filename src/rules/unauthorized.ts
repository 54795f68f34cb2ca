import type { Run } from "../startup/index.js";
import { fromCounters } from "./support/counters.js";
import { aboutConnection, adviceFor, lasting } from "./support/failures.js";
import { howToSeeWhoRefuses } from "./support/next-steps.js";
import { quoteAll } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";
import { missingAccount } from "./support/standing.js";

const TITLE = "Credentials not accepted (401 Unauthorized)";
const FIX =
  "Recreate the pod for a fresh token, and check that its ServiceAccount still exists. With a kubeconfig, renew its token or certificate.";

function fromUnplaced({ signs: { unplaced401s } }: Run): Draft | undefined {
  if (unplaced401s.length === 0) return undefined;
  return {
    title: TITLE,
    severity: "warning",
    confidence: "possible",
    subject: {},
    evidence: quoteAll(unplaced401s),
    detail: "client-go words an API server's 401 this way, but it may be another cluster's or another service's.",
    fix: FIX,
    confirm: howToSeeWhoRefuses(),
  };
}

export const unauthorized: Rule = {
  code: "unauthorized",
  rank: 205,
  explains: ["stall", "lease", "slowness"],
  judge(run): Draft | undefined {
    const failures = lasting(run, "unauthorized");
    if (failures.length === 0)
      return fromCounters(run, "unauthorized", { title: TITLE, fix: FIX }) ?? missingAccount(run) ?? fromUnplaced(run);
    const isUnsent = failures.every(({ failure }) => failure.reason === "credential-plugin");
    return {
      ...aboutConnection(failures),
      title: isUnsent ? "No credentials from the kubeconfig's plugin" : TITLE,
      detail: "The API server does not know who is calling, so no RBAC rule can help.",
      fix: adviceFor(
        failures,
        { "credential-plugin": "The kubeconfig's credential plugin fails. Run its command by hand to see why." },
        FIX,
      ),
    };
  },
};
