import type { V1Pod } from "@kubernetes/client-node";
import type { Standing } from "../../../model/scan.js";
import { containersToRead, mostTelling } from "../choose.js";
import { isReady, nameOf, namespaceOf, type PodContainer, statusOf } from "../pods.js";
import { shortlist } from "../replicas.js";
import { type Sample, takeSample } from "../sample.js";
import type { Session } from "../session.js";
import type { Survey } from "./survey.js";

const REPLICAS_READ = 3;

export interface Examination {
  samples: Sample[];
  /** The sample that stands for the workload in the report, if it earns a row. */
  row?: Sample;
}

/** Reads a few containers of a workload, and decides whether it gets a row. */
export class Examiner {
  /** Why port-forwards are refused, by namespace. Every further try would be a denial in the audit log. */
  readonly pagesRefused = new Map<string, string>();

  constructor(
    private readonly session: Session,
    private readonly survey: Survey,
  ) {}

  async examine(pods: V1Pod[]): Promise<Examination> {
    const containers = shortlist(pods, this.survey.holdsLease, REPLICAS_READ).flatMap((pod) => containersToRead(pod));
    const samples: Sample[] = [];
    for (const container of containers) samples.push(await this.sample(container));
    for (const [index, container] of containers.entries()) {
      // In a rollout, the new pod may die before it shows what it is. The replica beside it shows that.
      const known = samples.find((other) => other.isController && other.container === container.container);
      if (!known || samples[index]?.isController || isReady(container.pod)) continue;
      samples[index] = await this.sample(container, { controllerReplica: nameOf(known.pod) });
    }
    // A replica that was read says more than one that was not.
    const best = mostTelling(samples.toSorted((a, b) => Number(Boolean(a.failure)) - Number(Boolean(b.failure))));
    return { samples, row: best && this.earnsRow(best) ? await this.settle(best) : undefined };
  }

  private sample(container: PodContainer, more?: Partial<Standing>): Promise<Sample> {
    return takeSample(this.session, container, [{ ...this.survey.standingOf(container), ...more }]);
  }

  private earnsRow(sample: Sample): boolean {
    const { isController, report } = sample;
    return isController || report.verdict === "broken" || this.survey.standingOf(sample).watchBinding !== undefined;
  }

  /** Adds the pod's debug pages where its log leaves doubt. */
  private async settle(sample: Sample): Promise<Sample> {
    const { verdict, findings } = sample.report;
    const isInDoubt = verdict === "inconclusive" || (verdict === "broken" && findings[0]?.confidence !== "confirmed");
    const namespace = namespaceOf(sample.pod);
    if (!isInDoubt || this.pagesRefused.has(namespace) || this.session.api.signal.aborted) return sample;
    const fuller = await sample.withPages();
    if (fuller.pagesRefused) this.pagesRefused.set(namespace, fuller.pagesRefused);
    return fuller;
  }
}

/** Its log and its pages have not settled it, so a plain `attach` would not either. */
export function needsInspection(row: Sample): boolean {
  return row.report.verdict === "inconclusive" && !row.failure && statusOf(row)?.state?.running !== undefined;
}
