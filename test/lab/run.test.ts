import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test, vi } from "vitest";
import {
  type AuditEvent,
  type LocalOptions,
  local,
  openLab,
  PATIENTS,
  patientNamed,
  waitFor,
} from "./harness/index.js";

const lab = await openLab();
// These spend most of their time waiting for a start to stand still.
vi.setConfig({ maxConcurrency: 8 });

async function admit({ expect, onTestFinished }, name: string, options: LocalOptions = {}, launcher: string[] = []) {
  const patient = await local(lab, name, options);
  onTestFinished(() => patient.remove());
  const start = (...flags: string[]) => {
    const doctor = lab.startDoctor(["run", "--as", patient.user, ...flags, "--", ...launcher, ...patient.command]);
    onTestFinished(() => void doctor.signal("SIGHUP"));
    return doctor;
  };
  /** Lets it run until it ends, or until it has shown what it is there to show. */
  const diagnose = async (flags: string[], shown?: RegExp) => {
    const doctor = start("-o", "json", ...flags);
    if (shown) {
      await waitFor(
        () => `${shown} in:\n${doctor.stderr}`,
        () => doctor.ended || shown.test(doctor.stderr),
      );
      doctor.signal("SIGINT");
    }
    const { code, stdout, stderr } = await doctor.done;
    if (stdout === "") throw new Error(stderr);
    return { code, ...JSON.parse(stdout) };
  };
  /** Applies what -o rbac prints once `shown` has come, and gives it. */
  const grant = async (shown: RegExp) => {
    const doctor = start("-o", "rbac");
    await doctor.waitForOutput(shown);
    doctor.signal("SIGINT");
    const { code, stdout: input } = await doctor.done;
    expect(code).toBe(1);
    expect(await lab.kubectl(["apply", "-f", "-"], { input })).toMatchObject({ code: 0 });
    onTestFinished(async () => void (await lab.kubectl(["delete", "-f", "-"], { input })));
    return input;
  };
  return { ...patient, diagnose, grant };
}

/** Worked out here from the server's own events, with none of the product's code. */
function outcomesIn(events: AuditEvent[]) {
  const outcomes = new Map<string, string>();
  const answered = events.filter(({ verb, responseStatus }) => responseStatus && ["list", "watch"].includes(verb));
  const time = (event: AuditEvent) => event.requestReceivedTimestamp;
  for (const event of answered.sort((a, b) => time(a).localeCompare(time(b)))) {
    const { resource } = event.objectRef;
    const { code } = event.responseStatus;
    if (code === 403 || !outcomes.has(resource)) outcomes.set(resource, code === 403 ? "failing" : "synced");
  }
  return outcomes;
}

