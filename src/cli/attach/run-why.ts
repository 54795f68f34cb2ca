import type { Session } from "../../collect/cluster/session.js";
import { findWatchers } from "../../collect/cluster/why/controllers.js";
import { type AskedObject, qualifiedName, readObject, resolveType } from "../../collect/cluster/why/object.js";
import { type AttachTarget, parseController } from "../../collect/cluster/workloads.js";
import { Api } from "../../kube/api.js";
import type { Question } from "../../model/snapshot.js";
import { describeError, UserError } from "../../util/errors.js";
import { counted, joined, shellQuote } from "../../util/words.js";
import { type Invocation, PROGRAM } from "../command.js";
import { connectionFlags } from "../kubectl-flags.js";
import { printNotice } from "../output.js";
import { type Collecting, collectAndReport, inCluster } from "./collecting.js";
import type { WHY_FLAGS } from "./flags.js";
import { refuseUnusedFlags } from "./operands.js";
import { attachToPod, attachWithoutPod, requestOf } from "./run-attach.js";

type WhyInvocation = Invocation<typeof WHY_FLAGS>;

interface Controller {
  /** By default, the object's. */
  namespace?: string;
  target: AttachTarget;
}

const USAGE = `why takes one object as TYPE/NAME, as in: ${PROGRAM} why configmap/app -n shop`;

/** `attach` with a question. */
export async function runWhy(invocation: WhyInvocation): Promise<void> {
  const { flags } = invocation;
  const { type, name, files } = readObjectWords([...invocation.operands, ...invocation.rest]);
  const named = namedController(flags);
  const isLocal = !named && (flags.pid !== undefined || flags.url !== undefined);
  if (!isLocal && files.length > 0) throw new UserError(`${USAGE}; log files go only with --pid or --url`);
  refuseUnusedFlags(flags, { hasPod: !isLocal, namesCluster: true, files });

  await collectAndReport(invocation, (collecting) => {
    const request = requestOf(flags, collecting);
    return inCluster(connectionFlags(flags), collecting, async (session) => {
      const { api } = session;
      session.progress(`Finding ${type}/${name}`);
      const served = await resolveType(api, type);
      const first = await readObject(api, served, name);
      // Each look of a wait is judged by itself, against the object as it then is.
      const object = async (signal: AbortSignal): Promise<AskedObject> =>
        flags["until-healthy"] ? await readObject(new Api(api.connection, signal), served, name) : first;
      if (isLocal) return await attachWithoutPod({ ...request, object }, files, session);
      const { namespace = api.connection.namespace, target } =
        named ?? (await onlyWatcher(invocation, { ...collecting, api }, first.question, qualifiedName(served)));
      api.signal.throwIfAborted();
      const there = new Api({ ...api.connection, namespace }, api.interrupt);
      await attachToPod({ ...request, object }, { ...session, api: there }, target);
    });
  });
}

/** `TYPE/NAME` or `TYPE NAME`, and then any log files. */
function readObjectWords([first = "", ...rest]: string[]): { type: string; name: string; files: string[] } {
  const [type, name = rest.shift(), ...deeper] = first.split("/");
  if (!type || !name || deeper.length > 0 || /^\.\.?$|\//.test(name)) throw new UserError(USAGE);
  return { type, name, files: rest };
}

function namedController({ controller, selector }: WhyInvocation["flags"]): Controller | undefined {
  if (controller !== undefined && selector) throw new UserError("give either --controller or -l SELECTOR, not both");
  if (controller !== undefined) return parseController(controller);
  return selector ? { target: { selector } } : undefined;
}

async function onlyWatcher(
  { command, flags }: WhyInvocation,
  { api, sink, progress, spinner }: Session & Collecting,
  question: Question,
  resource: string,
): Promise<Controller> {
  progress(`Finding who may watch ${resource}`);
  const { workloads, failure } = await findWatchers(api, question);
  api.signal.throwIfAborted();
  const [only, ...others] = workloads;
  const unseen = failure !== undefined && `some were not seen (${describeError(failure)})`;
  if (only && others.length === 0) {
    const text = joined(
      [`Looked at ${only}, the one workload whose account is bound to watch ${resource}`, unseen],
      "; ",
    );
    sink.observe({ source: "cluster" }, { type: "remark", text: `${text}.` });
    return parseController(only);
  }
  if (!only) {
    const none = `found no workload whose account is bound to watch ${resource}`;
    const why = unseen || "the controller may lack that right, or run outside the cluster";
    throw new UserError(`${none}; ${why}. Name it with --controller or --pid`);
  }
  spinner.stop();
  // A hint leaves out what adds to a cluster, but this one stands for the command that the user gave.
  const { inspect, "inspect-image": image, "inspect-namespace": namespace } = flags;
  const kept = [
    inspect && (inspect === "restricted" ? "--inspect" : `--inspect=${inspect}`),
    image && `--inspect-image ${shellQuote(image)}`,
    namespace && `--inspect-namespace ${shellQuote(namespace)}`,
  ];
  for (const workload of workloads) printNotice(joined([command, `--controller ${workload}`, ...kept], " "));
  throw new UserError(
    joined(
      [`${counted(workloads.length, "workload")} may watch ${resource}`, unseen, "choose one of the commands above"],
      "; ",
    ),
  );
}
