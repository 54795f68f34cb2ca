import { distinct } from "../util/known.js";
import { listed } from "../util/words.js";
import { shared } from "./support/phrases.js";
import { quoteAll } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

export const cacheScopeMismatch: Rule = {
  code: "cache-scope-mismatch",
  rank: 325,
  explains: [],
  judge(run): Draft | undefined {
    const reads = run.signs.cacheErrors.filter(({ statement }) => statement.problem === "out-of-scope");
    if (reads.length === 0) return undefined;
    const namespaces = distinct(reads.map(({ statement }) => statement.namespace || undefined));
    return {
      title:
        namespaces.length > 0
          ? `Read in ${listed(namespaces)}, outside the cache`
          : "Read outside the cache's namespaces",
      confidence: "confirmed",
      subject: {
        namespace: shared(namespaces),
        controller: shared(reads.map(({ statement }) => statement.controller)),
      },
      evidence: quoteAll(reads),
      fix: reads.every(({ statement }) => statement.namespace === "")
        ? "The read names no namespace. Set the key's Namespace: a request for a cluster-scoped object has none to pass on."
        : `Add ${listed(namespaces) || "that namespace"} to the namespaces that the cache watches (DefaultNamespaces, or often WATCH_NAMESPACE), or read with mgr.GetAPIReader().`,
    };
  },
};
