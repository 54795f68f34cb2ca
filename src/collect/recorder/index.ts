import { basename } from "node:path";
import type { Connection } from "../../kube/connection.js";
import type { Report } from "../../model/report.js";
import type { HeldList } from "../../model/trial.js";
import type { Collection } from "../advisor.js";
import { Child } from "./child.js";
import { type Delay, Delays } from "./delays.js";
import { CommandEvidence } from "./evidence.js";
import { FollowUp, type FollowUpOptions } from "./follow-up.js";
import { CommandInspection, type InspectionOptions, pprofEndpoint } from "./inspection.js";
import { writeKubeconfig } from "./kubeconfig.js";
import { startProxy } from "./proxy/index.js";
import { Link } from "./proxy/link.js";
import { type StopConditions, type StopReason, Supervisor } from "./supervisor.js";

const MOST_WORDS_IN_NAME = 3;
/** How long the looks for a verdict may go on after the time-out or Ctrl-C. */
const OVERTIME_MS = 5000;
const UNKNOWN_END = {
  type: "gap",
  what: "how the program ended",
  why: "the command left it running in the background",
  remedy: "Let the command wait for it, or end with exec.",
} as const;

export interface RecordOptions extends StopConditions, Omit<InspectionOptions, "pprof"> {
  argv: readonly string[];
  env: NodeJS.ProcessEnv;
  connection: Connection;
  /** The name of the user's kubeconfig context. */
  context?: string;
  /** Who the program is made to act as. */
  user?: string;
  followUp?: FollowUpOptions;
  delays: readonly Delay[];
  usualCacheUses?: string[];
  /** The port or address on which the command serves pprof. */
  pprof?: string;
}

interface Screen {
  update(report: Report): void;
  writeAbove(output: Uint8Array): void;
}

export interface Recorded {
  /** The id of the command in the evidence. */
  process: string;
  followUp?: FollowUp["state"];
  /** The lists that were held back while nothing waited for a cache. */
  unawaited: HeldList[];
}

/** Runs a command against a recording proxy. The evidence is of what happened before the command was stopped. */
export async function recordCommand(options: RecordOptions, collection: Collection, screen: Screen): Promise<Recorded> {
  const { connection, context, usualCacheUses } = options;
  const { sink, advisor } = collection;
  const evidence = new CommandEvidence(sink, processNameOf(options.argv));
  const exit = new AbortController();
  const pprof = options.pprof === undefined ? undefined : pprofEndpoint(options.pprof, exit.signal);
  const link = new Link(connection, options.interrupt);
  await link.vouch({ looksWell: false });
  const delays = new Delays(options.delays, evidence);
  // These end in reverse order, so the proxy outlives the command, which may still have a lease to give up.
  using proxy = await startProxy(connection, link, evidence.recording, (call) => delays.holdFor(call));
  options.interrupt.throwIfAborted();
  using kubeconfig = writeKubeconfig(proxy, { name: context, namespace: connection.namespace }, options.env);
  evidence.begin(options.user);
  if (usualCacheUses) evidence.observe({ type: "trial", usualCacheUses });
  const argv = options.argv.map((word) => word.replaceAll("{kubeconfig}", () => kubeconfig.file));
  await using child = await Child.start(argv, {
    env: kubeconfig.env,
    onLines(lines, isPiece) {
      screen.writeAbove(lines);
      evidence.output(lines, isPiece);
    },
    isLauncher: () => !advisor.report().runs.at(-1)?.informers.length,
  });
  await using followUp = options.followUp && new FollowUp(options.followUp, (lines) => screen.writeAbove(lines));
  child.exited.addEventListener("abort", () => exit.abort());
  using inspection = new CommandInspection(collection, child, evidence, delays, { ...options, pprof });

  const show = (report: Report): void => screen.update(report);
  const ending = await new Supervisor(
    { child, evidence, link, inspection, delays, followUp, advisor, show },
    options,
  ).run();
  if ((ending === "timeout" || ending === "interrupt") && !link.isDown)
    await inspection.settle({ patienceMs: OVERTIME_MS });
  else await inspection.finish();

  // Whoever signalled us may have signalled the command too.
  const exitCode = ending === "interrupt" ? undefined : child.exitCode;
  await evidence.end(exitCode);
  if (exitCode !== undefined && child.hasDetached) evidence.observe(UNKNOWN_END);
  if (!link.isDown) await inspection.ask();
  const report = advisor.report();
  for (const gap of inspection.gaps(report)) evidence.observe(gap);
  await link
    .vouch({ looksWell: report.verdict === "healthy" || report.verdict === "standby" })
    .finally(() => evidence.explainMissingTraffic(report, proxy.turnedAway, link.failure));
  const isUnsynced = options.until !== undefined && (followUp?.state ?? "due") === "due";
  const remarks = [followUp?.remark(), ...delays.remarks(), endingRemark(ending, isUnsynced), rightsRemark(report)];
  for (const text of remarks) if (text) evidence.observe({ type: "remark", text });
  return { process: evidence.process, followUp: followUp?.state, unawaited: inspection.unawaited };
}

function endingRemark(ending: StopReason, isUnsynced: boolean): string | undefined {
  if (ending === "failed-fast")
    return "--fail-fast stopped the command at the first confirmed error; there may be more.";
  if (ending !== "timeout" || !isUnsynced) return undefined;
  return "The time ran out before the start was seen to end; --timeout allows more.";
}

function rightsRemark({ findings }: Report): string | undefined {
  if (!findings.some(({ severity, denials }) => severity === "error" && denials)) return undefined;
  return "A refused lease or an informer that starts later can hide more missing rights: apply the fix and run again.";
}

/** What the report calls the command: `manager`, `go run manager`, `pulumi destroy`. */
export function processNameOf(argv: readonly string[]): string {
  const isSetting = (word: string): boolean => basename(word) === "env" || /^\w+=/.test(word);
  const program = Math.max(
    0,
    argv.findIndex((word) => !isSetting(word)),
  );
  const words = argv.slice(program, program + MOST_WORDS_IN_NAME);
  const flag = words.findIndex((word, index) => index > 0 && !/^[\w./][\w./-]*$/.test(word));
  return (flag < 0 ? words : words.slice(0, flag)).map((word) => basename(word)).join(" ");
}
