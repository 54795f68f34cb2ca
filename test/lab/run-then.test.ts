import { readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "vitest";
import { parse } from "yaml";
import { allow, local, openLab } from "./harness/index.js";

const lab = await openLab();

test("--then gets the cluster, the credentials and the namespace of the flags, without --as", async (context) => {
  const patient = await local(lab, "factory-healthy");
  context.onTestFinished(() => patient.remove());
  const { relay, kubeconfig } = await lab.relay();
  context.onTestFinished(() => relay.close());
  relay.freeze();
  const deployer = await lab.user({ cluster: allow("impersonate", "serviceaccounts") });
  const { user } = parse(readFileSync(deployer.kubeconfig, "utf8")).users[0];
  const files = ["client-certificate", "client-key"].flatMap((name) => {
    const file = join(lab.tempDir(), name);
    writeFileSync(file, Buffer.from(user[`${name}-data`], "base64"));
    return [`--${name}`, relative(process.cwd(), file)];
  });

  const then = "kubectl --request-timeout=20s auth whoami && kubectl config view --minify";
  const flags = ["--server", lab.info.server, ...files, "-n", "picked", "--as", patient.user];
  const { code, stderr } = await lab.doctor(["run", ...flags, "--then", then, "--", ...patient.command], {
    kubeconfig,
  });
  context.expect(stderr).toMatch(new RegExp(`Username +${deployer.name}\n`));
  context.expect(stderr).toContain(`server: ${lab.info.server}\n`);
  context.expect(stderr).toContain("namespace: picked\n");
  context.expect(code).toBe(0);
});
