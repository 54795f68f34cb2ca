import { join } from "node:path";
import type { Delay } from "../../collect/recorder/delays.js";
import { type Recorded, type RecordOptions, recordCommand } from "../../collect/recorder/index.js";
import { openConnection } from "../../kube/connection.js";
import type { ConnectionFlags } from "../../kube/kubeconfig.js";
import { loadKubeconfig } from "../../kube/kubeconfig-files.js";
import type { Observation } from "../../model/evidence.js";
import type { Report } from "../../model/report.js";
import type { Expectation } from "../../model/trial.js";
import { joined } from "../../util/words.js";
import { openDiagnosis } from "../attach/collecting.js";
import type { Invocation } from "../command.js";
import { connectionFlags, parseDuration } from "../kubectl-flags.js";
import { startLiveView } from "../live-view.js";
import { type RUN_FLAGS, SYNC_TIMEOUT } from "./flags.js";

export type RunFlags = Invocation<typeof RUN_FLAGS>["flags"];

export interface Plan {
  flags: RunFlags;
  argv: string[];
  expectation?: Expectation;
  interrupt: AbortSignal;
}

/** How one of `--shake`'s runs differs from the others. */
export interface Variation {
  number: number;
  /** For its folder of saved evidence. */
  name: string;
  progress: string;
  delay?: Delay;
  usual?: string[];
}

/** One recorded start of the command, which has ended. */
export interface Attempt extends Omit<Recorded, "process"> {
  report(): Report;
  /** It is healthy, and its `--then` command passed. */
  isWell(): boolean;
  cacheUses: string[];
  saveFailure(): Error | undefined;
  observe(observation: Observation): void;
  remark(text: string): Attempt;
}

export async function recordAttempt(plan: Plan, variation?: Variation): Promise<Attempt> {
  const { flags } = plan;
  const options = recordOptions(plan, variation);
  const folder = variation ? `${String(variation.number).padStart(2, "0")}-${variation.name}` : "";
  const { diagnosis, sink, scratch, saving } = openDiagnosis(flags.ignore, flags.save && join(flags.save, folder));
  const report = (): Report => diagnosis.report();
  const collection = { sink, advisor: diagnosis, scratch, progress(): void {} };

  const heading = variation?.progress ?? `Recording the traffic to ${options.connection.server.host}`;
  const view = startLiveView(`${heading}; Ctrl-C stops and reports`);
  const { process, followUp, unawaited } = await recordCommand(options, collection, view).finally(() => view.stop());

  const observe = (observation: Observation): void => sink.observe({ source: "run", process }, observation);
  // Only now, since an informer that is not yet there is not missing.
  if (plan.expectation && !variation?.delay) observe({ type: "trial", expectation: plan.expectation });

  const ended: Attempt = {
    report,
    isWell: () => report().verdict === "healthy" && (followUp ?? "passed") === "passed",
    followUp,
    unawaited,
    cacheUses: diagnosis.cacheUses(process),
    saveFailure: () => saving?.failure,
    observe,
    remark(text) {
      observe({ type: "remark", text });
      return ended;
    },
  };
  return ended;
}

/** Go then keeps the stack of each allocation, and of each goroutine's creators. Of two equal settings, the later wins. */
function locating(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...env, GODEBUG: joined([env.GODEBUG, "memprofilerate=1", "tracebackancestors=10"], ",") };
}

/** `--as` is for the controller alone. */
function usersOwn(flags: RunFlags): ConnectionFlags {
  return { ...connectionFlags(flags), as: undefined, asGroups: undefined, asUid: undefined, asExtras: undefined };
}

function recordOptions({ flags, argv, interrupt }: Plan, variation: Variation | undefined): RecordOptions {
  const mustLead = variation !== undefined || flags.then !== undefined;
  const untilSynced = mustLead || (flags["until-synced"] ?? false);
  const { kubeconfig, context } = flags;
  return {
    argv,
    env: flags.locate ? locating(process.env) : process.env,
    connection: openConnection(connectionFlags(flags), { signal: interrupt }),
    context: context || loadKubeconfig(kubeconfig).currentContext,
    user: flags.as,
    timeoutMs: (flags.timeout ?? (untilSynced ? parseDuration(SYNC_TIMEOUT, "--timeout") : 0)) || undefined,
    until: untilSynced ? (mustLead ? "working" : "synced") : undefined,
    failFast: flags["fail-fast"] ?? false,
    followUp:
      flags.then === undefined
        ? undefined
        : { command: flags.then, cluster: usersOwn(flags), isTimed: flags.timeout !== undefined },
    delays: [...flags.delay, ...(variation?.delay ? [variation.delay] : [])],
    usualCacheUses: variation?.usual,
    inspect: flags.inspect,
    needsMemory: flags.locate ?? false,
    cluster: variation?.delay ? undefined : openConnection(usersOwn(flags), { signal: interrupt }),
    pprof: flags.pprof,
    interrupt,
  };
}
