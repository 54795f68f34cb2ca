import { scan } from "../../collect/cluster/scan/index.js";
import { programOf } from "../../parse/logs/programs/index.js";
import { UserError } from "../../util/errors.js";
import { shellQuote } from "../../util/words.js";
import { collectAndReport, inCluster } from "../attach/collecting.js";
import { type Invocation, PROGRAM } from "../command.js";
import { connectionArguments, connectionFlags } from "../kubectl-flags.js";
import type { SCAN_FLAGS } from "./flags.js";

export async function runScan(invocation: Invocation<typeof SCAN_FLAGS>): Promise<void> {
  const { flags, operands, rest } = invocation;
  const [extra] = [...operands, ...rest];
  if (extra !== undefined) throw new UserError(`scan takes no "${extra}"; choose with -n NAMESPACE, -A or -l SELECTOR`);
  let attachArguments = new Map<string, string[]>();
  await collectAndReport(
    invocation,
    (collecting) =>
      inCluster(connectionFlags(flags), collecting, async (session) => {
        const namespace = flags["all-namespaces"] ? undefined : session.api.connection.namespace;
        attachArguments = await scan(session, { namespace, selector: flags.selector, programOf: knownController });
      }),
    ({ id }) => {
      const words = [...(attachArguments.get(id) ?? []), ...connectionArguments(flags)];
      return `${PROGRAM} attach ${words.map(shellQuote).join(" ")}`;
    },
  );
}

/** Prometheus and its like are well known too, but may have no informers. */
function knownController(container: { image: string; command: string[] }): string | undefined {
  const program = programOf(container);
  return program?.alwaysWatches ? program.name : undefined;
}
