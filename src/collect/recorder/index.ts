import type { Report } from "../../model/report.js";
import { Child } from "./child.js";
import { Delays } from "./delays.js";
import { CommandEvidence } from "./evidence.js";
import { type Ending, follow } from "./follow.js";
import { FollowUp } from "./follow-up.js";
import { writeKubeconfig } from "./kubeconfig.js";
import { MemoryProbe } from "./memory-probe.js";
import type { Judge, RecordOptions, Screen } from "./options.js";
import { PprofProbe } from "./pprof-probe.js";
import { processNameOf } from "./process-name.js";
import { startProxy } from "./proxy/index.js";
import { Link } from "./proxy/link.js";
import { Sampler } from "./sampler.js";

export interface Recorded {
  /** The id of the command in the evidence. */
  process: string;
  followUp?: FollowUp["state"];
}

/** Runs a command against a recording proxy. The evidence is of what happened before the command was stopped. */
export async function recordCommand(options: RecordOptions, judge: Judge, screen: Screen): Promise<Recorded> {
  const { connection, context, usualCacheUses } = options;
  const evidence = new CommandEvidence(judge.sink, processNameOf(options.argv));
  using pprof = options.pprof === undefined ? undefined : new PprofProbe(options.pprof, evidence);
  const link = new Link(connection, options.interrupt);
  await link.vouch({ looksWell: false });
  const delays = new Delays(options.delays, evidence);
  // These end in reverse order, so the proxy outlives the command, which may still have a lease to give up.
  using proxy = await startProxy(connection, link, evidence.recording, (call) => delays.holdFor(call));
  options.interrupt.throwIfAborted();
  using kubeconfig = writeKubeconfig(proxy, { name: context, namespace: connection.namespace }, process.env);
  evidence.begin(options.user);
  if (usualCacheUses) evidence.observe({ type: "trial", usualCacheUses });
  const argv = options.argv.map((word) => word.replaceAll("{kubeconfig}", () => kubeconfig.file));
  await using child = await Child.start(argv, {
    env: kubeconfig.env,
    onLines(lines) {
      screen.writeAbove(lines);
      evidence.output(lines);
    },
    isLauncher: () => !judge.report().runs.at(-1)?.informers.length,
  });
  await using followUp = options.followUp && new FollowUp(options.followUp, (lines) => screen.writeAbove(lines));
  using memory = options.inspect ? new MemoryProbe(child, evidence) : undefined;
  const probes = [memory, pprof].filter((probe) => probe !== undefined);
  const sampler = new Sampler(probes, () => judge.wantsSecondSample(evidence.process), child.exited);

  const ending = await follow({ child, evidence, link, sampler, delays, followUp, judge, screen }, options);
  if (ending === "timeout" || ending === "interrupt") await sampler.settle();
  else await sampler.finish();

  // Whoever signalled us may have signalled the command too.
  await evidence.end(ending === "interrupt" ? undefined : child.exitCode);
  const report = judge.report();
  for (const gap of probes.flatMap((probe) => probe.gap(report) ?? [])) evidence.observe(gap);
  await link
    .vouch({ looksWell: report.verdict === "healthy" || report.verdict === "standby" })
    .finally(() => evidence.explainMissingTraffic(report, proxy.turnedAway, link.failure));
  const isUnsynced = options.until !== undefined && (followUp?.state ?? "due") === "due";
  const remarks = [followUp?.remark(), ...delays.remarks(), endingRemark(ending, isUnsynced), rightsRemark(report)];
  for (const text of remarks) if (text) evidence.observe({ type: "remark", text });
  return { process: evidence.process, followUp: followUp?.state };
}

function endingRemark(ending: Ending, isUnsynced: boolean): string | undefined {
  if (ending === "failed-fast")
    return "--fail-fast stopped the command at the first confirmed error; there may be more.";
  if (ending !== "timeout" || !isUnsynced) return undefined;
  return "The time ran out before the start was seen to end; --timeout allows more.";
}

function rightsRemark({ findings }: Report): string | undefined {
  if (!findings.some(({ severity, denials }) => severity === "error" && denials)) return undefined;
  return "A refused lease or an informer that starts later can hide more missing rights: apply the fix and run again.";
}
