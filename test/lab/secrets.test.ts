import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openLab } from "./harness/index.js";

const lab = await openLab();
afterAll(() => lab.stop());

const VALUE = "Sesame".repeat(8);
const hex = Buffer.from("Sesa")
  .toString("hex")
  .replace(/\B(?=(..)+$)/g, " +");
/** As text, in base64 and in a hex dump. */
const LEAK = new RegExp(`Sesame|${Buffer.from("Sesame").toString("base64")}|${hex}`);

const SCRIPT = `set -e
kubectl create secret generic typed --from-literal=conn=$VALUE -v=8
printf 'apiVersion: v1\\nkind: Secret\\nmetadata: {name: applied}\\nstringData: {conn: %s}' $VALUE |
  kubectl apply --validate=false -f - -v=8
kubectl patch secret applied --type=json -p '[{"op":"add","path":"/stringData","value":{"b":"'$VALUE'"}}]' -v=9
kubectl describe secret applied -v=10
kubectl get secret -o yaml -v=8
kubectl get secret -o json -v=10
kubectl get secret -w -o yaml --request-timeout=1s -v=9`;

test("what the real kubectl logs of a Secret is neither printed nor saved", async () => {
  const namespace = await lab.createNamespace("secrets");
  const saved = join(lab.tempDir(), "saved");
  const command = ["sh", "-c", SCRIPT.replaceAll("kubectl ", `kubectl -n ${namespace} `)];
  const { stdout, stderr } = await lab.doctor(["run", "--save", saved, "--", ...command], { env: { VALUE } });
  const files = readdirSync(saved).map((file) => readFileSync(join(saved, file), "utf8"));
  for (const text of [stdout + stderr, files.join("")]) {
    expect(text).not.toMatch(LEAK);
    // A hex dump, JSON in a string, indented JSON and YAML were all there.
    for (const form of ["00000010  [masked]", '\\"conn\\":\\"[masked]', '"conn": "[masked]"', " conn: [masked]"]) {
      expect(text).toContain(form);
    }
  }
  const unmasked = await lab.kubectl(["describe", "secret", "typed", "-n", namespace, "-v=10"]);
  expect(unmasked.stderr).toMatch(LEAK);
});
