import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { show } from "../render/reports.js";
import { attached, diagnose } from "../support/diagnose.js";
import { forbidden, klog, leaseFailed, listFailed, log, seekingLease } from "../support/lines.js";

const OWN = /User "([^"]+)"/.exec(forbidden("list", "pods"))[1];
const STRANGER = "system:serviceaccount:tenant:outsider";
const refused = (resource, user = OWN, namespace = undefined) =>
  listFailed(1, `*v1.${resource}`, forbidden("list", resource, namespace).replace(OWN, user));

async function written(report) {
  const text = await show(report, "rbac");
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  return {
    comments: text.replaceAll("\n# ", " "),
    subjects: objects.flatMap(({ subjects = [] }) => subjects.map(({ name }) => name)),
    rules: objects.flatMap(({ rules = [] }) => rules),
    shown: show(report).replace(/\s+/g, " "),
  };
}

test("where the refusals name two accounts, neither gets anything, and both are shown", async () => {
  const { subjects, comments, shown } = await written(diagnose(log(refused("pods"), refused("secrets", STRANGER))));
  expect(subjects).toEqual([]);
  for (const text of [comments, shown]) expect(text).toMatch(new RegExp(`${OWN} and ${STRANGER}.*analyze --as USER`));
  expect(shown).not.toContain("-o rbac");
});

test("where the pod's account is known, only that gets rights", async () => {
  const answer = () => ({ allowed: false });
  const report = attached([log(refused("pods"), refused("secrets", STRANGER))], { now: 5, answer });
  const { subjects, rules, comments } = await written(report);
  expect(subjects).toEqual([OWN.split(":").at(-1)]);
  expect(rules.flatMap(({ resources }) => resources)).toEqual(["pods"]);
  expect(comments).toContain(`for ${STRANGER}: the process acts as ${OWN}`);
});

const lockRefused = (resource, lock) => {
  const [namespace, name] = lock.split("/");
  const error = forbidden("get", resource, namespace).replace(" is forbidden", ` "${name}" is forbidden`);
  return klog(1, `error retrieving resource lock ${lock}: ${error}`, "E", "leaderelection.go:332");
};
const seeking = (lock) => klog(0, `attempting to acquire leader lease ${lock}...`);

test.for([
  ["configmaps", "kube-system/aws-auth", true, false],
  ["endpoints", "default/kubernetes", true, false],
  ["configmaps", "shop/settings", false, false],
  ["leases.coordination.k8s.io", "kube-node-lease/worker-1", true, false],
  ["configmaps", "kube-system/cert-manager-controller", true, true],
  ["configmaps", "shop/ingress-leader", false, true],
  ["leases.coordination.k8s.io", "kube-system/kube-scheduler", false, true],
])("a lock in %s called %s, campaigned for: %s, is granted: %s", async ([resource, lock, sought, granted]) => {
  const { rules, comments, shown } = await written(
    diagnose(log(sought ? seeking(lock) : [], lockRefused(resource, lock))),
  );
  expect(rules.length > 0).toBe(granted);
  for (const text of [comments, shown]) expect(text.includes(`would use ${lock} as its lock`)).toBe(!granted);
});

test("the text names the subject and every right that is written, however many", async () => {
  const resources = Array.from({ length: 12 }, (_, n) => `kind${n}s`);
  const lines = resources.map((resource, n) => refused(resource, OWN, n < 8 ? undefined : `ns${n}`));
  const lease = leaseFailed(1, forbidden("update", "leases.coordination.k8s.io", "shop"));
  const { rules, shown } = await written(diagnose(log(seekingLease(0), lines, lease)));
  const fix = shown.slice(shown.indexOf(" fix Grant"), shown.indexOf("-o rbac"));
  expect(rules.flatMap((rule) => rule.resources).sort()).toEqual([...resources, "leases"].sort());
  for (const word of [OWN, "ns8", "ns11", ...rules.flatMap((rule) => Object.values(rule).flat())]) {
    expect(fix).toContain(word);
  }
  expect(fix).not.toMatch(/get|create/);
});
