import { isOfList, lasting, quoteFailures, targetsOf } from "./support/failures.js";
import { kindsOf, shared, subjectOf, titled } from "./support/phrases.js";
import type { Draft, Rule } from "./support/rule.js";

export const listRejected: Rule = {
  code: "list-rejected",
  rank: 230,
  explains: ["stall", "slowness"],
  judge(run): Draft | undefined {
    const failures = lasting(run, "rejected").filter(isOfList);
    if (failures.length === 0) return undefined;
    const targets = targetsOf(failures);
    const isStated = failures.some(({ failure }) => failure.reason !== "unstated");
    return {
      title: titled(kindsOf(targets), "list rejected for its selector"),
      confidence: isStated ? "confirmed" : "likely",
      subject: { ...subjectOf(targets), name: shared(failures.map(({ failure }) => failure.field)) },
      evidence: quoteFailures(failures),
      detail: "The server does not accept the informer's selector, so no retry can succeed.",
      fix: "Change the selector, and restart the controller. One that is set for a whole factory or cache applies to every Kind: set it only for those that have the field.",
      confirm: isStated
        ? undefined
        : "The 400 gives no reason, and an http:// address for a port that speaks TLS gets the same. Check that address first.",
      culprits: targets,
    };
  },
};
