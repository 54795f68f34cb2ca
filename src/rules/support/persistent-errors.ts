/** Errors that go on to the end of the evidence, and that no other code reports. */

import type { Cause, Failure } from "../../model/facts.js";
import type { Step } from "../../model/report.js";
import { comparePlaces, type Run, type Seen, type TrackedFailure } from "../../startup/index.js";
import { isOfList, lasting } from "./failures.js";
import { step, whyCommand } from "./next-steps.js";
import { quoteSighting } from "./quotes.js";
import type { Draft } from "./rule.js";

const MOST_QUOTES = 5;
/** These have a code only where they end a list. */
const VAGUE_CAUSES = new Set<Cause>(["other", "slow", "admission", "manifest"]);

function hasOwnFinding(tracked: TrackedFailure, run: Run): boolean {
  const { during, failure } = tracked;
  if (failure.denial?.resource !== undefined) return true;
  if (during === "lease" && run.lease?.state !== undefined && run.lease.state !== "held") return true;
  if (!lasting(run, failure.cause).includes(tracked)) return false;
  if (failure.cause === "deadline") return during === "request";
  return !VAGUE_CAUSES.has(failure.cause) || (during === "request" && isOfList(tracked));
}

/** The gravest first, and then the most frequent. */
export function persistentErrors(run: Run): Seen<"complaint">[] {
  const { complaints, unplaced401s } = run.signs;
  if (complaints.length === 0) return [];
  const reported = [...run.failures.filter((it) => hasOwnFinding(it, run)).map(({ seen }) => seen), ...unplaced401s];
  const isReported = ({ first, last }: Seen<"complaint">): boolean =>
    reported.some((it) => comparePlaces(it.last, last) === 0 || comparePlaces(it.first, first) === 0);
  const weight = ({ statement, count }: Seen<"complaint">): number =>
    statement.failure.reason === "out-of-memory" ? Number.MAX_SAFE_INTEGER : count;
  return complaints
    .filter((it) => !isReported(it))
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, MOST_QUOTES);
}

/** A cache that leaves an object out makes a controller miss it, or create it again, for ever. */
export function aboutCacheScope({ reason, object }: Failure): { detail: string; confirm: Step } | undefined {
  if (!object || (reason !== "exists" && reason !== "not-found")) return undefined;
  const { type, name } = object;
  const finding =
    reason === "exists" ? `keeps creating ${type} "${name}", which exists` : `keeps missing ${type} "${name}"`;
  return {
    detail: `It ${finding}. ${reason === "exists" ? "Its" : "If that exists, its"} cache may leave the object out: by its namespaces, by a selector, or because the informer was never started.`,
    confirm: step("See whether any watch covers the object:", whyCommand(object)),
  };
}

export function fromPersistentErrors(run: Run): Draft | undefined {
  const errors = persistentErrors(run);
  const failure = errors[0]?.statement.failure;
  if (!failure) return undefined;
  const draft = {
    severity: "warning",
    subject: {},
    evidence: errors.map(quoteSighting),
    fitsAnyProgram: true,
  } as const;
  if (failure.reason === "out-of-memory") {
    return {
      ...draft,
      title: "OutOfMemoryError in the JVM",
      confidence: "confirmed",
      detail: "The error ends whichever thread met it, an informer's too, while the process stays up.",
      fix: "Restart it with more memory, or cache less. With -XX:+ExitOnOutOfMemoryError it is restarted each time.",
    };
  }
  const scope = aboutCacheScope(failure);
  if (scope) {
    const { type, name } = failure.object ?? {};
    return {
      ...draft,
      ...scope,
      title: `An error keeps repeating: ${type} ${failure.reason === "exists" ? "already exists" : "not found"}`,
      confidence: "likely",
      subject: { resource: type, name },
      fix: `${failure.reason === "exists" ? "Make" : "Create the object if it is missing. Otherwise make"} the cache cover it, or read it without the cache.`,
    };
  }
  return {
    ...draft,
    title: "An error keeps repeating",
    confidence: "confirmed",
    detail: "It goes on to the end of the evidence, and fits no other code.",
    fix: "Fix what the error names.",
  };
}
