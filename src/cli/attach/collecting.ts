import type { Session } from "../../collect/cluster/session.js";
import { SavingSink } from "../../collect/saved/save.js";
import { Diagnosis } from "../../diagnose/diagnosis.js";
import { Api } from "../../kube/api.js";
import { openConnection } from "../../kube/connection.js";
import type { ConnectionFlags } from "../../kube/kubeconfig.js";
import type { EvidenceSink } from "../../model/evidence.js";
import type { Report } from "../../model/report.js";
import type { RenderOptions } from "../../render/render.js";
import type { Invocation, REPORT_FLAGS } from "../command.js";
import { interruptSignal } from "../interrupt.js";
import type { SAVE_FLAG } from "../kubectl-flags.js";
import { printNotice, printReport } from "../output.js";
import { Spinner } from "./spinner.js";

export interface Collecting extends Omit<Session, "api"> {
  signal: AbortSignal;
  spinner: Spinner;
}

/** Where a live command's evidence goes: into a diagnosis, and into the folder `save` on its way. */
export function openDiagnosis(
  ignore: readonly string[],
  save: string | undefined,
): { diagnosis: Diagnosis; sink: EvidenceSink; scratch(): Diagnosis; saving?: SavingSink } {
  const scratch = (): Diagnosis => new IgnoringDiagnosis(ignore);
  const diagnosis = scratch();
  const saving = save === undefined ? undefined : new SavingSink(save, diagnosis);
  return { diagnosis, sink: saving ?? diagnosis, scratch, saving };
}

/** Runs a collector, with progress, Ctrl-C and `--save`, and prints the report. */
export async function collectAndReport(
  { flags, command }: Pick<Invocation<typeof REPORT_FLAGS & typeof SAVE_FLAG>, "flags" | "command">,
  collect: (collecting: Collecting) => Promise<void>,
  detailsCommand?: RenderOptions["detailsCommand"],
): Promise<void> {
  const { diagnosis, sink, scratch, saving } = openDiagnosis(flags.ignore, flags.save);
  const spinner = new Spinner();
  const progress = (text: string): void => spinner.update(text);
  try {
    await collect({ sink, advisor: diagnosis, scratch, progress, spinner, signal: interruptSignal() });
  } finally {
    spinner.stop();
  }
  await printReport(diagnosis.report(), flags, command, detailsCommand);
  if (saving?.failure) throw saving.failure;
  if (saving)
    printNotice(`Saved the evidence in ${flags.save}. Secrets are masked; still, read it before you share it.`);
}

export async function inCluster<T>(
  flags: ConnectionFlags,
  collecting: Collecting,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { signal, spinner } = collecting;
  const api = new Api(openConnection(flags, { signal, lendTerminal: () => spinner.suspend() }), signal);
  try {
    return await work({ ...collecting, api });
  } finally {
    api.close();
  }
}

/** An ignored code must not end `--follow`, nor decide which replica is looked at. */
class IgnoringDiagnosis extends Diagnosis {
  constructor(private readonly ignore: readonly string[]) {
    super();
  }

  override report(): Report {
    return super.report({ ignore: this.ignore });
  }
}
