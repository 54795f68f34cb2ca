import pLimit from "p-limit";
import { hasStatus } from "../../kube/api-error.js";
import { type Discovery, discover } from "../../kube/discovery.js";
import type { Answer, Check, CheckOf, CheckResults } from "../../model/evidence.js";
import type { Notes } from "./notes.js";
import { accountOf, type PodContainer } from "./pods.js";
import { type Asker, QUESTIONS } from "./questions.js";
import type { Session } from "./session.js";

export interface NotedContainer extends PodContainer {
  notes: Notes;
}

interface Inquiry {
  notes: Notes;
  /** Absent for a process of this machine. */
  podContainer?: PodContainer;
  check: Check;
}

type Outcome = { result: CheckResults[Check["type"]] } | { error: unknown };

/** An answer can raise a further question: discovery names a resource, and that can be reviewed. */
const ROUNDS = 3;
const CONCURRENCY = 8;
const WAITING_CONCURRENCY = 64;

/** Puts the diagnosis's questions to the cluster, each once unless it is told to ask again. */
export class Checker {
  private readonly handled = new Set<string>();
  private readonly answered = new Set<Inquiry>();
  private readonly outcomes = new Map<string, Promise<Outcome>>();
  private readonly refusals = new Map<string, unknown>();
  private readonly limit = pLimit(CONCURRENCY);
  private readonly waitingLimit = pLimit(WAITING_CONCURRENCY);
  private discovery: Promise<Discovery> | undefined;

  constructor(private readonly session: Session) {}

  /** `containers` is keyed by process. */
  async answer(containers: ReadonlyMap<string, NotedContainer | { notes: Notes }>): Promise<void> {
    for (let round = 0; round < ROUNDS; round++) {
      const open = this.session.advisor.pendingChecks().flatMap(({ process, check }) => {
        const container = containers.get(process);
        if (!container) return [];
        const inquiry = { notes: container.notes, podContainer: "pod" in container ? container : undefined, check };
        return this.takeOn(inquiry) ? [inquiry] : [];
      });
      if (open.length === 0) return;
      await this.put(open);
    }
  }

  /** Answers go stale: a lease changes hands, a right is granted, a CRD is installed. */
  async askAgain(): Promise<void> {
    this.outcomes.clear();
    this.discovery = undefined;
    await this.put([...this.answered]);
  }

  private async put(inquiries: Inquiry[]): Promise<void> {
    const asked = inquiries.map(async (one) => [one, await this.outcomeOf(one.check, one.podContainer)] as const);
    for (const [inquiry, outcome] of await Promise.all(asked)) {
      if ("result" in outcome && !QUESTIONS[inquiry.check.type].isOfOneLook) this.answered.add(inquiry);
      this.note(inquiry.notes, inquiry.check, outcome);
    }
  }

  private takeOn({ notes, podContainer, check }: Inquiry): boolean {
    const key = JSON.stringify([notes.process, check]);
    if (this.handled.has(key)) return false;
    this.handled.add(key);
    if (!podContainer) {
      // The user's own rights say nothing about the process's.
      if (check.type === "access")
        notes.harmlessGap("access reviews", "the account of a process outside a pod is not known");
      return check.type !== "access";
    }
    if (accountOf(podContainer)) return true;
    const why = "the container has a kubeconfig of its own, so it may use another account or another cluster";
    notes.harmlessGap("checks against the cluster", podContainer.pod.spec ? why : "the pod's account is not known");
    return false;
  }

  private outcomeOf(check: Check, podContainer?: PodContainer): Promise<Outcome> {
    const personal = check.type === "access" || check.type === "lease";
    const key = JSON.stringify([check, personal && podContainer && accountOf(podContainer)]);
    const limit = QUESTIONS[check.type].waits ? this.waitingLimit : this.limit;
    const outcome = this.outcomes.get(key) ?? limit(() => this.ask(check, podContainer));
    this.outcomes.set(key, outcome);
    return outcome;
  }

  private async ask<T extends Check["type"]>(
    check: CheckOf<T> & { type: T },
    podContainer?: PodContainer,
  ): Promise<Outcome> {
    const { api } = this.session;
    const asker: Asker = { api, podContainer, discovery: () => (this.discovery ??= discover(api)) };
    // Who may not review one right in a scope may not review the next, and every try is a denial in the audit log.
    const scope = check.type === "access" ? (check as CheckOf<"access">).namespace : undefined;
    if (scope !== undefined && this.refusals.has(scope)) return { error: this.refusals.get(scope) };
    try {
      return { result: await QUESTIONS[check.type].ask(check, asker) };
    } catch (error) {
      if (scope !== undefined && hasStatus(error, 403)) this.refusals.set(scope, error);
      return { error };
    }
  }

  private note<T extends Check["type"]>(notes: Notes, check: CheckOf<T> & { type: T }, outcome: Outcome): void {
    const question = QUESTIONS[check.type as T];
    if ("error" in outcome) notes.failed(question.what, outcome.error, question.right(check), { harmless: true });
    else
      notes.observe("cluster", { type: "answer", time: this.session.api.now(), ...({ check, ...outcome } as Answer) });
  }
}
