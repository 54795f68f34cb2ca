import type { Finding, InformerReport, ProcessReport, Report, RunReport } from "../../src/model/report.js";
import { renderPicture } from "../../src/render/picture/index.js";
import { type Format, type RenderOptions, render } from "../../src/render/render.js";
import { pageOf } from "../../src/render/style.js";
import { decideGrants } from "../../src/rules/support/grants/decide.js";

export const COMMAND = "kubectl informer-doctor manager.log";
export const USER = "system:serviceaccount:shop:agent";

export function show(report: Report, format: Format = "text", options: Partial<RenderOptions> = {}) {
  return render(report, format, { width: 80, color: false, command: COMMAND, ...options });
}

export function pictureOf(report: Report, { width = 80, color = false, height = Infinity } = {}) {
  return renderPicture(report, pageOf({ width, color }), height)
    .map((line) => `${line}\n`)
    .join("");
}

export const DENIAL = { verb: "list", user: USER, group: "apps", resource: "deployments", namespace: "" };

export function finding(parts: Partial<Finding> = {}): Finding {
  return {
    code: "rbac-forbidden",
    title: "Deployment list forbidden by RBAC",
    confidence: "confirmed",
    severity: "error",
    process: "main",
    subject: { kinds: ["Deployment"] },
    evidence: [
      {
        source: "manager.log",
        line: 7,
        text: `deployments.apps is forbidden: User "${USER}" cannot list resource "deployments" in API group "apps" at the cluster scope`,
        count: 6,
        spanSeconds: 28,
      },
    ],
    effects: ['Controller "order" gave up after 30s.'],
    fix: "Grant list and watch on deployments.apps, cluster-wide.",
    fixSteps: [{ text: "Grant list and watch on deployments.apps, cluster-wide." }],
    confirmSteps: [],
    ...parts,
    // Each on its own, as if from different processes.
    denials: parts.denials?.flatMap((denial) =>
      decideGrants([{ denial, isProven: true }], undefined, { named: parts.subject?.lease }),
    ),
  };
}

export function run(parts: Partial<RunReport> = {}): RunReport {
  return { process: "main", verdict: "broken", versions: {}, informers: [], controllers: [], waiters: [], ...parts };
}

export function proc(parts: Partial<ProcessReport> = {}): ProcessReport {
  return {
    id: "main",
    verdict: "broken",
    summary: "It is so.",
    unseen: [],
    next: [],
    nextSteps: [],
    isController: true,
    ...parts,
  };
}

export function report(parts: Partial<Report> = {}): Report {
  const verdict = parts.verdict ?? "broken";
  const processes = [proc({ verdict })];
  return { schemaVersion: 1, verdict, findings: [], runs: [], processes, gaps: [], remarks: [], ...parts };
}

export const FORBIDDEN_RUN = run({
  durationMs: 30_000,
  versions: { clientGo: "v0.33.4" },
  informers: [
    { kind: "ConfigMap", state: "unknown", startedMs: 0 },
    {
      kind: "Deployment",
      state: "failing",
      startedMs: 0,
      errors: { cause: "forbidden", count: 6, atMs: [1000, 3000, 7000, 15_000, 28_000] },
    },
    { kind: "Service", state: "synced", startedMs: 5000, syncedMs: 15_000, objects: 20_000, bytes: 14_200_000 },
  ],
  controllers: [
    {
      name: "order",
      state: "failed",
      failedMs: 30_000,
      sources: [0, 1, 2].map((informer) => ({ description: "kind source", informer, startedMs: 0 })),
    },
  ],
  waiters: [{ name: "billing", state: "waiting", beganMs: 10_000 }],
  lease: { state: "held", name: "shop/agent-lock", acquiredMs: 0 },
  dump: { informers: 3, watching: 2, listing: 0, retrying: 1, whole: true },
});

export const FORBIDDEN = report({ findings: [finding({ denials: [DENIAL] })], runs: [FORBIDDEN_RUN] });

export function syncedInformers(count: number): InformerReport[] {
  return Array.from({ length: count }, (_, n) => ({
    kind: `Kind${n}`,
    state: "synced",
    startedMs: n,
    syncedMs: 100 + n,
  }));
}

/** A report with `text` in every field that can hold outside text. */
export function reportQuoting(text: string, processes = 1): Report {
  const ids = Array.from({ length: processes }, (_, n) => `${text} ${n}`);
  const steps = [{ text, commands: [`kubectl ${text}`] }];
  const words = {
    title: text,
    detail: text,
    effects: [text, text],
    fix: text,
    confirm: text,
    fixSteps: steps,
    confirmSteps: steps,
  };
  const denials = [DENIAL, { ...DENIAL, user: text, missingRoles: [text] }, { ...DENIAL, resource: text, verb: text }];
  const requests = [{ verb: "list", group: "", resource: text, namespace: "" }];
  const errors = { cause: text, count: 2, atMs: [5] };
  return report({
    findings: ids.map((process) =>
      finding({ ...words, process, denials, subject: { user: text }, evidence: [{ source: text, line: 1, text }] }),
    ),
    processes: ids.map((id) =>
      proc({
        id,
        summary: text,
        unseen: [text],
        next: [text],
        nextSteps: steps,
        pod: text,
        requests: id === ids[0] ? requests : undefined,
      }),
    ),
    runs: ids.map((process) =>
      run({
        process,
        versions: { clientGo: text },
        informers: [{ kind: text, state: "failing", namespace: text, labelSelector: text, errors }],
        controllers: [{ name: text, state: "waiting", sources: [{ description: text, state: "blocked" }] }],
        waiters: [{ name: text, state: "waiting" }],
        lease: { state: "waiting", name: text, holder: text },
      }),
    ),
    gaps: [{ process: text, what: text, why: text, remedy: text }],
    remarks: [text],
  });
}
