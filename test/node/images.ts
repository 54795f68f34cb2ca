/** The guest can pull nothing, so its images are made here, from programs of this machine. */
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_IMAGE } from "../../src/cli/attach/flags.js";
import { output } from "../lab/harness/process.js";
import { patientProgram } from "../lab/harness/tools.js";

export const BUSYBOX = "docker.io/library/busybox:1.37";
export const PAUSE = "lab.test/pause:1";
export const PATIENT = "/patient";

type Configs = Record<string, { User?: string; Entrypoint?: string[] }>;

/** Writes `archive` as `docker save` would: images that share one layer, which holds `files` by their path in it. */
async function save(archive: string, scratch: string, files: Record<string, string>, configs: Configs): Promise<void> {
  const dir = mkdtempSync(join(scratch, "image-"));
  const root = join(dir, "root");
  mkdirSync(root);
  for (const [path, source] of Object.entries(files)) cpSync(source, join(root, path), { dereference: true });
  if (files["/bin/busybox"]) {
    for (const name of ["sh", "cat", "pidof", "sleep", "sysctl"]) symlinkSync("busybox", join(root, "bin", name));
  }
  await output(["tar", "-C", root, "-cf", join(dir, "layer.tar"), "."]);
  const digest = createHash("sha256")
    .update(readFileSync(join(dir, "layer.tar")))
    .digest("hex");
  const manifest = Object.entries(configs).map(([tag, own], index) => {
    const config = { Env: ["PATH=/usr/local/bin:/bin"], ...own };
    const rootfs = { type: "layers", diff_ids: [`sha256:${digest}`] };
    writeFileSync(join(dir, `${index}.json`), JSON.stringify({ architecture: "amd64", os: "linux", config, rootfs }));
    return { Config: `${index}.json`, RepoTags: [tag], Layers: ["layer.tar"] };
  });
  writeFileSync(join(dir, "manifest.json"), JSON.stringify(manifest));
  await output(["tar", "-C", dir, "--exclude=./root", "-cf", archive, "."]);
}

/** `busybox` is a static build. The reader's image is a stand-in: this Node and the libraries that it links. */
export async function writeImages(dir: string, scratch: string, busybox: string): Promise<void> {
  const shell = { "/bin/busybox": busybox };
  await save(join(dir, "busybox.tar"), scratch, shell, {
    [BUSYBOX]: {},
    [PAUSE]: { User: "65535:65535", Entrypoint: ["sleep", "infinity"] },
  });
  // As in distroless. containerd takes the user's group from it.
  const passwd = join(scratch, "passwd");
  writeFileSync(passwd, "root:x:0:0::/:\nnonroot:x:65532:65532::/:\n");
  await save(
    join(dir, "patient.tar"),
    scratch,
    { ...shell, "/etc/passwd": passwd, [PATIENT]: await patientProgram("newest") },
    { "lab.test/controller:latest": {}, "lab.test/controller:nonroot": { User: "65532:65532" } },
  );
  const libraries = (await output(["ldd", process.execPath])).match(/\/\S+/g) ?? [];
  const node = { "/usr/local/bin/node": process.execPath, ...Object.fromEntries(libraries.map((it) => [it, it])) };
  await save(join(dir, "node.tar"), scratch, node, { [DEFAULT_IMAGE]: {} });
}
