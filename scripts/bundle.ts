import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build } from "esbuild";
import { embedInspector, embedPages, skipGeneratedClients } from "./plugins.js";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

export const COMMONJS = { format: "cjs", supported: { "dynamic-import": false } } as const;

interface Bundle {
  files: { name: string; code: string }[];
  /** The files that went into it, relative to the root. */
  inputs: string[];
}

/** Bundles the program. `options` say in which format. */
export async function bundleProgram(options: BuildOptions): Promise<Bundle> {
  const inspector = await bundle({ entryPoints: ["src/inspect/main.ts"], format: "cjs", minifyIdentifiers: true });
  return bundle({
    entryPoints: ["src/cli/main.ts"],
    plugins: [embedPages(ROOT), embedInspector(inspector.files.map(({ code }) => code).join("")), skipGeneratedClients],
    // node-fetch falls back on it where Node has no URL class. It would bring in tr46, which has no licence text.
    alias: { "whatwg-url": "node:url" },
    // Only yargs reads it, to look for translations that are not used.
    define: { "import.meta.url": '"file:///C:/kubectl-informer_doctor/node_modules/yargs/lib/shims/esm.mjs"' },
    ...options,
  });
}

export async function bundle(options: BuildOptions): Promise<Bundle> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    outdir: "dist",
    bundle: true,
    platform: "node",
    target: "node20.19",
    legalComments: "none",
    // A shorter source starts faster. Names are kept, since some libraries read those of their classes.
    minifyWhitespace: true,
    minifySyntax: true,
    ...options,
    metafile: true,
    write: false,
  });
  return {
    files: outputFiles.map(({ path, text }) => ({ name: basename(path), code: text })),
    inputs: Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs)),
  };
}
