import { listed } from "../util/words.js";
import { isOfInformer, isOfList, lasting, quoteFailures, targetsOf } from "./support/failures.js";
import { kindsOf, subjectOf, titled } from "./support/phrases.js";
import type { Draft, Rule } from "./support/rule.js";

export const decodeFailed: Rule = {
  code: "decode-failed",
  rank: 225,
  explains: ["stall", "slowness"],
  judge(run): Draft | undefined {
    const failures = lasting(run, "decode").filter(isOfList);
    if (failures.length === 0) return undefined;
    const targets = targetsOf(failures);
    const kinds = kindsOf(targets);
    const isOfAnInformer = failures.some(isOfInformer);
    return {
      title: titled(kinds, "list cannot be decoded"),
      confidence: isOfAnInformer ? "confirmed" : "likely",
      confirm: isOfAnInformer
        ? undefined
        : "Check that the error is from a list of Kubernetes objects, and not from other data.",
      subject: subjectOf(targets),
      evidence: quoteFailures(failures),
      detail: "One stored object that does not fit the program's type fails the whole list.",
      fix: `Find the ${listed(kinds) || "stored"} object with the value that the error names, and fix or delete it. Then make the CRD's schema refuse such values.`,
      culprits: targets,
    };
  },
};
