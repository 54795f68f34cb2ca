import type { Check } from "../model/evidence.js";
import type { Target } from "../model/facts.js";
import {
  answerTo,
  caught,
  findBuiltIn,
  isBuiltInGroup,
  isNamed,
  kindOf,
  type Run,
  servedCheck,
  type TrackedFailure,
} from "../startup/index.js";
import { distinct } from "../util/known.js";
import { joined, listed } from "../util/words.js";
import { inReconciles, isOfLease, lasting, quoteFailures, symptomsOf, targetsOf } from "./support/failures.js";
import { step } from "./support/next-steps.js";
import { argument, groupVersion, kindsOf, subjectOf, titled } from "./support/phrases.js";
import { quoteAnswer, quotePlace } from "./support/quotes.js";
import type { Draft, Rule } from "./support/rule.js";

const MOST_NAMES = 20;
const LEASE: Target = { kind: "Lease", group: "coordination.k8s.io", resource: "leases" };

function failuresOf(run: Run): TrackedFailure[] {
  // Discovery lists groups that nothing needs.
  const needed = lasting(run, "not-served")
    .filter(({ during, fatal }) => fatal || during !== "discovery")
    // Programs ask for optional CRDs too, but only one that is needed is asked for again while nothing starts.
    .filter(({ failure, seen }) => failure.reason !== "probe" || (seen.count > 2 && run.informers.length === 0));
  return [...needed, ...inReconciles(run).filter(({ failure }) => failure.reason === "no-mapping")];
}

function fixOf(run: Run, targets: Target[]): string {
  for (const target of targets) {
    const versions = distinct(answerTo(run, servedCheck(target))?.matches.map(groupVersion) ?? []);
    if (versions.length > 0 && target.group !== undefined) {
      return `The cluster serves ${kindOf(target)} only as ${listed(versions)}. Use a release of the controller that asks for that, or add this version to the CRD.`;
    }
  }
  const custom = targets.filter((target) => !isBuiltIn(target));
  const names = distinct(custom.filter(isNamed).map((target) => joined([kindOf(target), target.group], ".")));
  const crds = `the ${names.length > 1 ? `${names.length} CRDs` : "CRD"}${names.length > 0 ? ` for ${listed(names, MOST_NAMES)}` : ""}`;
  return joined(
    [
      custom.length < targets.length &&
        "The controller and this version of Kubernetes do not fit: a built-in API is too new or too old for the cluster, or turned off. Use a release of the controller that is made for this cluster.",
      custom.length > 0 &&
        `Install ${crds}, in the version that the controller asks for, or turn off the feature that watches it.`,
    ],
    " ",
  );
}

function isBuiltIn({ kind, resource, group }: Target): boolean {
  return group === undefined ? findBuiltIn(resource ?? kind ?? "") !== undefined : isBuiltInGroup(group);
}

function fromDump(run: Run): Draft | undefined {
  const [retrying] = caught(run, "source-retrying");
  if (!retrying || run.failures.some(({ during }) => during === "setup")) return undefined;
  return {
    title: "A source cannot find its Kind",
    confidence: "possible",
    subject: {},
    evidence: [quotePlace(retrying.place)],
    detail:
      "A Kind source keeps trying to get its informer, as it does when the CRD is missing or the type is not in the scheme.",
    fix: "Install the CRD, or add the type to the scheme.",
    confirm: "Analyze the log too: the source logs the Kind and the reason every 10s.",
    explains: ["stall"],
  };
}

export const kindNotServed: Rule = {
  code: "kind-not-served",
  rank: 235,
  explains: ["stall", "slowness"],
  judge(run): Draft | undefined {
    const failures = failuresOf(run);
    if (failures.length === 0) return fromDump(run);
    const targets = [...targetsOf(failures), ...(failures.some(isOfLease) ? [LEASE] : [])];
    const kinds = kindsOf(targets);
    const names = kinds.length > 0 ? kinds : distinct(targets.map((target) => groupVersion(target) || undefined));
    const absent = targets.filter((target) => answerTo(run, servedCheck(target))?.matches.length === 0);
    const isStated =
      absent.length > 0 ||
      failures.some(({ during, fatal }) => fatal || (during !== "request" && during !== "reconcile"));
    const { group, version } = targets.find((target) => target.group) ?? {};
    return {
      title:
        names.length > 0 ? titled(names, "not served by the cluster") : "A watched Kind is not served by the cluster",
      confidence: isStated ? "confirmed" : "likely",
      subject: subjectOf(targets),
      evidence: [
        ...quoteFailures(failures),
        ...(absent.length > 0 ? [quoteAnswer(`discovery lists no ${listed(kindsOf(absent))}`)] : []),
      ],
      fix: fixOf(run, targets),
      confirm: isStated
        ? undefined
        : step(
            "It is served only if this lists it:",
            `kubectl get --raw /apis/${argument(group, "GROUP")}/${argument(version, "VERSION")}`,
          ),
      culprits: targets,
      explains: symptomsOf(failures),
    };
  },
  checks: (run): (Check | undefined)[] => targetsOf(failuresOf(run)).map(servedCheck),
};
