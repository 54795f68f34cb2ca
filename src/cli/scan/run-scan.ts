import type { PodMemory } from "../../collect/cluster/pod-memory.js";
import { type RowDetails, scan } from "../../collect/cluster/scan/index.js";
import { programOf } from "../../parse/logs/programs/index.js";
import { UserError } from "../../util/errors.js";
import { shellQuote } from "../../util/words.js";
import { collectAndReport, inCluster } from "../attach/collecting.js";
import { podMemory } from "../attach/inspect-flags.js";
import { type Invocation, PROGRAM } from "../command.js";
import { connectionArguments, connectionFlags } from "../kubectl-flags.js";
import type { SCAN_FLAGS } from "./flags.js";

export async function runScan(invocation: Invocation<typeof SCAN_FLAGS>): Promise<void> {
  const { flags, operands, rest } = invocation;
  const [extra] = [...operands, ...rest];
  if (extra !== undefined) throw new UserError(`scan takes no "${extra}"; choose with -n NAMESPACE, -A or -l SELECTOR`);
  let details = new Map<string, RowDetails>();
  await collectAndReport(
    invocation,
    (collecting) => {
      const open = (): PodMemory | undefined => podMemory(flags, (text) => collecting.spinner.notice(text));
      // Wrong flags are refused before any cluster is dialled.
      const openMemory = open() && open;
      return inCluster(connectionFlags(flags), collecting, async (session) => {
        const namespace = flags["all-namespaces"] ? undefined : session.api.connection.namespace;
        details = await scan(session, { namespace, selector: flags.selector, programOf: knownController, openMemory });
      });
    },
    ({ id }) => {
      const { target = [], needsMemory } = details.get(id) ?? {};
      const words = [...target, ...(needsMemory ? inspectArguments(flags) : []), ...connectionArguments(flags)];
      return `${PROGRAM} attach ${words.map(shellQuote).join(" ")}`;
    },
  );
}

function inspectArguments(flags: Invocation<typeof SCAN_FLAGS>["flags"]): string[] {
  if (!flags.inspect) return ["--inspect"];
  const names = ["inspect", "inspect-namespace", "inspect-image"] as const;
  return names.flatMap((name) => (flags[name] ? `--${name}=${flags[name]}` : []));
}

/** Programs such as Prometheus are well known too, but may have no informers. */
function knownController(container: { image: string; command: string[] }): string | undefined {
  const program = programOf(container);
  return program?.alwaysWatches ? program.name : undefined;
}
