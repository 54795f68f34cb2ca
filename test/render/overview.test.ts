import { describe, expect, it } from "vitest";
import { COMMAND, DENIAL, finding, proc, report, show } from "./reports.js";

const pod = (name, verdict, replica = 1) =>
  proc({ id: `shop/${name}-${replica}/manager`, namespace: "shop", workload: `deployment/${name}`, verdict });
const detailsCommand = ({ workload, namespace }) => `kubectl informer-doctor attach ${workload} -n ${namespace}`;
const count = (text, part) => text.split(part).length - 1;

function brokenFleet(size, parts = {}) {
  const processes = Array.from({ length: size }, (_, n) => pod(`app${n}`, "broken"));
  return report({
    processes,
    findings: processes.map(({ id }) => finding({ process: id, fixSteps: [{ text: "Fix it." }], ...parts })),
  });
}

describe("several processes", () => {
  it("show what -o rbac would grant, also where the findings are too many to tell", () => {
    const fleet = brokenFleet(5, { denials: [DENIAL], fix: "Grant the agent its rights." });
    expect(show(fleet).replace(/\s+/g, " ")).toMatch(
      /-o rbac shop\S+app0, .* and 2 more: Grant the agent its rights\./,
    );
  });

  it("include what a scan found and could not judge, with why it was found", () => {
    const found = { ...pod("dns", "inconclusive"), isController: false, foundBy: ["holds a Lease"] };
    expect(show(report({ processes: [found] }), "text", { detailsCommand })).toMatch(/dns +not judged +holds a Lease/);
  });

  it("get a row for each workload, broken first, and a few findings in full", async () => {
    const processes = [
      pod("mail", "standby"),
      pod("mail", "healthy", 2),
      pod("quiet", "inconclusive"),
      pod("agent", "broken"),
      pod("agent", "broken", 2),
      { ...pod("nginx", "inconclusive"), isController: false },
    ];
    const findings = processes.slice(3, 5).map(({ id }) => finding({ process: id }));
    expect(`\n${await show(report({ processes, findings }), "text", { detailsCommand })}`).toMatchInlineSnapshot(`
      "
      ✖ 3 workloads: 1 broken, 1 not judged, 1 healthy

        WORKLOAD               VERDICT     FINDING
      ✖ shop/deployment/agent  broken      Deployment list forbidden by RBAC
          kubectl informer-doctor attach deployment/agent -n shop
      ? shop/deployment/quiet  not judged  It is so.
          kubectl informer-doctor attach deployment/quiet -n shop
      ✔ shop/deployment/mail   healthy     1 healthy, 1 standby

        No sign of informers or a lease in 1 process.

      ✖ Deployment list forbidden by RBAC                    rbac-forbidden, confirmed

        manager.log:7, 6 times in 28s
        │ deployments.apps is forbidden: User "system:serviceaccount:shop:agent"
        │ cannot list resource "deployments" in API group "apps" at the cluster scope

        in        shop/deployment/agent
        effect    Controller "order" gave up after 30s.
        fix       Grant list and watch on deployments.apps, cluster-wide.
        more      kubectl informer-doctor explain rbac-forbidden
      "
    `);
  });

  it("leave many findings to the table", async () => {
    const output = await show(brokenFleet(10));
    expect(count(output, "--client")).toBe(10);
    expect(output).not.toContain("Fix it.");
  });

  it.each(["text", "markdown"])("share one telling of a common cause in %s", async (format) => {
    const output = await show(brokenFleet(10, { sharedCause: "apiservice/v1.metrics" }), format);
    expect(count(output, "Fix it.")).toBe(1);
    expect(count(output, "Deployment list forbidden")).toBe(2);
    expect(count(output, "shop/deployment/app9")).toBe(2);
  });

  it("share one telling of a common gap", async () => {
    const fleet = brokenFleet(10);
    const gaps = fleet.processes.map(({ id }) => ({ process: id, what: "log", why: "refused" }));
    expect(count(await show({ ...fleet, gaps }), "refused")).toBe(1);
  });

  it("are picked with --client, quoted for a shell", async () => {
    const processes = [proc({ id: "it's $(me)", verdict: "inconclusive" }), proc({ id: "other", verdict: "healthy" })];
    expect(await show(report({ processes }))).toContain(`${COMMAND} --client 'it'\\''s $(me)'\n`);
  });

  it("may be none at all in a scan", async () => {
    const output = await show(report({ verdict: "inconclusive", processes: [] }), "text", { detailsCommand });
    expect(output).toBe("? No controller found\n");
  });
});
