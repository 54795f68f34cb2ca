/** The layers of docs/design.md. Each folder may import itself, `model`, `util`, and what is listed here. */
const KINDS_AND_PATHS = ["kube/kinds\\.ts", "kube/paths\\.ts"];
const MAY_IMPORT = {
  util: [],
  kube: [],
  inspect: ["kube/paths\\.ts"],
  collect: ["kube/", "inspect/", "parse/sniff\\.ts"],
  parse: [...KINDS_AND_PATHS, "inspect/format\\.ts"],
  startup: KINDS_AND_PATHS,
  rules: ["startup/index\\.ts"],
  diagnose: ["parse/", "startup/index\\.ts", "rules/"],
  render: [],
};
/** These run the engine, and may import anything. */
const HOSTS = ["cli", "page"];
const NODE_MODULE = `^(node:|(${require("node:module").builtinModules.join("|")})$)`;

const forbid = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    forbid("no-cycle", {}, { circular: true }),
    forbid("unresolved", {}, { couldNotResolve: true, path: "^\\." }),
    forbid("model", { path: "^src/model/" }, { path: "^src/(?!model/)" }),
    // Loading the schemas would slow every start.
    forbid(
      "model-is-imported-as-types",
      { pathNot: "^src/(model/|collect/saved/schema\\.ts)" },
      { path: "^src/model/", dependencyTypesNot: ["type-only"] },
    ),
    forbid(
      "unknown-folder",
      { path: `^src/(?!engine\\.ts|(${[...Object.keys(MAY_IMPORT), "model", ...HOSTS].join("|")})/)` },
      {},
    ),
    forbid("engine-imports-no-host", { path: "^src/engine\\.ts" }, { path: `^src/(${HOSTS.join("|")})/` }),
    forbid("engine-uses-no-node-module", { path: "^src/(engine\\.ts|page/)" }, { path: NODE_MODULE, reachable: true }),
    ...Object.entries(MAY_IMPORT).map(([folder, others]) =>
      forbid(
        folder,
        { path: `^src/${folder}/` },
        { path: `^src/(?!${[`${folder}/`, "model/", "util/", ...others].join("|")})` },
      ),
    ),
  ],
  options: { tsPreCompilationDeps: true, doNotFollow: { path: "node_modules" } },
};