function save(events: AuditEvent[]) {
  const file = join(lab.tempDir(), "audit.log");
  writeFileSync(file, events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  return file;
}

const analyze = async (...args: string[]) => JSON.parse((await lab.doctor(["analyze", ...args, "-o", "json"])).stdout);

/** Checks one start's outcomes against the audit log. */
async function compareWithAudit({ expect }, report, user: string, streaming: boolean) {
  const informers = report.runs[0].informers.filter(({ state }) => state !== "never-started");
  const events = lab.audit(user);
  const audited = outcomesIn(events);
  expect(new Map(informers.map(({ resource, state }) => [resource, state]))).toEqual(audited);
  for (const informer of informers.filter(({ state }) => state === "synced")) {
    expect(informer).toMatchObject({ objects: expect.any(Number), bytes: expect.any(Number) });
    expect(informer.streaming ?? false).toBe(streaming);
  }
  const { runs } = await analyze(save(events));
  // An audit log shows no bookmark, so where a refused list holds up the start, an open stream proves no sync.
  const isUnproven =
    streaming && events.some(({ verb, responseStatus }) => verb === "list" && responseStatus?.code === 403);
  expect(runs[0].informers.map(({ resource, state }) => [resource, state])).toEqual(
    [...audited].map(([resource, state]) => [resource, isUnproven && state === "synced" ? "unknown" : state]),
  );
}

/** The patient's own sign, and the live view's line for the finding, in either order. */
function shownBy({ shown, expected }) {
  const finding = expected.code ? `(?=[^]*\\(${expected.code}\\))` : "";
  return new RegExp(`^(?=[^]*(?:${shown.log.source}))${finding}`, shown.log.flags);
}

/** These are also checked against the server's audit log: the same informers. */
const AUDITED = [
  "factory-healthy",
  "factory-list-forbidden",
  "watch-forbidden",
  "late-lister",
  "manager-healthy",
  "namespaced-operator",
  "lazy-informer-forbidden",
  "field-index-forbidden",
];

describe.concurrent("run diagnoses a stripped binary with no pprof", () => {
  // The streamed list that never ends takes a while to be sure of, and has its own test below.
  const patients = PATIENTS.filter(({ needs = [] }) => !needs.includes("pod") && !needs.includes("streaming")).flatMap(
    ({ name, eras }) => [
      ...eras.map((era) => ({ name, era, streaming: undefined })),
      ...(AUDITED.includes(name) || name === "delete-race" ? [{ name, era: "newest", streaming: false }] : []),
    ],
  );

  async function diagnosed(context, { name, era, streaming }) {
    const way = { era, pprof: false, bulk: Math.min(patientNamed(name).bulk ?? 0, 50) };
    const args = name.startsWith("delete-") ? ["--await-timeout=7s"] : [];
    const { diagnose, patient, user } = await admit(context, name, {
      ...way,
      args,
      ...(streaming === false && { streaming }),
    });
    const { verdict, code, subject } = patient.expected;
    const report = await (args.length > 0
      ? diagnose([])
      : verdict === "healthy"
        ? diagnose(["--until-synced"])
        : diagnose([], shownBy(patient)));
    context
      .expect([report.verdict, report.findings[0]?.code], JSON.stringify(report.findings))
      .toEqual([verdict, code]);
    const [finding] = report.findings;
    if (subject) context.expect(JSON.stringify([finding.title, finding.subject]).toLowerCase()).toContain(subject);
    // One that dies before its first request is told that it never used the proxy.
    context.expect(report.gaps.filter(({ what }) => what !== "API traffic")).toEqual([]);
    if (AUDITED.includes(name)) await compareWithAudit(context, report, user, streaming ?? era === "newest");
  }

  test.for(patients)("$name, $era, streaming: $streaming", (patient, context) => diagnosed(context, patient));
});

test.concurrent("the server's whole audit log tells its clients apart, also behind --as", async (context) => {
  const { expect } = context;
  const [sound, refused] = [await admit(context, "factory-healthy"), await admit(context, "watch-forbidden")];
  await Promise.all([sound.diagnose(["--until-synced"]), refused.diagnose([], shownBy(refused.patient))]);

  const { processes, findings } = await analyze(lab.auditLog);
  const of = ({ user }) => processes.filter(({ id }) => id.startsWith(`${user} (`));
  expect([of(sound), of(refused)]).toMatchObject([[{ verdict: "healthy" }], [{ verdict: "broken" }]]);
  expect(findings.filter(({ process }) => process === of(refused)[0].id)).toMatchObject([
    { code: "rbac-forbidden", subject: { kinds: ["DaemonSet"] } },
  ]);
  const picked = await analyze(lab.auditLog, "--client", sound.user);
  expect(picked).toMatchObject({ verdict: "healthy", findings: [], runs: [{ informers: { length: 4 } }] });
});

describe.concurrent("run shows", () => {
  test("a late lister behind a shell, which fails --until-synced", async (context) => {
    const { diagnose } = await admit(context, "late-lister-silent", {}, ["sh", "-c", 'sleep 1; "$@"; :', "sh"]);
    const { code, findings } = await diagnose(["--until-synced"]);
    context.expect([code, findings[0].title]).toEqual([1, "DaemonSet lister never started"]);
  });

  test("the function that blocks a source, from --pprof under --no-inspect", async (context) => {
    const { diagnose, patient, urls } = await admit(context, "source-start-blocked", { pprof: true });
    const { findings } = await diagnose(["--no-inspect", "--pprof", urls.pprof], patient.shown.log);
    context.expect(findings).toMatchObject([{ subject: { function: context.expect.stringContaining("poll") } }]);
    context.expect(JSON.stringify(findings[0].evidence)).toContain("/debug/pprof/goroutine");
  });

  test("which streamed list never ends", async (context) => {
    const { diagnose } = await admit(context, "watch-list-stalled");
    const { verdict, findings } = await diagnose([], /\(watch-list-stalled\): likely/);
    context.expect(verdict).toBe("broken");
    context.expect(findings).toMatchObject([{ code: "watch-list-stalled", subject: { resource: "relics" } }]);
  });

  test("no fault in a slow start, but the custom resource that it waited for", async (context) => {
    const { diagnose } = await admit(context, "slow-start", { args: ["--list-delay=12s"] });
    const { code, findings, runs } = await diagnose(["--until-synced"]);
    context.expect([code, findings, runs[0].informers.length]).toEqual([0, [], 4]);
    context
      .expect(runs[0].informers.filter(({ slowest }) => slowest))
      .toMatchObject([{ kind: "Archive", resource: "archives", labelSelector: "delay=12s", objects: 10 }]);
  });
});

test.concurrent("-o rbac fixes a lease, and then the informers that it hid", async (context) => {
  const { expect } = context;
  const { grant, diagnose, namespace } = await admit(context, "lease-forbidden", { rights: {} });
  expect(await grant(/\(rbac-forbidden\)/)).toMatch(/leases/);
  expect(await grant(/(informer \w+: failing[\s\S]*){3}/)).toMatch(/deployments/);
  // Or the next start would stand by until the lease of the last has expired.
  await lab.kubectl(["delete", "leases", "--all", "-n", namespace]);
  expect(await diagnose(["--until-synced"])).toMatchObject({ code: 0, verdict: "healthy" });
});

test.concurrent("a wait for a delete is caught while it is still stalled", async (context) => {
  const { diagnose } = await admit(context, "delete-race", { args: ["--await-timeout=10m"] });
  const findings = [{ code: "await-stalled", confidence: "likely" }];
  context.expect(await diagnose(["--timeout", "20s"])).toMatchObject({ code: 1, findings });
});

test.concurrent("one -o rbac takes kube-scheduler from no rights to healthy", async (context) => {
  const { expect } = context;
  const { grant, diagnose } = await admit(context, "scheduler-no-rights");
  await grant(/(pods is forbidden[\s\S]*){2}/);

  const report = await diagnose(["--until-synced"]);
  expect(report).toMatchObject({ code: 0, verdict: "healthy", findings: [] });
  expect(report.runs[0].informers.length).toBeGreaterThan(10);
  expect(new Set(report.runs[0].informers.map(({ state }) => state))).toEqual(new Set(["synced"]));
});

test.concurrent("kubectl gets the same answers through the proxy, and its list is no informer", async ({ expect }) => {
  const get = ["get", "clusterroles", "view", "edit", "-o", "yaml"];
  const direct = await lab.kubectl(get);
  const script = `kubectl get nodes && kubectl ${get.join(" ")}`;
  const { stdout, stderr } = await lab.doctor(["run", "-o", "json", "--", "sh", "-c", script]);
  expect(direct.stdout).toContain("kind: ClusterRole");
  expect(stderr).toContain(direct.stdout);
  expect(JSON.parse(stdout).runs.flatMap(({ informers }) => informers)).toEqual([]);
});
