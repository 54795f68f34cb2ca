import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cached, LAB_SOURCE } from "./cache.js";
import type { Era } from "./catalogue/types.js";
import { output } from "./process.js";

const KUBERNETES = ["kubernetes-server=1.34.3", "kubernetes-client=1.34.3"];
const GO_ENV = { CGO_ENABLED: "0", GOWORK: "off" };
// Leaving out debug information shortens a cold build and changes no stack trace.
const GO_FLAGS = ["-trimpath", "-buildvcs=false", "-gcflags=all=-dwarf=false", "-ldflags=-s -w"];
const GO_TOOLS = {
  krew: "sigs.k8s.io/krew/cmd/krew@v0.4.3",
  "validate-krew-manifest": "sigs.k8s.io/krew/cmd/validate-krew-manifest@v0.4.3",
};
const CONDA_TOOLS = {
  actionlint: "actionlint",
  coredns: "coredns=1.8.4",
  prometheus: "prometheus=2.34.0",
  traefik: "traefik=3.7.1",
};

type KubernetesTool = "kube-apiserver" | "kube-controller-manager" | "kube-scheduler" | "kubectl";
export type Tool = KubernetesTool | keyof typeof GO_TOOLS | keyof typeof CONDA_TOOLS;

function find(name: string): string | undefined {
  const dirs = [process.env.KUBEBUILDER_ASSETS ?? "", ...(process.env.PATH ?? "").split(delimiter)];
  return dirs
    .filter(Boolean)
    .map((dir) => join(dir, name))
    .find((path) => existsSync(path));
}

function need(name: string, remedy: string): string {
  const path = find(name);
  if (!path) throw new Error(remedy);
  return path;
}

function go(args: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  const program = need("go", "The lab needs Go 1.26 or later on PATH: install it from https://go.dev/dl/");
  return output([program, ...args], { cwd: LAB_SOURCE, env: { ...GO_ENV, ...env } });
}

export async function fromConda(name: string, packages: string[]): Promise<string> {
  const dir = await cached(packages.join("+").replaceAll("=", "-"), (prefix) => {
    const remedy = `The lab needs ${name}: put it on PATH or in KUBEBUILDER_ASSETS, or install micromamba (https://mamba.readthedocs.io) and the lab will fetch it`;
    return output([need("micromamba", remedy), "create", "-qy", "-p", prefix, "-c", "conda-forge", ...packages]);
  });
  return join(dir, "bin", name);
}

async function fromGoModule(name: keyof typeof GO_TOOLS): Promise<string> {
  const target = GO_TOOLS[name];
  const dir = await cached(`${name}-${target.split("@")[1]}`, (GOBIN) =>
    go(["install", ...GO_FLAGS, target], { GOBIN }),
  );
  return join(dir, name);
}

/** The path of a third-party program, which is fetched or built on first use. */
export async function tool(name: Tool): Promise<string> {
  if (name in GO_TOOLS) return await fromGoModule(name as keyof typeof GO_TOOLS);
  const packages = name in CONDA_TOOLS ? [CONDA_TOOLS[name as keyof typeof CONDA_TOOLS]] : KUBERNETES;
  return find(name) ?? (await fromConda(name, packages));
}

function fingerprint(folder: string, moduleFile: string): string {
  const files = readdirSync(join(LAB_SOURCE, folder), { recursive: true, encoding: "utf8" });
  const sources = files.filter((file) => file.endsWith(".go")).map((file) => join(folder, file));
  const hash = createHash("sha256");
  for (const file of [moduleFile, ...sources.sort()]) hash.update(readFileSync(join(LAB_SOURCE, file)));
  return hash.digest("hex").slice(0, 12);
}

async function build(folder: string, program: string, era: Era, toolchain?: string): Promise<string> {
  const moduleFile = era === "newest" ? "go.mod" : `eras/${era}.mod`;
  const selection = [`-modfile=${moduleFile}`, ...(era === "newest" ? [] : [`-tags=${era}`])];
  const name = [program, era, toolchain, fingerprint(folder, moduleFile)].filter(Boolean).join("-");
  const dir = await cached(name, (draft) =>
    go(
      ["build", ...GO_FLAGS, ...selection, "-o", join(draft, program), `./${folder}`],
      toolchain ? { GOTOOLCHAIN: toolchain } : {},
    ),
  );
  return join(dir, program);
}

export function labProgram(name: "etcd" | "node" | "extension"): Promise<string> {
  return build(name, `lab-${name}`, "newest");
}

/** LAB_GO names another Go release, such as go1.27.3, for the newest era's programs that are inspected. */
function toolchainOf(era: Era): string | undefined {
  return era === "newest" ? process.env.LAB_GO : undefined;
}

export function patientProgram(era: Era): Promise<string> {
  return build("patients", "patient", era, toolchainOf(era));
}

export function specimenProgram(era: Era): Promise<string> {
  return build("inspect-specimen", "specimen", era, toolchainOf(era));
}
